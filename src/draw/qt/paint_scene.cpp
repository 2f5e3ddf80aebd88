#include "draw/qt/paint_scene.hpp"

#include "draw/palette.hpp"
#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/stage.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// Trails stream left or down, as on a strip chart. If there is room, the bodies move the other way.
QPointF shift_for_streaming(const Scene& scene, const Bounds& bounds, const QRectF& frame) {
    if (!scene.stream_axis())
        return {};
    const Camera fitted(scene, bounds, {}, frame.width(), frame.height());
    const Point corner = fitted({fitted.bounds()[0].high, fitted.bounds()[1].high, 0});
    if (scene.stream_axis() == 0)
        return {std::clamp(0.38 * frame.width() - corner.x, 0.0, 0.25 * frame.width()), 0};
    return {0, -std::clamp(0.38 * frame.height() - std::abs(corner.y), 0.0, 0.25 * frame.height())};
}

class ScenePainter {
public:
    ScenePainter(QPainter& painter, const Stage& stage, double stream_time)
        : painter_(painter), stage_(stage) {
        if (stage.scene.stream_axis() == 0)
            stream_.setX((stage.box.left() + 2 * stage.em - stage.middle.x()) / stream_time);
        else if (stage.scene.stream_axis() == 1)
            stream_.setY((stage.box.bottom() - stage.em - stage.middle.y()) / stream_time);
    }

    /// `pose` is where the bodies are at `age`, if the trails lead there.
    void paint_trails(const Trails& trails, double age, const Pose* pose, Style style, double width) {
        for (std::size_t body = 0; body < trails.paths().size(); ++body) {
            std::vector<QPointF> pixels;
            for (const Footprint& print : trails.paths()[body])
                if (print.age <= age)
                    pixels.push_back(pixel_of(print, age));
            if (pose != nullptr && !pixels.empty())
                pixels.push_back(stage_(pose->bodies[body].at));
            paint_fading(pixels, {color_for(body, style), style.dash}, width);
        }
    }

    void paint_marks(const Actor& actor) {
        for (const Footprint& mark : actor.trails->marks()) {
            if (const QPointF at = pixel_of(mark, actor.age);
                mark.age <= actor.age && is_inside(at, stage_.box)) {
                draw_diamond(painter_, at, 0.3 * stage_.em, actor.style.color);
            }
        }
    }

    /// Links that have no colour of their own get `plain`.
    void paint_links(const Pose& pose, Color plain) {
        const model::Scene& parts = stage_.scene.parts();
        const auto pen_for = [&](const model::Scene::Link& part, double width) {
            return pen_of({part.color ? color_of(*part.color) : plain}, width * stage_.em);
        };
        for (std::size_t i = 0; i < pose.rods.size(); ++i) {
            draw_curve(painter_, std::array{stage_(pose.rods[i].from), stage_(pose.rods[i].to)}, stage_.box,
                       pen_for(parts.rods[i], 0.16));
        }
        for (std::size_t i = 0; i < pose.springs.size(); ++i) {
            draw_curve(painter_, coil({stage_(pose.springs[i].from), stage_(pose.springs[i].to)}), stage_.box,
                       pen_for(parts.springs[i], 0.1));
        }
        painter_.setPen(Qt::NoPen);
        for (const std::vector<Link>* links : {&pose.rods, &pose.springs}) {
            for (const Link& link : *links) {
                if (std::ranges::count(pose.bodies, link.to, &Ball::at) > 0) { // a pivot or an anchor
                    painter_.setBrush(to_qt(faint_ink));
                    draw_dots(painter_, std::array{stage_(link.from)}, stage_.box, 0.25 * stage_.em);
                }
            }
        }
    }

    void paint_rings(const Pose& truth) {
        for (const Ball& body : truth.bodies) {
            draw_ring(painter_, stage_.box, stage_(body.at), radius_of(body) + 0.22 * size_of_marker(),
                      size_of_marker());
        }
    }

    void paint_bodies(const Actor& actor, bool with_labels) {
        for (std::size_t i = 0; i < actor.pose.bodies.size(); ++i) {
            const QPointF centre = stage_(actor.pose.bodies[i].at);
            const double radius = radius_of(actor.pose.bodies[i]);
            const Color color = color_for(i, actor.style);
            painter_.setPen(QPen(to_qt(color).darker(130), 1));
            painter_.setBrush(to_qt(color));
            draw_disc(painter_, stage_.box, centre, radius);
            if (!is_inside(centre, stage_.box)) {
                point_at(centre, color);
            } else if (const QPointF above = centre - QPointF(0, radius + 0.9 * stage_.em);
                       with_labels &&
                       is_inside(above, stage_.box.adjusted(stage_.em, stage_.em / 2, -stage_.em, 0))) {
                set_text_style(painter_, 0.8 * stage_.em, ink);
                draw_label(painter_, stage_, above, to_qt(stage_.scene.parts().bodies[i].label));
            }
        }
    }

private:
    [[nodiscard]] QPointF pixel_of(const Footprint& print, double age) const {
        return stage_(print.at) + stream_ * (age - print.age);
    }

    [[nodiscard]] Color color_for(std::size_t body, Style style) const {
        const auto& own = stage_.scene.parts().bodies[body].color;
        return own && style != reference_style ? color_of(*own) : style.color;
    }

    /// Markers shrink in a crowd.
    [[nodiscard]] double size_of_marker() const {
        return stage_.em *
               std::clamp(4.0 / static_cast<double>(stage_.scene.parts().bodies.size()), 0.4, 1.0);
    }

    [[nodiscard]] double radius_of(const Ball& body) const {
        return body.radius > 0
                   ? std::max(body.radius * stage_.camera.pixels_per_unit(), 0.25 * size_of_marker())
                   : 0.5 * size_of_marker();
    }

    /// Older parts are paler. They are mixed with white, as translucent segments would show their seams.
    void paint_fading(std::span<const QPointF> pixels, Style style, double width) {
        constexpr std::size_t shades = 5;
        for (std::size_t shade = 0; shade < shades && pixels.size() > 1; ++shade) {
            const std::size_t from = (pixels.size() - 1) * shade / shades;
            const std::size_t to = (pixels.size() - 1) * (shade + 1) / shades;
            const double fading = style == reference_style ? 0.45 : 0.55 - 0.12 * static_cast<double>(shade);
            draw_curve(painter_, pixels.subspan(from, to - from + 1), stage_.box,
                       pen_of({lightened(style.color, fading), style.dash}, width));
        }
    }

    [[nodiscard]] std::vector<QPointF> coil(QLineF line) const {
        constexpr int bends = 16;
        const QPointF across =
            QPointF(-line.dy(), line.dx()) * (0.6 * stage_.em / std::max(line.length(), 1.0));
        std::vector<QPointF> points{line.p1(), line.pointAt(0.1)};
        for (int bend = 0; bend < bends; ++bend) {
            points.push_back(line.pointAt(0.1 + 0.75 * (bend + 0.5) / bends) +
                             (bend % 2 == 0 ? across : -across));
        }
        points.insert(points.end(), {line.pointAt(0.85), line.p2()});
        return points;
    }

    /// An arrow at the edge, for a body that has left the view.
    void point_at(QPointF beyond, Color color) {
        const double em = stage_.em;
        const std::optional<QLineF> ray =
            clipped({stage_.box.center(), beyond}, stage_.box.adjusted(3, 3, -3, -3));
        if (ray && ray->length() > 2 * em) {
            draw_arrow(painter_, {ray->pointAt(1 - 1.6 * em / ray->length()), ray->p2()}, stage_.box,
                       pen_of({color}, 0.25 * em), 0.9 * em);
        }
    }

    QPainter& painter_;
    const Stage& stage_;
    QPointF stream_; ///< pixels a second
};

} // namespace

void draw_ring(QPainter& painter, const QRectF& box, QPointF centre, double radius, double em) {
    painter.setPen(QPen(to_qt(Color{120, 120, 120}), 0.14 * em));
    painter.setBrush(Qt::NoBrush);
    draw_disc(painter, box, centre, radius);
}

void paint_scene(QPainter& painter, const Scene& scene, const Shot& shot, const QRectF& box, double em) {
    const QRectF frame =
        box.adjusted(std::min(1.5 * em, 0.1 * box.width()), std::min(1.6 * em, 0.1 * box.height()), -0.3 * em,
                     -std::min(em, 0.1 * box.height()));
    if (frame.isEmpty())
        return;
    // The viewpoint counts from the middle of the box, and the camera from where the scene's middle is at
    // home.
    const QPointF home = frame.center() + shift_for_streaming(scene, shot.bounds, frame);
    const QPointF drift = (home - box.center()) * (shot.viewpoint.zoom - 1);
    Viewpoint viewpoint = shot.viewpoint;
    viewpoint.pan = {(viewpoint.pan.x * box.width() + drift.x()) / frame.width(),
                     (viewpoint.pan.y * box.height() + drift.y()) / frame.height()};
    const Stage stage{scene, {scene, shot.bounds, viewpoint, frame.width(), frame.height()}, box, home, em};
    const Actor& lead = shot.actors.front();
    painter.setRenderHint(QPainter::Antialiasing);
    paint_scenery(painter, stage, lead.pose);
    paint_grid(painter, stage);
    paint_scenery_labels(painter, stage, lead.pose);

    ScenePainter parts(painter, stage, shot.stream_time);
    if (shot.true_trails != nullptr) {
        const double age = std::ranges::max_element(shot.actors, {}, &Actor::age)->age;
        parts.paint_trails(*shot.true_trails, age, nullptr, reference_style, 0.22 * em);
    }
    for (const Actor& actor : shot.actors) {
        parts.paint_trails(*actor.trails, actor.age, &actor.pose, actor.style, 0.11 * em);
        parts.paint_links(actor.pose, shot.actors.size() > 1 ? lightened(actor.style.color, 0.3) : faint_ink);
        parts.paint_marks(actor);
    }
    for (const Actor& actor : shot.actors)
        parts.paint_bodies(actor, &actor == &lead);
    for (const Actor& actor : shot.actors)
        if (actor.truth)
            parts.paint_rings(*actor.truth);
}

} // namespace stepwell::draw
