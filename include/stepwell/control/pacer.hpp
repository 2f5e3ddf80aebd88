// Makes the next good step: on the grid, or by trials under error control.
#pragma once

#include <stepwell/control/stepper.hpp>

namespace stepwell::detail {

/// Holds a step's two ends. It knows nothing of events but that a step may have to end early.
template <class Stepper, bool Compensated>
class Pacer {
public:
    using S = typename Stepper::State;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    using Point = std::conditional_t<Compensated, CarriedPoint<S>, PlainPoint<S>>;

    /// `options` must be settled.
    Pacer(Stepper stepper, const BasicOptions<Time>& options, S atol)
        : stepper_(std::move(stepper)), options_(options),
          tolerance_{std::move(atol), static_cast<Real>(options.rtol)} {
        if (options.fixed && options.step > 0 && std::isfinite(options.to - options.from)) {
            grid_ = Grid<Time>(options.from, options.to, options.step);
        }
    }

    [[nodiscard]] const BasicOptions<Time>& options() const { return options_; }
    [[nodiscard]] const Table& table() const { return stepper_.table(); }
    [[nodiscard]] const S& start() const { return now_.y; }
    [[nodiscard]] const S& end() const { return next_.y; }
    [[nodiscard]] const Stride<Time, Real>& tick() const { return tick_; }
    [[nodiscard]] Time grid_time(std::uint64_t steps) const { return grid_.time(steps); }
    [[nodiscard]] std::uint64_t rejected() const { return rejected_; }
    [[nodiscard]] std::uint64_t evaluations() const { return stepper_.evaluations() + evaluations_; }
    /// The scalar to blame for the last failure.
    [[nodiscard]] std::size_t culprit() const { return culprit_; }
    StiffnessCheck& stiffness() { return stiffness_; }
    Stepper& stepper() { return stepper_; }

    /// Starts from `y`, dropping the last evaluation and the compensated sums.
    void set(const S& y) {
        now_.y = y;
        if constexpr (Compensated) {
            now_.carry = y;
            detail::fill(now_.carry, 0.0F);
        }
        next_ = now_;
        stepper_.adopt(y);
        fresh_ = true;
    }

    /// After a jump, what earlier steps showed no longer holds, and an error estimate can be blind to a step
    /// that is far too long. The next step is then no longer than a first one would be.
    void distrust_step() { distrusted_ = true; }

    /// Makes the end of the step the start of the next.
    void commit() {
        if constexpr (FixedSize<S>) {
            // Not as a block: a wide load stalls on the narrow stores just made.
            detail::copy_scalars(now_.y, next_.y);
            if constexpr (Compensated) {
                detail::copy_scalars(now_.carry, next_.carry);
            }
        } else {
            std::ranges::swap(now_.y, next_.y);
            if constexpr (Compensated) {
                std::ranges::swap(now_.carry, next_.carry);
            }
        }
    }

    template <class System>
    void interpolate(System& system, Time t, S& out) {
        stepper_.interpolate(system, tick_, now_.y, t, out);
        if constexpr (requires { system.amend_sample(t, out); }) {
            system.amend_sample(t, out);
        }
    }

    /// The grid's step number `steps`, or the part of it that is after `t` and not beyond `limit`.
    template <class System>
    Status fixed_step(System& system, std::uint64_t steps, Time t, Time limit) {
        tick_ = grid_.template stride<Real>(steps);
        if (t != tick_.t || limit != options_.to) {
            const bool cut = std::abs(limit - t) < std::abs(tick_.end - t) &&
                             !same_instant(limit, tick_.end, options_.from);
            tick_ = cut || t != tick_.t ? stride_between<Real>(t, cut ? limit : tick_.end) : tick_;
        }
        stepper_.begin(system, t, now_.y);
        const Status status = stepper_.attempt(system, tick_, now_, next_);
        if (status != Status::ok) {
            culprit_ = stepper_.culprit(next_.y);
        } else if constexpr (requires { system.amend_step(t, now_.y, t, next_.y); }) {
            system.amend_step(t, now_.y, tick_.end, next_.y);
        }
        return status;
    }

    /// A step from `t` that meets the tolerance and doesn't pass `limit`. `spare` may become a copy of
    /// the start: it holds rates for a while, but must keep the members that `fields` leaves out.
    template <class System>
    Status controlled_step(System& system, std::uint64_t steps, Time t, Time limit, S& spare) {
        if (std::exchange(distrusted_, false) || h_ == 0) {
            choose_first_step(system, t, spare);
        } else if (!fresh_ && proves_stiff(system, steps, t, spare)) {
            return Status::stiff;
        }
        fresh_ = false;
        stepper_.begin(system, t, now_.y);
        Status failure = Status::step_too_small;
        do {
            tick_ = trial_stride<Real>(t, h_, limit, options_.largest_step);
            const Status status = stepper_.attempt(system, tick_, now_, next_);
            const double error = status == Status::ok
                                     ? stepper_.squared_error(system, tick_, now_.y, next_.y, tolerance_)
                                     : infinity<double>;
            const Time next = tick_.dt * Time(controller_.factor(error, stepper_.table().error_power));
            if (Controller::acceptable(error) && tick_.dt != 0) {
                // A step that was cut short says nothing against the longer one that was planned.
                const bool keep = tick_.end == limit && std::abs(next) < std::abs(h_);
                h_ = keep ? h_ : std::copysign(larger(std::abs(next), smallest_step<Real>(tick_.end)), next);
                return Status::ok;
            }
            ++rejected_;
            h_ = Controller::acceptable(error) ? 0 : next;
            failure = blame(status, error, failure);
        } while (std::abs(h_) >= smallest_step<Real>(t));
        return failure;
    }

private:
    template <class System>
    void choose_first_step(System& system, Time t, S& spare) {
        Time length = h_ == 0 ? options_.first_step : 0;
        if (length == 0) {
            length = detail::first_step_length(system, t, options_.to, now_.y, tolerance_,
                                               stepper_.table().order, {spare, next_.y, stepper_.error()});
            evaluations_ += first_step_evaluations;
            spare = now_.y;
        }
        length = h_ == 0 ? length : smaller(length, std::abs(h_));
        h_ = std::copysign(larger(length, 8 * smallest_step<Real>(t)), options_.to - t);
    }

    template <class System>
    bool proves_stiff(System& system, std::uint64_t steps, Time t, S& spare) {
        if (!stiffness_.due(stepper_.table(), steps, static_cast<double>((options_.to - t) / tick_.dt))) {
            return false;
        }
        evaluations_ += StiffnessCheck::evaluations;
        const bool stiff = stiffness_.confirms(stepper_.table(), system, t, tick_.dt, now_.y, tolerance_,
                                               {spare, next_.y, stepper_.error()});
        culprit_ = tolerance_.worst(stepper_.error(), now_.y).second;
        spare = now_.y;
        return stiff;
    }

    /// What to report if the step shrinks to nothing. A value that wasn't finite outranks a large error.
    Status blame(Status status, double error, Status so_far) {
        if (status == Status::non_finite || std::isnan(error)) {
            if (const std::size_t found = stepper_.culprit(next_.y); found != no_index) {
                culprit_ = found;
                return Status::non_finite;
            }
        }
        if (so_far != Status::non_finite) {
            culprit_ = status == Status::ok ? tolerance_.worst(stepper_.error(), now_.y).second : culprit_;
        }
        return so_far;
    }

    Stepper stepper_;
    BasicOptions<Time> options_;
    Tolerance<S> tolerance_;
    Grid<Time> grid_;
    Point now_{};
    Point next_{};
    Stride<Time, Real> tick_{};
    Controller controller_;
    StiffnessCheck stiffness_;
    Time h_ = 0;        ///< the next trial's signed length; 0 before the first
    bool fresh_ = true; ///< no step has been made from the state that was set
    bool distrusted_ = false;
    std::uint64_t rejected_ = 0;
    std::uint64_t evaluations_ = 0;
    std::size_t culprit_ = 0;
};

} // namespace stepwell::detail
