// The panes on a canvas: the same code fills the window, the page and a saved picture.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/core/player.hpp"

#include <vector>

namespace stepwell::viewer {

/// Returns each pane's stage: the part that shows the scene, without the readout.
std::vector<draw::Rect> paint_panes(draw::Canvas& canvas, const Session& session, const Look& look,
                                    const draw::Rect& area);
/// All runs in one scene, with no readouts. At least one must have started.
void paint_thumbnail(draw::Canvas& canvas, const Session& session, const draw::Rect& area);
/// The panes under the scenario's title.
void paint_titled_panes(draw::Canvas& canvas, const Session& session, const Look& look,
                        const draw::Rect& area);

} // namespace stepwell::viewer
