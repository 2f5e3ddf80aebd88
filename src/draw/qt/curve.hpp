// Lines and markers in pixels. Clipping is our own: Qt's SVG has none, and huge coordinates stall its
// rasteriser.
#pragma once

#include "draw/figure.hpp"

#include <QLineF>
#include <QPainter>
#include <QPen>
#include <QPolygonF>

#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

QPen pen_of(Style style, double width, int alpha = 255);

/// Unlike QRectF::contains, false for NaN.
inline bool is_inside(QPointF point, const QRectF& box) {
    return point.x() >= box.left() && point.x() <= box.right() && point.y() >= box.top() &&
           point.y() <= box.bottom();
}

/// The part of a line inside a box.
std::optional<QLineF> clipped(QLineF line, const QRectF& box);
/// The pieces of a curve inside a box, with no more points than its pixels can show: each pixel column that
/// the curve visits keeps its lowest and highest. A point that isn't finite leaves a gap.
std::vector<QPolygonF> visible_pieces(std::span<const QPointF> points, const QRectF& box);

void draw_curve(QPainter& painter, std::span<const QPointF> points, const QRectF& box, const QPen& pen);
/// Round dots in the painter's brush, at most one a pixel.
void draw_dots(QPainter& painter, std::span<const QPointF> points, const QRectF& box, double radius);
/// The mark of an event.
void draw_diamond(QPainter& painter, QPointF at, double radius, Color color);
void draw_arrow(QPainter& painter, QLineF line, const QRectF& box, const QPen& pen, double head);

} // namespace stepwell::draw
