// The events whose times are known from the start, in order, so that a step needn't look at them all.
#pragma once

#include <stepwell/events.hpp>

#include <limits>
#include <set>
#include <tuple>
#include <vector>

namespace stepwell::engine {

class Timetable {
public:
    Timetable(double from, bool backward) : from_(from), way_(backward ? -1 : 1) {}

    void add_time(std::size_t event, double t) {
        if (!std::isnan(t))
            entries_.emplace(way_ * t, event, 0);
    }
    /// It is given its first time by the first call of `next`.
    void add_interval(std::size_t event, double interval) {
        entries_.emplace(-std::numeric_limits<double>::infinity(), event, interval);
    }

    /// The first time beyond `after`, which never goes back, of an event that isn't `spent`; else NaN.
    double next(double after, const auto& spent) {
        while (!entries_.empty()) {
            const auto [progress, event, interval] = *entries_.begin();
            if (progress > way_ * after && !spent(event))
                return way_ * progress;
            entries_.erase(entries_.begin());
            if (interval != 0 && !spent(event))
                entries_.emplace(way_ * detail::Periodic<double>{interval}.next(from_, after, way_ < 0),
                                 event, interval);
        }
        return std::numeric_limits<double>::quiet_NaN();
    }

    /// Adds the events of the instant `t`, which is that of `next`.
    void list_due(double t, std::vector<std::size_t>& events) const {
        for (const auto& [progress, event, interval] : entries_) {
            if (!detail::same_instant(way_ * progress, t, from_))
                break;
            events.push_back(event);
        }
    }

private:
    double from_;
    double way_;
    std::set<std::tuple<double, std::size_t, double>> entries_; ///< way * time, event, and interval or 0
};

} // namespace stepwell::engine
