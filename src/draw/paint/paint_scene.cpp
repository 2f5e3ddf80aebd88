#include "draw/paint/paint_scene.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/stage.hpp"
#include "draw/palette.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// Trails stream left or down, as on a strip chart. If there is room, the bodies move the other way.
Point shift_for_streaming(const Scene& scene, const Bounds& bounds, const Rect& frame) {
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
    ScenePainter(Canvas& canvas, const Stage& stage, double stream_time) : canvas_(canvas), stage_(stage) {
        if (stage.scene.stream_axis() == 0)
            stream_.x = (stage.box.left + 2 * stage.em - stage.middle.x) / stream_time;
        else if (stage.scene.stream_axis() == 1)
            stream_.y = (stage.box.bottom - stage.em - stage.middle.y) / stream_time;
    }

    /// `pose` is where the bodies are at `age`, if the trails lead there.
    void paint_trails(const Trails& trails, double age, const Pose* pose, Style style, double width) {
        for (std::size_t body = 0; body < trails.paths().size(); ++body) {
            std::vector<Point> pixels;
            for (const Footprint& print : trails.paths()[body])
                if (print.age <= age)
                    pixels.push_back(pixel_of(print, age));
            if (pose != nullptr && !pixels.empty())
                pixels.push_back(stage_(pose->bodies[body].at));
            paint_fading(pixels, {color_for(body, style), style.dash}, width);
        }
    }

    void paint_marks(const Actor& actor) {
        for (const Footprint& mark : actor.trails->marks())
            if (const Point at = pixel_of(mark, actor.age); mark.age <= actor.age && stage_.box.contains(at))
                draw_diamond(canvas_, at, 0.3 * stage_.em, actor.style.color);
    }

    /// Links that have no colour of their own get `plain`.
    void paint_links(const Pose& pose, Color plain) {
        const model::Scene& parts = stage_.scene.parts();
        const auto pen_for = [&](const model::Scene::Link& part, double width) {
            return pen_of({part.color ? color_of(*part.color) : plain}, width * stage_.em);
        };
        for (std::size_t i = 0; i < pose.rods.size(); ++i) {
            draw_curve(canvas_, std::array{stage_(pose.rods[i].from), stage_(pose.rods[i].to)}, stage_.box,
                       pen_for(parts.rods[i], 0.16));
        }
        for (std::size_t i = 0; i < pose.springs.size(); ++i) {
            draw_curve(canvas_, coil({stage_(pose.springs[i].from), stage_(pose.springs[i].to)}), stage_.box,
                       pen_for(parts.springs[i], 0.1));
        }
        for (const std::vector<Link>* links : {&pose.rods, &pose.springs}) {
            for (const Link& link : *links) {
                if (std::ranges::count(pose.bodies, link.to, &Ball::at) > 0) { // a pivot or an anchor
                    draw_dots(canvas_, std::array{stage_(link.from)}, stage_.box, 0.25 * stage_.em,
                              faint_ink);
                }
            }
        }
    }

    void paint_rings(const Pose& truth) {
        for (const Ball& body : truth.bodies) {
            draw_ring(canvas_, stage_.box, {stage_(body.at), radius_of(body) + 0.22 * size_of_marker()},
                      size_of_marker());
        }
    }

    void paint_bodies(const Actor& actor, bool with_labels) {
        for (std::size_t i = 0; i < actor.pose.bodies.size(); ++i) {
            const Point centre = stage_(actor.pose.bodies[i].at);
            const double radius = radius_of(actor.pose.bodies[i]);
            const Color color = color_for(i, actor.style);
            draw_disc(canvas_, stage_.box, {centre, radius}, color, {mixed(color, {0, 0, 0}, 0.23), 1});
            const Point above = centre - Point{0, radius + 0.9 * stage_.em};
            if (!stage_.box.contains(centre))
                point_at(centre, color);
            else if (with_labels && stage_.box.inset(stage_.em, stage_.em / 2, stage_.em, 0).contains(above))
                draw_label({canvas_, 0.8 * stage_.em}, stage_, above, stage_.scene.parts().bodies[i].label);
        }
    }

private:
    [[nodiscard]] Point pixel_of(const Footprint& print, double age) const {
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
    void paint_fading(std::span<const Point> pixels, Style style, double width) {
        constexpr std::size_t shades = 5;
        for (std::size_t shade = 0; shade < shades && pixels.size() > 1; ++shade) {
            const std::size_t from = (pixels.size() - 1) * shade / shades;
            const std::size_t to = (pixels.size() - 1) * (shade + 1) / shades;
            const double fading = style == reference_style ? 0.45 : 0.55 - 0.12 * static_cast<double>(shade);
            draw_curve(canvas_, pixels.subspan(from, to - from + 1), stage_.box,
                       pen_of({lightened(style.color, fading), style.dash}, width));
        }
    }

    [[nodiscard]] std::vector<Point> coil(Segment line) const {
        constexpr int bends = 16;
        const Point across = Point{line.from.y - line.to.y, line.to.x - line.from.x} *
                             (0.6 * stage_.em / std::max(line.length(), 1.0));
        std::vector<Point> points{line.from, line.at(0.1)};
        for (int bend = 0; bend < bends; ++bend)
            points.push_back(line.at(0.1 + 0.75 * (bend + 0.5) / bends) + across * (bend % 2 == 0 ? 1 : -1));
        points.insert(points.end(), {line.at(0.85), line.to});
        return points;
    }

    /// An arrow at the edge, for a body that has left the view.
    void point_at(Point beyond, Color color) {
        const double em = stage_.em;
        const std::optional<Segment> ray = clipped({stage_.box.centre(), beyond}, stage_.box.inset(3));
        if (ray && ray->length() > 2 * em) {
            draw_arrow(canvas_, {ray->at(1 - 1.6 * em / ray->length()), ray->to}, stage_.box,
                       pen_of({color}, 0.25 * em), 0.9 * em);
        }
    }

    Canvas& canvas_;
    const Stage& stage_;
    Point stream_; ///< pixels a second
};

} // namespace

void draw_ring(Canvas& canvas, const Rect& box, Circle ring, double em) {
    draw_disc(canvas, box, ring, no_color, {{120, 120, 120}, 0.14 * em});
}

void paint_scene(Canvas& canvas, const Scene& scene, const Shot& shot, const Rect& box, double em) {
    const Rect frame =
        box.inset(std::min(1.5 * em, 0.1 * box.width()), std::min(1.6 * em, 0.1 * box.height()), 0.3 * em,
                  std::min(em, 0.1 * box.height()));
    if (frame.empty())
        return;
    // The viewpoint counts from the middle of the box, and the camera from where the scene's middle is at
    // home.
    const Point home = frame.centre() + shift_for_streaming(scene, shot.bounds, frame);
    const Point drift = (home - box.centre()) * (shot.viewpoint.zoom - 1);
    Viewpoint viewpoint = shot.viewpoint;
    viewpoint.pan = {(viewpoint.pan.x * box.width() + drift.x) / frame.width(),
                     (viewpoint.pan.y * box.height() + drift.y) / frame.height()};
    const Stage stage{scene, {scene, shot.bounds, viewpoint, frame.width(), frame.height()}, box, home, em};
    const Actor& lead = shot.actors.front();
    paint_scenery(canvas, stage, lead.pose);
    paint_grid(canvas, stage);
    paint_scenery_labels(canvas, stage, lead.pose);

    ScenePainter parts(canvas, stage, shot.stream_time);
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
