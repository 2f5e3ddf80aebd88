// Makes the next good step: on the grid, or by trials under error control.
#pragma once

#include <stepwell/control/first_step.hpp>
#include <stepwell/control/floors.hpp>
#include <stepwell/control/leap.hpp>
#include <stepwell/control/stepper.hpp>
#include <stepwell/control/stiffness.hpp>

namespace stepwell::detail {

/// Holds a step's two ends. It knows nothing of events but that a step may have to end early.
template <class Stepper, bool Compensated>
class Pacer {
public:
    using S = typename Stepper::State;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    using Point = std::conditional_t<Compensated, CarriedPoint<S>, PlainPoint<S>>;

    /// `options` must be complete.
    Pacer(Stepper stepper, const BasicOptions<Time>& options, S atol)
        : stepper_(std::move(stepper)), options_(options),
          tolerance_{std::move(atol), static_cast<Real>(options.rtol)}, last_time_(options.to) {
        if (options.fixed && options.step > 0 && is_finite(options.to - options.from))
            grid_ = Grid<Time>(options.from, options.to, options.step);
    }

    [[nodiscard]] const BasicOptions<Time>& options() const { return options_; }
    [[nodiscard]] const Table& table() const { return stepper_.table(); }
    [[nodiscard]] const Tolerance<S>& tolerance() const { return tolerance_; }
    [[nodiscard]] const S& start() const { return now_.y; }
    [[nodiscard]] const S& end() const { return next_.y; }
    [[nodiscard]] const Stride<Time, Real>& tick() const { return tick_; }
    [[nodiscard]] Time grid_time(std::uint64_t steps) const { return grid_.time(steps); }
    [[nodiscard]] std::uint64_t rejected() const { return rejected_; }
    [[nodiscard]] std::uint64_t evaluations() const { return stepper_.evaluations() + evaluations_; }
    /// The scalar to blame for the last failure.
    [[nodiscard]] std::size_t culprit() const { return culprit_; }
    /// Whether the step in hand is a straight line across a jump.
    [[nodiscard]] bool leaping() const { return leaping_; }
    /// Whether the next step follows from the last one's end and these three, with no floors.
    [[nodiscard]] bool is_routine() const {
        return !fresh_ && (options_.fixed || !(distrusted_ || floors_.active()));
    }
    [[nodiscard]] const Point& point() const { return now_; }
    [[nodiscard]] const Controller& controller() const { return controller_; }
    [[nodiscard]] Time planned_step() const { return h_; }
    StiffnessCheck& stiffness() { return stiffness_; }
    Stepper& stepper() { return stepper_; }

    /// Where the run ends: `options().to`, or else never.
    [[nodiscard]] Time last_time() const { return last_time_; }
    /// `options().to` then only gives the direction, and the span that lengths of time are judged by.
    void remove_end() {
        last_time_ = std::copysign(huge<Time>, options_.to - options_.from);
        options_.max_steps = ~std::uint64_t{0};
        if (options_.fixed) {
            grid_ = Grid<Time>(options_.from,
                               options_.from + std::copysign(Time(1e18) * options_.step, last_time_),
                               options_.step);
        }
    }

    /// Starts from `y`, dropping the last evaluation and the compensated sums.
    void set(const S& y) {
        now_.y = y;
        if constexpr (Compensated) {
            now_.carry = y;
            detail::fill(now_.carry, 0.0F);
        }
        next_ = now_;
        stepper_.adopt(y);
        floors_.restart();
        fresh_ = true;
        leaping_ = false;
    }

    /// After a jump, what earlier steps showed no longer holds, and an error estimate can be blind to a step
    /// that is far too long. The next step is then no longer than a first one would be.
    void distrust_step() { distrusted_ = true; }

    /// The same for the caller's edit, whose bound is a share of the whole span. Edits may follow every step,
    /// and shares of what is left would never add up to it.
    void distrust_step_after_edit() { distrusted_ = edited_ = true; }

    /// Drops the step in hand, which counts as rejected.
    void retake() {
        stepper_.adopt(now_.y);
        leaping_ = false;
        ++rejected_;
    }

    /// The next error-controlled trial is no longer than this.
    void cap_step(Time length) { h_ = std::copysign(smaller(std::abs(h_), length), h_); }

    /// Puts in hand a step from `t` that is a straight line to `y`. The rates jump within it.
    void leap_to(Time t, Time end, const S& y) {
        tick_ = stride_between<Real>(t, end);
        next_ = now_;
        detail::copy_scalars(next_.y, y);
        if constexpr (Compensated)
            detail::fill(next_.carry, 0.0F);
        stepper_.adopt(next_.y);
        leaping_ = fresh_ = distrusted_ = true;
    }

    /// Makes the end of the step the start of the next.
    void commit() {
        leaping_ = false;
        if constexpr (FixedSize<S>) {
            // Not as a block: a wide load stalls on the narrow stores just made.
            detail::copy_scalars(now_.y, next_.y);
            if constexpr (Compensated)
                detail::copy_scalars(now_.carry, next_.carry);
        } else {
            std::ranges::swap(now_.y, next_.y);
            if constexpr (Compensated)
                std::ranges::swap(now_.carry, next_.carry);
        }
    }

    template <class System>
    void interpolate(System& system, Time t, S& out) {
        if (leaping_) [[unlikely]] {
            detail::add_scaled(out, next_.y, Real(-1), now_.y);
            detail::add_scaled(out, now_.y, static_cast<Real>((t - tick_.t) / tick_.dt), out);
        } else {
            vet_polynomial(system, out);
            stepper_.interpolate(system, tick_, now_.y, t, out);
        }
        if constexpr (requires { system.amend_sample(t, out); })
            system.amend_sample(t, out);
    }

    /// `interpolate` for a row, which must be as good as a step's end. An implicit method's always is.
    template <class System>
    void sample(System& system, Time t, S& out) {
        if constexpr (requires { stepper_.sample(system, tick_, now_.y, t, out, tolerance_); }) {
            if (!options_.fixed && !leaping_) {
                vet_polynomial(system, out);
                stepper_.sample(system, tick_, now_.y, t, out, tolerance_);
                return;
            }
        }
        interpolate(system, t, out);
    }

    /// The grid's step number `steps`, or the part of it that is after `t` and not beyond `limit`.
    template <class System>
    Status fixed_step(System& system, std::uint64_t steps, Time t, Time limit) {
        fresh_ = false;
        tick_ = grid_.template stride<Real>(steps);
        if (t != tick_.t || limit != last_time_) {
            const bool cut = std::abs(limit - t) < std::abs(tick_.end - t) &&
                             !same_instant(limit, tick_.end, options_.from);
            tick_ = cut || t != tick_.t ? stride_between<Real>(t, cut ? limit : tick_.end) : tick_;
        }
        stepper_.begin(system, t, now_.y);
        const Status status = stepper_.attempt(system, tick_, now_, next_);
        if (status != Status::ok)
            culprit_ = stepper_.culprit(next_.y);
        else if constexpr (requires { system.amend_step(t, now_.y, t, next_.y, 0); })
            system.amend_step(t, now_.y, tick_.end, next_.y, table().order);
        return status;
    }

    /// Makes and commits the grid's steps from number `steps` on, but for the last and any that would fail.
    /// Gives the number that it stops before.
    template <class System>
    std::uint64_t march(System& system, std::uint64_t steps) {
        return stepper_.march(system, grid_, steps, now_);
    }

    /// Makes and commits some of the grid's next `count` steps, but never the first from a state that was
    /// set, a shorter last one, or one that fails. Gives their number.
    template <CompilesSteps System>
    std::uint64_t compiled_steps(System& system, std::uint64_t steps, std::uint64_t count) {
        count = smaller(count, grid_.whole_steps() - steps);
        return count > 1 && !fresh_ ? stepper_.compiled_steps(system, grid_, steps, count, now_, next_) : 0;
    }

    /// A step from `t` that meets the tolerance and doesn't pass `limit`. `spare` may become a copy of
    /// the start: it holds rates for a while, but must keep the members that `fields` leaves out.
    template <class System>
    Status controlled_step(System& system, std::uint64_t steps, Time t, Time limit, S& spare) {
        if (std::exchange(distrusted_, false) || h_ == 0)
            choose_first_step(system, t, spare);
        else if (!fresh_ && proves_stiff(system, steps, t, spare))
            return Status::stiff;
        const bool fresh = std::exchange(fresh_, false);
        if constexpr (requires { system.jog(t, now_.y); })
            system.jog(t, now_.y);
        stepper_.begin(system, t, now_.y);
        Status failure = Status::step_too_small;
        for (int rejections = 0;; ++rejections) {
            const bool struggling = rejections > 0 && is_struggle(rejections, tick_.dt, span());
            tick_ = trial_stride<Real>(t, h_, limit, options_.largest_step);
            const auto [status, error] = judged_trial(system, rejections, struggling);
            if (status != Status::ok && (status == Status::bad_options || detail::met_wall(system))) {
                fresh_ = fresh;
                return status;
            }
            const auto decision = decide<Real>(controller_, error, t, tick_.end, table().error_power);
            controller_ = decision.controller;
            // A step that was cut short says nothing against the longer one that was planned.
            const bool cut =
                decision.accepted && tick_.end == limit && std::abs(decision.next) < std::abs(h_);
            h_ = cut ? h_ : decision.next;
            if (decision.accepted)
                return Status::ok;
            ++rejected_;
            failure = blame(status, failure);
            if (decision.hopeless)
                return leaps(system, t, limit, fresh, spare) ? Status::ok : failure;
        }
    }

private:
    template <class System>
    void vet_polynomial([[maybe_unused]] System& system, [[maybe_unused]] S& spare) {
        const auto judged_by = [&]() -> const Tolerance<S>& { return tolerance_of(system); };
        if constexpr (requires {
                          stepper_.vet_polynomial(system, tick_, now_.y, next_.y, spare, judged_by);
                      }) {
            if (!options_.fixed)
                stepper_.vet_polynomial(system, tick_, now_.y, next_.y, spare, judged_by);
        }
    }

    /// Makes the trial `tick_`, and gives its squared error.
    template <class System>
    std::pair<Status, double> judged_trial(System& system, int rejections, bool struggling) {
        const Status status = stepper_.attempt(system, tick_, now_, next_);
        if (status != Status::ok)
            return {status, huge<double>};
        const Trial<S> trial{tick_, now_.y, next_.y, rejections, struggling};
        if (floors_.due(trial)) [[unlikely]]
            evaluations_ += floors_.revise(system, stepper_, trial, span(), tolerance_);
        const double error = stepper_.squared_error(system, tick_, now_.y, next_.y, tolerance_of(system));
        if (is_nan(error))
            return {Status::non_finite, huge<double>};
        if (Controller::acceptable(error))
            floors_.accept(trial, tolerance_);
        return {status, error};
    }

    /// How far ahead of `t` to plan.
    [[nodiscard]] Time horizon(Time t) const {
        return last_time_ == options_.to ? last_time_ : t + (options_.to - options_.from);
    }
    [[nodiscard]] Time span() const { return std::abs(options_.to - options_.from); }

    /// At a dead end: see leap.hpp. A switch that chatters would have the run leap for ever.
    template <class System>
    STEPWELL_DETAIL_HINT(noinline)
    bool leaps(System& system, Time t, Time limit, bool fresh, S& spare) {
        const Time length = leap_length<Real>(t);
        const Stride<Time, Real> failed = tick_;
        const auto tick = trial_stride<Real>(t, std::copysign(length, limit - t), limit, length);
        const Time since_last = std::abs(t - std::exchange(last_leap_, t));
        quick_leaps_ = since_last <= 1024 * length ? quick_leaps_ + 1 : 0;
        if (quick_leaps_ > 16)
            return false;
        const Time way_back = smaller(16 * length, std::abs(t - options_.from));
        const bool leapt =
            (fresh && crosses_thin_layer(system, tick, spare)) ||
            (way_back > 0 && detail::leap_by_euler(system, tick, t - std::copysign(way_back, tick.dt), now_.y,
                                                   culprit_, {next_.y, spare, stepper_.error()}));
        tick_ = failed;
        if (leapt) {
            leap_to(t, tick.end, spare);
            h_ = 0;
        }
        spare = now_.y;
        return leapt;
    }

    /// A start can be followed by a change that is quicker than the time's rounding. This covers `leap` in
    /// steps that leave the time as it is, and puts the end in `out`.
    template <class System>
    bool crosses_thin_layer(System& system, const Stride<Time, Real>& leap, S& out) {
        const Point start = now_;
        Controller controller;
        Time done = 0;
        Time h = leap.dt;
        int rejections = 0;
        stepper_.adopt(now_.y);
        for (int trials = 0; trials < 20'000 && done != leap.dt && static_cast<Real>(h) != 0; ++trials) {
            const bool last = std::abs(h) >= std::abs(leap.dt - done);
            h = last ? leap.dt - done : h;
            tick_ = {leap.t, h, leap.t, static_cast<Real>(h)};
            if (rejections == 0)
                stepper_.begin(system, leap.t, now_.y);
            const double error = judged_trial(system, rejections, rejections >= many_rejections).second;
            rejections = Controller::acceptable(error) ? 0 : rejections + 1;
            if (rejections == 0) {
                done = last ? leap.dt : done + h;
                commit();
            }
            h *= Time(controller.factor(error, stepper_.table().error_power));
        }
        detail::copy_scalars(out, now_.y);
        now_ = start;
        return done == leap.dt;
    }

    /// A system may know of noise in its rates, and raise `atol` to what that does in this trial.
    template <class System>
    const Tolerance<S>& tolerance_of(System& system) {
        if constexpr (requires { system.allow_for_noise(tick_.h, tolerance_.atol); }) {
            if (system.is_noisy()) {
                noisy_tolerance_ = tolerance_;
                system.allow_for_noise(std::abs(tick_.h), noisy_tolerance_.atol);
                return noisy_tolerance_;
            }
        }
        return tolerance_;
    }

    template <class System>
    void choose_first_step(System& system, Time t, S& spare) {
        Time length = h_ == 0 ? options_.first_step : 0;
        const Time ahead = std::exchange(edited_, false) ? span() : std::abs(horizon(t) - t);
        if (length == 0) {
            length =
                detail::first_step_length(system, t, horizon(t), ahead, now_.y, tolerance_,
                                          stepper_.table().error_power, {spare, next_.y, stepper_.error()});
            evaluations_ += first_step_evaluations;
            spare = now_.y;
        }
        length = h_ == 0 ? length : smaller(length, std::abs(h_));
        h_ = std::copysign(larger(length, 8 * smallest_step<Real>(t)), horizon(t) - t);
    }

    template <class System>
    bool proves_stiff(System& system, std::uint64_t steps, Time t, S& spare) {
        if (!stiffness_.due(stepper_.table(), steps, static_cast<double>((horizon(t) - t) / tick_.dt)))
            return false;
        evaluations_ += StiffnessCheck::evaluations;
        const bool stiff = stiffness_.confirms(stepper_.table(), system, t, tick_.dt, now_.y, tolerance_,
                                               {spare, next_.y, stepper_.error()});
        culprit_ = tolerance_.worst(stepper_.error(), now_.y).second;
        spare = now_.y;
        return stiff;
    }

    /// What to report if the step shrinks to nothing. A value that wasn't finite outranks a large error.
    Status blame(Status status, Status so_far) {
        if (status == Status::non_finite) {
            if (const std::size_t found = stepper_.culprit(next_.y); found != no_index) {
                culprit_ = found;
                return Status::non_finite;
            }
        }
        if (so_far != Status::non_finite)
            culprit_ = tolerance_.worst(stepper_.error(), now_.y).second;
        return so_far;
    }

    Stepper stepper_;
    BasicOptions<Time> options_;
    Tolerance<S> tolerance_;
    Time last_time_;
    Tolerance<S> noisy_tolerance_{};
    Grid<Time> grid_;
    Point now_{};
    Point next_{};
    Stride<Time, Real> tick_{};
    Controller controller_;
    Floors<S> floors_;
    StiffnessCheck stiffness_;
    Time h_ = 0;        ///< the next trial's signed length; 0 before the first
    bool fresh_ = true; ///< no step has been made from the state that was set
    bool distrusted_ = false;
    bool edited_ = false;
    bool leaping_ = false;
    int quick_leaps_ = 0;
    Time last_leap_ = 0;
    std::uint64_t rejected_ = 0;
    std::uint64_t evaluations_ = 0;
    std::size_t culprit_ = 0;
};

} // namespace stepwell::detail
