// The panes on a QPainter: the same code fills the window, a saved picture and --snapshot.
#pragma once

#include "viewer/core/player.hpp"

#include <QPainter>
#include <QRectF>

#include <vector>

namespace stepwell::viewer {

/// Returns each pane's scene, without its readout.
std::vector<QRectF> paint_panes(QPainter& painter, const Session& session, const Look& look,
                                const QRectF& area);
/// The panes under the scenario's title.
void paint_titled_panes(QPainter& painter, const Session& session, const Look& look, const QRectF& area);

} // namespace stepwell::viewer
