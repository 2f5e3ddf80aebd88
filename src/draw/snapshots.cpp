#include "draw/snapshots.hpp"

#include "model/indexed_curves.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::draw {
namespace {

constexpr int profile_intervals = 5;
// Of a field of one index, whose rows are times.
constexpr int history_intervals = 200;
constexpr std::size_t history_columns = 512;

} // namespace

std::vector<double> snapshot_times(const model::Model& model, const model::Plot& plot, TimeSpan span,
                                   std::span<const double> parameters) {
    if (!plot.times.empty()) {
        std::vector<double> times = model::evaluate(model.graph, plot.times, {.parameters = parameters});
        std::erase_if(times, [](double t) { return std::isnan(t); });
        std::ranges::sort(times, {}, [&span](double t) { return span.duration < 0 ? -t : t; });
        return times;
    }
    if (plot.kind == model::Plot::Kind::path || plot.curves.front().domain.indices.size() > 1)
        return {span.start + span.duration};
    const int intervals = plot.kind == model::Plot::Kind::profile ? profile_intervals : history_intervals;
    std::vector<double> times;
    for (int i = 0; i <= intervals; ++i)
        times.push_back(span.start + span.duration * (1.0 * i / intervals));
    return times;
}

Snapshots::Snapshots(const model::Model& model, const model::Plot& plot, const model::Curve& curve,
                     TimeSpan span, std::span<const double> parameters, std::size_t capacity)
    : kind_(plot.kind), curve_(&curve), duration_(span.duration), capacity_(capacity),
      times_(snapshot_times(model, plot, span, parameters)), y_(model, curve.y, curve.domain, parameters) {
    if (kind_ == model::Plot::Kind::path)
        x_.emplace(model, curve.x, curve.domain, parameters);
}

void Snapshots::add_row(double t, std::span<const double> row) {
    const std::size_t earlier = next_;
    while (next_ < times_.size() && !((times_[next_] - t) / duration_ > 1e-9)) // 3 * 0.1 isn't quite 0.3
        ++next_;
    if (next_ > earlier)
        kept_.push_back(taken(t, row));
}

std::vector<Snapshot> Snapshots::all(const TimedRow& latest) const {
    std::vector<Snapshot> snapshots = kept_;
    if (next_ < times_.size() && !latest.row.empty() && (kept_.empty() || kept_.back().t != latest.t))
        snapshots.push_back(taken(latest.t, latest.row));
    return snapshots;
}

Snapshot Snapshots::taken(double t, std::span<const double> row) const {
    const std::vector<double> y = y_(t, row);
    if (kind_ == model::Plot::Kind::profile)
        return {t, profile_of(*curve_, y, capacity_)};
    std::vector<Point> points;
    if (x_) {
        const std::vector<double> x = (*x_)(t, row);
        const std::size_t picks = std::min(y.size(), 4 * capacity_);
        for (std::size_t k = 0; k < picks; ++k) {
            const std::size_t element = model::spread_pick(k, picks, y.size());
            points.push_back({curve_->x.unit.shown(x[element]), curve_->y.unit.shown(y[element])});
        }
    } else {
        const Field strip = field_of(*curve_, y, history_columns);
        for (std::size_t i = 0; i < strip.x.size(); ++i)
            points.push_back({strip.x[i], strip.cells[i]});
    }
    return {t, std::move(points)};
}

} // namespace stepwell::draw
