#include "draw/paint/curve.hpp"
#include "draw/paint/stage.hpp"
#include "draw/palette.hpp"

#include <algorithm>
#include <array>

namespace stepwell::draw {
namespace {

constexpr Color solid_fill{120, 130, 140};
constexpr Color solid_edge{80, 88, 96};
constexpr double solid_paleness = 0.78; // opaque fills are much quicker than translucent ones

void fill_and_outline(Canvas& canvas, const Rect& box, const std::vector<Point>& polygon,
                      std::size_t outlined, Color fill, const Pen& edge) {
    canvas.fill_path(std::array{cut_to(polygon, box)}, fill);
    draw_curve(canvas, std::span(polygon).first(outlined), box, edge);
}

Position cross(const Position& a, const Position& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Position of_length(const Position& direction, double length) {
    return moved({}, length / std::sqrt(dot(direction, direction)), direction);
}

/// In a flat scene: a line across the whole box, shaded on its solid side.
void paint_flat_plane(Canvas& canvas, const Stage& stage, const Barrier& plane, const Pen& edge) {
    const Position centre = stage.camera.position_at({0, 0});
    const Position foot = nearest_point(plane, centre);
    const Position corner =
        moved(stage.camera.position_at({stage.box.width(), stage.box.height()}), -1, foot);
    const Position depth = moved(centre, -1, foot);
    const Position inward =
        of_length(plane.second, -2 * (std::sqrt(dot(corner, corner)) + std::sqrt(dot(depth, depth))));
    const Position along{inward[1], -inward[0], 0};
    std::vector<Point> solid{stage(moved(foot, -1, along)), stage(moved(foot, 1, along))};
    if (plane.kind == Barrier::Kind::half_space) {
        solid.push_back(stage(moved(moved(foot, 1, along), 1, inward)));
        solid.push_back(stage(moved(moved(foot, -1, along), 1, inward)));
    }
    fill_and_outline(canvas, stage.box, solid, 2, lightened(solid_fill, solid_paleness), edge);
}

/// In space: a patch about as large as the motion.
void paint_plane_patch(Canvas& canvas, const Stage& stage, const Barrier& plane) {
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
    // Translucent: the walls of a box mustn't hide each other.
    fill_and_outline(canvas, stage.box,
                     {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1), corner(-1, -1)}, 5,
                     with_alpha(solid_fill, 45), {solid_fill, 1});
}

void paint_barrier(Canvas& canvas, const Stage& stage, const Barrier& barrier) {
    const Pen edge{solid_edge, stage.em * (barrier.kind == Barrier::Kind::half_space ? 0.1 : 0.18)};
    if (barrier.kind == Barrier::Kind::wall)
        draw_curve(canvas, std::array{stage(barrier.first), stage(barrier.second)}, stage.box, edge);
    else if (stage.scene.parts().dimensions < 3)
        paint_flat_plane(canvas, stage, barrier, edge);
    else
        paint_plane_patch(canvas, stage, barrier);
}

double disc_pixels(const Stage& stage, const Ball& disc) {
    return std::max(disc.radius * stage.camera.pixels_per_unit(), 0.25 * stage.em);
}

} // namespace

void paint_scenery(Canvas& canvas, const Stage& stage, const Pose& pose) {
    for (const Barrier& barrier : pose.barriers)
        paint_barrier(canvas, stage, barrier);
    each_part(stage.scene.parts().discs, pose.discs,
              [&](const model::Scene::Ball& part, std::span<const Ball> discs) {
                  const Color color = part.color ? color_of(*part.color) : solid_fill;
                  std::vector<Circle> small;
                  std::vector<Circle> large;
                  for (const Ball& disc : discs) {
                      const double radius = disc_pixels(stage, disc);
                      (radius < stage.em ? small : large).push_back({stage(disc.at), radius});
                  }
                  draw_discs(canvas, stage.box, large, lightened(color, solid_paleness),
                             {color, 0.08 * stage.em});
                  draw_discs(canvas, stage.box, small, color, {color, 0.08 * stage.em});
              });
}

void paint_scenery_labels(Canvas& canvas, const Stage& stage, const Pose& pose) {
    each_part(stage.scene.parts().discs, pose.discs,
              [&](const model::Scene::Ball& part, std::span<const Ball> discs) {
                  for (std::size_t i = 0; i < part.labels.size(); ++i) {
                      const double radius = disc_pixels(stage, discs[i]);
                      const Point label =
                          stage(discs[i].at) + Point{0, radius < 2 * stage.em ? radius + 0.7 * stage.em : 0};
                      if (stage.box.inset(stage.em).contains(label))
                          draw_label({canvas, 0.85 * stage.em, faint_ink}, stage, label, part.labels[i]);
                  }
              });
}

void draw_label(const Lettering& lettering, const Stage& stage, Point at, std::string_view text) {
    if (text.empty())
        return;
    const Rect room = Rect::around(at, lettering.width(text) + 0.2 * stage.em, 0.75 * stage.em);
    if (std::ranges::none_of(stage.labels, [&](const Rect& taken) { return taken.overlaps(room); })) {
        stage.labels.push_back(room);
        lettering.draw(at, anchor::middle, text);
    }
}

} // namespace stepwell::draw
