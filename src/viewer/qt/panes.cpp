#include "viewer/qt/panes.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/paint_scene.hpp"
#include "viewer/core/readout.hpp"
#include "viewer/qt/readout_painter.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr draw::Color gutter_color{214, 217, 221};
constexpr int gutter = 2;

/// The grid whose panes hold the largest picture of a pleasant shape.
std::vector<QRectF> pane_grid(std::size_t count, const QRectF& area) {
    const auto rows_for = [count](std::size_t columns) { return (count + columns - 1) / columns; };
    const auto cell_for = [&](std::size_t columns) {
        return QSizeF(std::floor((area.width() + gutter) / static_cast<double>(columns)),
                      std::floor((area.height() + gutter) / static_cast<double>(rows_for(columns))));
    };
    const auto merit = [&](std::size_t columns) {
        return std::min(cell_for(columns).width(), cell_for(columns).height());
    };
    std::size_t best = 1;
    for (std::size_t columns = 2; columns <= count; ++columns)
        best = merit(columns) >= merit(best) ? columns : best;
    const QSizeF cell = cell_for(best);
    std::vector<QRectF> panes;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i / best;
        panes.emplace_back(area.left() + static_cast<double>(i % best) * cell.width(),
                           area.top() + static_cast<double>(row) * cell.height(), cell.width() - gutter,
                           cell.height() - gutter);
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
        return session.scene().pose(t, weight < 1 && before.size() == now.size() ? blend(before, now, weight)
                                                                                 : now);
    };
    draw::Actor actor{.style = run.style,
                      .age = world.age_of(t),
                      .pose = pose_between(run.before.row, run.now.row),
                      .trails = &run.trails};
    if (!run.now.truth.empty())
        actor.truth = pose_between(run.before.truth, run.now.truth);
    return actor;
}

QRectF paint_pane(QPainter& painter, const Session& session, const Look& look,
                  std::span<const MethodRun> runs, const QRectF& pane) {
    const World& world = session.world();
    const double em = std::clamp(std::min(pane.width() / 28, pane.height() / 22), 11.0, 32.0);
    draw::Shot shot{.bounds = world.bounds(runs),
                    .viewpoint = look.viewpoint,
                    .true_trails = &world.true_trails(),
                    .stream_time = world.stream_time()};
    std::vector<Readout> readouts;
    for (const MethodRun& run : runs) {
        readouts.push_back(readout_of(session, run, look.error_group));
        if (!run.now.row.empty())
            shot.actors.push_back(actor_of(session, run, look.between_ticks ? session.alpha() : 1));
    }
    painter.save();
    painter.setClipRect(pane);
    painter.fillRect(pane, draw::to_qt(draw::paper));
    painter.setRenderHint(QPainter::Antialiasing);
    QRectF stage = pane;
    stage.setTop(runs.size() > 1 ? paint_readout_table(painter, runs, readouts, pane, em)
                                 : paint_readout(painter, runs.front(), readouts.front(), pane, em));
    if (!shot.actors.empty())
        draw::paint_scene(painter, session.scene(), shot, stage, em);
    paint_notes(painter, runs, readouts, stage, em);
    painter.restore();
    return stage;
}

} // namespace

std::vector<QRectF> paint_panes(QPainter& painter, const Session& session, const Look& look,
                                const QRectF& area) {
    const std::span<const MethodRun> runs = session.world().runs();
    painter.fillRect(area, draw::to_qt(gutter_color));
    std::vector<QRectF> panes = pane_grid(look.overlay ? 1 : runs.size(), area);
    for (std::size_t i = 0; i < panes.size(); ++i)
        panes[i] = paint_pane(painter, session, look, look.overlay ? runs : runs.subspan(i, 1), panes[i]);
    return panes;
}

void paint_titled_panes(QPainter& painter, const Session& session, const Look& look, const QRectF& area) {
    const double em = std::clamp(std::min(area.width() / 45, area.height() / 32), 11.0, 48.0);
    const double heading = std::round(2 * em);
    painter.fillRect(area, draw::to_qt(draw::paper));
    draw::set_text_style(painter, 1.1 * em, draw::ink);
    draw::draw_text(painter, area.topLeft() + QPointF(0.6 * em, heading / 2), Qt::AlignLeft,
                    draw::to_qt(session.setup().model().title), area.width() - em);
    paint_panes(painter, session, look, area.adjusted(0, heading, 0, 0));
}

} // namespace stepwell::viewer
