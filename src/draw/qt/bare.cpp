// Bare figures: every pixel is placed by arithmetic that the user can repeat.
#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/paint_figure.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// A value that is on a pixel's edge but for rounding (a time of 3 * 0.1) counts as on it.
double bare_offset(double value, const Axis& axis, Range range, int pixels) {
    return Scale(range, axis.log, 0, pixels - 1)(value) + 1e-9;
}

/// `at` counts from the bottom left corner.
void set_bare_pixel(QImage& image, QPointF at, QRgb color) {
    if (at.x() >= 0 && at.y() >= 0 && at.x() < image.width() && at.y() < image.height())
        image.setPixel(static_cast<int>(at.x()), image.height() - 1 - static_cast<int>(at.y()), color);
}

void set_bare_line(QImage& image, QLineF line, QRgb color) {
    if (const std::optional<QLineF> part = clipped(line, image.rect())) {
        const QPointF from(std::floor(part->x1()), std::floor(part->y1()));
        const QPointF across = QPointF(std::floor(part->x2()), std::floor(part->y2())) - from;
        const auto count = static_cast<int>(std::max({std::abs(across.x()), std::abs(across.y()), 1.0}));
        for (int i = 0; i <= count; ++i)
            set_bare_pixel(image, from + across * i / count + QPointF(0.5, 0.5), color);
    }
}

} // namespace

QImage bare_image(const Figure& figure) {
    QImage image(figure.width, figure.height, QImage::Format_RGB32);
    image.fill(to_qt(figure.background.value_or(Color{})));
    const Ranges ranges = ranges_of(figure);
    for (const Series& series : figure.series) {
        const QRgb color = to_qt(series.style.color).rgb();
        std::optional<QPointF> previous;
        for (const Point point : series.points) {
            const QPointF at(bare_offset(point.x, figure.x, ranges.x, figure.width),
                             bare_offset(point.y, figure.y, ranges.y, figure.height));
            set_bare_pixel(image, at, color);
            if (previous && series.shape != Shape::points)
                set_bare_line(image, {*previous, at}, color);
            previous = at;
        }
    }
    return figure.y_down ? image.mirrored() : image;
}

} // namespace stepwell::draw
