#include "draw/palette.hpp"
#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/stage.hpp"

#include <algorithm>
#include <numbers>

namespace stepwell::draw {
namespace {

constexpr Color solid_fill{120, 130, 140};
constexpr Color solid_edge{80, 88, 96};
constexpr double solid_paleness = 0.78; // opaque fills are much quicker than translucent ones

/// Sutherland and Hodgman: the part of a convex polygon inside the box.
QPolygonF cut_to(QPolygonF polygon, const QRectF& box) {
    const auto keep_side = [&polygon](QPointF normal, double limit) {
        QPolygonF kept;
        for (qsizetype i = 0; i < polygon.size(); ++i) {
            const QPointF from = polygon[i];
            const QPointF to = polygon[(i + 1) % polygon.size()];
            const double from_beyond = QPointF::dotProduct(normal, from) - limit;
            const double to_beyond = QPointF::dotProduct(normal, to) - limit;
            if (from_beyond <= 0)
                kept.push_back(from);
            if (from_beyond * to_beyond < 0)
                kept.push_back(from + (to - from) * (from_beyond / (from_beyond - to_beyond)));
        }
        polygon = kept;
    };
    keep_side({-1, 0}, -box.left());
    keep_side({1, 0}, box.right());
    keep_side({0, -1}, -box.top());
    keep_side({0, 1}, box.bottom());
    return polygon;
}

void fill_and_outline(QPainter& painter, const QRectF& box, const QPolygonF& polygon, qsizetype outlined) {
    const QPen pen = painter.pen();
    painter.setPen(Qt::NoPen);
    painter.drawConvexPolygon(cut_to(polygon, box));
    draw_curve(painter, std::span(polygon.data(), static_cast<std::size_t>(outlined)), box, pen);
}

Position cross(const Position& a, const Position& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Position of_length(const Position& direction, double length) {
    return moved({}, length / std::sqrt(dot(direction, direction)), direction);
}

/// In a flat scene: a line across the whole box, shaded on its solid side.
void paint_flat_plane(QPainter& painter, const Stage& stage, const Barrier& plane) {
    const Position centre = stage.camera.position_at({0, 0});
    const Position foot = nearest_point(plane, centre);
    const Position corner =
        moved(stage.camera.position_at({stage.box.width(), stage.box.height()}), -1, foot);
    const Position depth = moved(centre, -1, foot);
    const Position inward =
        of_length(plane.second, -2 * (std::sqrt(dot(corner, corner)) + std::sqrt(dot(depth, depth))));
    const Position along{inward[1], -inward[0], 0};
    QPolygonF solid{stage(moved(foot, -1, along)), stage(moved(foot, 1, along))};
    if (plane.kind == Barrier::Kind::half_space) {
        solid << stage(moved(moved(foot, 1, along), 1, inward))
              << stage(moved(moved(foot, -1, along), 1, inward));
    }
    fill_and_outline(painter, stage.box, solid, 2);
}

/// In space: a patch about as large as the motion.
void paint_plane_patch(QPainter& painter, const Stage& stage, const Barrier& plane) {
    const Bounds& bounds = stage.camera.bounds();
    const Position foot = nearest_point(plane, middle_of(bounds));
    const bool faces_x = std::abs(of_length(plane.second, 1)[0]) > 0.9;
    const auto to_edge = [&bounds](const Position& direction) {
        const Position unit = of_length(direction, 1);
        const Position reach{std::abs(unit[0]), std::abs(unit[1]), std::abs(unit[2])};
        return of_length(unit, dot(reach, {bounds[0].span(), bounds[1].span(), bounds[2].span()}) / 2);
    };
    const Position u = to_edge(cross(plane.second, faces_x ? Position{0, 1, 0} : Position{1, 0, 0}));
    const Position v = to_edge(cross(plane.second, u));
    const auto corner = [&](double a, double b) { return stage(moved(moved(foot, a, u), b, v)); };
    painter.setPen(QPen(to_qt(solid_fill), 1));
    painter.setBrush(to_qt(solid_fill, 45)); // the walls of a box mustn't hide each other
    fill_and_outline(painter, stage.box,
                     {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1), corner(-1, -1)}, 5);
}

void paint_barrier(QPainter& painter, const Stage& stage, const Barrier& barrier) {
    painter.setPen(
        QPen(to_qt(solid_edge), stage.em * (barrier.kind == Barrier::Kind::half_space ? 0.1 : 0.18)));
    painter.setBrush(to_qt(lightened(solid_fill, solid_paleness)));
    if (barrier.kind == Barrier::Kind::wall) {
        draw_curve(painter, std::array{stage(barrier.first), stage(barrier.second)}, stage.box,
                   painter.pen());
    } else if (stage.scene.parts().dimensions < 3) {
        paint_flat_plane(painter, stage, barrier);
    } else {
        paint_plane_patch(painter, stage, barrier);
    }
}

double disc_pixels(const Stage& stage, const Ball& disc) {
    return std::max(disc.radius * stage.camera.pixels_per_unit(), 0.25 * stage.em);
}

} // namespace

void draw_disc(QPainter& painter, const QRectF& box, QPointF centre, double radius) {
    if (2 * radius < std::min(box.width(), box.height()) &&
        is_inside(centre, box.adjusted(radius, radius, -radius, -radius))) {
        painter.drawEllipse(centre, radius, radius);
        return;
    }
    if (!is_inside(centre, box.adjusted(-radius, -radius, radius, radius)) || radius > 1e13)
        return;
    // The corners crowd towards the box, so that a planet's edge is still round from close by.
    constexpr int half_count = 80;
    const QPointF towards = box.center() - centre;
    const double facing = std::atan2(towards.y(), towards.x());
    QPolygonF polygon;
    for (int i = -half_count; i <= half_count; ++i) {
        const double fraction = static_cast<double>(i) / half_count;
        const double angle =
            facing + std::numbers::pi * (radius > box.width() ? fraction * fraction * fraction : fraction);
        polygon << centre + radius * QPointF(std::cos(angle), std::sin(angle));
    }
    fill_and_outline(painter, box, polygon, polygon.size());
}

void paint_scenery(QPainter& painter, const Stage& stage, const Pose& pose) {
    for (const Barrier& barrier : pose.barriers)
        paint_barrier(painter, stage, barrier);
    for (std::size_t i = 0; i < pose.discs.size(); ++i) {
        const model::Scene::Ball& part = stage.scene.parts().discs[i];
        const Color color = part.color ? color_of(*part.color) : solid_fill;
        const QPointF centre = stage(pose.discs[i].at);
        const double radius = disc_pixels(stage, pose.discs[i]);
        painter.setPen(QPen(to_qt(color), 0.08 * stage.em));
        painter.setBrush(to_qt(lightened(color, radius < stage.em ? 0 : solid_paleness)));
        draw_disc(painter, stage.box, centre, radius);
    }
}

void paint_scenery_labels(QPainter& painter, const Stage& stage, const Pose& pose) {
    for (std::size_t i = 0; i < pose.discs.size(); ++i) {
        const double radius = disc_pixels(stage, pose.discs[i]);
        const QPointF label =
            stage(pose.discs[i].at) + QPointF(0, radius < 2 * stage.em ? radius + 0.7 * stage.em : 0);
        if (is_inside(label, stage.box.adjusted(stage.em, stage.em, -stage.em, -stage.em))) {
            set_text_style(painter, 0.85 * stage.em, faint_ink);
            draw_label(painter, stage, label, to_qt(stage.scene.parts().discs[i].label));
        }
    }
}

void draw_label(QPainter& painter, const Stage& stage, QPointF at, const QString& text) {
    if (text.isEmpty())
        return;
    QRectF room(0, 0, text_width(painter, text) + 0.2 * stage.em, 0.75 * stage.em);
    room.moveCenter(at);
    if (std::ranges::none_of(stage.labels, [&](const QRectF& taken) { return taken.intersects(room); })) {
        stage.labels.push_back(room);
        draw_text(painter, at, Qt::AlignCenter, text);
    }
}

} // namespace stepwell::draw
