// The one driver: fixed and error-controlled steps, dense output and events. A copy is a snapshot.
//
// A run moves from stop to stop. A stop is a step's end, a crossing or an appointment. `look_ahead` finds the
// next one, making a step if need be, and `arrive` moves there and lets the model react. Only a reaction that
// changes something cuts a step short, so neither sampling nor logging can alter the steps.
//
// A Model is a system (state/system.hpp) with:
//   watches()                   the Watch<Time> list, an array or vector, with `kind` and `interrupts` set
//   read(t, y, watches)         writes `value`, and `noise` if known, of each trigger and guard
//   next_time(i, after)         the first time of timed watch i beyond `after` as the run goes; else NaN
//   react(instant, watches, y)  handles the watches that are `due`, and returns a Reaction. It is called at
//                               the start too, and after the caller sets the state, to choose its modes.
// It may have `read(t, y, watches, i)`, for watch i alone; `planned(driver, watches, t)`, called once the
// next stop is found, and `passing(driver, t)`, before the time moves to t, both while `state_at` covers the
// way; the walls of control/walls.hpp; and `acts_unseen`, if its actions can change the rates without saying
// so. With `amend_step(t, start, end, y, order)` and `amend_sample(t, y)` it may correct a fixed step's end,
// and the states within that step.
#pragma once

#include <stepwell/control/narrows.hpp>
#include <stepwell/control/pacer.hpp>
#include <stepwell/control/search.hpp>
#include <stepwell/control/stalls.hpp>

namespace stepwell::detail {

template <std::floating_point Time>
struct Instant {
    Time t;
    bool start = false;    ///< of the run, or from a state that the caller set
    bool step_end = false; ///< a step has just been completed
    Time step = 0;         ///< the length of the step that `t` is in or ends
};

struct Reaction {
    bool changed = false;            ///< the state, or anything else that the rates or watches depend on
    Status status = Status::running; ///< `stopped`, or a failure
    std::size_t index = 0;           ///< the watch behind that status
    bool guards_moved = false;       ///< short of a change, the guards have new values

    /// The first reason stands, but a guard that is NaN outranks a stop.
    void end(Status why, std::size_t watch) {
        if (status == Status::running || (status == Status::stopped && why == Status::bad_trigger)) {
            status = why;
            index = watch;
        }
    }
};

/// What a driver carries from step to step, besides its model, its pacer and its watches.
template <std::floating_point Time, std::floating_point Real>
struct DriverMemory {
    typename Search<Time, Real>::Memory search;
    StallCheck<Time, Real> stalls;
    NarrowCheck<Time> narrows;
    std::uint64_t extra_stops = 0;
};

template <class Stepper, class Model, bool Compensated = true>
class Driver {
public:
    using S = typename Stepper::State;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;

    /// `atol` holds each scalar's absolute tolerance. Nothing happens until `start`.
    Driver(Stepper stepper, Model model, const S& y, BasicOptions<Time> options, S atol)
        : status_(complete_options<Real>(options, stepper.table())), model_(std::move(model)),
          pacer_(std::move(stepper), options, std::move(atol)), watches_(model_.watches()), within_(y),
          probe_(y), time_(options.from) {
        pacer_.set(y);
        if constexpr (keeps_narrows)
            narrow_rates_ = model_.many_narrows().size() != 0;
        for (Watch<Time>& watch : watches_) {
            searches_ = searches_ || watch.has_value();
            narrow_rates_ = narrow_rates_ || (watch.kind == WatchKind::narrow && watch.interrupts);
            watch.last_firing = options.from;
        }
    }

    /// Checks the start, and fires what is due there.
    void start() {
        if (!running() || !check_finite(within_))
            return;
        restart_watches();
        book_appointments(nudged(time_, -1));
        mark_appointments(time_);
        mark_conditions();
        react({.t = time_, .start = true});
        end_if_complete();
    }

    void fail(Status status, std::size_t index = 0) {
        status_ = status;
        index_ = index;
    }

    /// Goes on after `Status::stiff`, once the stepper has been given another method.
    void resume() {
        status_ = Status::running;
        within_ = state();
        pacer_.set(within_);
    }

    [[nodiscard]] bool running() const { return status_ == Status::running; }
    [[nodiscard]] Time time() const { return time_; }
    [[nodiscard]] const S& state() const { return mid_step_ ? within_ : pacer_.start(); }
    [[nodiscard]] BasicOutcome<Time> outcome() const {
        BasicOutcome<Time> result{status_, time_, steps_, pacer_.rejected(), pacer_.evaluations(), index_};
        if constexpr (requires { model_.crowded_steps(); })
            result.crowded_steps = model_.crowded_steps();
        return result;
    }
    Model& model() { return model_; }
    [[nodiscard]] const Model& model() const { return model_; }
    auto& pacer() { return pacer_; }
    [[nodiscard]] const auto& pacer() const { return pacer_; }
    [[nodiscard]] const auto& watches() const { return watches_; }

    /// Whether it is between two steps, and the next needs no special care.
    [[nodiscard]] bool is_routine() const { return running() && !in_step_ && pacer_.is_routine(); }
    [[nodiscard]] DriverMemory<Time, Real> memory() const {
        return {search_.memory, stalls_, narrows_, extra_stops_};
    }

    /// Moves to the end of the present step, or of the run.
    void step() {
        for (const std::uint64_t before = steps_; steps_ == before && look_ahead();) {
            arrive();
            if (interrupted())
                return;
        }
    }

    /// Up to `count` calls of `step`, as far as they are fixed steps with nothing to watch. Gives their
    /// number.
    std::uint64_t plain_steps(std::uint64_t count) {
        const std::uint64_t before = steps_;
        if (!options().fixed || !watches_.empty() || in_step_ || mid_step_)
            return 0;
        while (steps_ - before < count && running()) {
            if constexpr (CompilesSteps<Model>) {
                if (const auto made = pacer_.compiled_steps(model_, steps_, count - (steps_ - before))) {
                    steps_ += made;
                    time_ = pacer_.grid_time(steps_);
                    end_if_complete();
                    continue;
                }
            }
            const Status status = pacer_.fixed_step(model_, steps_, time_, pacer_.last_time());
            if (status != Status::ok) {
                fail(status, pacer_.culprit());
                break;
            }
            pass_to(pacer_.tick().end);
            pacer_.commit();
            ++steps_;
            end_if_complete();
        }
        return steps_ - before;
    }

    /// Fixed steps as far as they are routine, for a model that watches nothing.
    void march() {
        if (running() && !in_step_ && time_ == pacer_.grid_time(steps_) && time_ != pacer_.last_time()) {
            steps_ = pacer_.march(model_, steps_);
            time_ = pacer_.grid_time(steps_);
        }
    }

    /// Moves on to `t`, past what fires there, unless the run ends or reaches `last_step` first.
    bool advance_to(Time t, std::uint64_t last_step = ~std::uint64_t{0}) {
        while (!same_instant(t, time_, options().from)) {
            if (!is_before(time_, t) || steps_ >= last_step || !look_ahead())
                return false;
            if (is_before(t, stop_) && !same_instant(t, stop_, options().from)) {
                pass_to(t);
                pacer_.sample(model_, t, within_);
                mid_step_ = true;
            } else if (arrive(); interrupted()) {
                return same_instant(t, time_, options().from);
            }
        }
        return true;
    }

    /// The state at `t`, between the last stop and the next.
    const S& state_at(Time t) {
        if (t == pacer_.tick().end)
            return pacer_.end();
        if (t == pacer_.tick().t)
            return pacer_.start();
        pacer_.interpolate(model_, t, probe_);
        return probe_;
    }

    /// Goes on from `y` at the present time.
    void set_state(const S& y) {
        if (!detail::same_shape(y, within_)) {
            fail(Status::bad_options);
        } else if (check_finite(y)) {
            within_ = y;
            pacer_.distrust_step_after_edit();
            take_state();
            for (Watch<Time>& watch : watches_) {
                watch.due = false;
                watch.fired_from = 0;
            }
            mark_conditions();
            react({.t = time_, .start = true});
        }
    }

private:
    using Watches = decltype(std::declval<Model&>().watches());
    static constexpr bool unwatched = std::is_same_v<Watches, std::array<Watch<Time>, 0>>;
    /// Whether the model may have narrow quantities that are no watches.
    static constexpr bool keeps_narrows = requires(Model& model) { model.many_narrows(); };

    [[nodiscard]] const BasicOptions<Time>& options() const { return pacer_.options(); }
    [[nodiscard]] bool backward() const { return options().to < options().from; }
    [[nodiscard]] bool is_before(Time a, Time b) const { return backward() ? a > b : a < b; }

    /// Whether the model wants a long step left for now.
    [[nodiscard]] bool interrupted() const {
        if constexpr (requires { model_.interrupted(); })
            return extra_stops_ - stops_before_step_ > 1024 && model_.interrupted();
        return false;
    }

    /// Just after the instant `t`, or just before it if `way` is -1.
    [[nodiscard]] Time nudged(Time t, Time way) const {
        const Time width = larger(instant_width(t, options().from), (std::numeric_limits<Time>::min)());
        return t + (backward() ? -way : way) * width;
    }

    bool check_finite(const S& y) {
        const std::size_t found = detail::first_non_finite(y);
        if (found != no_index)
            fail(Status::non_finite, found);
        return found == no_index;
    }

    /// Finds the next stop. False if the run is over.
    bool look_ahead() {
        if (!running() || planned_)
            return running();
        while (!in_step_)
            if (!make_step() && !running())
                return false;
        stop_ = pacer_.tick().end;
        if constexpr (!unwatched) {
            stop_ = next_appointment(stop_, false);
            if (searches_) {
                const auto read = [&](Time t, auto... only) {
                    if constexpr (requires { model_.read(t, probe_, watches_, only...); })
                        model_.read(t, state_at(t), watches_, only...);
                    else
                        model_.read(t, state_at(t), watches_);
                };
                const auto found = search_.find(watches_, time_, stop_, read);
                stop_ = found.t;
                if (found.status != Status::ok) {
                    // The run goes as far as the search did.
                    dead_end_ = {.status = found.status, .index = found.index};
                }
                if constexpr (requires { model_.planned(*this, watches_, stop_); })
                    model_.planned(*this, watches_, stop_);
            }
        }
        planned_ = true;
        return true;
    }

    bool make_step() {
        if (steps_ >= options().max_steps) {
            fail(Status::too_many_steps);
            return false;
        }
        const Time appointment = next_appointment(pacer_.last_time(), true);
        Status status = Status::ok;
        do {
            status = step_towards(appointment);
        } while (status == Status::ok && narrow_rates_ && !options().fixed && !pacer_.leaping() &&
                 hides_feature());
        if (status != Status::ok) {
            if (!fires_at_dead_end(status))
                fail(status, pacer_.culprit());
            return false;
        }
        if (searches_)
            search_.begin(watches_, time_, std::abs(pacer_.tick().dt));
        in_step_ = true;
        return true;
    }

    Status step_towards(Time limit) {
        const auto step_to = [&](Time end) {
            if constexpr (requires(Stepper& stepper) { stepper.error(); }) {
                if (!options().fixed)
                    return pacer_.controlled_step(model_, steps_, time_, end, probe_);
            }
            return pacer_.fixed_step(model_, steps_, time_, end);
        };
        if constexpr (requires { model_.step_within_walls(*this, limit, step_to); })
            return model_.step_within_walls(*this, limit, step_to);
        else
            return step_to(limit);
    }

    /// Drops the step in hand if a narrow feature of the rates could lie between its stages.
    bool hides_feature() {
        const auto tick = pacer_.tick();
        for (std::size_t n = 0; n < window_samples; ++n) {
            const Time t = tick.at(window_nodes[n]);
            const S& y = state_at(t);
            model_.read(t, y, watches_);
            if constexpr (keeps_narrows)
                model_.read_many_narrows(n, t, y);
            for (Watch<Time>& watch : watches_)
                watch.samples[n] = watch.kind == WatchKind::narrow ? watch.value : watch.samples[n];
        }
        const auto own = [&](std::size_t i) { return narrowness(watches_[i].samples, watches_[i].noise); };
        const Time shortest = leap_length<Real>(time_);
        Time load = 0;
        if constexpr (keeps_narrows)
            load = model_.many_narrows().load(std::abs(tick.dt), shortest);
        const auto [retake, longest] = narrows_.judge(watches_, own, std::abs(tick.dt), shortest, load);
        pacer_.cap_step(longest);
        if (retake)
            pacer_.retake();
        return retake;
    }

    /// A trigger can reach zero just where the model's domain ends, as a tank's level does.
    bool fires_at_dead_end(Status status) {
        bool any = false;
        if (status == Status::non_finite || status == Status::step_too_small) {
            for (Watch<Time>& watch : watches_) {
                const Time reach = -watch.slope * Time(watch.side) * leap_length<Real>(time_);
                if (watch.is_trigger() && watch.armed() && std::abs(watch.samples[0]) <= reach) {
                    watch.due = any = true;
                    watch.side = 0;
                    watch.band = 2 * reach;
                }
            }
        }
        if (any) {
            within_ = pacer_.start();
            pacer_.set(within_);
            pacer_.distrust_step();
            react({.t = time_});
        }
        return any;
    }

    void pass_to(Time t) {
        if constexpr (requires { model_.passing(*this, t); })
            model_.passing(*this, t);
        time_ = t;
    }

    void arrive() {
        planned_ = false;
        // A crossing within rounding of the step's end is at its end, so the run leaves no sliver of a step.
        const Time found = stop_;
        const bool at_end = unwatched || same_instant(found, pacer_.tick().end, options().from);
        pass_to(at_end ? pacer_.tick().end : found);
        mid_step_ = found != pacer_.tick().end;
        if (mid_step_) {
            within_ = state_at(found);
            // A crossing stays on the path that it was found on.
            if (found != pacer_.tick().t && is_appointment(found))
                pacer_.sample(model_, found, within_);
        }
        const bool step_end = at_end && (!options().fixed || time_ == pacer_.grid_time(steps_ + 1));
        if (at_end) {
            pacer_.commit();
            in_step_ = false;
            steps_ += step_end ? 1 : 0;
            stops_before_step_ = step_end ? extra_stops_ : stops_before_step_;
        }
        if constexpr (!unwatched) {
            if (dead_end_.status != Status::running)
                fail(dead_end_.status, dead_end_.index);
            else
                react_if_due(step_end);
            // Stops between the steps count against the limit too, so that the work is bounded.
            if (!step_end && ++extra_stops_ > options().max_steps && running())
                fail(Status::too_many_steps);
        }
        mid_step_ = mid_step_ && (in_step_ || !running());
        end_if_complete();
    }

    void react_if_due(bool step_end) {
        mark_appointments(time_);
        mark_conditions();
        bool any = false;
        for (Watch<Time>& watch : watches_) {
            watch.due = watch.due || (step_end && watch.kind == WatchKind::each_step);
            any = any || watch.due;
        }
        if (!any)
            return;
        if (!mid_step_)
            within_ = pacer_.start();
        react({.t = time_, .step_end = step_end, .step = std::abs(pacer_.tick().dt)});
    }

    /// Marks the conditions that have just turned true. False if none has.
    bool mark_conditions() {
        bool any = false;
        for (Watch<Time>& watch : watches_) {
            if (watch.kind == WatchKind::becomes) {
                watch.note_truth();
                any = any || watch.due;
            }
        }
        return any;
    }

    /// Lets the model react to `within_`, which is the state at the instant, and then to the conditions that
    /// this makes true. `StallCheck` ends a ring of them.
    void react(Instant<Time> instant) {
        react_once(instant);
        while (running() && mark_conditions())
            react_once({.t = instant.t, .step = instant.step});
    }

    /// A digest of what the step in hand rests on: the rates and triggers here, and the rates at its end.
    std::uint64_t digest_of_model() {
        std::uint64_t digest = 0;
        const auto add = [&](auto value) {
            digest =
                (digest * 0x9e3779b97f4a7c15U) + std::bit_cast<std::uint64_t>(static_cast<double>(value));
        };
        model_.rates(time_, within_, probe_);
        detail::each(add, probe_);
        if (in_step_) {
            model_.rates(pacer_.tick().end, pacer_.end(), probe_);
            detail::each(add, probe_);
        }
        probe_ = within_;
        if (searches_) {
            model_.read(time_, within_, watches_);
            for (const Watch<Time>& watch : watches_)
                add(watch.value);
        }
        return digest;
    }

    Reaction reaction_of_model(Instant<Time> instant) {
        if constexpr (requires { model_.acts_unseen(watches_); }) {
            if (model_.acts_unseen(watches_)) {
                const std::uint64_t before = digest_of_model();
                Reaction reaction = model_.react(instant, std::as_const(watches_), probe_);
                reaction.changed = reaction.changed || digest_of_model() != before;
                return reaction;
            }
        }
        return model_.react(instant, std::as_const(watches_), probe_);
    }

    void react_once(Instant<Time> instant) {
        probe_ = within_;
        const Reaction reaction = reaction_of_model(instant);
        if (reaction.status != Status::running)
            fail(reaction.status, reaction.index);
        if (reaction.changed && !detail::same_shape(probe_, within_)) {
            fail(Status::bad_options);
        } else if (reaction.changed && check_finite(probe_)) {
            note_change(instant);
            within_ = probe_;
            take_state();
        } else if (reaction.guards_moved) {
            restart_watches(true);
        }
        for (Watch<Time>& watch : watches_) {
            watch.due = false;
            watch.fired_from = reaction.changed ? watch.fired_from : 0;
        }
        book_appointments(nudged(time_, 1));
    }

    /// Abandons the rest of the step, and goes on from `within_`.
    void take_state() {
        // Under error control, what was cut short is a step of its own. On a grid the step is resumed.
        const bool cut = in_step_ && time_ != pacer_.tick().t;
        steps_ += cut && !options().fixed && running() ? 1U : 0U;
        pacer_.set(within_);
        probe_ = within_;
        in_step_ = planned_ = mid_step_ = false;
        dead_end_ = {};
        restart_watches();
    }

    void restart_watches(bool guards_only = false) {
        if (searches_)
            model_.read(time_, within_, watches_);
        for (std::size_t i = 0; i < watches_.size(); ++i) {
            if (watches_[i].kind == WatchKind::narrow) {
                watches_[i].samples[0] = watches_[i].value;
            } else if (watches_[i].has_value() && !(guards_only && watches_[i].is_trigger())) {
                watches_[i].restart();
                if (is_nan(watches_[i].value) && running())
                    fail(Status::bad_trigger, i);
            }
        }
    }

    void note_change(Instant<Time> instant) {
        for (const Watch<Time>& watch : watches_)
            if (watch.due && watch.kind != WatchKind::each_step)
                pacer_.distrust_step();
        const auto [status, index] =
            stalls_.note_change(watches_, instant.t, instant.step, std::abs(options().to - options().from));
        if (status != Status::running && running())
            fail(status, index);
    }

    void book_appointments([[maybe_unused]] Time after) {
        for (std::size_t i = 0; i < watches_.size(); ++i) {
            if (watches_[i].kind == WatchKind::timed) {
                const Time next = model_.next_time(i, after);
                watches_[i].appointment = is_nan(next) ? (backward() ? -huge<Time> : huge<Time>) : next;
            }
        }
    }

    [[nodiscard]] bool is_appointment(Time t) const {
        bool booked = false;
        for (const Watch<Time>& watch : watches_)
            booked = booked || (watch.kind == WatchKind::timed && watch.appointment == t);
        return booked;
    }

    void mark_appointments(Time t) {
        for (Watch<Time>& watch : watches_) {
            watch.due = watch.due || (watch.kind == WatchKind::timed &&
                                      same_instant(watch.appointment, t, options().from));
        }
    }

    /// The earliest appointment before the instant `limit`, or else `limit`.
    [[nodiscard]] Time next_appointment(Time limit, bool interrupting_only) const {
        Time earliest = limit;
        for (const Watch<Time>& watch : watches_) {
            if (watch.kind == WatchKind::timed && (watch.interrupts || !interrupting_only) &&
                is_before(watch.appointment, earliest) &&
                !same_instant(watch.appointment, limit, options().from)) {
                earliest = watch.appointment;
            }
        }
        return earliest;
    }

    void end_if_complete() {
        if (time_ == pacer_.last_time() && running())
            status_ = Status::ok;
    }

    Status status_;
    std::size_t index_ = 0;
    Model model_;
    Pacer<Stepper, Compensated> pacer_;
    Watches watches_;
    Search<Time, Real> search_;
    S within_; ///< the state, while `mid_step_`
    S probe_;
    Time time_;
    Time stop_ = 0;
    Reaction dead_end_; ///< the failure that waits at `stop_`, if one does
    StallCheck<Time, Real> stalls_;
    NarrowCheck<Time> narrows_;
    std::uint64_t steps_ = 0;
    std::uint64_t extra_stops_ = 0;
    std::uint64_t stops_before_step_ = 0;
    bool searches_ = false;     ///< some watch has a value
    bool narrow_rates_ = false; ///< some narrow watch limits the steps
    bool in_step_ = false;      ///< the pacer holds a step that reaches beyond `time_`
    bool planned_ = false;      ///< `stop_` is the next stop
    bool mid_step_ = false;
};

} // namespace stepwell::detail
