#include "draw/paint/paint_figure.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/field.hpp"
#include "draw/paint/legend.hpp"
#include "draw/paint/lettering.hpp"
#include "draw/palette.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::draw {
namespace {

/// Whether a point is more than `spans` ranges outside. The bottom of a log axis doesn't count: errors dip
/// there.
bool is_beyond(Point point, const Figure& figure, const Ranges& ranges, double spans) {
    const auto outside = [spans](double value, const Axis& axis, Range range) {
        const double room = spans * (range.high - range.low);
        return value > range.high + room || (!axis.log && value < range.low - room);
    };
    return outside(point.x, figure.x, ranges.x) || outside(point.y, figure.y, ranges.y);
}

std::vector<LegendEntry> legend_of(const Figure& figure, const Ranges& ranges) {
    std::vector<LegendEntry> entries;
    if (!figure.note.empty())
        entries.push_back({.text = figure.note});
    for (const Series& series : figure.series) {
        if (!series.name.empty()) {
            const bool leaves =
                series.shape != Shape::region && std::ranges::any_of(series.points, [&](Point p) {
                    return is_beyond(p, figure, ranges, 1e-6);
                });
            entries.push_back({&series, series.name + (leaves ? " (off scale)" : "")});
        }
    }
    return entries;
}

/// An exploded oscillation would hatch the whole plot, so it ends once it is far outside.
std::span<const Point> until_exploded(const Series& series, const Figure& figure, const Ranges& ranges) {
    if (figure.x.log || figure.y.log || figure.y.range)
        return series.points;
    const auto gone = std::ranges::find_if(series.points, [&](Point p) {
        return is_beyond({figure.x.range ? ranges.x.low : p.x, p.y}, figure, ranges, 2);
    });
    return {series.points.begin(), gone == series.points.end() ? gone : gone + 1};
}

void paint_bars(Canvas& canvas, const Series& series, const Axes& axes) {
    const std::vector<Point> tops = axes(series.points);
    const double width = tops.size() > 1 ? tops[1].x - tops[0].x : axes.box.width() / 10;
    for (const Point top : tops) {
        const Rect bar{std::max(top.x - 0.46 * width, axes.box.left), std::max(top.y, axes.box.top),
                       std::min(top.x + 0.46 * width, axes.box.right), axes.box.bottom};
        if (!bar.empty())
            canvas.fill_rect(bar, series.style.color);
    }
}

void tint_region(Canvas& canvas, const Series& series, const Axes& axes) {
    std::vector<std::vector<Point>> outlines(1);
    for (const Point pixel : axes(series.points))
        if (is_finite(pixel))
            outlines.back().push_back(pixel);
        else
            outlines.emplace_back();
    for (std::vector<Point>& outline : outlines)
        outline = cut_to(std::move(outline), axes.box);
    canvas.fill_path(outlines, with_alpha(series.style.color, 28));
}

void paint_series(Canvas& canvas, const Series& series, const Figure& figure, const Axes& axes, double em) {
    if (series.shape == Shape::bars) {
        paint_bars(canvas, series, axes);
        return;
    }
    const std::vector<Point> pixels = axes(until_exploded(series, figure, axes.ranges));
    const Rect box = axes.box.inset(-0.5);
    if (series.shape == Shape::region)
        tint_region(canvas, series, axes);
    if (series.shape != Shape::points)
        draw_curve(canvas, pixels, box, pen_of(series, em));
    if (series.shape == Shape::points || series.shape == Shape::line_and_points || pixels.size() == 1) {
        const double small = pixels.size() > 10'000 ? 0.05 : 0.1;
        draw_dots(canvas, pixels, box, em * (pixels.size() > 200 ? small : 0.23), series.style.color);
    }
}

void paint_guide(Canvas& canvas, const Guide& guide, const Axes& axes, double em, Color text) {
    const Rect& box = axes.box;
    const bool upright = guide.at == Guide::At::x;
    const Point start = upright ? Point{axes.x(guide.value), box.top} : Point{box.left, axes.y(guide.value)};
    if (!box.contains(start))
        return;
    draw_line(canvas, {start, upright ? Point{start.x, box.bottom} : Point{box.right, start.y}},
              {with_alpha(text, 190), std::max(1.0, em / 14), Dash::dashed});
    const bool leftward = upright && start.x > box.centre().x;
    const bool below = start.y < box.top + 1.2 * em;
    Lettering{canvas, 0.85 * em, text}.draw(start + Point{leftward ? -0.4 * em : 0.4 * em, 0},
                                            {leftward ? 1.0 : 0.0, below ? 0.0 : 1.0}, guide.label,
                                            leftward ? start.x - box.left : box.right - start.x);
}

/// Returns the area that is left under the title and the legend.
Rect paint_heading(Canvas& canvas, const Figure& figure, const Ranges& ranges, Rect area, double em) {
    if (!figure.title.empty()) {
        Lettering{canvas, 1.25 * em, ink_of(figure)}.draw(area.top_left() + Point{0.4 * em, 0},
                                                          anchor::top_left, figure.title, area.width() - em);
        area.top += 1.9 * em;
    }
    const Rect room = area.inset(0.4 * em, 0, 0.6 * em, 0.7 * area.height());
    area.top += paint_legend(canvas, legend_of(figure, ranges), room, em, ink_of(figure));
    return area;
}

} // namespace

void paint_figure(Canvas& canvas, const Figure& figure, const Rect& area) {
    if (figure.bare)
        canvas.draw_image(area, bare_image(figure));
    else
        paint_figure(canvas, figure, area, std::max(9.0, std::min(area.width() / 45, area.height() / 32)));
}

Axes paint_figure(Canvas& canvas, const Figure& figure, const Rect& area, double em) {
    // A figure that chose its background has chosen its colours to suit.
    const Theme theme = std::exchange(canvas.theme, figure.background ? Theme::light : canvas.theme);
    canvas.fill_rect(area, figure.background.value_or(paper));
    const Ranges ranges = ranges_of(figure);
    Rect rest = paint_heading(canvas, figure, ranges, area.inset(0.4 * em, 0.6 * em, 0.3 * em, 0.2 * em), em);
    rest.right -= figure.field ? field_key_width * em : 0;
    Axes axes = lay_out_axes(canvas, figure, ranges, rest, em);
    paint_axes(canvas, figure, axes, rest, em);
    if (figure.field)
        paint_field(canvas, *figure.field, axes, em, ink_of(figure));
    for (const bool references : {true, false}) {
        for (const Series& series : figure.series)
            if (series.reference == references)
                paint_series(canvas, series, figure, axes, em);
    }
    for (const Series& series : figure.series) {
        for (const Point mark : axes(series.marks))
            if (axes.box.contains(mark))
                draw_diamond(canvas, mark, 0.3 * em, series.style.color);
    }
    for (const Guide& guide : figure.guides)
        paint_guide(canvas, guide, axes, em, ink_of(figure));
    canvas.theme = theme;
    return axes;
}

} // namespace stepwell::draw
