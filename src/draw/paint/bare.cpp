// Bare figures: every pixel is placed by arithmetic that the user can repeat.
#include "draw/paint/curve.hpp"
#include "draw/paint/paint_figure.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// A value that is on a pixel's edge but for rounding (a time of 3 * 0.1) counts as on it.
double bare_offset(double value, const Axis& axis, Range range, int pixels) {
    return Scale(range, axis.log, 0, pixels - 1)(value) + 1e-9;
}

/// `at` counts from the top left corner if `y_down`, else from the bottom left.
void set_bare_pixel(Image& image, bool y_down, Point at, Color color) {
    if (at.x >= 0 && at.y >= 0 && at.x < image.width && at.y < image.height) {
        const int row = y_down ? static_cast<int>(at.y) : image.height - 1 - static_cast<int>(at.y);
        image.pixels[row * image.width + static_cast<int>(at.x)] = color;
    }
}

void set_bare_line(Image& image, bool y_down, Segment line, Color color) {
    if (const std::optional<Segment> part = clipped(line, {0, 0, 1.0 * image.width, 1.0 * image.height})) {
        const Point from{std::floor(part->from.x), std::floor(part->from.y)};
        const Point across = Point{std::floor(part->to.x), std::floor(part->to.y)} - from;
        const auto count = static_cast<int>(std::max({std::abs(across.x), std::abs(across.y), 1.0}));
        for (int i = 0; i <= count; ++i)
            set_bare_pixel(image, y_down,
                           from + Point{across.x * i / count, across.y * i / count} + Point{0.5, 0.5}, color);
    }
}

} // namespace

Image bare_image(const Figure& figure) {
    Image image{figure.width, figure.height};
    image.pixels.assign(static_cast<std::size_t>(figure.width) * figure.height,
                        figure.background.value_or(Color{}));
    const Ranges ranges = ranges_of(figure);
    for (const Series& series : figure.series) {
        std::optional<Point> previous;
        for (const Point point : series.points) {
            const Point at{bare_offset(point.x, figure.x, ranges.x, figure.width),
                           bare_offset(point.y, figure.y, ranges.y, figure.height)};
            set_bare_pixel(image, figure.y_down, at, series.style.color);
            if (previous && series.shape != Shape::points)
                set_bare_line(image, figure.y_down, {*previous, at}, series.style.color);
            previous = at;
        }
    }
    return image;
}

} // namespace stepwell::draw
