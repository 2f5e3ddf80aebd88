// The implicit families' kernels, behind the interface of `ExplicitStepper`.
#pragma once

#include <stepwell/control/linearised.hpp>
#include <stepwell/control/stepper.hpp>

namespace stepwell::detail {

template <class S, LinearSolver Solver = SolverFor<S>>
struct ImplicitStorage {
    static constexpr std::size_t most_slots = 8;
    Scratch<S, most_slots> work{};
    std::array<S, most_slots> rates{}; ///< at each stage
    S time_rates{};
    S error{};
    Linearised<S, Solver> linear;

    void adopt(const S& y) {
        for (S* state : {&work.stage, &time_rates, &error})
            *state = y;
        work.k.fill(y);
        rates.fill(y);
        linear.adopt(y);
    }
};

/// `Storage` is an ImplicitStorage or a reference to one.
template <class Weights, class S, LinearSolver Solver = SolverFor<S>,
          class Storage = ImplicitStorage<S, Solver>>
class ImplicitStepper {
public:
    using State = S;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    using Tick = Stride<Time, Real>;

    explicit ImplicitStepper(Weights weights) : weights_(std::move(weights)), storage_() {}
    ImplicitStepper(Weights weights, Storage storage) : weights_(std::move(weights)), storage_(storage) {}

    [[nodiscard]] const Table& table() const { return weights_.source(); }
    [[nodiscard]] std::uint64_t evaluations() const { return storage_.linear.evaluations; }
    S& error() { return storage_.error; }
    void adopt(const S& y) { storage_.adopt(y); }

    template <class System>
    void begin(System& /*system*/, Time /*t*/, const S& /*y*/) {
        linearised_ = false;
    }

    template <class System, class Point>
    Status attempt(System& system, const Tick& tick, const Point& from, Point& to) {
        dense_ready_ = false;
        culprit_ = no_index;
        const Status status = either_step(system, tick, from, to);
        return status == Status::ok && !detail::all_finite(to.y) ? Status::non_finite : status;
    }

    template <class System>
    double squared_error(System& system, const Tick& tick, const S& from, const S& to,
                         const Tolerance<S>& tolerance) {
        tolerance_ = tolerance;
        system.sum(storage_.error, Real(1), weights_.template row<Role::e>(), stages());
        if (!storage_.linear.before_first_pole(shift(tick)))
            return huge<double>;
        return tolerance.squares(storage_.error, from, to) *
               (1 / static_cast<double>(larger<std::size_t>(detail::scalar_count(from), 1)));
    }

    /// Turns a change of the rates into the change that it makes to the last trial.
    bool respond(S& change) {
        storage_.linear.magnify_by_differences(change, storage_.time_rates);
        storage_.linear.solve(change);
        detail::add_scaled(change, change, 1 / static_cast<Real>(table().gamma) - 1, change);
        return true;
    }

    template <class System>
    void interpolate(System& system, const Tick& tick, const S& from, Time t, S& out) {
        if constexpr (Weights::dense_slots != 0) {
            if (weights_.dense_rows != 0 && !std::exchange(dense_ready_, true)) {
                dense_.make(weights_, system, Real(1), storage_.work);
                dense_trusted_ = polynomial_holds(system, tick, from, out);
            }
            if (weights_.dense_rows != 0 && dense_trusted_) {
                dense_.evaluate(weights_.dense_rows, static_cast<Real>((t - tick.t) / tick.dt), from, out);
                return;
            }
        }
        shorter_step(system, tick, from, t, out);
    }

    [[nodiscard]] std::size_t culprit(const S& to) const {
        return culprit_ != no_index ? culprit_ : detail::first_non_finite(to);
    }

private:
    static constexpr int most_iterations = 100;

    auto stages() {
        return [this](std::size_t j) -> S& { return storage_.work.k[j]; };
    }
    static auto only(S& term) {
        return [&term](std::size_t /*j*/) -> S& { return term; };
    }
    [[nodiscard]] Real shift(const Tick& tick) const {
        return 1 / (static_cast<Real>(table().gamma) * tick.h);
    }

    template <class System, class From, class To>
    Status either_step(System& system, const Tick& tick, const From& from, To& to) {
        return weights_.family == Family::rosenbrock ? detail::as_one_function<Weights, S>([&] {
            return rosenbrock_step(system, tick, from, to);
        })
                                                     : one_leg_step(system, tick, from, to);
    }

    template <class System>
    void shorter_step(System& system, const Tick& tick, const S& from, Time t, S& out) {
        const std::uint64_t counted = evaluations();
        const Tick part = stride_between<Real>(tick.t, t);
        PlainPoint<S&> to{out};
        if (std::abs(part.h) <= epsilon<Real> * epsilon<Real> * std::abs(tick.h))
            detail::copy_scalars(out, from); // the step's matrix would overflow
        else if (either_step(system, part, PlainPoint<const S&>{from}, to) != Status::ok)
            detail::fill_with_nan(out);
        storage_.linear.evaluations = counted;
    }

    /// A stiff variable is right at the end of a step of any length, so error control says nothing about the
    /// polynomial within it. This checks one point of it against a shorter step.
    template <class System>
    bool polynomial_holds(System& system, const Tick& tick, const S& from, S& spare) {
        if (tolerance_.rtol == 0)
            return true;
        const Time t = tick.at(0.3);
        shorter_step(system, tick, from, t, spare);
        S& miss = storage_.error;
        dense_.evaluate(weights_.dense_rows, static_cast<Real>((t - tick.t) / tick.dt), from, miss);
        detail::add_scaled(miss, miss, Real(-1), spare);
        return !(tolerance_.worst(miss, spare).first > 2);
    }

    /// False, naming the culprit, if the rates aren't finite. A solve would spread them to every variable.
    template <class System>
    bool evaluate(System& system, Time t, const S& y, S& out) {
        system.rates(t, y, out);
        ++storage_.linear.evaluations;
        if (detail::all_finite(out)) [[likely]]
            return true;
        culprit_ = culprit_ == no_index ? detail::first_non_finite(out) : culprit_;
        return false;
    }

    /// (I / (gamma h) - J) k[i] = f(t + c[i] h, y + sum a[i][j] k[j]) + sum coupling[i][j] k[j] / h + h d[i]
    /// df/dt, y1 = y + sum b[j] k[j].
    template <class System, class From, class To>
    Status rosenbrock_step(System& system, const Tick& tick, const From& from, To& to) {
        auto& [work, rates, time_rates, estimate, linear] = storage_;
        S& start_rates = rates[0];
        if (!linearised_) {
            if (!evaluate(system, tick.t, from.y, start_rates))
                return Status::non_finite;
            if (!linear.form(system, tick.t, from.y, start_rates, tick.h))
                return Status::bad_options;
            linear.time_derivative(system, tick, from.y, start_rates, time_rates);
            linearised_ = detail::all_finite(time_rates);
        }
        linear.factor(shift(tick));
        const Real h = tick.h;
        const Real per_h = 1 / h;
        detail::repeat(Index<0>{}, weights_.stages, [&](auto i) {
            // The rates are added last, as they are what each stage waits for.
            S& k = storage_.work.k[i];
            system.sum(k, h * static_cast<Real>(table().d[i]), weights_.template row<Role::one>(),
                       only(storage_.time_rates));
            if (i != 0) {
                system.add(k, k, per_h, weights_.template row<Role::coupling>(i), stages());
                system.add(storage_.work.stage, from.y, Real(1), weights_.template row<Role::a>(i), stages());
                system.rates(tick.at(weights_.fraction(i)), storage_.work.stage, storage_.rates[i]);
            }
            system.add(k, k, Real(1), weights_.template row<Role::one>(), only(storage_.rates[i]));
            storage_.linear.solve(k);
        });
        detail::move_point(system, whole, to, from, Real(1), weights_.template row<Role::b>(), stages());
        linear.evaluations += weights_.stages - 1;
        if (detail::all_finite(to.y)) [[likely]]
            return Status::ok;
        for (std::size_t i = 1; i < weights_.stages && culprit_ == no_index; ++i)
            culprit_ = detail::first_non_finite(rates[i]);
        return Status::non_finite;
    }

    /// Solves z = gamma h f(t + gamma h, y + z) by Newton's method; y1 = y + z / gamma.
    template <class System, class From, class To>
    Status one_leg_step(System& system, const Tick& tick, const From& from, To& to) {
        S& z = storage_.work.k[0];
        S& change = storage_.work.k[1];
        S& point = storage_.work.stage;
        const Time t = tick.at(static_cast<double>(table().gamma));
        detail::fill(z, 0.0F);
        Progress progress;
        for (int iteration = 0; tick.h != 0 && !progress.converged; ++iteration) {
            if (iteration == most_iterations) {
                culprit_ = progress.slowest;
                return Status::newton_failed;
            }
            detail::add_scaled(point, from.y, Real(1), z);
            if (!evaluate(system, t, point, storage_.rates[0])) {
                if (iteration == 0 || detail::met_wall(system))
                    return Status::non_finite;
                // The iterate left the model's domain: go half as far.
                detail::add_scaled(change, change, Real(-0.5), change);
                detail::add_scaled(z, z, Real(-1), change);
                continue;
            }
            if (progress.needs_jacobian) {
                if (!storage_.linear.form(system, t, point, storage_.rates[0], tick.h))
                    return Status::bad_options;
                storage_.linear.factor(shift(tick));
                if constexpr (requires { system.forget_wall(); })
                    system.forget_wall();
            }
            detail::add_scaled(change, storage_.rates[0], -shift(tick), z);
            if (progress.slow && storage_.linear.within_rounding(change, point, shift(tick)))
                break;
            storage_.linear.solve(change);
            detail::add_scaled(z, z, Real(1), change);
            progress.measure(change, from.y, z);
        }
        culprit_ = no_index;
        detail::move_point(system, whole, to, from, 1 / static_cast<Real>(table().gamma),
                           weights_.template row<Role::one>(), stages());
        return Status::ok;
    }

    /// The iteration ends when every change is down to its own scalar's rounding, or when changes that are
    /// tiny beside the whole state have stopped shrinking: a scalar near zero takes noise from the others.
    /// Once they shrink slowly, a residual that is down to rounding ends it too.
    struct Progress {
        Real last = huge<Real>;
        std::size_t slowest = 0;
        bool needs_jacobian = true;
        bool converged = false;
        bool slow = false;

        void measure(const S& change, const S& y, const S& z) {
            Real relative = 0;
            Real largest_change = 0;
            Real largest_value = 0;
            std::size_t i = 0;
            const auto visit = [&](Real moved, Real value, Real offset) {
                const Real size = std::abs(value) + std::abs(offset) + (std::numeric_limits<Real>::min)();
                const Real ratio = is_finite(moved) ? std::abs(moved) / size : huge<Real>;
                slowest = ratio > relative ? i : slowest;
                relative = larger(relative, ratio);
                largest_change = larger(largest_change, std::abs(moved));
                largest_value = larger(largest_value, size);
                ++i;
            };
            detail::each(visit, change, y, z);
            slow = relative > last / 2;
            const bool stalled = relative >= last && is_finite(relative);
            const bool tiny =
                relative <= 4096 * epsilon<Real> || largest_change <= 64 * epsilon<Real> * largest_value;
            converged = relative <= 2 * epsilon<Real> || (stalled && tiny);
            needs_jacobian = relative > Real(1e-4) || (relative > last / 10 && !tiny);
            last = relative;
        }
    };

    Weights weights_;
    Storage storage_;
    DensePolynomial<S, Weights::dense_slots> dense_;
    std::size_t culprit_ = no_index;
    bool linearised_ = false;
    bool dense_ready_ = false;
    bool dense_trusted_ = false;
    Tolerance<S> tolerance_{}; ///< zero at fixed steps
};

} // namespace stepwell::detail
