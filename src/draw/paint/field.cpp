#include "draw/paint/field.hpp"

#include "draw/paint/lettering.hpp"
#include "draw/palette.hpp"
#include "draw/pooling.hpp"

#include <algorithm>
#include <array>

namespace stepwell::draw {
namespace {

/// For each pixel of an image across the range, the cells within it, or else the nearest. Even cells that
/// fill the range need only one pixel each.
std::vector<Block> cells_shown(const std::vector<double>& centres, Range range, double room) {
    const auto value_at = [range](std::size_t pixel, std::size_t pixels, double within = 0.5) {
        return std::lerp(range.low, range.high,
                         (static_cast<double>(pixel) + within) / static_cast<double>(pixels));
    };
    auto pixels = static_cast<std::size_t>(std::ceil(room));
    bool even = centres.size() < pixels;
    for (std::size_t i = 0; i < centres.size() && even; ++i)
        even = std::abs(centres[i] - value_at(i, centres.size())) < (range.high - range.low) / room;
    pixels = even ? centres.size() : pixels;

    const Extent covered = extent_of_cells(centres);
    const auto first_from = [&centres](double value) {
        return static_cast<std::size_t>(std::ranges::lower_bound(centres, value) - centres.begin());
    };
    std::vector<Block> cells;
    for (std::size_t pixel = 0, index = 0; pixel < pixels; ++pixel) {
        const double value = value_at(pixel, pixels);
        while (index + 1 < centres.size() && centres[index + 1] - value < value - centres[index])
            ++index;
        Block within{first_from(value_at(pixel, pixels, 0)), first_from(value_at(pixel, pixels, 1))};
        if (within.first >= within.last &&
            (centres.size() == 1 || (value >= covered.low && value <= covered.high)))
            within = {index, index + 1};
        cells.push_back(within);
    }
    return cells;
}

Range color_range(const Field& field) {
    Extent extent;
    if (const auto& given = field.value.range; given && given->low < given->high)
        return *given;
    for (const double cell : field.cells)
        extent.include(cell);
    return with_margin({std::max(extent.low, -1e300), std::min(extent.high, 1e300)}, false, 0);
}

void paint_key(Canvas& canvas, const Axis& axis, Range range, const Rect& bar, double em, Color text) {
    Image ramp{1, 256};
    for (int row = 0; row < ramp.height; ++row)
        ramp.pixels.push_back(viridis(1 - row / 255.0));
    canvas.draw_image(bar, ramp);
    const Ticks ticks = linear_ticks(range, static_cast<int>(bar.height() / (2.5 * em)));
    const Scale scale(range, false, bar.bottom, bar.top);
    const Lettering labels{canvas, 0.9 * em, text};
    double widest = 0;
    for (const TickMark& mark : ticks.marks) {
        labels.draw({bar.right + 0.3 * em, scale(mark.value)}, anchor::left, mark.label, 4.2 * em);
        widest = std::clamp(labels.width(mark.label), widest, 4.2 * em);
    }
    Lettering{canvas, em, text}.draw_upward({bar.right + widest + 1.1 * em, bar.centre().y},
                                            axis_title(axis, ticks.exponent), bar.height());
}

Image field_image(const Field& field, const Ranges& ranges, double width, double height) {
    const Range range = color_range(field);
    std::array<Color, 256> colors;
    for (std::size_t i = 0; i < colors.size(); ++i)
        colors.at(i) = viridis(static_cast<double>(i) / 255);
    const std::vector<Block> columns = cells_shown(field.x, ranges.x, width);
    std::vector<Block> rows = cells_shown(field.y, ranges.y, height);
    Image image{static_cast<int>(columns.size()), static_cast<int>(rows.size())};
    image.pixels.reserve(columns.size() * rows.size());
    std::ranges::reverse(rows);
    const double usual = finite_mean(field.cells);
    const auto cell_at = [&field](std::size_t i, std::size_t j) {
        return field.cells[j * field.x.size() + i];
    };
    for (const Block row : rows) {
        for (const Block column : columns) {
            const double cell = pooled(column, row, usual, cell_at);
            const double level =
                std::clamp(255 * ((cell - range.low) / (range.high - range.low)), 0.0, 255.0);
            image.pixels.push_back(std::isfinite(cell) ? colors[static_cast<std::size_t>(level)] : no_color);
        }
    }
    return image;
}

} // namespace

void paint_field(Canvas& canvas, const Field& field, const Axes& axes, double em, Color text) {
    if (!field.cells.empty())
        canvas.draw_image(axes.box, field_image(field, axes.ranges, axes.box.width(), axes.box.height()));
    const Rect& box = axes.box;
    paint_key(canvas, field.value, color_range(field),
              {box.right + em, box.top, box.right + 2 * em, box.bottom}, em, text);
}

} // namespace stepwell::draw
