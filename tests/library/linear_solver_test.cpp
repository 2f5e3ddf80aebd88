// The implicit kernels with linear algebra other than their own.
#include <stepwell/implicit.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace {

/// For rates that each read only their own scalar.
struct DiagonalSolver {
    using Vector = Eigen::Vector2d;
    Vector jacobian;
    Vector factored;

    static void resize(Eigen::Index /*n*/) {}
    void set_column(Eigen::Index j, const Vector& column) { jacobian[j] = column[j]; }
    [[nodiscard]] double add_row_magnitude(double sum, Eigen::Index i, const Vector& y) const {
        return sum + std::abs(jacobian[i] * y[i]);
    }
    void factor(double shift) { factored = shift - jacobian.array(); }
    [[nodiscard]] bool before_first_pole(double shift) const { return (factored / shift).prod() > 0; }
    void solve(const Vector& right, Vector& solved) const { solved = right.cwiseQuotient(factored); }
};

TEST(LinearSolver, IsAParameterOfTheImplicitStepper) {
    namespace detail = stepwell::detail;
    using Y = std::array<double, 2>;
    using S = detail::Bundle<Y>;
    const auto rates = [](double /*t*/, const Y& y) { return Y{-y[0], -999 * y[1]}; };
    detail::SystemOf<decltype(rates), Y> system{{}, rates};
    using Weights = decltype(stepwell::backward_euler)::Weights<decltype(system)>;

    detail::ImplicitStepper<Weights, S, DiagonalSolver> stepper(Weights{});
    const detail::PlainPoint<S> from{{1, 1}};
    detail::PlainPoint<S> to = from;
    stepper.adopt(from.y);
    ASSERT_EQ(stepper.attempt(system, detail::stride_between<double>(0.0, 1.0), from, to),
              stepwell::Status::ok);
    EXPECT_NEAR(to.y[0], 1.0 / 2, 1e-15); // y / (1 + h k)
    EXPECT_NEAR(to.y[1], 1.0 / 1000, 1e-15);
}

} // namespace
