#include "draw/paint/axes.hpp"

#include "draw/paint/lettering.hpp"
#include "draw/palette.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// Whole numbers, such as a field's indices, get no ticks between them.
Ticks ticks_for(const Axis& axis, Range range, double room_in_labels, std::span<const double> cells) {
    if (!cells.empty() && std::ranges::all_of(cells, [](double cell) { return cell == std::round(cell); }))
        room_in_labels = std::min(room_in_labels, range.high - range.low);
    const int most = static_cast<int>(std::clamp(room_in_labels, 2.0, 11.0));
    return axis.log ? log_ticks(range, most) : linear_ticks(range, most);
}

double widest_label(const Lettering& labels, const Ticks& ticks) {
    double widest = 0;
    for (const TickMark& mark : ticks.marks)
        widest = std::max(widest, labels.width(mark.label));
    return widest;
}

/// On whole pixels, so that it is sharp. It is level or upright, and runs rightward or downward.
void rule(Canvas& canvas, Segment line, double width, Color color) {
    const auto edge = [width](double at) { return std::round(at - width / 2); };
    canvas.fill_rect({edge(line.from.x), edge(line.from.y), edge(line.to.x) + width, edge(line.to.y) + width},
                     color);
}

/// Widens one range, so that a unit is as long on both axes.
Ranges at_equal_aspect(Ranges ranges, const Rect& box) {
    const double per_pixel =
        std::max((ranges.x.high - ranges.x.low) / box.width(), (ranges.y.high - ranges.y.low) / box.height());
    const auto around = [per_pixel](Range range, double pixels) {
        const double middle = range.low / 2 + range.high / 2;
        return Range{middle - per_pixel * pixels / 2, middle + per_pixel * pixels / 2};
    };
    return {around(ranges.x, box.width()), around(ranges.y, box.height())};
}

/// The same by narrowing the box, for a field, which fills it.
Rect box_at_equal_aspect(const Ranges& ranges, const Rect& box) {
    const double shape = (ranges.x.high - ranges.x.low) / (ranges.y.high - ranges.y.low);
    return Rect::around(box.centre(), std::min(box.width(), box.height() * shape),
                        std::min(box.height(), box.width() / shape));
}

} // namespace

std::vector<Point> Axes::operator()(std::span<const Point> points) const {
    std::vector<Point> pixels(points.size());
    std::ranges::transform(points, pixels.begin(), [this](Point point) { return (*this)(point); });
    return pixels;
}

Color ink_of(const Figure& figure) {
    const Color back = figure.background.value_or(paper);
    const auto [least, most] = std::minmax({back.red, back.green, back.blue});
    return least + most < 220 ? Color{230, 230, 230} : ink;
}

Axes lay_out_axes(Canvas& canvas, const Figure& figure, Ranges ranges, const Rect& area, double em) {
    const Lettering labels{canvas, 0.9 * em};
    const auto columns = figure.field ? figure.field->x : std::span<const double>();
    const auto rows = figure.field ? figure.field->y : std::span<const double>();
    Axes axes;
    axes.box = area.inset(4 * em, 0.5 * em, 1.2 * em, 3 * em);
    axes.box.bottom = std::max(axes.box.bottom, axes.box.top + 1);
    // The margin depends on the labels, and at equal aspect the labels depend on the margin.
    for (int pass = 0; pass < 2; ++pass) {
        axes.box.right = std::max(axes.box.right, axes.box.left + 1);
        const bool equal = figure.equal_aspect && !figure.x.log && !figure.y.log;
        axes.ranges = equal && !figure.field ? at_equal_aspect(ranges, axes.box) : ranges;
        if (equal && figure.field && pass == 1)
            axes.box = box_at_equal_aspect(ranges, axes.box);
        axes.y_ticks = ticks_for(figure.y, axes.ranges.y, axes.box.height() / (1.9 * em), rows);
        if (pass == 0)
            axes.box.left = area.left + 2.3 * em + std::max(widest_label(labels, axes.y_ticks), 1.5 * em);
    }
    axes.x_ticks = ticks_for(figure.x, axes.ranges.x, axes.box.width() / (3 * em), columns);
    const double label_room = std::max(widest_label(labels, axes.x_ticks) + em, 3 * em);
    axes.x_ticks = ticks_for(figure.x, axes.ranges.x, axes.box.width() / label_room, columns);
    axes.x = Scale(axes.ranges.x, figure.x.log, axes.box.left, axes.box.right);
    axes.y = figure.y_down ? Scale(axes.ranges.y, figure.y.log, axes.box.top, axes.box.bottom)
                           : Scale(axes.ranges.y, figure.y.log, axes.box.bottom, axes.box.top);
    return axes;
}

void paint_axes(Canvas& canvas, const Figure& figure, const Axes& axes, const Rect& area, double em) {
    const Rect& box = axes.box;
    const Color text = ink_of(figure);
    const Color grid = mixed(figure.background.value_or(paper), text, 0.12);
    const Color frame = mixed(figure.background.value_or(paper), text, 0.67);
    const double thin = std::max(1.0, std::round(em / 22));
    const Lettering labels{canvas, 0.9 * em, text};
    for (const TickMark& mark : axes.x_ticks.marks) {
        const double x = axes.x(mark.value);
        rule(canvas, {{x, box.top}, {x, box.bottom + 0.25 * em}}, thin, grid);
        labels.draw({std::min(x, area.right - labels.width(mark.label) / 2), box.bottom + 0.35 * em},
                    anchor::top, mark.label);
    }
    for (const TickMark& mark : axes.y_ticks.marks) {
        const double y = axes.y(mark.value);
        rule(canvas, {{box.left - 0.25 * em, y}, {box.right, y}}, thin, grid);
        labels.draw({box.left - 0.45 * em, y}, anchor::right, mark.label);
    }
    rule(canvas, {box.top_left(), {box.left, box.bottom}}, thin, frame);
    rule(canvas, {{box.left, box.bottom}, {box.right, box.bottom}}, thin, frame);

    const Lettering titles{canvas, em, text};
    titles.draw({box.centre().x, box.bottom + 2.15 * em}, anchor::middle,
                axis_title(figure.x, axes.x_ticks.exponent), box.width());
    titles.draw_upward({box.left - 1.4 * em - std::max(widest_label(labels, axes.y_ticks), 1.5 * em),
                        std::min(box.centre().y + em, area.centre().y)},
                       axis_title(figure.y, axes.y_ticks.exponent), area.height());
}

} // namespace stepwell::draw
