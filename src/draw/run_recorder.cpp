#include "draw/run_recorder.hpp"

#include "draw/plot_choice.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::draw {
namespace {

std::vector<model::NodeId> plotted_nodes(std::span<const model::Plot> plots) {
    std::vector<model::NodeId> nodes;
    for (const model::Plot& plot : plots) {
        for (const model::Curve& curve : plot.curves) {
            nodes.push_back(is_over_time(plot) ? curve.y.node : curve.x.node);
            nodes.push_back(curve.y.node);
        }
    }
    return nodes;
}

} // namespace

RunRecorder::RunRecorder(const model::Model& model, std::span<const model::Plot> plots,
                         std::span<const model::Override> overrides, std::size_t capacity)
    : evaluate_(model, plotted_nodes(plots), model::parameter_values(model, overrides)) {
    for (const model::Plot& plot : plots) {
        std::optional<double> after;
        if (plot.after) {
            const std::vector<double> parameters = model::parameter_values(model, overrides);
            after = model::evaluate(model.graph, {&*plot.after, 1}, {.parameters = parameters}).front();
        }
        for (const model::Curve& curve : plot.curves) {
            // A curve over time needs a few points a pixel column; one that winds about needs more.
            tracks_.push_back(
                {.kind = plot.kind,
                 .group = curve.group ? &model.groups[*curve.group] : nullptr,
                 .line = Trace(is_over_time(plot) ? capacity : 2 * capacity, is_over_time(plot)),
                 .event = plot.event,
                 .after = after});
        }
    }
}

Point RunRecorder::point_of(Track& track, double t, double x, double y) {
    using Kind = model::Plot::Kind;
    switch (track.kind) {
    case Kind::values: break;
    case Kind::error: return {t, track.latest_error};
    case Kind::drift:
        track.first = track.first.value_or(y);
        return {t, *track.first == 0 ? y : y / *track.first};
    case Kind::phase:
    case Kind::section:
    case Kind::path: return {x, y};
    }
    return {t, y};
}

void RunRecorder::add_row(double t, std::span<const double> row, std::span<const double> reference) {
    const std::span<const double> values = evaluate_(t, row);
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
        Track& track = tracks_[i];
        if (track.kind == model::Plot::Kind::error) {
            track.latest_error = distance_in(*track.group, row, reference);
            for (std::size_t k = 0; k < track.group->width && !reference.empty(); ++k) {
                track.largest_truth =
                    std::fmax(track.largest_truth, std::abs(reference[track.group->first + k]));
            }
        }
        if (track.kind != model::Plot::Kind::section)
            track.line.add(point_of(track, t, values[2 * i], values[2 * i + 1]));
    }
}

void RunRecorder::add_firing(std::size_t source, double t, std::span<const double> row) {
    const std::span<const double> values = evaluate_(t, row);
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
        Track& track = tracks_[i];
        const Point point = point_of(track, t, values[2 * i], values[2 * i + 1]);
        if (track.kind != model::Plot::Kind::section)
            track.marks.add(point);
        if (track.kind != model::Plot::Kind::error && source == track.event.value_or(source) &&
            t >= track.after.value_or(t)) {
            track.line.add(point);
        }
    }
}

} // namespace stepwell::draw
