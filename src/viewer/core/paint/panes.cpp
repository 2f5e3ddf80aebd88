#include "viewer/core/paint/panes.hpp"

#include "draw/paint/lettering.hpp"
#include "draw/paint/paint_scene.hpp"
#include "viewer/core/paint/readout_painter.hpp"
#include "viewer/core/readout.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr draw::Color gutter_color{214, 217, 221};
constexpr int gutter = 2;

/// The grid whose panes hold the largest picture of a pleasant shape.
std::vector<draw::Rect> pane_grid(std::size_t count, const draw::Rect& area) {
    const auto rows_for = [count](std::size_t columns) { return (count + columns - 1) / columns; };
    const auto cell_for = [&](std::size_t columns) {
        return draw::Point{std::floor((area.width() + gutter) / static_cast<double>(columns)),
                           std::floor((area.height() + gutter) / static_cast<double>(rows_for(columns)))};
    };
    const auto merit = [&](std::size_t columns) {
        return std::min(cell_for(columns).x, cell_for(columns).y);
    };
    std::size_t best = 1;
    for (std::size_t columns = 2; columns <= count; ++columns)
        best = merit(columns) >= merit(best) ? columns : best;
    const draw::Point cell = cell_for(best);
    std::vector<draw::Rect> panes;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i / best;
        const draw::Point corner = area.top_left() + draw::Point{static_cast<double>(i % best) * cell.x,
                                                                 static_cast<double>(row) * cell.y};
        panes.push_back({corner.x, corner.y, corner.x + cell.x - gutter, corner.y + cell.y - gutter});
    }
    return panes;
}

/// As a game draws: one step late, blended between the last two.
draw::Actor actor_of(const Session& session, const MethodRun& run, double alpha) {
    const World& world = session.world();
    const double tick = world.grid().length_of(world.ticks());
    const double lag = run.settings.error_controlled() ? tick : run.settings.step;
    const double from = world.age_of(run.before.t);
    const double to = world.age_of(run.now.t);
    const double drawn = world.age_of(world.time()) + alpha * tick - lag;
    const double weight = alpha < 1 && to > from ? std::clamp((drawn - from) / (to - from), 0.0, 1.0) : 1;
    const double t = std::lerp(run.before.t, run.now.t, weight);
    const auto pose_between = [&](const std::vector<double>& before, const std::vector<double>& now) {
        return session.scene().pose(t, before, now, weight);
    };
    draw::Actor actor{.style = run.style,
                      .age = world.age_of(t),
                      .pose = pose_between(run.before.row, run.now.row),
                      .trails = &run.trails};
    if (!run.now.truth.empty())
        actor.truth = pose_between(run.before.truth, run.now.truth);
    return actor;
}

draw::Shot shot_of(const Session& session, const Look& look, std::span<const MethodRun> runs) {
    const World& world = session.world();
    draw::Shot shot{.bounds = world.bounds(runs),
                    .viewpoint = look.viewpoint,
                    .true_trails = &world.true_trails(),
                    .stream_time = world.stream_time()};
    for (const MethodRun& run : runs)
        if (!run.now.row.empty())
            shot.actors.push_back(actor_of(session, run, look.between_ticks ? session.alpha() : 1));
    return shot;
}

draw::Rect paint_pane(draw::Canvas& canvas, const Session& session, const Look& look,
                      std::span<const MethodRun> runs, const draw::Rect& pane) {
    const double em = std::clamp(std::min(pane.width() / 28, pane.height() / 22), 11.0, 32.0);
    const draw::Shot shot = shot_of(session, look, runs);
    std::vector<Readout> readouts;
    for (const MethodRun& run : runs)
        readouts.push_back(readout_of(session, run, look.error_group));
    canvas.clip(pane);
    canvas.fill_rect(pane, draw::paper);
    draw::Rect stage = pane;
    stage.top = runs.size() > 1 ? paint_readout_table(canvas, runs, readouts, pane, em)
                                : paint_readout(canvas, runs.front(), readouts.front(), pane, em);
    if (!shot.actors.empty())
        draw::paint_scene(canvas, session.scene(), shot, stage, em);
    paint_notes(canvas, runs, readouts, stage, em);
    canvas.clip({});
    return stage;
}

} // namespace

std::vector<draw::Rect> paint_panes(draw::Canvas& canvas, const Session& session, const Look& look,
                                    const draw::Rect& area) {
    const std::span<const MethodRun> runs = session.world().runs();
    canvas.fill_rect(area, gutter_color);
    std::vector<draw::Rect> panes = pane_grid(look.overlay ? 1 : runs.size(), area);
    for (std::size_t i = 0; i < panes.size(); ++i)
        panes[i] = paint_pane(canvas, session, look, look.overlay ? runs : runs.subspan(i, 1), panes[i]);
    return panes;
}

void paint_thumbnail(draw::Canvas& canvas, const Session& session, const draw::Rect& area) {
    canvas.fill_rect(area, draw::paper);
    draw::paint_scene(canvas, session.scene(), shot_of(session, {}, session.world().runs()), area,
                      area.height() / 16);
}

void paint_titled_panes(draw::Canvas& canvas, const Session& session, const Look& look,
                        const draw::Rect& area) {
    const double em = std::clamp(std::min(area.width() / 45, area.height() / 32), 11.0, 48.0);
    const double heading = std::round(2 * em);
    canvas.fill_rect(area, draw::paper);
    draw::Lettering{canvas, 1.1 * em}.draw(area.top_left() + draw::Point{0.6 * em, heading / 2},
                                           draw::anchor::left, session.setup().model().title,
                                           area.width() - em);
    paint_panes(canvas, session, look, area.inset(0, heading, 0, 0));
}

} // namespace stepwell::viewer
