#include "draw/qt/field.hpp"

#include "draw/qt/canvas.hpp"

#include <QImage>

#include <algorithm>
#include <array>

namespace stepwell::draw {
namespace {

/// Viridis (van der Walt and Smith), from nine samples: lightness rises evenly, for colour-blind eyes too.
QRgb viridis(double fraction) {
    constexpr auto stops = std::to_array<Color>({{68, 1, 84},
                                                 {71, 45, 123},
                                                 {59, 82, 139},
                                                 {44, 114, 142},
                                                 {33, 145, 140},
                                                 {40, 174, 128},
                                                 {94, 201, 98},
                                                 {173, 220, 48},
                                                 {253, 231, 37}});
    const double position = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t index = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const auto level = [&](std::uint8_t Color::* channel) {
        return static_cast<int>(std::lerp(stops.at(index).*channel, stops.at(index + 1).*channel,
                                          position - static_cast<double>(index)));
    };
    return qRgb(level(&Color::red), level(&Color::green), level(&Color::blue));
}

/// For each of `pixels` steps across the range, the index of the nearest centre.
std::vector<std::size_t> nearest_cells(const std::vector<double>& centres, Range range, int pixels) {
    std::vector<std::size_t> cells;
    std::size_t index = 0;
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const double value = std::lerp(range.low, range.high, (pixel + 0.5) / pixels);
        while (index + 1 < centres.size() && centres[index + 1] - value < value - centres[index])
            ++index;
        cells.push_back(index);
    }
    return cells;
}

void paint_key(QPainter& painter, const Axis& axis, Range range, const QRectF& bar, double em, Color text) {
    QImage ramp(1, 256, QImage::Format_RGB32);
    for (int row = 0; row < ramp.height(); ++row)
        ramp.setPixel(0, row, viridis(1 - row / 255.0));
    painter.drawImage(bar, ramp.scaled(bar.size().toSize()));
    const Ticks ticks = linear_ticks(range, static_cast<int>(bar.height() / (2.5 * em)));
    const Scale scale(range, false, bar.bottom(), bar.top());
    set_text_style(painter, 0.9 * em, text);
    for (const TickMark& mark : ticks.marks) {
        draw_text(painter, {bar.right() + 0.3 * em, scale(mark.value)}, Qt::AlignLeft, to_qt(mark.label),
                  4.2 * em);
    }
    set_text_style(painter, em, text);
    draw_upright_text(painter, {bar.left() + (field_key_width - 0.7) * em, bar.center().y()},
                      to_qt(axis_title(axis, ticks.exponent)), bar.height());
}

} // namespace

void paint_field(QPainter& painter, const Field& field, const Axes& axes, double em, Color text) {
    Figure values{.y = field.value, .series = {{}}};
    values.y.log = false;
    for (const double cell : field.cells)
        values.series.front().points.push_back({0, cell});
    const Range range = ranges_of(values).y;
    const Scale fraction(range, false, 0, 1);

    QImage image(axes.box.size().toSize(), QImage::Format_ARGB32);
    image.fill(Qt::transparent);
    const std::vector<std::size_t> columns = nearest_cells(field.x, axes.ranges.x, image.width());
    const std::vector<std::size_t> rows = nearest_cells(field.y, axes.ranges.y, image.height());
    for (std::size_t j = 0; j < rows.size() && !field.cells.empty(); ++j) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (const double cell = field.cells.at(rows[j] * field.x.size() + columns[i]);
                std::isfinite(cell)) {
                image.setPixel(static_cast<int>(i), static_cast<int>(rows.size() - 1 - j),
                               viridis(fraction(cell)));
            }
        }
    }
    painter.drawImage(axes.box, image);
    paint_key(painter, field.value, range, {axes.box.right() + em, axes.box.top(), em, axes.box.height()}, em,
              text);
}

} // namespace stepwell::draw
