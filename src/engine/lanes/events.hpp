// Crossings that stop or log. Every lane's step is sampled as one window; if that isn't plainly quiet, the
// library's search takes over that lane's step.
#pragma once

#include "engine/lanes/probe.hpp"

#include <stepwell/control/search.hpp>

namespace stepwell::engine {

/// The member in a lane, and what the chunk's watch has seen of it.
using LaneMembers = std::array<LoneMember, most_lanes>;

struct EventOutcome {
    LaneMask stopped = 0; ///< their results have the time and row
    LaneMask early = 0;   ///< of those: before the step's end
    LaneMask trouble = 0;
};

template <std::floating_point T>
class LaneEvents {
public:
    LaneEvents(const LanePlan& plan, LaneStepper<T>& stepper, LaneProbe<T>& probe, const InstructionSet& set)
        : plan_(&plan), events_(plan.scenario().events), stepper_(&stepper), probe_(&probe),
          function_(plan.triggers, stepper.lanes(), set), state_(plan.atol.size(), stepper.lanes()),
          values_(events_.size(), stepper.lanes()), triggers_(events_.size()), spent_(events_.size()),
          watches_(events_.size()), lane_values_(events_.size()) {}

    /// The stepper has adopted these lanes. Gives those with a trigger that is NaN or infinite.
    LaneMask start(LaneMask fresh, const LaneInputs<T>& inputs) {
        inputs.give_to(function_);
        function_(&stepper_->strides().t[0], stepper_->start().data(), values_.data());
        for (std::size_t i = 0; i < events_.size(); ++i) {
            spent_[i] &= ~fresh;
            for_each_lane(fresh, [&](std::size_t lane) {
                detail::Watch<double> watch{.kind = kind(i), .value = values_[i][lane]};
                watch.restart();
                remember(watch, i, lane);
            });
        }
        for_each_lane(fresh, [&](std::size_t lane) {
            widths_[lane] = Memory{}.width;
            stops_[lane] = 0;
        });
        proven_ &= ~fresh;
        return fresh & stepper_->kernels().non_finite(values_.data(), values_.size(), values_.lanes());
    }

    /// Follows the triggers through these lanes' steps, before they are committed.
    EventOutcome scan(LaneMask accepted, const Chunk& chunk, LaneMembers& members) {
        sample();
        const LaneMask quiet = pass_quiet_lanes(accepted);
        EventOutcome outcome;
        for_each_lane(accepted & ~quiet,
                      [&](std::size_t lane) { search(lane, chunk, members[lane], outcome); });
        return outcome;
    }

private:
    using Search = detail::Search<double, T>;
    using Memory = typename Search::Memory;
    static constexpr std::size_t last_sample = detail::window_samples - 1;

    [[nodiscard]] detail::WatchKind kind(std::size_t event) const {
        using enum model::Event::Trigger;
        const auto trigger = events_[event].trigger;
        return trigger == falls   ? detail::WatchKind::falls
               : trigger == rises ? detail::WatchKind::rises
                                  : detail::WatchKind::crosses;
    }

    void remember(const detail::Watch<double>& watch, std::size_t event, std::size_t lane) {
        triggers_[event].samples[0][lane] = watch.samples[0];
        triggers_[event].side[lane] = watch.side;
        triggers_[event].band[lane] = watch.band;
    }

    void sample() {
        const LaneStrides<T>& strides = stepper_->strides();
        const std::size_t lanes = stepper_->lanes();
        for (std::size_t n = 1; n <= last_sample; ++n) {
            if (n == last_sample) {
                function_(&strides.end[0], stepper_->end().data(), values_.data());
            } else {
                stepper_->kernels().shorten(part_, fractions_.data(), strides, detail::window_nodes[n],
                                            lanes);
                stepper_->interpolate(part_, fractions_.data(), plan_->trigger_rows, state_);
                function_(&part_.end[0], state_.data(), values_.data());
            }
            for (std::size_t i = 0; i < events_.size(); ++i) {
                std::copy_n(values_[i], lanes, triggers_[i].samples[n]);
                for_each_lane(spent_[i], [&](std::size_t lane) { triggers_[i].samples[n][lane] = 1; });
            }
        }
    }

    /// Does what the search would for the lanes in which it would find nothing, and gives them.
    LaneMask pass_quiet_lanes(LaneMask quiet) {
        const BlockKernels<T>& kernels = stepper_->kernels();
        LaneMask smooth = quiet;
        for (const LaneTrigger& trigger : triggers_) {
            const WindowOutcome outcome = kernels.judge_windows(trigger, stepper_->lanes());
            quiet &= outcome.quiet;
            smooth &= outcome.smooth;
        }
        quiet = kernels.widen_windows(widths_.data(), stepper_->strides(),
                                      {.quiet = quiet & (smooth | proven_), .smooth = smooth}, proven_,
                                      stepper_->lanes());
        proven_ |= quiet;
        for (LaneTrigger& trigger : triggers_)
            kernels.follow_triggers(trigger, quiet, stepper_->lanes());
        return quiet;
    }

    /// detail::Driver's loop over one step's stops, for events that change nothing.
    void search(std::size_t lane, const Chunk& chunk, LoneMember& member, EventOutcome& outcome) {
        const LaneStrides<T>& strides = stepper_->strides();
        const double end = strides.end[lane];
        Search search = resume(lane);
        for (double t = strides.t[lane]; t != end;) {
            const auto found = search.find(watches_, t, end, [&](double at) { read(lane, at); });
            if (found.status != Status::ok || stops_[lane] >= plan_->options.max_steps) {
                outcome.trouble |= lane_bit(lane);
                return;
            }
            t = detail::same_instant(found.t, end, plan_->options.from) ? end : found.t;
            if (react(lane, t, found.t, chunk, member)) {
                outcome.stopped |= lane_bit(lane);
                outcome.early |= t == end ? 0 : lane_bit(lane);
                return;
            }
        }
        widths_[lane] = search.memory.width;
        proven_ |= search.memory.proven ? lane_bit(lane) : 0;
        for (std::size_t i = 0; i < watches_.size(); ++i)
            remember(watches_[i], i, lane);
    }

    Search resume(std::size_t lane) {
        probe_->select(lane);
        for (std::size_t i = 0; i < watches_.size(); ++i) {
            const LaneTrigger& trigger = triggers_[i];
            watches_[i] = {
                .kind = kind(i), .side = static_cast<int>(trigger.side[lane]), .band = trigger.band[lane]};
            watches_[i].samples[0] = trigger.samples[0][lane];
        }
        Search search;
        search.memory = {.width = widths_[lane], .proven = (proven_ & lane_bit(lane)) != 0};
        search.begin(watches_, stepper_->strides().t[lane], std::abs(stepper_->strides().dt[lane]));
        return search;
    }

    void read(std::size_t lane, double t) {
        const std::size_t known = sample_at(lane, t);
        if (known == 0) {
            probe_->evaluate(plan_->compiled().triggers, t, probe_->state_at(t, plan_->trigger_rows),
                             lane_values_.data());
        }
        for (std::size_t i = 0; i < watches_.size(); ++i) {
            const double value = known == 0 ? lane_values_[i] : triggers_[i].samples[known][lane];
            watches_[i].value = (spent_[i] & lane_bit(lane)) != 0 ? 1 : value;
        }
    }

    /// Which of the samples that the block has made is at `t`; 0 if none is.
    [[nodiscard]] std::size_t sample_at(std::size_t lane, double t) const {
        const double from = stepper_->strides().t[lane];
        const double end = stepper_->strides().end[lane];
        if (t == end || t == from)
            return t == end ? last_sample : 0;
        for (std::size_t n = 1; n < last_sample; ++n)
            if (t == from + (detail::window_nodes[n] * (end - from)))
                return n;
        return 0;
    }

    /// Fires what is due at time `t`, in the state at `root`, which is within rounding. True if one stops.
    bool react(std::size_t lane, double t, double root, const Chunk& chunk, LoneMember& member) {
        if (std::ranges::none_of(watches_, &detail::Watch<double>::due))
            return false;
        ++stops_[lane];
        MemberResult& result = chunk.results[member.member];
        const std::vector<T>& y = probe_->state_at(root, {.first = 0, .count = state_.rows()});
        probe_->row(t, y, result.row);
        result.t = t;
        bool stops = false;
        for (std::size_t i = 0; i < events_.size(); ++i) {
            watches_[i].fired_from = 0;
            if (std::exchange(watches_[i].due, false) && (spent_[i] & lane_bit(lane)) == 0 &&
                allowed(i, t, y)) {
                spent_[i] |= events_[i].once ? lane_bit(lane) : 0;
                stops = stops || events_[i].stop;
                log(i, result, *chunk.watch, member);
            }
        }
        return stops;
    }

    bool allowed(std::size_t event, double t, const std::vector<T>& y) {
        T holds = 1;
        if (const std::optional<ProgramId>& when = plan_->compiled().reactions[event].when)
            probe_->evaluate(*when, t, y, &holds);
        return holds != 0;
    }

    /// The result holds the firing's time and row.
    void log(std::size_t event, MemberResult& result, const MemberWatch& watch, LoneMember& member) const {
        FirstFiring& first = result.firings[event];
        ++first.count;
        if (!events_[event].log)
            return;
        if (first.count == 1) {
            first.t = result.t;
            first.row = result.row;
        }
        ++member.firings_seen;
        if (watch.on_firing)
            watch.on_firing(member.member, {.source = event, .t = result.t, .row = result.row});
    }

    LaneStrides<T> part_;
    LaneRow<T> fractions_{};
    LaneRow<double> widths_{}; ///< with `proven_`, each lane's Search::Memory
    LaneMask proven_ = 0;
    std::array<std::uint64_t, most_lanes> stops_{}; ///< at which something was due
    const LanePlan* plan_;
    std::span<const model::Event> events_;
    LaneStepper<T>* stepper_;
    LaneProbe<T>* probe_;
    LaneFunction<T> function_;
    LaneRows<T> state_;
    LaneRows<T> values_;
    std::vector<LaneTrigger> triggers_;
    std::vector<LaneMask> spent_; ///< for each event, the lanes in which it has had its one firing
    std::vector<detail::Watch<double>> watches_;
    std::vector<T> lane_values_;
};

} // namespace stepwell::engine
