#include "viewer/core/paint/live_plots.hpp"

#include "draw/paint/paint_figure.hpp"
#include "draw/plot_choice.hpp"
#include "draw/run_recorder.hpp"

#include <algorithm>

namespace stepwell::viewer {
namespace {

/// The panes are the legend. A short run has its whole time axis from the start, so that it stands still.
draw::Figure live_figure(const Session& session, std::size_t index) {
    const World& world = session.world();
    const model::Plot& plot = session.plots().plots()[index];
    draw::Figure figure = session.plots().figure(index);
    figure.title.clear();
    if (plot.spans_indices()) {
        for (draw::Series& series : figure.series)
            series.name = world.runs().size() > 1 || series.reference ? "" : series.name;
        figure.note = figure.field ? figure.note : "";
        return figure;
    }
    for (draw::Series& series : figure.series) {
        const bool names_a_curve =
            plot.curves.size() > 1 && &series < figure.series.data() + plot.curves.size();
        series.name = names_a_curve ? plot.curves[series.quantity].label : "";
    }
    if (!draw::is_over_time(plot))
        return figure;
    const model::Unit& unit = session.setup().model().shown_time;
    const double start = world.time_of(0);
    const double end = world.time_of(session.span_in_ticks());
    if (!figure.x.range && !figure.x.log && world.age_of(end) <= 120 * session.setup().model().run.playback)
        figure.x.range = {unit.shown(std::min(start, end)), unit.shown(std::max(start, end))};
    if (world.ticks() < session.furthest_tick())
        figure.guides.push_back({.at = draw::Guide::At::x, .value = unit.shown(world.time())});
    return figure;
}

} // namespace

// The error, an output or else the values, and a portrait; then the others, for slots that are left.
std::vector<std::size_t> preferred_plots(const Session& session) {
    const std::span<const model::Plot> plots = session.plots().plots();
    const model::Model& model = session.setup().model();
    using Kind = model::Plot::Kind;
    std::vector<std::size_t> order;
    const auto take_first = [&](const auto& suits) {
        for (std::size_t i = 0; i < plots.size(); ++i) {
            if (suits(plots[i]) && std::ranges::count(order, i) == 0) {
                order.push_back(i);
                return true;
            }
        }
        return false;
    };
    const auto shows_conserved = [&model](const model::Plot& plot) {
        return draw::is_over_time(plot) && std::ranges::any_of(model.groups, [&](const model::Group& group) {
                   return group.conserved && group.width == 1 &&
                          model.columns[group.first].node == plot.curves.front().y.node;
               });
    };
    take_first([](const model::Plot& plot) { return plot.kind == Kind::error; });
    if (!take_first(shows_conserved)) {
        take_first([](const model::Plot& plot) {
            return (plot.kind == Kind::values || plot.kind == Kind::drift) && plot.note.empty();
        });
    }
    take_first([&model](const model::Plot& plot) {
        return plot.kind == Kind::phase && draw::omission_from(model, plot).empty();
    });
    const std::optional<model::Plot>& in_panes = session.scene().plot();
    while (take_first([&](const model::Plot& plot) { return !in_panes || in_panes->name != plot.name; })) {
    }
    while (take_first([](const model::Plot& /*plot*/) { return true; })) {
    }
    return order;
}

void paint_live_plot(draw::Canvas& canvas, const Session& session, std::size_t index,
                     const draw::Rect& area) {
    if (index < session.plots().plots().size()) {
        const double em = std::clamp(std::min(area.width() / 28, area.height() / 15), 10.0, 24.0);
        draw::paint_figure(canvas, live_figure(session, index), area, em);
    }
}

} // namespace stepwell::viewer
