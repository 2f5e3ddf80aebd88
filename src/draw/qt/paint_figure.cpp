#include "draw/qt/paint_figure.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/field.hpp"
#include "draw/qt/legend.hpp"

#include <QPainterPath>

#include <algorithm>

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
        entries.push_back({.text = to_qt(figure.note)});
    for (const Series& series : figure.series) {
        if (!series.name.empty()) {
            const bool leaves =
                series.shape != Shape::region && std::ranges::any_of(series.points, [&](Point p) {
                    return is_beyond(p, figure, ranges, 1e-6);
                });
            entries.push_back({&series, to_qt(series.name) + (leaves ? " (off scale)" : "")});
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

void paint_bars(QPainter& painter, const Series& series, const Axes& axes) {
    const std::vector<QPointF> tops = axes(series.points);
    const double width = tops.size() > 1 ? tops[1].x() - tops[0].x() : axes.box.width() / 10;
    for (const QPointF top : tops) {
        const QRectF bar(QPointF(top.x() - 0.46 * width, top.y()),
                         QPointF(top.x() + 0.46 * width, axes.box.bottom()));
        if (std::isfinite(bar.width() + bar.height()))
            painter.fillRect(bar & axes.box, to_qt(series.style.color));
    }
}

void tint_region(QPainter& painter, const Series& series, const Axes& axes) {
    QPainterPath path;
    bool after_gap = true;
    for (const QPointF pixel : axes(series.points)) {
        const bool gap = !std::isfinite(pixel.x());
        if (!gap)
            after_gap ? path.moveTo(pixel) : path.lineTo(pixel);
        after_gap = gap;
    }
    QColor tint = to_qt(series.style.color);
    tint.setAlpha(28);
    QPainterPath box;
    box.addRect(axes.box);
    painter.fillPath(path & box, tint);
}

void paint_series(QPainter& painter, const Series& series, const Figure& figure, const Axes& axes,
                  double em) {
    if (series.shape == Shape::bars) {
        paint_bars(painter, series, axes);
        return;
    }
    const std::vector<QPointF> pixels = axes(until_exploded(series, figure, axes.ranges));
    const QRectF box = axes.box.adjusted(-0.5, -0.5, 0.5, 0.5);
    if (series.shape == Shape::region)
        tint_region(painter, series, axes);
    if (series.shape != Shape::points)
        draw_curve(painter, pixels, box, pen_of(series, em));
    if (series.shape == Shape::points || series.shape == Shape::line_and_points || pixels.size() == 1) {
        painter.setBrush(to_qt(series.style.color));
        const double small = pixels.size() > 10'000 ? 0.05 : 0.1;
        draw_dots(painter, pixels, box, em * (pixels.size() > 200 ? small : 0.23));
    }
}

void paint_guide(QPainter& painter, const Guide& guide, const Axes& axes, double em, Color text) {
    const QRectF& box = axes.box;
    const bool upright = guide.at == Guide::At::x;
    const QPointF start =
        upright ? QPointF(axes.x(guide.value), box.top()) : QPointF(box.left(), axes.y(guide.value));
    if (!is_inside(start, box))
        return;
    painter.setPen(pen_of({text, Dash::dashed}, std::max(1.0, em / 14), 190));
    painter.drawLine(start, upright ? QPointF(start.x(), box.bottom()) : QPointF(box.right(), start.y()));
    set_text_style(painter, 0.85 * em, text);
    const bool leftward = upright && start.x() > box.center().x();
    const bool below = start.y() < box.top() + 1.2 * em;
    draw_text(painter, start + QPointF(leftward ? -0.4 * em : 0.4 * em, 0),
              (leftward ? Qt::AlignRight : Qt::AlignLeft) | (below ? Qt::AlignTop : Qt::AlignBottom),
              to_qt(guide.label), leftward ? start.x() - box.left() : box.right() - start.x());
}

/// Returns the area that is left under the title and the legend.
QRectF paint_heading(QPainter& painter, const Figure& figure, const Ranges& ranges, QRectF area, double em) {
    if (!figure.title.empty()) {
        set_text_style(painter, 1.25 * em, ink_of(figure));
        draw_text(painter, area.topLeft() + QPointF(0.4 * em, 0), Qt::AlignLeft | Qt::AlignTop,
                  to_qt(figure.title), area.width() - em);
        area.setTop(area.top() + 1.9 * em);
    }
    const QRectF room(area.left() + 0.4 * em, area.top(), area.width() - em, 0.3 * area.height());
    area.setTop(area.top() + paint_legend(painter, legend_of(figure, ranges), room, em, ink_of(figure)));
    return area;
}

} // namespace

Axes paint_figure(QPainter& painter, const Figure& figure, const QRectF& area, double em) {
    painter.save();
    painter.fillRect(area, to_qt(figure.background.value_or(paper)));
    painter.setRenderHint(QPainter::Antialiasing);
    const Ranges ranges = ranges_of(figure);
    QRectF rest =
        paint_heading(painter, figure, ranges, area.adjusted(0.4 * em, 0.6 * em, -0.3 * em, -0.2 * em), em);
    rest.setRight(rest.right() - (figure.field ? field_key_width * em : 0));
    Axes axes = lay_out_axes(painter, figure, ranges, rest, em);
    paint_axes(painter, figure, axes, rest, em);
    if (figure.field)
        paint_field(painter, *figure.field, axes, em, ink_of(figure));
    for (const bool references : {true, false}) {
        for (const Series& series : figure.series)
            if (series.reference == references)
                paint_series(painter, series, figure, axes, em);
    }
    for (const Series& series : figure.series) {
        for (const QPointF mark : axes(series.marks))
            if (is_inside(mark, axes.box))
                draw_diamond(painter, mark, 0.3 * em, series.style.color);
    }
    for (const Guide& guide : figure.guides)
        paint_guide(painter, guide, axes, em, ink_of(figure));
    painter.restore();
    return axes;
}

} // namespace stepwell::draw
