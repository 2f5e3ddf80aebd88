#include "draw/paint/paint_scene.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/paint_cells.hpp"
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

constexpr std::size_t few_parts = 40; // more of one entry are drawn more finely
constexpr std::size_t heap = 500;     // more balls of one colour would merge into a blot
constexpr Color ring_ink{120, 120, 120};

class ScenePainter {
public:
    ScenePainter(Canvas& canvas, const Stage& stage, double stream_time, std::size_t bodies)
        : canvas_(canvas), stage_(stage), marker_(stage.em * marker_share(static_cast<double>(bodies))) {
        if (stage.scene.stream_axis() == 0)
            stream_.x = (stage.box.left + 2 * stage.em - stage.middle.x) / stream_time;
        else if (stage.scene.stream_axis() == 1)
            stream_.y = (stage.box.bottom - stage.em - stage.middle.y) / stream_time;
    }

    /// `pose` is where the bodies are at `age`, if the trails lead there.
    void paint_trails(const Trails& trails, double age, const Pose* pose, Style style, double width) {
        for (const Trail& trail : trails.paths()) {
            std::vector<Point> pixels;
            for (const Footprint& print : trail.prints)
                if (print.age <= age)
                    pixels.push_back(pixel_of(print, age));
            if (pose != nullptr && !pixels.empty())
                pixels.push_back(stage_(pose->bodies[trail.body].at));
            paint_fading(pixels, {color_for(stage_.scene.parts().bodies[trail.part], style), style.dash},
                         trails.paths().size() > few_parts ? 1 : width);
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
        std::vector<Point> anchors;
        for (const bool coiled : {false, true}) {
            each_part(coiled ? parts.springs : parts.rods, coiled ? pose.springs : pose.rods,
                      [&](const model::Scene::Link& part, std::span<const Link> links) {
                          const double width =
                              links.size() > few_parts ? 1 : (coiled ? 0.1 : 0.16) * stage_.em;
                          paint_links(links, coiled, {part.color ? color_of(*part.color) : plain, width});
                          if (part.domain.indices.empty() &&
                              std::ranges::count(pose.bodies, links[0].to, &Ball::at) > 0)
                              anchors.push_back(stage_(links[0].from));
                      });
        }
        draw_dots(canvas_, anchors, stage_.box, 0.25 * stage_.em, faint_ink);
    }

    void paint_rings(const Pose& truth) {
        draw_discs(canvas_, stage_.box, circles_of(truth.bodies, 0.22 * marker_), no_color,
                   {ring_ink, 0.14 * marker_});
    }

    void paint_bodies(const Actor& actor, bool with_labels) {
        each_part(stage_.scene.parts().bodies, actor.pose.bodies,
                  [&](const model::Scene::Ball& part, std::span<const Ball> bodies) {
                      const std::vector<Circle> circles = circles_of(bodies, 0);
                      const Color color = color_for(part, actor.style);
                      paint_in_bands(circles, color, part.radius && circles.size() > heap ? 4 : 1);
                      for (std::size_t i = 0; i < circles.size(); ++i)
                          if (circles.size() <= few_parts && !stage_.box.contains(circles[i].centre))
                              point_at(circles[i].centre, color);
                          else if (with_labels && i < part.labels.size())
                              label(circles[i], part.labels[i]);
                  });
    }

private:
    /// Markers shrink in a crowd.
    static double marker_share(double bodies) {
        return std::clamp(4 / bodies, 0.4, 1.0) * std::clamp(std::pow(40 / bodies, 0.25), 0.4, 1.0);
    }

    [[nodiscard]] Point pixel_of(const Footprint& print, double age) const {
        return stage_(print.at) + stream_ * (age - print.age);
    }

    static Color color_for(const model::Scene::Ball& part, Style style) {
        return part.color && style != reference_style ? color_of(*part.color) : style.color;
    }

    [[nodiscard]] std::vector<Circle> circles_of(std::span<const Ball> bodies, double margin) const {
        std::vector<Circle> circles;
        circles.reserve(bodies.size());
        for (const Ball& body : bodies) {
            const double radius =
                body.radius > 0 ? std::max(body.radius * stage_.camera.pixels_per_unit(), 0.25 * marker_)
                                : 0.5 * marker_;
            circles.push_back({stage_(body.at), radius + margin});
        }
        return circles;
    }

    /// Later bands are paler, which also shows how a heap mixes.
    void paint_in_bands(std::span<const Circle> circles, Color color, std::size_t bands) {
        for (std::size_t band = 0; band < bands; ++band) {
            const std::size_t from = circles.size() * band / bands;
            const std::size_t to = circles.size() * (band + 1) / bands;
            const double paleness = 0.25 * static_cast<double>(band);
            draw_discs(canvas_, stage_.box, circles.subspan(from, to - from), lightened(color, paleness),
                       {lightened(mixed(color, {0, 0, 0}, 0.23), 0.8 * paleness), 1});
        }
    }

    void label(const Circle& body, std::string_view text) {
        const Point above = body.centre - Point{0, body.radius + 0.9 * stage_.em};
        if (stage_.box.inset(stage_.em, stage_.em / 2, stage_.em, 0).contains(above))
            draw_label({canvas_, 0.8 * stage_.em}, stage_, above, text);
    }

    /// Among many, a spring that is too short to show its coils is a line.
    void paint_links(std::span<const Link> links, bool coiled, const Pen& pen) {
        std::vector<Segment> lines;
        for (const Link& link : links) {
            const Segment line{stage_(link.from), stage_(link.to)};
            if (coiled && links.size() == 1)
                draw_curve(canvas_, coil(line, 0.6 * stage_.em), stage_.box, pen);
            else if (coiled && line.length() > 2 * stage_.em)
                draw_curve(canvas_, coil(line, std::min(0.6 * stage_.em, 0.1 * line.length())), stage_.box,
                           pen);
            else if (const std::optional<Segment> part = clipped(line, stage_.box))
                lines.push_back(*part);
        }
        canvas_.stroke_segments(lines, pen);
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

    static std::vector<Point> coil(Segment line, double half_width) {
        constexpr int bends = 16;
        const Point across = Point{line.from.y - line.to.y, line.to.x - line.from.x} *
                             (half_width / std::max(line.length(), 1.0));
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
    double marker_; ///< the width of a body that has no radius, in pixels
    Point stream_;  ///< pixels a second
};

} // namespace

void draw_ring(Canvas& canvas, const Rect& box, Circle ring, double em) {
    draw_discs(canvas, box, {&ring, 1}, no_color, {ring_ink, 0.14 * em});
}

void paint_scene(Canvas& canvas, const Scene& scene, const Shot& shot, const Rect& box, double em) {
    if (scene.plot()) {
        paint_cells(canvas, *scene.plot(), shot, box, em);
        return;
    }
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

    ScenePainter parts(canvas, stage, shot.stream_time, lead.pose.bodies.size());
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
