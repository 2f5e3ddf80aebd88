// The Jacobian of a system at a point, and the linear solves that implicit methods make with it.
#pragma once

#include <stepwell/control/planned_solver.hpp>
#include <stepwell/control/tolerance.hpp>
#include <stepwell/state/system.hpp>

namespace stepwell::detail {

struct ByDifferences {};

/// A caller's Jacobian that has a pattern.
template <class Fill>
struct Patterned {
    std::shared_ptr<const SparsePlan> plan;
    Fill fill;

    /// The same with `change(fill)`.
    template <class Change>
    auto with_fill(const Change& change) const {
        if constexpr (std::same_as<Fill, ByDifferences>)
            return *this;
        else
            return Patterned<decltype(change(fill))>{plan, change(fill)};
    }
};

/// A system may supply `jacobian(t, y, matrix)` and `time_derivative(t, y, out)`, which are false when they
/// can't, and `sparse_plan()`; or have a `with_jacobian` function. What it lacks is formed by differences.
template <class S, LinearSolver Solver>
class Linearised {
public:
    using Real = RealOf<S>;
    using Time = TimeOf<S>;
    using Vector = typename Solver::Vector;

    std::uint64_t evaluations = 0;

    void adopt(const S& y) {
        const auto n = static_cast<Eigen::Index>(detail::scalar_count(y));
        moved_ = y;
        rates_ = y;
        if (!sized_ || point_.size() != n) {
            solver_.resize(n);
            for (Vector* vector : {&right_, &solved_, &point_, &centre_})
                vector->setZero(n);
            sized_ = true;
        }
    }

    /// Forms df/dy at (t, y), where the rates are `f` and the step is about `h`. False if the caller's
    /// pattern can't be used, or proves to lack an entry.
    template <class System>
    bool form(System& system, Time t, const S& y, const S& f, Real h) {
        if constexpr (requires { solver_.is_sparse(); }) {
            if constexpr (requires { system.sparse_plan(); }) {
                solver_.follow(system.sparse_plan());
                if (solver_.is_sparse())
                    return system.jacobian(t, y, solver_.sparse);
            } else if constexpr (requires { system.function.jacobian.plan; }) {
                if (!solver_.follow(system.function.jacobian.plan))
                    return false;
                if (solver_.is_sparse())
                    return form_sparse(system, t, y, f, h);
            } else {
                solver_.follow(nullptr);
            }
        }
        if (!given(system, t, y, solver_.jacobian))
            differences(system, t, y, f, h);
        return true;
    }

    /// df/dt. A difference is taken into the step, so that the model is never evaluated outside the span.
    template <class System>
    void time_derivative(System& system, const Stride<Time, Real>& tick, const S& y, const S& f, S& out) {
        if constexpr (requires { system.time_derivative(tick.t, y, out); }) {
            if (system.time_derivative(tick.t, y, out))
                return;
        }
        time_by_differences_ = true;
        const Time wanted = larger(std::abs(tick.dt) * Time(cube_root_epsilon), smallest_step<Real>(tick.t));
        const Time d = (tick.t + std::copysign(smaller(wanted, std::abs(tick.dt) / 2), tick.dt)) - tick.t;
        if (!rates_change(system, tick.t + d, y, f, out))
            return;
        // (4 (f(t + d) - f) - (f(t + 2 d) - f)) / 2 d is of second order.
        rates_change(system, tick.t + 2 * d, y, f, rates_);
        detail::each([d]<class L>(L& one, L two) { one = (4 * one - two) / static_cast<L>(2 * d); }, out,
                     rates_);
    }

    /// Noise in a rate is far larger in its difference quotient, and so in a step that uses one.
    void magnify_by_differences(S& noise, const S& time_rates) const {
        const auto visit = [this]<class L>(L& scalar, L slope) {
            scalar /= time_by_differences_ && slope != 0 ? static_cast<L>(cube_root_epsilon) : 1;
        };
        detail::each(visit, noise, time_rates);
    }

    /// Whether rounding `y` alone could move each scalar of f(y) - shift y by as much as `residual`.
    bool within_rounding(const S& residual, const S& y, Real shift) {
        flatten(y, point_);
        flatten(residual, right_);
        for (Eigen::Index i = 0; i < point_.size(); ++i) {
            const Real reach = solver_.add_row_magnitude(std::abs(shift * point_[i]), i, point_);
            if (std::abs(right_[i]) > 8 * epsilon<Real> * reach)
                return false;
        }
        return true;
    }

    /// Factors shift * I - J.
    void factor(Real shift) { solver_.factor(shift); }
    [[nodiscard]] bool before_first_pole(Real shift) const { return solver_.before_first_pole(shift); }

    /// Replaces `right` with the solution of the factored system.
    void solve(S& right) {
        if constexpr (std::same_as<S, std::vector<Real>> && std::same_as<Solver, PlannedSolver<S>>) {
            if (solver_.is_sparse())
                return solver_.solve_sparse(right.data(), right.data());
        }
        if constexpr (Vector::RowsAtCompileTime == Eigen::Dynamic) {
            solve(right, right_, solved_);
        } else { // these can stay in registers
            Vector flat;
            Vector solved;
            solve(right, flat, solved);
        }
    }

private:
    static constexpr Real cube_root_epsilon = epsilon<Real> > Real(1e-10) ? Real(5e-3) : Real(6e-6);

    void solve(S& right, Vector& flat, Vector& solved) {
        flatten(right, flat);
        solver_.solve(flat, solved);
        unflatten(solved, right);
    }

    static void flatten(const S& state, Vector& vector) {
        Eigen::Index i = 0;
        detail::each([&](Real scalar) { vector[i++] = scalar; }, state);
    }
    static void unflatten(const Vector& vector, S& state) {
        Eigen::Index i = 0;
        detail::each([&]<class L>(L& scalar) { scalar = static_cast<L>(vector[i++]); }, state);
    }

    /// False if the system can't give its Jacobian.
    template <class System, class Matrix>
    static bool given(System& system, [[maybe_unused]] Time t, const S& y, Matrix& matrix) {
        const auto call = [&]<class Fill>(Fill& fill) {
            if constexpr (!std::same_as<const Fill, const ByDifferences>) {
                matrix.setZero();
                detail::call_with_parts(fill, t, y, matrix);
            }
            return !std::same_as<const Fill, const ByDifferences>;
        };
        if constexpr (requires { system.jacobian(t, y, matrix); })
            return system.jacobian(t, y, matrix);
        else if constexpr (requires { system.function.jacobian.plan; })
            return call(system.function.jacobian.fill);
        else if constexpr (requires { system.function.jacobian; })
            return call(system.function.jacobian);
        else
            return false;
    }

    /// out = f(t, y) - f. False if that is zero.
    template <class System>
    bool rates_change(System& system, Time t, const S& y, const S& f, S& out) {
        system.rates(t, y, out);
        ++evaluations;
        bool changed = false;
        detail::each(
            [&]<class L>(L& change, L before) {
                change -= before;
                changed = changed || change != 0;
            },
            out, f);
        return changed;
    }

    [[nodiscard]] Real offset_of(Eigen::Index j, Real h) const {
        const Real scale = larger(std::abs(point_[j]), Real(1e-3) * std::abs(h * centre_[j]));
        return cube_root_epsilon *
               (scale > (std::numeric_limits<Real>::min)() / epsilon<Real> ? scale : Real(1e-3));
    }

    /// The rates with scalar j moved by `offset`, into `out`. Returns the offset really taken: 0, with the
    /// unmoved rates, if the model isn't defined there.
    template <class System>
    Real rates_beside(System& system, Time t, Eigen::Index j, Real offset, Vector& out) {
        const Real centre = point_[j];
        point_[j] += offset;
        const Real taken = point_[j] - centre;
        unflatten(point_, moved_);
        point_[j] = centre;
        system.rates(t, moved_, rates_);
        ++evaluations;
        flatten(rates_, out);
        if (detail::all_finite(rates_))
            return taken;
        out = centre_;
        return 0;
    }

    /// Central differences: exact for the quadratic terms of chemistry, and good to eps^(2/3) otherwise.
    template <class System>
    void differences(System& system, Time t, const S& y, const S& f, Real h) {
        flatten(y, point_);
        flatten(f, centre_);
        for (Eigen::Index j = 0; j < point_.size(); ++j) {
            const Real offset = offset_of(j, h);
            const Real up = rates_beside(system, t, j, offset, right_);
            const Real down = rates_beside(system, t, j, -offset, solved_);
            right_ = (right_ - solved_) / (up == down ? 1 : up - down);
            solver_.set_column(j, right_);
        }
    }

    template <class System>
    bool form_sparse(System& system, Time t, const S& y, const S& f, Real h) {
        if (given(system, t, y, solver_.sparse))
            return solver_.sparse.kept_to_pattern();
        flatten(y, point_);
        flatten(f, centre_);
        solver_.sparse.setZero();
        for (const std::vector<std::uint32_t>& group : solver_.colours().groups)
            if (!group_differences(system, t, group, h))
                return false;
        return true;
    }

    /// The same differences for columns that share no row. False if a row changes that has none of them.
    template <class System>
    bool group_differences(System& system, Time t, std::span<const std::uint32_t> group, Real h) {
        for (const auto& [side, out] : {std::pair{Real(1), &right_}, std::pair{Real(-1), &solved_}}) {
            *out = point_;
            for (const std::uint32_t j : group)
                (*out)[j] += side * offset_of(j, h);
            unflatten(*out, moved_);
            system.rates(t, moved_, rates_);
            ++evaluations;
            flatten(rates_, *out);
        }
        for (const std::uint32_t j : group) {
            const Real up = (point_[j] + offset_of(j, h)) - point_[j];
            const Real down = (point_[j] - offset_of(j, h)) - point_[j];
            for (const std::uint32_t i : solver_.colours().readers.row(j)) {
                const bool has_up = is_finite(right_[i]);
                const bool has_down = is_finite(solved_[i]);
                const Real rise = (has_up ? right_[i] : centre_[i]) - (has_down ? solved_[i] : centre_[i]);
                const Real run = (has_up ? up : 0) - (has_down ? down : 0);
                solver_.sparse(i, j) = run == 0 ? 0 : rise / run;
                right_[i] = solved_[i] = 0;
            }
        }
        // A rate may read a scalar and yet not depend on it, but for rounding.
        for (Eigen::Index i = 0; i < point_.size(); ++i)
            if (std::abs(right_[i] - solved_[i]) > 1024 * epsilon<Real> * std::abs(centre_[i]))
                return !is_finite(right_[i] - solved_[i]);
        return true;
    }

    Solver solver_;
    Vector right_;
    Vector solved_;
    Vector point_;
    Vector centre_;
    S moved_{};
    S rates_{};
    bool sized_ = false;
    bool time_by_differences_ = false;
};

} // namespace stepwell::detail
