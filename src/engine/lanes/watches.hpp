// Each lane's triggers, guards and narrow quantities. Every step is judged as one window, for all lanes at
// once. Where that isn't plainly quiet the library's search takes over, and the roots that it brackets are
// located side by side.
#pragma once

#include "engine/lanes/readings.hpp"
#include "engine/run/flight.hpp"

#include <stepwell/control/leap.hpp>
#include <stepwell/control/narrows.hpp>
#include <stepwell/control/search.hpp>
#include <stepwell/control/stalls.hpp>

namespace stepwell::engine {

/// Functions that give a mask give the lanes that are in trouble, unless they say otherwise.
template <std::floating_point T>
class LaneWatches {
public:
    /// `spent` has, for each event, the lanes in which it has had its one firing.
    LaneWatches(const LanePlan& plan, LaneStepper<T>& stepper, LaneReadings<T>& readings,
                const LaneInputs<T>& inputs, std::span<const LaneMask> spent)
        : plan_(&plan), stepper_(&stepper), readings_(&readings), inputs_(&inputs), spent_(spent) {
        const std::vector<model::Event>& events = plan.scenario().events;
        for (std::size_t i = 0; i < events.size(); ++i)
            if (events[i].trigger <= model::Event::Trigger::becomes)
                add(watch_kind(events[i].trigger), {.index = i});
        first_guard_ = sources_.size();
        for (std::size_t i = 0; i < plan.dynamics->switches.size(); ++i)
            for (std::size_t which = 0; which < plan.dynamics->switches[i].guard_count(); ++which)
                add(detail::WatchKind::far_guard, {.index = i, .which = which});
        first_gap_ = sources_.size();
        for (std::size_t i = 0; i < plan.gaps; ++i)
            add(detail::WatchKind::near_guard, {.index = i});
        for (std::size_t i = 0; i < plan.dynamics->narrows.size(); ++i) {
            blank_.watches.push_back({.kind = detail::WatchKind::narrow,
                                      .interrupts = i < plan.dynamics->rate_narrows,
                                      .noise = plan.dynamics->narrows[i].width});
        }
        triggers_.resize(blank_.watches.size());
        narrowness_.resize(plan.dynamics->narrows.size());
        blank_.hysteresis = Hysteresis(plan.members.settings, first_gap_ - first_guard_);
        lanes_.resize(stepper.lanes(), blank_);
    }

    /// Whether anything can cross.
    [[nodiscard]] bool searches() const { return !sources_.empty(); }
    /// Whether there is more to do at a stop than to fire the triggers that are due.
    [[nodiscard]] bool has_guards() const { return has_guards_; }

    void reset(LaneMask fresh) {
        for_each_lane(fresh, [&](std::size_t lane) {
            lanes_[lane] = blank_;
            for (Watch& watch : lanes_[lane].watches)
                watch.last_firing = plan_->options.from;
        });
        open_ |= fresh;
    }

    void board(std::size_t lane, Flight<T>& flight) {
        Lane& own = lanes_[lane];
        std::swap(own.watches, flight.watches);
        std::swap(own.hysteresis, flight.hysteresis);
        std::swap(own.gaps, flight.gaps);
        own.search.memory = flight.memory.search;
        own.stalls = flight.memory.stalls;
        own.narrows = flight.memory.narrows;
        own.readings_left = flight.readings_left;
        open_ |= lane_bit(lane);
    }

    /// From the readings of the whole step. Those of other lanes mean nothing.
    void take_samples(LaneMask lanes) {
        for (std::size_t i = 0; i < sources_.size(); ++i)
            take_samples(i, lanes);
        for (std::size_t i = 0; i < narrowness_.size(); ++i) {
            LaneTrigger& trigger = triggers_[sources_.size() + i];
            for (std::size_t n = plan_->dynamics->rate_narrows != 0 ? 0 : 1; n < detail::window_samples; ++n)
                std::copy_n(readings_->sample(n)[plan_->first_narrow + i], stepper_->lanes(),
                            trigger.samples[n]);
            stepper_->kernels().narrowness(narrowness_[i].data(), trigger, plan_->dynamics->narrows[i].width,
                                           stepper_->lanes());
        }
    }

    /// detail::Driver::hides_feature.
    typename detail::NarrowCheck<double>::Finding judge_narrows(std::size_t lane) {
        const LaneStrides<T>& strides = stepper_->strides();
        return lanes_[lane].narrows.judge(
            std::span(lanes_[lane].watches).subspan(sources_.size()),
            [&](std::size_t i) { return narrowness_[i][lane]; }, std::abs(strides.dt[lane]),
            detail::leap_length<T>(strides.t[lane]));
    }

    /// Does what the search would in those of `lanes` in which it would find nothing, and gives them.
    LaneMask pass_quiet(LaneMask lanes) {
        const BlockKernels<T>& kernels = stepper_->kernels();
        LaneMask quiet = lanes & ~rebounding_;
        LaneMask smooth = quiet;
        for (const LaneTrigger& trigger : std::span(triggers_).first(sources_.size())) {
            const WindowOutcome outcome = kernels.judge_windows(trigger, stepper_->lanes());
            quiet &= outcome.quiet;
            smooth &= outcome.smooth;
        }
        for (const LaneRow<double>& narrowness : narrowness_)
            quiet = lanes_where(quiet, [&](std::size_t lane) { return narrowness[lane] <= 1; });
        quiet = kernels.widen_windows(widths_.data(), stepper_->strides(),
                                      {.quiet = quiet & (smooth | proven_), .smooth = smooth}, proven_,
                                      stepper_->lanes());
        proven_ |= quiet;
        for (LaneTrigger& trigger : triggers_)
            kernels.follow_triggers(trigger, quiet, stepper_->lanes());
        return quiet;
    }

    void begin_search(LaneMask lanes) {
        open(lanes);
        for_each_lane(lanes, [&](std::size_t lane) {
            const LaneStrides<T>& strides = stepper_->strides();
            std::vector<Watch>& watches = lanes_[lane].watches;
            // With contacts, the guards were restarted at the last step's end.
            for (std::size_t i = first_guard_; plan_->gaps != 0 && i < sources_.size(); ++i) {
                watches[i].value = watches[i].samples[0];
                watches[i].restart();
            }
            lanes_[lane].search.begin(watches, strides.t[lane], std::abs(strides.dt[lane]));
        });
    }

    /// Those of `lanes` whose contacts might do anything at a stop with these times and states.
    LaneMask near_contacts(LaneMask lanes, const LaneRow<double>& t, const LaneRows<T>& y) {
        return lanes_where(plan_->gaps != 0 ? lanes : 0, [&](std::size_t lane) {
            Lane& own = lanes_[lane];
            bool clear = own.readings_left > 0;
            for (std::size_t i = 0; i < own.gaps.size(); ++i) {
                clear = clear && !own.watches[first_gap_ + i].due &&
                        own.gaps[i].is_clear([&](std::size_t row) { return y[row][lane]; }, t[lane],
                                             stepper_->strides().dt[lane]);
            }
            return !clear;
        });
    }

    /// detail::Search::find: moves each lane's `stop` back to the first crossing after `from`.
    LaneMask find(LaneMask lanes, const LaneRow<double>& from, LaneRow<double>& stop) {
        LaneMask trouble = 0;
        const auto heed = [&](std::size_t lane, typename Search::Result result) {
            stop[lane] = result.t;
            trouble |= result.status == Status::ok ? 0 : lane_bit(lane);
        };
        LaneMask crossing = 0;
        for_each_lane(lanes, [&](std::size_t lane) {
            Lane& own = lanes_[lane];
            readings_->select(lane);
            own.gap = blank_.gap; // quicker than clearing it
            heed(lane, own.search.approach(own.watches, from[lane], stop[lane], own.gap,
                                           [&](double t) { take(readings_->at(lane, t)); }));
            crossing |= own.gap.sample != 0 ? lane_bit(lane) : 0;
        });
        if (crossing == 0)
            return trouble;
        for (std::size_t i = 0; i < sources_.size(); ++i)
            locate(i, crossing);
        for_each_lane(crossing, [&](std::size_t lane) {
            heed(lane, lanes_[lane].search.root_in(lanes_[lane].watches, lanes_[lane].gap));
        });
        const LaneRows<T>& values = readings_->at(crossing, stop.data());
        for_each_lane(crossing, [&](std::size_t lane) {
            take({&values, lane});
            lanes_[lane].search.stop_at_root(lanes_[lane].watches, lanes_[lane].gap, stop[lane]);
        });
        return trouble;
    }

    /// Adds the lanes in which each event's trigger is due to `due`. Gives those in which a guard is.
    LaneMask mark_due(LaneMask lanes, std::span<LaneMask> due) {
        LaneMask guards = 0;
        for_each_lane(lanes & open_, [&](std::size_t lane) {
            for (std::size_t i = 0; i < sources_.size(); ++i) {
                Watch& watch = lanes_[lane].watches[i];
                if (watch.kind == detail::WatchKind::becomes)
                    watch.note_truth();
                (i < first_guard_ ? due[sources_[i].index] : guards) |= watch.due ? lane_bit(lane) : 0;
            }
        });
        return guards;
    }

    /// Guards are due in these lanes. One that is restless needs a Simulation's slack.
    LaneMask note_flips(LaneMask lanes, const LaneRow<double>& t) {
        return lanes_where(lanes, [&](std::size_t lane) {
            return lanes_[lane].hysteresis.note_flips(std::span(lanes_[lane].watches).subspan(first_guard_),
                                                      t[lane]);
        });
    }

    /// Quiet steps don't raise a guard's `peak`, so this suspects every stall that a Simulation finds.
    LaneMask note_changes(LaneMask lanes, const LaneRow<double>& t, bool at_start) {
        open(lanes);
        const double span = std::abs(plan_->options.to - plan_->options.from);
        return lanes_where(lanes, [&](std::size_t lane) {
            const double step = at_start ? 0 : std::abs(stepper_->strides().dt[lane]);
            return lanes_[lane].stalls.note_change(lanes_[lane].watches, t[lane], step, span).status !=
                   Status::running;
        });
    }

    /// detail::Driver::restart_watches: all of them where the state has `changed`, and else the guards.
    LaneMask restart(LaneMask lanes, LaneMask changed, const LaneRows<T>& values) {
        return lanes_where(lanes, [&](std::size_t lane) {
            take({&values, lane});
            bool undefined = false;
            for (Watch& watch : lanes_[lane].watches) {
                if (!watch.has_value())
                    watch.samples[0] = watch.value;
                else if (!watch.is_trigger() || (changed & lane_bit(lane)) != 0)
                    watch.restart();
                undefined = undefined || (watch.has_value() && std::isnan(watch.value));
            }
            return undefined;
        });
    }

    void end_reaction(LaneMask lanes, LaneMask changed) {
        for_each_lane(lanes & open_, [&](std::size_t lane) {
            for (Watch& watch : lanes_[lane].watches) {
                watch.due = false;
                watch.fired_from = (changed & lane_bit(lane)) != 0 ? watch.fired_from : 0;
            }
        });
    }

    /// Hands what the lanes' own watches have come to back to the block.
    void close() {
        rebounding_ &= ~open_;
        proven_ &= ~open_;
        for_each_lane(std::exchange(open_, 0), [&](std::size_t lane) {
            const Lane& own = lanes_[lane];
            widths_[lane] = own.search.memory.width;
            proven_ |= own.search.memory.proven ? lane_bit(lane) : 0;
            for (std::size_t i = 0; i < triggers_.size(); ++i) {
                triggers_[i].samples[0][lane] = own.watches[i].samples[0];
                triggers_[i].side[lane] = i < first_guard_ ? own.watches[i].side : 1;
                triggers_[i].band[lane] = own.watches[i].band;
                rebounding_ |= own.watches[i].fired_from != 0 ? lane_bit(lane) : 0;
            }
        });
    }

private:
    using Watch = detail::Watch<double>;
    using Search = detail::Search<double, T>;
    using Bracket = detail::RootBracket<double>;

    /// An event, one guard of a switch, or a gap.
    struct Source {
        std::size_t index = 0;
        std::size_t which = 0;
    };

    struct Lane {
        std::vector<Watch> watches; ///< one for each source, then the narrow quantities
        Search search;
        typename Search::Gap gap;
        detail::NarrowCheck<double> narrows;
        detail::StallCheck<double, T> stalls;
        Hysteresis hysteresis;
        std::vector<Gap<T>> gaps;
        std::int64_t readings_left = 0;
    };

    void add(detail::WatchKind kind, Source source) {
        blank_.watches.push_back({.kind = kind});
        sources_.push_back(source);
        has_guards_ = has_guards_ || !blank_.watches.back().is_trigger();
    }

    void open(LaneMask lanes) {
        for_each_lane(lanes & ~std::exchange(open_, open_ | lanes), [&](std::size_t lane) {
            Lane& own = lanes_[lane];
            own.search.memory = {.width = widths_[lane], .proven = (proven_ & lane_bit(lane)) != 0};
            for (std::size_t i = 0; i < triggers_.size(); ++i) {
                own.watches[i].samples[0] = triggers_[i].samples[0][lane];
                own.watches[i].side = static_cast<int>(triggers_[i].side[lane]);
                own.watches[i].band = triggers_[i].band[lane];
            }
        });
    }

    [[nodiscard]] Switch::Margin switch_margin(Source source, LaneColumn<T> values) const {
        const std::size_t row = plan_->first_operand + (3 * source.index);
        return plan_->dynamics->switches[source.index].margin(
            source.which, inputs_->modes[2 * source.index][values.lane], values[row], values[row + 1],
            2 * detail::epsilon<T> * values[row + 2]);
    }

    Switch::Margin gap_margin(Source source, LaneColumn<T> values, bool with_noise) {
        const auto positions = [&](std::size_t i) { return values[plan_->first_position + i]; };
        Gap<T>& gap = lanes_[values.lane].gaps[source.index];
        return {gap.value(positions), with_noise ? gap.noise(positions) : 0};
    }

    [[gnu::always_inline]] Switch::Margin value_of(std::size_t watch, LaneColumn<T> values) {
        const std::size_t index = sources_[watch].index;
        if (watch < first_guard_)
            return {.value = (spent_[index] & lane_bit(values.lane)) != 0 ? 1 : values[index]};
        return watch < first_gap_ ? switch_margin(sources_[watch], values)
                                  : gap_margin(sources_[watch], values, true);
    }

    /// ScenarioSystem::read.
    void take(LaneColumn<T> values) {
        std::vector<Watch>& watches = lanes_[values.lane].watches;
        --lanes_[values.lane].readings_left;
        for (std::size_t i = 0; i < sources_.size(); ++i) {
            const Switch::Margin margin = value_of(i, values);
            watches[i].value = margin.value;
            watches[i].noise = margin.noise;
        }
        for (std::size_t i = sources_.size(); i < watches.size(); ++i)
            watches[i].value = values[plan_->first_narrow + (i - sources_.size())];
    }

    [[gnu::flatten]] void take_samples(std::size_t watch, LaneMask lanes) {
        LaneTrigger& trigger = triggers_[watch];
        const Source source = sources_[watch];
        const auto take_each = [&](LaneMask among, const auto& margin_of) {
            for_each_lane(among, [&](std::size_t lane) {
                Switch::Margin margin;
                for (std::size_t n = 1; n < detail::window_samples; ++n) {
                    margin = margin_of(LaneColumn<T>{&readings_->sample(n), lane}, n);
                    trigger.samples[n][lane] = margin.value;
                }
                trigger.noise[lane] = margin.noise;
            });
        };
        if (watch < first_guard_) {
            for (std::size_t n = 1; n < detail::window_samples; ++n)
                std::copy_n(readings_->sample(n)[source.index], stepper_->lanes(), trigger.samples[n]);
            take_each(spent_[source.index],
                      [](LaneColumn<T>, std::size_t) { return Switch::Margin{.value = 1}; });
        } else if (watch < first_gap_) {
            take_each(lanes,
                      [&](LaneColumn<T> values, std::size_t) { return switch_margin(source, values); });
        } else {
            take_each(lanes, [&](LaneColumn<T> values, std::size_t n) {
                return gap_margin(source, values, n == LaneReadings<T>::last_sample);
            });
        }
    }

    /// Narrows this watch's brackets in step with each other, for as long as many are left.
    void locate(std::size_t watch, LaneMask lanes) {
        const LaneMask crossed = lanes_where(lanes, [&](std::size_t lane) {
            return lanes_[lane].gap.is_crossed_by(lanes_[lane].watches[watch]);
        });
        LaneMask left = lanes_where(crossed, [&](std::size_t lane) {
            Bracket bracket = lanes_[lane].search.bracket_of(lanes_[lane].watches[watch], lanes_[lane].gap);
            bracket.each_field([&](std::size_t n, double field) { brackets_.fields[n][lane] = field; });
            return !bracket.done();
        });
        while (readings_->are_many(left)) {
            take_probes(watch, left, readings_->at(left, brackets_.fields[0]));
            left = stepper_->kernels().narrow_brackets(brackets_, left, stepper_->lanes());
        }
        for_each_lane(crossed, [&](std::size_t lane) {
            Bracket bracket;
            bracket.each_field([&](std::size_t n, double& field) { field = brackets_.fields[n][lane]; });
            for (readings_->select(lane); !bracket.done();) {
                const double value = value_of(watch, readings_->at(lane, bracket.probe())).value;
                Search::narrow(bracket, lanes_[lane].watches[watch], value);
            }
            lanes_[lane].gap.offer(bracket, watch);
        });
    }

    [[gnu::flatten, gnu::noinline]] void take_probes(std::size_t watch, LaneMask lanes,
                                                     const LaneRows<T>& values) {
        for_each_lane(lanes, [&](std::size_t lane) {
            const double value = value_of(watch, {&values, lane}).value;
            const Watch& own = lanes_[lane].watches[watch];
            brackets_.excess[lane] = own.excess(Search::bounded(value));
            brackets_.crossed[lane] = own.crossed(value) ? 1 : 0;
        });
    }

    LaneBrackets brackets_;
    LaneRow<double> widths_{}; ///< with `proven_`, each lane's Search::Memory
    LaneMask proven_ = 0;
    LaneMask rebounding_ = 0; ///< a trigger has changed the state, and has yet to move off zero
    LaneMask open_ = 0;       ///< their own watches are ahead of `triggers_`
    const LanePlan* plan_;
    LaneStepper<T>* stepper_;
    LaneReadings<T>* readings_;
    const LaneInputs<T>* inputs_;
    std::span<const LaneMask> spent_;
    std::vector<Source> sources_;
    std::size_t first_guard_ = 0;
    std::size_t first_gap_ = 0;
    bool has_guards_ = false;
    std::vector<LaneTrigger> triggers_;       ///< one for each watch
    std::vector<LaneRow<double>> narrowness_; ///< of each narrow quantity over the step
    Lane blank_;
    std::vector<Lane> lanes_;
};

} // namespace stepwell::engine
