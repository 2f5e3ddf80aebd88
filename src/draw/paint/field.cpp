#include "draw/paint/field.hpp"

#include "draw/paint/lettering.hpp"
#include "draw/palette.hpp"

#include <algorithm>
#include <array>

namespace stepwell::draw {
namespace {

/// Viridis (van der Walt and Smith), from nine samples: lightness rises evenly, for colour-blind eyes too.
Color viridis(double fraction) {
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
    return mixed(stops.at(index), stops.at(index + 1), position - static_cast<double>(index));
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

void paint_key(Canvas& canvas, const Axis& axis, Range range, const Rect& bar, double em, Color text) {
    Image ramp{1, 256};
    for (int row = 0; row < ramp.height; ++row)
        ramp.pixels.push_back(viridis(1 - row / 255.0));
    canvas.draw_image(bar, ramp);
    const Ticks ticks = linear_ticks(range, static_cast<int>(bar.height() / (2.5 * em)));
    const Scale scale(range, false, bar.bottom, bar.top);
    for (const TickMark& mark : ticks.marks)
        Lettering{canvas, 0.9 * em, text}.draw({bar.right + 0.3 * em, scale(mark.value)}, anchor::left,
                                               mark.label, 4.2 * em);
    Lettering{canvas, em, text}.draw_upward({bar.left + (field_key_width - 0.7) * em, bar.centre().y},
                                            axis_title(axis, ticks.exponent), bar.height());
}

} // namespace

void paint_field(Canvas& canvas, const Field& field, const Axes& axes, double em, Color text) {
    Figure values{.y = field.value, .series = {{}}};
    values.y.log = false;
    for (const double cell : field.cells)
        values.series.front().points.push_back({0, cell});
    const Range range = ranges_of(values).y;
    const Scale fraction(range, false, 0, 1);

    if (!field.cells.empty()) {
        Image image{static_cast<int>(std::ceil(axes.box.width())),
                    static_cast<int>(std::ceil(axes.box.height()))};
        const std::vector<std::size_t> columns = nearest_cells(field.x, axes.ranges.x, image.width);
        const std::vector<std::size_t> rows = nearest_cells(field.y, axes.ranges.y, image.height);
        for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
            for (const std::size_t column : columns) {
                const double cell = field.cells[*row * field.x.size() + column];
                image.pixels.push_back(std::isfinite(cell) ? viridis(fraction(cell)) : no_color);
            }
        }
        canvas.draw_image(axes.box, image);
    }
    const Rect& box = axes.box;
    paint_key(canvas, field.value, range, {box.right + em, box.top, box.right + 2 * em, box.bottom}, em,
              text);
}

} // namespace stepwell::draw
