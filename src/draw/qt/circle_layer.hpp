// Thousands of circles as one image. QPainter takes many times as long over each.
#pragma once

#include "draw/canvas.hpp"

#include <QImage>

namespace stepwell::draw {

/// Premultiplied, with its place in `offset()`. `scale` is the device's pixels for each of the canvas's.
QImage circle_layer(std::span<const Circle> circles, Color fill, const Pen& edge, double scale);

} // namespace stepwell::draw
