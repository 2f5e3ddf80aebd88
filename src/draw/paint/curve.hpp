// Lines and markers in pixels. They are cut to a box here, as huge coordinates stall a rasteriser.
#pragma once

#include "draw/canvas.hpp"

#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

inline Pen pen_of(Style style, double width) {
    return {style.color, width, style.dash};
}

/// The part of a line inside a box.
std::optional<Segment> clipped(Segment line, const Rect& box);
/// The pieces of a curve inside a box, with no more points than its pixels can show: each pixel column that
/// the curve visits keeps its lowest and highest. A point that isn't finite leaves a gap.
std::vector<std::vector<Point>> visible_pieces(std::span<const Point> points, const Rect& box);
/// The part of a polygon inside a box, for filling.
std::vector<Point> cut_to(std::vector<Point> polygon, const Rect& box);

void draw_line(Canvas& canvas, Segment line, const Pen& pen);
void draw_circle(Canvas& canvas, Circle circle, Color fill, const Pen& edge = {});
void draw_curve(Canvas& canvas, std::span<const Point> points, const Rect& box, const Pen& pen);
/// Round dots, at most one a pixel.
void draw_dots(Canvas& canvas, std::span<const Point> points, const Rect& box, double radius, Color color);
/// Circles of any size and anywhere.
void draw_discs(Canvas& canvas, const Rect& box, std::span<const Circle> discs, Color fill, const Pen& edge);
/// The mark of an event.
void draw_diamond(Canvas& canvas, Point at, double radius, Color color);
void draw_arrow(Canvas& canvas, Segment line, const Rect& box, const Pen& pen, double head);

} // namespace stepwell::draw
