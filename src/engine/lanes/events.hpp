// detail::Driver for a block: takes each lane from stop to stop through its step, and lets it react.
#pragma once

#include "engine/lanes/calendar.hpp"
#include "engine/lanes/launcher.hpp"
#include "engine/lanes/pacer.hpp"
#include "engine/lanes/reactions.hpp"
#include "engine/lanes/watches.hpp"

#include <numeric>

namespace stepwell::engine {

/// A lane that has changed goes on from `LaneEvents::state`. One that has stopped has its time and row.
struct EventOutcome : LaneEffects {
    LaneMask early = 0;      ///< it changed or stopped before its step's end
    LaneMask cut = 0;        ///< of those: it went on, so under error control that was a step of its own
    LaneMask distrusted = 0; ///< of the changed: see detail::Pacer::distrust_step
};

template <std::floating_point T>
class LaneEvents {
public:
    LaneEvents(const LanePlan& plan, LaneLauncher<T>& launcher, LaneStepper<T>& stepper, LaneProbe<T>& probe,
               LaneCrew& crew, const InstructionSet& set)
        : plan_(&plan), launcher_(&launcher), stepper_(&stepper), probe_(&probe), crew_(&crew),
          readings_(plan, stepper, probe, set), reactions_(plan, launcher.inputs(), crew, set),
          watches_(plan, stepper, readings_, launcher.inputs(), reactions_.spent()),
          calendar_(plan, stepper.lanes(), set), due_(plan.scenario().events.size()),
          blank_peaks_(plan.compiled(), detail::epsilon<T>) {}

    [[nodiscard]] const LaneRow<double>& time() { return reactions_.time(); }
    [[nodiscard]] const LaneRows<T>& state() { return reactions_.state(); }
    /// Null if no step has to end early.
    [[nodiscard]] const LaneRow<double>* limits() const {
        return calendar_.empty() ? nullptr : &calendar_.limits();
    }

    /// Fires what is due at the start of these lanes, which leaves them at `state`. Gives those that can't
    /// go on in a lane.
    LaneMask start(LaneMask fresh) {
        for_each_lane(fresh, [&](std::size_t lane) {
            copy_lane(launcher_->state(), reactions_.state(), lane);
            reactions_.time()[lane] = plan_->options.from;
            extra_stops_[lane] = 0;
            if (blank_peaks_.any())
                crew_->peaks[lane] = blank_peaks_;
        });
        reactions_.reset(fresh);
        watches_.reset(fresh);
        readings_.set_inputs(launcher_->inputs());
        EventOutcome outcome;
        outcome.trouble =
            watches_.restart(fresh, fresh, readings_.of(time(), state())) |
            calendar_.start(fresh, launcher_->parameters(), launcher_->inputs().held, reactions_.spent());
        fresh &= ~outcome.trouble;
        mark_due(fresh, 0);
        react(fresh, fresh, true, outcome);
        watches_.close();
        return outcome.trouble | outcome.stopped;
    }

    /// The same for lanes that go on from a Simulation.
    LaneMask board(LaneMask fresh, std::span<Flight<T>> flights) {
        LaneInputs<T>& inputs = launcher_->inputs();
        for_each_lane(fresh, [&](std::size_t lane) {
            Flight<T>& flight = flights[lane];
            write_lane(flight.y, reactions_.state(), lane);
            write_lane(flight.held, inputs.held, lane);
            write_lane(flight.modes, inputs.modes, lane);
            reactions_.time()[lane] = flight.so_far.t;
            extra_stops_[lane] = flight.memory.extra_stops;
            std::swap(crew_->peaks[lane], flight.peaks);
            watches_.board(lane, flight);
        });
        watches_.close();
        reactions_.reset(fresh);
        readings_.set_inputs(inputs);
        const LaneMask unfit =
            calendar_.start(fresh, launcher_->parameters(), inputs.held, reactions_.spent());
        calendar_.book(fresh, time(), 1, inputs.held, reactions_.spent());
        return unfit;
    }

    /// Follows the round's accepted steps, before they are committed. It may withdraw some.
    EventOutcome scan(Round& round, LanePacer<T>& pacer) {
        EventOutcome outcome;
        if (watches_.searches() || plan_->samples_start) {
            outcome.trouble = plan_->options.fixed ? 0 : stepper_->wild_polynomials(round.accepted);
            readings_.sample_step();
            watches_.take_samples(round.accepted);
        }
        if (plan_->dynamics->rate_narrows != 0)
            outcome.trouble |= heed_narrows(round, pacer);
        LaneMask going = round.accepted & ~outcome.trouble;
        std::copy_n(stepper_->strides().t, stepper_->lanes(), from_.begin());
        std::copy_n(stepper_->strides().end, stepper_->lanes(), stop_.begin());
        LaneMask busy = calendar_.empty() ? 0 : aim(going); // they may stop short of the end
        if (watches_.searches()) {
            busy = going & ~watches_.pass_quiet(going & ~busy);
            watches_.begin_search(busy);
        }
        for (; going != 0; busy = going) {
            if (watches_.searches())
                outcome.trouble |= watches_.find(busy, from_, stop_);
            going = arrive(going & ~outcome.trouble, busy & ~outcome.trouble, round.partial, outcome);
            aim(going);
        }
        watches_.close();
        outcome.stopped &= ~outcome.trouble;
        reactions_.write_rows(outcome.stopped, [&](std::size_t lane) -> std::vector<double>& {
            crew_->result(lane).t = time()[lane];
            return crew_->result(lane).row;
        });
        return outcome;
    }

private:
    /// Retakes the steps in which a narrow feature of the rates could hide. Gives the lanes in trouble.
    LaneMask heed_narrows(Round& round, LanePacer<T>& pacer) {
        const LaneStrides<T>& strides = stepper_->strides();
        return lanes_where(round.accepted, [&](std::size_t lane) {
            const auto [retake, longest] = watches_.judge_narrows(lane);
            pacer.cap_step(lane, longest);
            if (retake)
                pacer.retake(lane, round);
            // In a step of a few roundings, a sample could fall on one of its ends.
            return std::abs(strides.dt[lane]) <= 8 * detail::smallest_step<T>(strides.t[lane]);
        });
    }

    /// Puts each lane's stop at its next appointment within the step, and gives those that have one.
    LaneMask aim(LaneMask lanes) {
        return lanes_where(lanes, [&](std::size_t lane) {
            const double end = stepper_->strides().end[lane];
            stop_[lane] = calendar_.earliest(lane, end, false);
            return stop_[lane] != end;
        });
    }

    /// detail::Driver::arrive. Gives the lanes that have more of their step to go.
    LaneMask arrive(LaneMask lanes, LaneMask busy, LaneMask partial, EventOutcome& outcome) {
        const LaneStrides<T>& strides = stepper_->strides();
        const LaneMask inside = lanes_where(busy, [&](std::size_t lane) {
            return !detail::same_instant(stop_[lane], strides.end[lane], plan_->options.from);
        });
        for_each_lane(plan_->checks_every_step ? lanes : busy, [&](std::size_t lane) {
            from_[lane] = reactions_.time()[lane] =
                (inside & lane_bit(lane)) != 0 ? stop_[lane] : strides.end[lane];
        });
        outcome.trouble |= lanes_where(lanes & (inside | partial), [&](std::size_t lane) {
            return ++extra_stops_[lane] >= plan_->options.max_steps || stop_[lane] == strides.t[lane];
        });
        lanes &= ~outcome.trouble;
        const LaneMask at_step_end = lanes & ~inside & ~partial;
        // Contacts make each step's end a stop, at which the modes are chosen again.
        const LaneMask settling = plan_->gaps != 0 ? at_step_end : 0;
        outcome.trouble |= watches_.near_contacts(settling, time(), stepper_->end());
        const LaneMask due =
            mark_due(lanes, at_step_end) | reactions_.want_new_modes(settling, stepper_->end());
        watches_.end_reaction(settling & ~due, 0);
        follow_peaks(blank_peaks_.any() ? lanes & (due | ~inside) : 0);
        if (due != 0) {
            find_states(due, busy);
            outcome.trouble |= watches_.near_contacts(due, time(), state());
            react(due & ~outcome.trouble, settling, false, outcome);
        }
        outcome.early |= inside & (outcome.changed | outcome.stopped);
        outcome.cut &= outcome.early;
        return inside & ~outcome.early & ~outcome.trouble;
    }

    /// Gives the lanes in which anything is due.
    LaneMask mark_due(LaneMask lanes, LaneMask at_step_end) {
        for (std::size_t i = 0; i < due_.size(); ++i)
            due_[i] = is_each_step(i) ? at_step_end : 0;
        calendar_.mark_due(lanes, time(), due_);
        return mark_watches(lanes);
    }

    LaneMask mark_watches(LaneMask lanes) {
        guards_due_ = watches_.mark_due(lanes, due_);
        return std::accumulate(due_.begin(), due_.end(), guards_due_, std::bit_or{});
    }

    [[nodiscard]] bool is_each_step(std::size_t event) const {
        return plan_->scenario().events[event].trigger == model::Event::Trigger::each_step;
    }

    void follow_peaks(LaneMask lanes) {
        for_each_lane(lanes, [&](std::size_t lane) {
            readings_.select(lane);
            crew_->peaks[lane].reach(stepper_->strides().t[lane], time()[lane],
                                     [this, lane](double t, std::span<double> out) {
                                         const LaneColumn<T> values = readings_.at(lane, t);
                                         for (std::size_t i = 0; i < out.size(); ++i)
                                             out[i] = values[plan_->first_peak + i];
                                     });
        });
    }

    /// The states at these lanes' stops.
    void find_states(LaneMask lanes, LaneMask busy) {
        LaneRows<T>& out = reactions_.state();
        for_each_lane(lanes & ~busy, [&](std::size_t lane) { copy_lane(stepper_->end(), out, lane); });
        const LaneMask sampled = lanes_where(plan_->options.fixed ? 0 : lanes & busy, [&](std::size_t lane) {
            return stop_[lane] != stepper_->strides().end[lane] && calendar_.is_booked(lane, stop_[lane]);
        });
        readings_.states_at(lanes & busy & ~sampled, stop_, out);
        for_each_lane(sampled, [&](std::size_t lane) {
            probe_->select(lane);
            write_lane(probe_->sample_at(stop_[lane]), out, lane);
        });
    }

    /// detail::Driver::react: to what is due, and then to the conditions that this makes true.
    /// The `settling` choose their modes even if nothing has changed.
    void react(LaneMask lanes, LaneMask settling, bool at_start, EventOutcome& outcome) {
        for (; lanes != 0; at_start = false) {
            react_once(lanes, std::exchange(settling, 0), at_start, outcome);
            std::ranges::fill(due_, 0);
            lanes = mark_watches(watches_.has_guards() ? lanes & ~outcome.stopped & ~outcome.trouble : 0);
        }
    }

    void react_once(LaneMask lanes, LaneMask settling, bool at_start, EventOutcome& outcome) {
        LaneEffects effects = reactions_.fire(lanes, due_);
        const LaneMask moved = lanes & (settling | guards_due_ | effects.changed);
        effects.trouble |= watches_.near_contacts(effects.changed, time(), state());
        effects.trouble |= watches_.note_flips(guards_due_, time());
        effects.changed |= reactions_.choose_modes(moved);
        if (effects.changed != 0)
            readings_.set_inputs(launcher_->inputs());
        if (const LaneMask anew = watches_.has_guards() ? moved : effects.changed;
            anew != 0 && watches_.searches()) {
            effects.trouble |= watches_.note_changes(effects.changed, time(), at_start);
            effects.trouble |= watches_.restart(anew, effects.changed, readings_.of(time(), state()));
        }
        watches_.end_reaction(lanes, effects.changed);
        calendar_.book(lanes, time(), 1, launcher_->inputs().held, reactions_.spent());

        outcome.distrusted |= effects.changed & guards_due_;
        for (std::size_t i = 0; i < due_.size(); ++i)
            outcome.distrusted |= is_each_step(i) ? 0 : effects.changed & due_[i];
        outcome.cut |= effects.changed & ~effects.stopped;
        outcome.changed |= effects.changed;
        outcome.stopped |= effects.stopped;
        outcome.trouble |= effects.trouble;
    }

    LaneRow<double> from_{}; ///< the last stop
    LaneRow<double> stop_{}; ///< the next
    std::array<std::uint64_t, most_lanes> extra_stops_{};
    const LanePlan* plan_;
    LaneLauncher<T>* launcher_;
    LaneStepper<T>* stepper_;
    LaneProbe<T>* probe_;
    LaneCrew* crew_;
    LaneReadings<T> readings_;
    LaneReactions<T> reactions_;
    LaneWatches<T> watches_;
    LaneCalendar<T> calendar_;
    std::vector<LaneMask> due_; ///< for each event
    LaneMask guards_due_ = 0;
    Peaks blank_peaks_;
};

} // namespace stepwell::engine
