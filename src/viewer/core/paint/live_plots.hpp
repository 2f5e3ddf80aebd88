// The plots that grow under the panes.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/core/session.hpp"

#include <vector>

namespace stepwell::viewer {

/// Indices of all `session.plots().plots()`, those most worth showing first.
std::vector<std::size_t> preferred_plots(const Session& session);

void paint_live_plot(draw::Canvas& canvas, const Session& session, std::size_t index, const draw::Rect& area);

} // namespace stepwell::viewer
