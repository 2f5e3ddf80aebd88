#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/stage.hpp"
#include "draw/ticks.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

constexpr Color grid_line{238, 238, 238};
constexpr Color grid_text{125, 125, 125};

Ticks scene_ticks(const SceneAxis& axis, double from, double to, double most) {
    return axis.shown
               ? linear_ticks({axis.unit.shown(std::min(from, to)), axis.unit.shown(std::max(from, to))},
                              static_cast<int>(most))
               : Ticks{};
}

QString scene_axis_title(const SceneAxis& axis, const Ticks& ticks) {
    return axis.shown ? to_qt(axis_title({.name = axis.name, .unit = axis.unit.text}, ticks.exponent)) : "";
}

void paint_flat_grid(QPainter& painter, const Stage& stage) {
    const QRectF& box = stage.box;
    const double em = stage.em;
    const auto position_at = [&stage](QPointF pixel) {
        return stage.camera.position_at({pixel.x() - stage.middle.x(), pixel.y() - stage.middle.y()});
    };
    const Position first = position_at(box.topLeft());
    const Position last = position_at(box.bottomRight());
    const auto& [across, upward, unused] = stage.scene.axes();
    const Ticks columns = scene_ticks(across, first[0], last[0], box.width() / (3.5 * em));
    const Ticks rows = scene_ticks(upward, first[1], last[1], box.height() / (3.5 * em));

    for (const TickMark& mark : columns.marks) {
        const double x = stage({across.unit.in_si(mark.value), 0, 0}).x();
        painter.fillRect(QRectF(std::floor(x), box.top(), 1, box.height()), to_qt(grid_line));
    }
    for (const TickMark& mark : rows.marks) {
        const double y = stage({0, upward.unit.in_si(mark.value), 0}).y();
        painter.fillRect(QRectF(box.left(), std::floor(y), box.width(), 1), to_qt(grid_line));
    }

    set_text_style(painter, 0.75 * em, grid_text);
    const QString x_title = scene_axis_title(across, columns);
    const double x_title_left = box.right() - 0.4 * em - text_width(painter, x_title);
    for (const TickMark& mark : columns.marks) {
        const double x = stage({across.unit.in_si(mark.value), 0, 0}).x();
        if (x > box.left() + em && x < x_title_left - 1.3 * em) {
            draw_text(painter, {x, box.bottom() - 0.2 * em}, Qt::AlignHCenter | Qt::AlignBottom,
                      to_qt(mark.label));
        }
    }
    for (const TickMark& mark : rows.marks) {
        const double y = stage({0, upward.unit.in_si(mark.value), 0}).y();
        if (y > box.top() + 1.7 * em && y < box.bottom() - 1.5 * em)
            draw_text(painter, {box.left() + 0.3 * em, y}, Qt::AlignLeft, to_qt(mark.label));
    }
    painter.setPen(to_qt(faint_ink));
    draw_text(painter, {x_title_left, box.bottom() - 0.2 * em}, Qt::AlignLeft | Qt::AlignBottom, x_title);
    draw_text(painter, box.topLeft() + QPointF(0.3 * em, 0.2 * em), Qt::AlignLeft | Qt::AlignTop,
              scene_axis_title(upward, rows), box.width());
}

/// The corner of the bounds that is furthest from the viewer, and the one opposite.
std::pair<Position, Position> far_and_near_corners(const Camera& camera) {
    Position far{};
    Position near{};
    for (std::size_t axis = 0; axis < far.size(); ++axis) {
        const Extent& side = camera.bounds().at(axis);
        Position probe = middle_of(camera.bounds());
        probe.at(axis) = side.high;
        const bool high_is_near = camera.nearness(probe) > 0;
        far.at(axis) = high_is_near ? side.low : side.high;
        near.at(axis) = high_is_near ? side.high : side.low;
    }
    return {far, near};
}

void draw_edge(QPainter& painter, const Stage& stage, const Position& from, const Position& to, Color color) {
    draw_curve(painter, std::array{stage(from), stage(to)}, stage.box, QPen(to_qt(color), 1));
}

/// Rules the two far walls along `axis`, and labels the outer edge that is lower (or further left) on screen.
void paint_space_axis(QPainter& painter, const Stage& stage, std::size_t axis) {
    const auto [far, near] = far_and_near_corners(stage.camera);
    const SceneAxis& named = stage.scene.axes().at(axis);
    const auto at = [axis](Position position, double value) {
        position.at(axis) = value;
        return position;
    };
    std::array edges{far, far};
    edges[0].at((axis + 1) % 3) = near.at((axis + 1) % 3);
    edges[1].at((axis + 2) % 3) = near.at((axis + 2) % 3);
    const QPointF gap = stage(edges[0]) - stage(edges[1]);
    const Position labelled = edges.at(gap.y() - 0.5 * gap.x() > 0 ? 0 : 1);
    const QLineF edge(stage(labelled), stage(at(labelled, near.at(axis))));
    QPointF outward = edge.normalVector().unitVector().p2() - edge.p1();
    outward *= QPointF::dotProduct(outward, edge.center() - stage(middle_of(stage.camera.bounds()))) > 0
                   ? stage.em
                   : -stage.em;

    const auto label = [&](QPointF pixel, const QString& text) {
        const double half = text_width(painter, text) / 2;
        pixel.rx() += half * outward.x() / stage.em;
        if (is_inside(pixel, stage.box.adjusted(half, stage.em / 2, -half, -stage.em / 2))) {
            painter.setPen(to_qt(grid_text));
            draw_label(painter, stage, pixel, text);
        }
    };
    const Ticks ticks =
        scene_ticks(named, far.at(axis), near.at(axis), std::min(edge.length() / (2.5 * stage.em), 8.0));
    double widest = stage.em;
    for (const TickMark& mark : ticks.marks)
        widest = std::max(widest, text_width(painter, to_qt(mark.label)));
    const QPointF past_ticks((widest / stage.em - 1) * outward.x(), 0);
    label(edge.center() + 2 * outward + past_ticks, scene_axis_title(named, ticks));
    for (const TickMark& mark : ticks.marks) {
        const double value = named.unit.in_si(mark.value);
        for (const Position& outer : edges)
            draw_edge(painter, stage, at(far, value), at(outer, value), grid_line);
        if (edge.length() > 4 * stage.em)
            label(stage(at(labelled, value)) + 0.6 * outward, to_qt(mark.label));
    }
    for (const Position& start : {far, edges[0], edges[1]})
        draw_edge(painter, stage, start, at(start, near.at(axis)), {210, 210, 210});
}

} // namespace

void paint_grid(QPainter& painter, const Stage& stage) {
    if (stage.scene.parts().dimensions < 3) {
        paint_flat_grid(painter, stage);
        return;
    }
    painter.setFont(font_of(0.75 * stage.em));
    for (std::size_t axis = 0; axis < 3; ++axis)
        paint_space_axis(painter, stage, axis);
}

} // namespace stepwell::draw
