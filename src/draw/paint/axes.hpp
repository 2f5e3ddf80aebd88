// A figure's frame: where its data goes, and the ticks and titles around it.
#pragma once

#include "draw/canvas.hpp"
#include "draw/ranges.hpp"
#include "draw/ticks.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace stepwell::draw {

/// Takes values along one axis to pixels.
class Scale {
public:
    Scale() = default;
    Scale(Range range, bool log, double from_pixel, double to_pixel)
        : log_(log), low_(warped(range.low)), from_(from_pixel),
          pixels_((to_pixel - from_pixel) / (warped(range.high) - low_)) {}

    double operator()(double value) const { return from_ + (warped(value) - low_) * pixels_; }

private:
    [[nodiscard]] double warped(double value) const { return log_ ? std::log10(value) : value; }

    bool log_ = false;
    double low_ = 0;
    double from_ = 0;
    double pixels_ = 1;
};

struct Axes {
    Rect box;
    Ranges ranges;
    Scale x;
    Scale y;
    Ticks x_ticks;
    Ticks y_ticks;

    Point operator()(Point point) const { return {x(point.x), y(point.y)}; }
    [[nodiscard]] std::vector<Point> operator()(std::span<const Point> points) const;
};

/// Fits the box, with its labels in text `em` pixels high, into `area`.
Axes lay_out_axes(Canvas& canvas, const Figure& figure, Ranges ranges, const Rect& area, double em);
void paint_axes(Canvas& canvas, const Figure& figure, const Axes& axes, const Rect& area, double em);

/// The figure's text colour: light on a dark background.
Color ink_of(const Figure& figure);

} // namespace stepwell::draw
