// A scene that is a profile or a field.
#pragma once

#include "draw/paint/paint_scene.hpp"

namespace stepwell::draw {

/// The actors' profiles share one plot; their fields stand side by side.
void paint_cells(Canvas& canvas, const model::Plot& plot, const Shot& shot, const Rect& box, double em);

} // namespace stepwell::draw
