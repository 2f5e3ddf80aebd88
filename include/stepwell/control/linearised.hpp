// The Jacobian of a system at a point, and the linear solves that implicit methods make with it.
#pragma once

#include <stepwell/control/dense_solver.hpp>
#include <stepwell/control/tolerance.hpp>
#include <stepwell/state/system.hpp>

namespace stepwell::detail {

/// A system may supply `jacobian(t, y, matrix)` and `time_derivative(t, y, out)`, which are false when they
/// can't, or have a `with_jacobian`
/// function. What it lacks is formed by differences.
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

    /// Forms df/dy at (t, y), where the rates are `f` and the step is about `h`.
    template <class System>
    void form(System& system, Time t, const S& y, const S& f, Real h) {
        if constexpr (requires { system.jacobian(t, y, solver_.jacobian); }) {
            if (!system.jacobian(t, y, solver_.jacobian))
                differences(system, t, y, f, h);
        } else if constexpr (requires { system.function.jacobian; }) {
            solver_.jacobian.setZero();
            detail::call_with_parts(system.function.jacobian, t, y, solver_.jacobian);
        } else {
            differences(system, t, y, f, h);
        }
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

    void solve(S& right, Vector& flat, Vector& solved) const {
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
            const Real scale = larger(std::abs(point_[j]), Real(1e-3) * std::abs(h * centre_[j]));
            const Real offset =
                cube_root_epsilon *
                (scale > (std::numeric_limits<Real>::min)() / epsilon<Real> ? scale : Real(1e-3));
            const Real up = rates_beside(system, t, j, offset, right_);
            const Real down = rates_beside(system, t, j, -offset, solved_);
            right_ = (right_ - solved_) / (up == down ? 1 : up - down);
            solver_.set_column(j, right_);
        }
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
