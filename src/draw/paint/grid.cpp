#include "draw/paint/curve.hpp"
#include "draw/paint/stage.hpp"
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

std::string scene_axis_title(const SceneAxis& axis, const Ticks& ticks) {
    return axis.shown ? axis_title({.name = axis.name, .unit = axis.unit.text}, ticks.exponent) : "";
}

void paint_flat_grid(Canvas& canvas, const Stage& stage) {
    const Rect& box = stage.box;
    const double em = stage.em;
    const auto position_at = [&stage](Point pixel) { return stage.camera.position_at(pixel - stage.middle); };
    const Position first = position_at(box.top_left());
    const Position last = position_at({box.right, box.bottom});
    const auto& [across, upward, unused] = stage.scene.axes();
    const Ticks columns = scene_ticks(across, first[0], last[0], box.width() / (3.5 * em));
    const Ticks rows = scene_ticks(upward, first[1], last[1], box.height() / (3.5 * em));

    for (const TickMark& mark : columns.marks) {
        const double x = stage({across.unit.in_si(mark.value), 0, 0}).x;
        canvas.fill_rect({std::floor(x), box.top, std::floor(x) + 1, box.bottom}, grid_line);
    }
    for (const TickMark& mark : rows.marks) {
        const double y = stage({0, upward.unit.in_si(mark.value), 0}).y;
        canvas.fill_rect({box.left, std::floor(y), box.right, std::floor(y) + 1}, grid_line);
    }

    const Lettering labels{canvas, 0.75 * em, grid_text};
    const std::string x_title = scene_axis_title(across, columns);
    const double x_title_left = box.right - 0.4 * em - labels.width(x_title);
    for (const TickMark& mark : columns.marks) {
        const double x = stage({across.unit.in_si(mark.value), 0, 0}).x;
        if (x > box.left + em && x < x_title_left - 1.3 * em)
            labels.draw({x, box.bottom - 0.2 * em}, anchor::bottom, mark.label);
    }
    for (const TickMark& mark : rows.marks) {
        const double y = stage({0, upward.unit.in_si(mark.value), 0}).y;
        if (y > box.top + 1.7 * em && y < box.bottom - 1.5 * em)
            labels.draw({box.left + 0.3 * em, y}, anchor::left, mark.label);
    }
    const Lettering titles{canvas, 0.75 * em, faint_ink};
    titles.draw({x_title_left, box.bottom - 0.2 * em}, anchor::bottom_left, x_title);
    titles.draw(box.top_left() + Point{0.3 * em, 0.2 * em}, anchor::top_left, scene_axis_title(upward, rows),
                box.width());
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

void draw_edge(Canvas& canvas, const Stage& stage, const Position& from, const Position& to, Color color) {
    draw_curve(canvas, std::array{stage(from), stage(to)}, stage.box, {color, 1});
}

/// Rules the two far walls along `axis`, and labels the outer edge that is lower (or further left) on screen.
void paint_space_axis(Canvas& canvas, const Stage& stage, std::size_t axis) {
    const auto [far, near] = far_and_near_corners(stage.camera);
    const SceneAxis& named = stage.scene.axes().at(axis);
    const auto at = [axis](Position position, double value) {
        position.at(axis) = value;
        return position;
    };
    std::array edges{far, far};
    edges[0].at((axis + 1) % 3) = near.at((axis + 1) % 3);
    edges[1].at((axis + 2) % 3) = near.at((axis + 2) % 3);
    const Point gap = stage(edges[0]) - stage(edges[1]);
    const Position labelled = edges.at(gap.y - 0.5 * gap.x > 0 ? 0 : 1);
    const Segment edge{stage(labelled), stage(at(labelled, near.at(axis)))};
    Point outward = Point{edge.to.y - edge.from.y, edge.from.x - edge.to.x} * (stage.em / edge.length());
    if (dot(outward, edge.at(0.5) - stage(middle_of(stage.camera.bounds()))) <= 0)
        outward = outward * -1;

    const Lettering labels{canvas, 0.75 * stage.em, grid_text};
    const auto label = [&](Point pixel, std::string_view text) {
        const double half = labels.width(text) / 2;
        pixel.x += half * outward.x / stage.em;
        if (stage.box.inset(half, stage.em / 2, half, stage.em / 2).contains(pixel))
            draw_label(labels, stage, pixel, text);
    };
    const Ticks ticks =
        scene_ticks(named, far.at(axis), near.at(axis), std::min(edge.length() / (2.5 * stage.em), 8.0));
    double widest = stage.em;
    for (const TickMark& mark : ticks.marks)
        widest = std::max(widest, labels.width(mark.label));
    const Point past_ticks{(widest / stage.em - 1) * outward.x, 0};
    label(edge.at(0.5) + outward * 2 + past_ticks, scene_axis_title(named, ticks));
    for (const TickMark& mark : ticks.marks) {
        const double value = named.unit.in_si(mark.value);
        for (const Position& outer : edges)
            draw_edge(canvas, stage, at(far, value), at(outer, value), grid_line);
        if (edge.length() > 4 * stage.em)
            label(stage(at(labelled, value)) + outward * 0.6, mark.label);
    }
    for (const Position& start : {far, edges[0], edges[1]})
        draw_edge(canvas, stage, start, at(start, near.at(axis)), {210, 210, 210});
}

} // namespace

void paint_grid(Canvas& canvas, const Stage& stage) {
    if (stage.scene.parts().dimensions < 3) {
        paint_flat_grid(canvas, stage);
        return;
    }
    for (std::size_t axis = 0; axis < 3; ++axis)
        paint_space_axis(canvas, stage, axis);
}

} // namespace stepwell::draw
