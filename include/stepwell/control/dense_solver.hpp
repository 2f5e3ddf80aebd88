// What an implicit method asks of its linear algebra, and the dense matrix that provides it by default.
#pragma once

#include <stepwell/control/lu.hpp>
#include <stepwell/state/shape.hpp>

#include <concepts>

namespace stepwell::detail {

/// Holds a Jacobian J and solves with shift * I - J. A system fills `jacobian` by `setZero()` and `(i, j)`.
template <class Solver>
concept LinearSolver = requires(Solver solver, typename Solver::Vector vector,
                                typename Solver::Vector::Scalar real, Eigen::Index i) {
    solver.resize(i);
    solver.jacobian.setZero();
    solver.set_column(i, vector);
    { solver.add_row_magnitude(real, i, vector) } -> std::same_as<decltype(real)>;
    solver.factor(real);
    { solver.before_first_pole(real) } -> std::same_as<bool>;
    solver.solve(vector, vector);
};

template <class S>
class DenseSolver {
public:
    using Real = RealOf<S>;
    /// Larger matrices go on the heap, once for a run or a workspace.
    static constexpr int size = ShapeOf<S>::count != 0 && ShapeOf<S>::count <= 64
                                    ? static_cast<int>(ShapeOf<S>::count)
                                    : Eigen::Dynamic;
    using Vector = Eigen::Matrix<Real, size, 1>;

    Eigen::Matrix<Real, size, size> jacobian;

    void resize(Eigen::Index n) {
        jacobian.setZero(n, n);
        factor(1);
    }
    void set_column(Eigen::Index j, const Vector& column) { jacobian.col(j) = column; }

    /// sum + the sum over j of |J(i, j) y[j]|.
    [[nodiscard]] Real add_row_magnitude(Real sum, Eigen::Index i, const Vector& y) const {
        for (Eigen::Index j = 0; j < y.size(); ++j)
            sum += std::abs(jacobian(i, j) * y[j]);
        return sum;
    }

    void factor(Real shift) { lu_.factor(shift, jacobian); }

    /// Whether det(I - J / shift) is positive, as it is for a small step. If not, the step has passed a pole
    /// of the method, and would turn a growing mode's sign.
    [[nodiscard]] bool before_first_pole(Real shift) const {
        bool positive = lu_.swaps_are_even();
        for (Eigen::Index i = 0; i < jacobian.rows(); ++i)
            positive = positive == (lu_.pivot_is_positive(i) == (shift > 0));
        return positive;
    }

    void solve(const Vector& right, Vector& solved) const { lu_.solve(right, solved); }

private:
    Lu<Real, size> lu_;
};

} // namespace stepwell::detail
