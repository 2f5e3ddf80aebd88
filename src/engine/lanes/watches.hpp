// Each lane's triggers, guards and narrow quantities. Every step is judged as one window, for all lanes at
// once. Where that isn't plainly quiet the library's search takes over, and the roots that it brackets are
// located side by side.
#pragma once

#include "engine/lanes/readings.hpp"
#include "engine/run/hysteresis.hpp"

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
        triggers_.resize(sources_.size());
        for (std::size_t i = 0; i < plan.dynamics->narrows.size(); ++i) {
            blank_.watches.push_back({.kind = detail::WatchKind::narrow,
                                      .interrupts = i < plan.dynamics->rate_narrows,
                                      .noise = plan.dynamics->narrows[i].width});
        }
        blank_.hysteresis = Hysteresis(plan.members.settings, sources_.size() - first_guard_);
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

    /// detail::Driver::hides_feature.
    typename detail::NarrowCheck<double>::Finding judge_narrows(std::size_t lane) {
        const LaneStrides<T>& strides = stepper_->strides();
        take_narrow_samples(lane, 0);
        return lanes_[lane].narrows.judge(lanes_[lane].watches, std::abs(strides.dt[lane]),
                                          detail::leap_length<T>(strides.t[lane]));
    }

    /// Does what the search would in those of `lanes` in which it would find nothing, and gives them.
    LaneMask pass_quiet(LaneMask lanes) {
        const BlockKernels<T>& kernels = stepper_->kernels();
        LaneMask quiet = lanes & ~rebounding_;
        LaneMask smooth = quiet;
        for (std::size_t i = 0; i < triggers_.size(); ++i) {
            take_samples(i, lanes);
            const WindowOutcome outcome = kernels.judge_windows(triggers_[i], stepper_->lanes());
            quiet &= outcome.quiet;
            smooth &= outcome.smooth;
        }
        for_each_lane(has_narrows() ? quiet : 0, [&](std::size_t lane) {
            take_narrow_samples(lane, 1);
            for (const Watch& watch : narrows_of(lane))
                quiet &= detail::narrowness(watch.samples, watch.noise) > 1 ? ~lane_bit(lane) : quiet;
        });
        quiet = kernels.widen_windows(widths_.data(), stepper_->strides(),
                                      {.quiet = quiet & (smooth | proven_), .smooth = smooth}, proven_,
                                      stepper_->lanes());
        proven_ |= quiet;
        for (LaneTrigger& trigger : triggers_)
            kernels.follow_triggers(trigger, quiet, stepper_->lanes());
        for_each_lane(has_narrows() ? quiet : 0, [&](std::size_t lane) {
            for (Watch& watch : narrows_of(lane))
                watch.samples.front() = watch.samples.back();
        });
        return quiet;
    }

    void begin_search(LaneMask lanes) {
        open(lanes);
        for_each_lane(lanes, [&](std::size_t lane) {
            const LaneStrides<T>& strides = stepper_->strides();
            lanes_[lane].search.begin(lanes_[lane].watches, strides.t[lane], std::abs(strides.dt[lane]));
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
            own.gap = {};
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
        const LaneRows<T>& values = readings_->at(crossing, stop);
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

    /// An event, or one guard of a switch.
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
    };

    void add(detail::WatchKind kind, Source source) {
        blank_.watches.push_back({.kind = kind});
        sources_.push_back(source);
        has_guards_ = has_guards_ || !blank_.watches.back().is_trigger();
    }

    [[nodiscard]] bool has_narrows() const { return blank_.watches.size() > sources_.size(); }
    std::span<Watch> narrows_of(std::size_t lane) {
        return std::span(lanes_[lane].watches).subspan(sources_.size());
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

    [[nodiscard]] Switch::Margin value_of(std::size_t watch, LaneColumn<T> values) const {
        const auto [index, which] = sources_[watch];
        if (watch < first_guard_)
            return {.value = (spent_[index] & lane_bit(values.lane)) != 0 ? 1 : values[index]};
        const std::size_t row = plan_->first_operand + (3 * index);
        return plan_->dynamics->switches[index].margin(which, inputs_->modes[2 * index][values.lane],
                                                       values[row], values[row + 1],
                                                       2 * detail::epsilon<T> * values[row + 2]);
    }

    /// ScenarioSystem::read.
    void take(LaneColumn<T> values) {
        std::vector<Watch>& watches = lanes_[values.lane].watches;
        for (std::size_t i = 0; i < sources_.size(); ++i) {
            const Switch::Margin margin = value_of(i, values);
            watches[i].value = margin.value;
            watches[i].noise = margin.noise;
        }
        for (std::size_t i = sources_.size(); i < watches.size(); ++i)
            watches[i].value = values[plan_->first_narrow + (i - sources_.size())];
    }

    void take_samples(std::size_t watch, LaneMask lanes) {
        LaneTrigger& trigger = triggers_[watch];
        const bool is_event = watch < first_guard_;
        for (std::size_t n = 1; n < detail::window_samples; ++n) {
            const LaneRows<T>& values = readings_->sample(n);
            if (is_event)
                std::copy_n(values[sources_[watch].index], values.lanes(), trigger.samples[n]);
            for_each_lane(is_event ? spent_[sources_[watch].index] : lanes, [&](std::size_t lane) {
                const Switch::Margin margin = value_of(watch, {&values, lane});
                trigger.samples[n][lane] = margin.value;
                trigger.noise[lane] = margin.noise;
            });
        }
    }

    void take_narrow_samples(std::size_t lane, std::size_t first) {
        for (std::size_t row = plan_->first_narrow; Watch & watch : narrows_of(lane)) {
            for (std::size_t n = first; n < detail::window_samples; ++n)
                watch.samples[n] = readings_->sample(n)[row][lane];
            ++row;
        }
    }

    /// Narrows this watch's brackets in step with each other, for as long as many are left.
    void locate(std::size_t watch, LaneMask lanes) {
        const LaneMask crossed = lanes_where(lanes, [&](std::size_t lane) {
            return lanes_[lane].gap.is_crossed_by(lanes_[lane].watches[watch]);
        });
        const auto goes_on = [&](std::size_t lane) {
            probes_[lane] = brackets_[lane].probe();
            return !brackets_[lane].done();
        };
        const auto narrow = [&](LaneColumn<T> values) {
            Search::narrow(brackets_[values.lane], lanes_[values.lane].watches[watch],
                           value_of(watch, values).value);
            return goes_on(values.lane);
        };
        LaneMask left = lanes_where(crossed, [&](std::size_t lane) {
            brackets_[lane] = lanes_[lane].search.bracket_of(lanes_[lane].watches[watch], lanes_[lane].gap);
            return goes_on(lane);
        });
        while (readings_->are_many(left)) {
            const LaneRows<T>& values = readings_->at(left, probes_);
            left = lanes_where(left, [&](std::size_t lane) { return narrow({&values, lane}); });
        }
        for_each_lane(left, [&](std::size_t lane) {
            readings_->select(lane);
            while (narrow(readings_->at(lane, probes_[lane]))) {
            }
        });
        for_each_lane(crossed, [&](std::size_t lane) { lanes_[lane].gap.offer(brackets_[lane], watch); });
    }

    LaneRow<double> widths_{}; ///< with `proven_`, each lane's Search::Memory
    LaneRow<double> probes_{};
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
    bool has_guards_ = false;
    std::vector<LaneTrigger> triggers_; ///< one for each source
    Lane blank_;
    std::vector<Lane> lanes_;
    std::array<detail::RootBracket<double>, most_lanes> brackets_{};
};

} // namespace stepwell::engine
