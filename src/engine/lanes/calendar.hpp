// When each lane's `at` and `every` events are next due.
#pragma once

#include "engine/lanes/system.hpp"

#include <stepwell/events.hpp>

namespace stepwell::engine {

template <std::floating_point T>
class LaneCalendar {
public:
    LaneCalendar(const LanePlan& plan, std::size_t lanes, const InstructionSet& set)
        : options_(plan.options), backward_(options_.to < options_.from),
          held_(plan.scenario().held.size(), lanes) {
        for (std::size_t i = 0; i < plan.scenario().events.size(); ++i) {
            const model::Event& event = plan.scenario().events[i];
            if (const std::shared_ptr<const Program>& times = plan.compiled().reactions[i].times) {
                entries_.push_back({.event = i,
                                    .periodic = event.trigger == model::Event::Trigger::every,
                                    .interrupts = !event.set.empty() || event.stop,
                                    .function = BlockInterpreter<double>(times, lanes, set),
                                    .times = LaneRows<double>(times->outputs.size(), lanes)});
            }
        }
        starts_.fill(options_.from);
        limits_.fill(options_.to);
    }

    [[nodiscard]] bool empty() const { return entries_.empty(); }
    /// Where each lane's next step must end, at the latest.
    [[nodiscard]] const LaneRow<double>& limits() const { return limits_; }

    /// Books what is due from the start on. Gives the lanes with an interval that a run may refuse.
    LaneMask start(LaneMask fresh, const LaneRows<double>& parameters, const LaneRows<T>& held,
                   std::span<const LaneMask> spent) {
        for (Entry& entry : entries_)
            entry.function.set_parameters(parameters);
        book(fresh, starts_, -1, held, spent);
        const double least = std::abs(options_.to - options_.from) / static_cast<double>(options_.max_steps);
        LaneMask unfit = 0;
        for (const Entry& entry : entries_) {
            unfit |= lanes_where(entry.periodic ? fresh : 0, [&](std::size_t lane) {
                const double interval = entry.times[0][lane];
                return !detail::Periodic<double>{interval}.valid(options_.from, options_.to) ||
                       interval < 2 * least;
            });
        }
        return unfit;
    }

    /// detail::Driver::book_appointments, just after the instant `t`, or just before it if `way` is -1.
    void book(LaneMask lanes, const LaneRow<double>& t, double way, const LaneRows<T>& held,
              std::span<const LaneMask> spent) {
        if (empty())
            return;
        std::ranges::copy(held, held_.begin());
        for (Entry& entry : entries_) {
            entry.function.set_held(held_);
            entry.function.evaluate(starts_.data(), nullptr, entry.times.data());
            for_each_lane(lanes, [&](std::size_t lane) {
                const double width = std::max(detail::instant_width(t[lane], options_.from),
                                              std::numeric_limits<double>::min());
                const double next = next_time(entry, lane, t[lane] + ((backward_ ? -way : way) * width));
                const bool never = std::isnan(next) || (spent[entry.event] & lane_bit(lane)) != 0;
                entry.next[lane] =
                    never ? std::copysign(detail::huge<double>, options_.to - options_.from) : next;
            });
        }
        for_each_lane(lanes, [&](std::size_t lane) { limits_[lane] = earliest(lane, options_.to, true); });
    }

    /// detail::Driver::next_appointment.
    [[nodiscard]] double earliest(std::size_t lane, double limit, bool interrupting_only) const {
        double found = limit;
        for (const Entry& entry : entries_) {
            const double next = entry.next[lane];
            if ((entry.interrupts || !interrupting_only) && (backward_ ? next > found : next < found) &&
                !detail::same_instant(next, limit, options_.from)) {
                found = next;
            }
        }
        return found;
    }

    [[nodiscard]] bool is_booked(std::size_t lane, double t) const {
        return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.next[lane] == t; });
    }

    /// Adds the lanes in which each event is due at `t` to `due`.
    void mark_due(LaneMask lanes, const LaneRow<double>& t, std::span<LaneMask> due) const {
        for (const Entry& entry : entries_) {
            due[entry.event] |= lanes_where(lanes, [&](std::size_t lane) {
                return detail::same_instant(entry.next[lane], t[lane], options_.from);
            });
        }
    }

private:
    struct Entry {
        LaneRow<double> next{};
        std::size_t event = 0;
        bool periodic = false;
        bool interrupts = false;
        BlockInterpreter<double> function;
        LaneRows<double> times; ///< those listed, or the interval
    };

    double next_time(const Entry& entry, std::size_t lane, double after) {
        if (entry.periodic)
            return detail::Periodic<double>{entry.times[0][lane]}.next(options_.from, after, backward_);
        read_lane(entry.times, lane, listed_);
        return detail::first_beyond(listed_, after, backward_);
    }

    LaneRow<double> starts_{};
    LaneRow<double> limits_{};
    Options options_;
    bool backward_;
    LaneRows<double> held_;
    std::vector<Entry> entries_;
    std::vector<double> listed_;
};

} // namespace stepwell::engine
