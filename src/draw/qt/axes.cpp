#include "draw/qt/axes.hpp"

#include "draw/qt/canvas.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

Ticks ticks_for(const Axis& axis, Range range, double room_in_labels) {
    const int most = static_cast<int>(std::clamp(room_in_labels, 2.0, 11.0));
    return axis.log ? log_ticks(range, most) : linear_ticks(range, most);
}

double widest_label(const QPainter& painter, const Ticks& ticks) {
    double widest = 0;
    for (const TickMark& mark : ticks.marks)
        widest = std::max(widest, text_width(painter, to_qt(mark.label)));
    return widest;
}

/// Mixed with the background: Qt hands translucent lines to other threads, which is far slower.
QColor faded_ink(const Figure& figure, double strength) {
    const auto level = [&](std::uint8_t Color::* channel) {
        return static_cast<int>(
            std::lerp(figure.background.value_or(paper).*channel, ink_of(figure).*channel, strength));
    };
    return {level(&Color::red), level(&Color::green), level(&Color::blue)};
}

/// Widens one range, so that a unit is as long on both axes.
Ranges at_equal_aspect(Ranges ranges, const QRectF& box) {
    const double per_pixel =
        std::max((ranges.x.high - ranges.x.low) / box.width(), (ranges.y.high - ranges.y.low) / box.height());
    const auto around = [per_pixel](Range range, double pixels) {
        const double middle = range.low / 2 + range.high / 2;
        return Range{middle - per_pixel * pixels / 2, middle + per_pixel * pixels / 2};
    };
    return {around(ranges.x, box.width()), around(ranges.y, box.height())};
}

} // namespace

std::vector<QPointF> Axes::operator()(std::span<const Point> points) const {
    std::vector<QPointF> pixels(points.size());
    std::ranges::transform(points, pixels.begin(), [this](Point point) { return (*this)(point); });
    return pixels;
}

Color ink_of(const Figure& figure) {
    return to_qt(figure.background.value_or(paper)).lightness() < 110 ? grid_ink : ink;
}

Axes lay_out_axes(QPainter& painter, const Figure& figure, Ranges ranges, const QRectF& area, double em) {
    painter.setFont(font_of(0.9 * em));
    Axes axes;
    axes.box = area.adjusted(4 * em, 0.5 * em, -1.2 * em, -3 * em);
    axes.box.setHeight(std::max(axes.box.height(), 1.0));
    // The margin depends on the labels, and at equal aspect the labels depend on the margin.
    for (int pass = 0; pass < 2; ++pass) {
        axes.box.setWidth(std::max(axes.box.width(), 1.0));
        const bool equal = figure.equal_aspect && !figure.x.log && !figure.y.log;
        axes.ranges = equal ? at_equal_aspect(ranges, axes.box) : ranges;
        axes.y_ticks = ticks_for(figure.y, axes.ranges.y, axes.box.height() / (1.9 * em));
        if (pass == 0) {
            axes.box.setLeft(area.left() + 2.3 * em +
                             std::max(widest_label(painter, axes.y_ticks), 1.5 * em));
        }
    }
    axes.x_ticks = ticks_for(figure.x, axes.ranges.x, axes.box.width() / (3 * em));
    const double label_room = std::max(widest_label(painter, axes.x_ticks) + em, 3 * em);
    axes.x_ticks = ticks_for(figure.x, axes.ranges.x, axes.box.width() / label_room);
    axes.x = Scale(axes.ranges.x, figure.x.log, axes.box.left(), axes.box.right());
    axes.y = figure.y_down ? Scale(axes.ranges.y, figure.y.log, axes.box.top(), axes.box.bottom())
                           : Scale(axes.ranges.y, figure.y.log, axes.box.bottom(), axes.box.top());
    return axes;
}

void draw_upright_text(QPainter& painter, QPointF at, const QString& text, double room) {
    painter.save();
    painter.translate(at);
    painter.rotate(-90);
    draw_text(painter, {0, 0}, Qt::AlignCenter, text, room);
    painter.restore();
}

void paint_axes(QPainter& painter, const Figure& figure, const Axes& axes, const QRectF& area, double em) {
    const QRectF& box = axes.box;
    const Color text = ink_of(figure);
    const double thin = std::max(1.0, std::round(em / 22));
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(QPen(faded_ink(figure, 0.12), thin));
    for (const TickMark& mark : axes.x_ticks.marks)
        painter.drawLine(QLineF(axes.x(mark.value), box.top(), axes.x(mark.value), box.bottom() + 0.25 * em));
    for (const TickMark& mark : axes.y_ticks.marks)
        painter.drawLine(QLineF(box.left() - 0.25 * em, axes.y(mark.value), box.right(), axes.y(mark.value)));
    painter.setPen(QPen(faded_ink(figure, 0.67), thin));
    painter.drawLine(box.topLeft(), box.bottomLeft());
    painter.drawLine(box.bottomLeft(), box.bottomRight());
    painter.setRenderHint(QPainter::Antialiasing);

    set_text_style(painter, 0.9 * em, text);
    for (const TickMark& mark : axes.x_ticks.marks) {
        const QString label = to_qt(mark.label);
        const double x = std::min(axes.x(mark.value), area.right() - text_width(painter, label) / 2);
        draw_text(painter, {x, box.bottom() + 0.35 * em}, Qt::AlignHCenter | Qt::AlignTop, label);
    }
    for (const TickMark& mark : axes.y_ticks.marks)
        draw_text(painter, {box.left() - 0.45 * em, axes.y(mark.value)}, Qt::AlignRight, to_qt(mark.label));
    set_text_style(painter, em, text);
    draw_text(painter, {box.center().x(), box.bottom() + 2.15 * em}, Qt::AlignCenter,
              to_qt(axis_title(figure.x, axes.x_ticks.exponent)), box.width());
    draw_upright_text(painter, {area.left() + 0.9 * em, std::min(box.center().y() + em, area.center().y())},
                      to_qt(axis_title(figure.y, axes.y_ticks.exponent)), area.height());
}

} // namespace stepwell::draw
