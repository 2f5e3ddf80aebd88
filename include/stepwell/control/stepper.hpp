// What the driver needs of an explicit method: a trial step, its error, and the state within it.
#pragma once

#include <stepwell/control/polynomial.hpp>

namespace stepwell::detail {

/// Whether a stage has been refused for lying beyond a wall: see walls.hpp.
template <class System>
bool met_wall([[maybe_unused]] const System& system) {
    if constexpr (requires { system.met_wall(); })
        return system.met_wall();
    return false;
}

template <class S>
inline constexpr bool small_state = FixedSize<S> && ShapeOf<S>::count <= 8;

// A small state's stages are one chain of dependent operations, which GCC's packing into vectors only
// lengthens.
template <class Work>
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__)
STEPWELL_DETAIL_HINT(optimize("no-tree-slp-vectorize"))
#endif
STEPWELL_DETAIL_HINT(flatten) auto flattened(const Work& work) {
    return work();
}

/// Runs `work`. Compilers don't inline the caller's function into many stages unasked, yet a small state
/// stays in registers only if they do.
template <class Weights, class S, class Work>
auto as_one_function(const Work& work) {
    if constexpr (small_state<S> && Weights::slot_total > 4)
        return detail::flattened(work);
    else
        return work();
}

/// A system that may have the kernels' arithmetic in machine code of its own. Each such call can decline.
template <class System>
concept CompilesSteps = requires { System::compiles_steps; };

template <class Weights, class S>
class ExplicitStepper {
public:
    using State = S;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    using Tick = Stride<Time, Real>;

    explicit ExplicitStepper(Weights weights) : weights_(std::move(weights)) {}

    [[nodiscard]] const Table& table() const { return weights_.source(); }
    [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }
    /// The last trial's error estimate.
    S& error() { return error_; }

    /// Takes the sizes and the unlisted members of `y`, and forgets every evaluation.
    void adopt(const S& y) {
        if (weights_.family != Family::splitting) // a large state's copies are most of a run's memory
            work_.stage = y;
        if (table().error_power != 0)
            error_ = y;
        for (std::size_t i = 0; i < weights_.dense_end; ++i)
            work_.k[i] = y;
        if (weights_.last_is_first)
            detail::fit(saved_, y);
        reusable_ = false;
    }

    /// Prepares trials from (t, y), which is where the last accepted one ended unless `adopt` came between.
    template <class System>
    void begin(System& system, Time t, const S& y) {
        // A contact can make a force read the velocity for part of a run.
        if constexpr (requires { system.choose_table(weights_); }) {
            if (!reusable_ && system.choose_table(weights_)) {
                cost_ = chained_evaluations(table());
                work_.stage = y;
            }
        }
        if (reusable_) {
            pass_on();
        } else if (weights_.starts_at_start) {
            if (CompilesSteps<System> && !weights_.last_is_first)
                start_owed_ = true; // a compiled step has it inside
            else
                detail::evaluate_start(weights_, system, t, y, work_.k[0]);
            ++evaluations_;
        }
        reusable_ = weights_.last_is_first;
    }

    template <class System, class Point>
    Status attempt(System& system, const Tick& tick, const Point& from, Point& to) {
        evaluations_ += cost_;
        dense_ready_ = dense_vetted_ = dense_checked_ = false;
        if constexpr (CompilesSteps<System>) {
            const bool owed = std::exchange(start_owed_, false);
            if (system.compiled_step(weights_, tick, from, to, work_.k))
                return Status::ok;
            if (owed)
                detail::evaluate_start(weights_, system, tick.t, from.y, work_.k[0]);
        }
        detail::as_one_function<Weights, S>(
            [&] { detail::chained_step(weights_, system, tick, from, to, work_); });
        return detail::all_finite(to.y) ? Status::ok : Status::non_finite;
    }

    /// See `Pacer::march`. It works on local copies, which a compiler can keep in registers.
    template <class System, class Point>
    std::uint64_t march(System& system, const Grid<Time> grid, const std::uint64_t first, Point& point) {
        return detail::flattened([&] {
            Point now = point;
            Point next = point;
            Scratch<S, Weights::slot_total> work = work_;
            if constexpr (Weights::last_is_first) {
                begin(system, grid.time(first), now.y);
                work.k[0] = work_.k[0];
            }
            Tick tick = grid.template stride<Real>(first);
            std::uint64_t n = first;
            for (; n + 1 < grid.count(); ++n) {
                tick.t = grid.time(n);
                tick.end = grid.time(n + 1);
                if constexpr (!Weights::last_is_first && Weights::starts_at_start)
                    detail::evaluate_start(weights_, system, tick.t, now.y, work.k[0]);
                detail::chained_step(weights_, system, tick, now, next, work);
                if (!detail::all_finite(next.y)) [[unlikely]]
                    break;
                detail::copy_scalars(now.y, next.y);
                detail::copy_scalars(now.carry, next.carry);
                if constexpr (Weights::last_is_first)
                    detail::copy_scalars(work.k[0], work.k[Weights::last]);
            }
            evaluations_ += (n - first) * (cost_ + (!Weights::last_is_first && Weights::starts_at_start));
            if constexpr (Weights::last_is_first)
                detail::copy_scalars(work_.k[Weights::last], work.k[0]);
            point = now;
            return n;
        });
    }

    /// After a step of the grid that was committed: up to `count` more from number `first`, likewise.
    template <CompilesSteps System, class Point>
    std::uint64_t compiled_steps(System& system, const Grid<Time>& grid, std::uint64_t first,
                                 std::uint64_t count, Point& now, Point& next) {
        const std::uint64_t made =
            system.compiled_steps(weights_, grid, first, count, now, next, work_.k, [&] {
                if (reusable_)
                    pass_on();
            });
        evaluations_ += made * (cost_ + (weights_.starts_at_start && !reusable_ ? 1 : 0));
        return made;
    }

    /// The last trial's mean squared error, in units of the tolerance.
    template <class System>
    double squared_error(System& system, const Tick& tick, const S& from, const S& to,
                         const Tolerance<S>& tolerance) {
        const auto scalars = static_cast<double>(larger<std::size_t>(detail::scalar_count(from), 1));
        if constexpr (CompilesSteps<System>) {
            std::array<Real, 2> squares{};
            if (system.compiled_error(weights_, tick.h, from, to, work_.k, tolerance, error_, squares))
                return mean_squared_error<double>(squares[0], squares[1], weights_.has_low_estimate, scalars);
        }
        detail::estimate_error(weights_, system, tick, work_, error_);
        const double low = weights_.has_low_estimate ? tolerance.squares(work_.stage, from, to) : 0;
        return mean_squared_error(tolerance.squares(error_, from, to), low, weights_.has_low_estimate,
                                  scalars);
    }

    /// An implicit method turns a change of the rates into the change of its step here.
    static bool respond(S& /*change*/) { return false; }

    /// Under error control it comes before `interpolate` and `sample`: see `can_go_wild`. `tolerance()` gives
    /// what the step was judged by.
    template <class System>
    void vet_polynomial(System& system, const Tick& tick, const S& from, const S& to, S& spare,
                        const auto& tolerance) {
        if constexpr (Weights::dense_slots == most_dense_rows) {
            if (!can_go_wild(table()) || std::exchange(dense_vetted_, true))
                return;
            make_polynomial(system, tick, from);
            const Tolerance<S>& allowed = tolerance();
            if (may_be_wild(allowed.squares(dense_.terms.back(), from, to), detail::scalar_count(from)))
                [[unlikely]] {
                auto tamed = dense_;
                detail::tame(tamed, tick.h, work_.k);
                if (!polynomial_is_within(25, system, tick, from, spare, allowed))
                    dense_ = std::move(tamed);
            }
        }
    }

    /// The state at `t` within the accepted step. A method with no polynomial of its own takes a shorter
    /// step.
    template <class System>
    void interpolate(System& system, const Tick& tick, const S& from, Time t, S& out) {
        if constexpr (Weights::dense_slots != 0) {
            if (weights_.dense_rows != 0) {
                make_polynomial(system, tick, from);
                evaluate_polynomial(tick, from, t, out);
                return;
            }
        }
        shorter_step(system, tick, from, t, out);
    }

    /// `interpolate`, to the tolerance. Near the stability limit the polynomial is worse than the step, so
    /// one point of it is checked against a shorter step.
    template <class System>
    void sample(System& system, const Tick& tick, const S& from, Time t, S& out,
                const Tolerance<S>& tolerance) {
        if constexpr (Weights::dense_slots != 0) {
            if (weights_.dense_rows != 0 && !std::exchange(dense_checked_, true)) {
                make_polynomial(system, tick, from);
                dense_holds_ = polynomial_is_within(2, system, tick, from, out, tolerance);
            }
            if (!dense_holds_) {
                shorter_step(system, tick, from, t, out);
                evaluate_polynomial(tick, from, t, work_.stage);
                // Far past that limit, a shorter step may have worse luck in its roundings than the step had.
                const auto choose = [&](auto& stepped, auto interpolated, auto start, auto atol) {
                    const auto size = larger(std::abs(start), std::abs(interpolated));
                    if (!(std::abs(stepped - interpolated) <= 1000 * (atol + (tolerance.rtol * size))))
                        stepped = interpolated;
                };
                detail::each(choose, out, work_.stage, from, tolerance.atol);
                return;
            }
        }
        interpolate(system, tick, from, t, out);
    }

    /// The scalar that first stopped being finite in the last trial, before it spread to others.
    [[nodiscard]] std::size_t culprit(const S& to) const {
        std::size_t found = no_index;
        for (std::size_t i = 0; found == no_index && i <= weights_.last; ++i)
            found = detail::first_non_finite(work_.k[i]);
        return found == no_index ? detail::first_non_finite(to) : found;
    }

private:
    /// Makes the last step's last evaluation the next one's first.
    void pass_on() {
        if constexpr (FixedSize<S>)
            detail::copy_scalars(work_.k[0], work_.k[weights_.last]);
        else
            std::ranges::swap(work_.k[0], work_.k[weights_.last]);
    }

    template <class System>
    void make_polynomial(System& system, const Tick& tick, const S& from) {
        if (!std::exchange(dense_ready_, true)) {
            detail::runge_kutta_stages(weights_, system, tick, from, work_, weights_.dense_begin,
                                       weights_.dense_end);
            dense_.make(weights_, system, tick.h, work_);
        }
    }

    void evaluate_polynomial(const Tick& tick, const S& from, Time t, S& out) const {
        dense_.evaluate(weights_.dense_rows, static_cast<Real>((t - tick.t) / tick.dt), from, out);
    }

    /// So many tolerances of a shorter step, at one point. That overwrites the stages.
    template <class System>
    bool polynomial_is_within(double count, System& system, const Tick& tick, const S& from, S& spare,
                              const Tolerance<S>& tolerance) {
        const Time probe = tick.at(0.7);
        shorter_step(system, tick, from, probe, spare);
        S& miss = work_.stage;
        evaluate_polynomial(tick, from, probe, miss);
        detail::add_scaled(miss, miss, Real(-1), spare);
        return tolerance.squares(miss, from, spare) <=
               count * count * static_cast<double>(detail::scalar_count(from));
    }

    template <class System>
    void shorter_step(System& system, const Tick& tick, const S& from, Time t, S& out) {
        const Tick part = stride_between<Real>(tick.t, t);
        PlainPoint<S&> to{out};
        if constexpr (CompilesSteps<System>) {
            if (system.compiled_step(weights_, part, PlainPoint<const S&>{from}, to, work_.k))
                return;
        }
        if (weights_.last_is_first)
            saved_ = work_.k[weights_.last];
        detail::explicit_step(weights_, system, part, PlainPoint<const S&>{from}, to, work_);
        if (weights_.last_is_first)
            work_.k[weights_.last] = saved_;
    }

    Weights weights_;
    Scratch<S, Weights::slot_total> work_{};
    S error_{};
    S saved_{};
    DensePolynomial<S, Weights::dense_slots> dense_;
    std::uint64_t evaluations_ = 0;
    std::uint64_t cost_ = chained_evaluations(weights_.source());
    bool reusable_ = false;
    bool start_owed_ = false; ///< `begin` has left its evaluation to the first trial
    bool dense_ready_ = false;
    bool dense_vetted_ = false;
    bool dense_checked_ = false;
    bool dense_holds_ = true;
};

} // namespace stepwell::detail
