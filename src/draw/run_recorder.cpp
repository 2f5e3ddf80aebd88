#include "draw/run_recorder.hpp"

#include "draw/group_sizes.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::draw {
namespace {

/// Whether its x and its y come from nodes, row by row.
std::array<bool, 2> computed_sides(const model::Plot& plot, const model::Curve& curve) {
    const bool traced = curve.domain.indices.empty() && plot.kind != model::Plot::Kind::error;
    return {traced && !curve.x.column && !is_over_time(plot), traced && !curve.y.column};
}

std::vector<model::NodeId> plotted_nodes(std::span<const model::Plot> plots) {
    std::vector<model::NodeId> nodes;
    for (const model::Plot& plot : plots) {
        for (const model::Curve& curve : plot.curves) {
            const auto [x, y] = computed_sides(plot, curve);
            if (x)
                nodes.push_back(curve.x.node);
            if (y)
                nodes.push_back(curve.y.node);
        }
    }
    return nodes;
}

} // namespace

RunRecorder::RunRecorder(const model::Model& model, std::span<const model::Plot> plots, TimeSpan span,
                         std::span<const model::Override> overrides, std::size_t capacity)
    : model_(&model), evaluate_(model, plotted_nodes(plots), model::parameter_values(model, overrides)) {
    const std::vector<double> parameters = model::parameter_values(model, overrides);
    for (const model::Plot& plot : plots) {
        std::optional<double> after;
        if (plot.after)
            after = model::evaluate(model.graph, {&*plot.after, 1}, {.parameters = parameters}).front();
        for (const model::Curve& curve : plot.curves) {
            // A curve over time needs a few points a pixel column; one that winds about needs more.
            tracks_.push_back(
                {.kind = plot.kind,
                 .group = curve.group ? &model.groups[*curve.group] : nullptr,
                 .curve = &curve,
                 .computed = computed_sides(plot, curve),
                 .line = Trace(is_over_time(plot) ? capacity : 2 * capacity, is_over_time(plot)),
                 .event = plot.event,
                 .after = after});
            if (!curve.domain.indices.empty())
                tracks_.back().snapshots.emplace(model, plot, curve, span, parameters, capacity);
        }
    }
}

Point RunRecorder::point_of(Track& track, double t, std::span<const double> row, const double*& computed) {
    const double x = track.computed[0] ? *computed++ : row[track.curve->x.column.value_or(0)];
    const double y = track.computed[1] ? *computed++ : row[track.curve->y.column.value_or(0)];
    using Kind = model::Plot::Kind;
    switch (track.kind) {
    case Kind::values: return {t, y};
    case Kind::error: return {t, track.latest_error};
    case Kind::drift:
        track.first = track.first.value_or(y);
        return {t, *track.first == 0 ? y : y / *track.first};
    default: return {x, y};
    }
}

void RunRecorder::add_row(double t, std::span<const double> row, std::span<const double> reference) {
    const double* computed = evaluate_(t, row).data();
    for (Track& track : tracks_) {
        if (track.kind == model::Plot::Kind::error) {
            track.latest_error = distance_in(*track.group, row, reference);
            track.largest_truth = std::max(track.largest_truth, largest_in(*track.group, reference));
        }
        const Point point = point_of(track, t, row, computed);
        if (track.snapshots)
            track.snapshots->add_row(t, row);
        else if (track.kind != model::Plot::Kind::section)
            track.line.add(point);
    }
    if (std::ranges::any_of(tracks_, [](const Track& track) { return track.snapshots.has_value(); })) {
        latest_.t = t;
        latest_.row.assign(row.begin(), row.end());
    }
}

void RunRecorder::add_firing(std::size_t source, double t, std::span<const double> row) {
    // Its impacts come at every step, and their marks would bury the curve.
    const bool in_crowd =
        source >= model_->events.size() && model_->contacts[source - model_->events.size()].in_bulk;
    const double* computed = evaluate_(t, row).data();
    for (Track& track : tracks_) {
        if (track.snapshots)
            continue;
        const Point point = point_of(track, t, row, computed);
        if (track.kind != model::Plot::Kind::section && !in_crowd)
            track.marks.add(point);
        if (track.kind != model::Plot::Kind::error && source == track.event.value_or(source) &&
            t >= track.after.value_or(t)) {
            track.line.add(point);
        }
    }
}

} // namespace stepwell::draw
