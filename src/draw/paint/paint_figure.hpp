// Figures on a canvas: the same code fills a file, a part of the viewer's window and the page.
#pragma once

#include "draw/canvas.hpp"
#include "draw/paint/axes.hpp"

namespace stepwell::draw {

/// Fills `area` as a file of that size would be, a bare figure too.
void paint_figure(Canvas& canvas, const Figure& figure, const Rect& area);

/// With its frame, and text `em` pixels high. Returns the axes, for drawing more on top.
Axes paint_figure(Canvas& canvas, const Figure& figure, const Rect& area, double em);

/// A bare figure, pixel for pixel.
Image bare_image(const Figure& figure);

} // namespace stepwell::draw
