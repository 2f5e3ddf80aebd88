// Points, segments and rectangles in a plane.
#pragma once

#include <cmath>

namespace stepwell::draw {

struct Point {
    double x = 0;
    double y = 0;

    friend bool operator==(const Point&, const Point&) = default;
    friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
    friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
    friend Point operator*(Point a, double scale) { return {a.x * scale, a.y * scale}; }
};

inline double dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y;
}
inline bool is_finite(Point point) {
    return std::isfinite(point.x) && std::isfinite(point.y);
}

struct Segment {
    Point from;
    Point to;

    [[nodiscard]] double length() const { return std::hypot(to.x - from.x, to.y - from.y); }
    [[nodiscard]] Point at(double fraction) const { return from + (to - from) * fraction; }
};

struct Circle {
    Point centre;
    double radius = 0;
};

/// In pixels, with y downward.
struct Rect {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    static Rect around(Point centre, double width, double height) {
        return {centre.x - width / 2, centre.y - height / 2, centre.x + width / 2, centre.y + height / 2};
    }
    [[nodiscard]] double width() const { return right - left; }
    [[nodiscard]] double height() const { return bottom - top; }
    [[nodiscard]] bool empty() const { return !(right > left && bottom > top); }
    [[nodiscard]] Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
    [[nodiscard]] Point top_left() const { return {left, top}; }
    /// Each side moved inward by its own distance.
    [[nodiscard]] Rect inset(double at_left, double at_top, double at_right, double at_bottom) const {
        return {left + at_left, top + at_top, right - at_right, bottom - at_bottom};
    }
    [[nodiscard]] Rect inset(double all) const { return inset(all, all, all, all); }
    /// False for NaN.
    [[nodiscard]] bool contains(Point point) const {
        return point.x >= left && point.x <= right && point.y >= top && point.y <= bottom;
    }
    [[nodiscard]] bool overlaps(const Rect& other) const {
        return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }
};

} // namespace stepwell::draw
