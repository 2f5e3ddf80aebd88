// Figures on a QPainter: the same code fills a file and a part of the viewer's window.
#pragma once

#include "draw/figure.hpp"
#include "draw/qt/axes.hpp"

#include <QImage>
#include <QPainter>

namespace stepwell::draw {

/// Draws in `area` with text `em` pixels high. Returns the axes, for drawing more on top.
Axes paint_figure(QPainter& painter, const Figure& figure, const QRectF& area, double em);

/// A bare figure, pixel for pixel.
QImage bare_image(const Figure& figure);

} // namespace stepwell::draw
