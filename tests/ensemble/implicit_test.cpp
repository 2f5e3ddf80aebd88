#include <stepwell/ensemble.hpp>
#include <stepwell/implicit.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

TEST(ImplicitEnsemble, RunsMemberByMemberWithParametersInTheJacobianToo) {
    const auto rates = [](double t, double y, double rate) {
        return (-rate * (y - std::cos(t))) - std::sin(t);
    };
    const auto jacobian = [](double /*t*/, double /*y*/, auto& matrix, double rate) { matrix(0, 0) = -rate; };
    std::vector<double> y{1, std::nan(""), 1};
    const std::vector<double> rate{1, 1, 1e9};
    const auto outcome = stepwell::integrate_all(stepwell::rodas5p, stepwell::with_jacobian(rates, jacobian),
                                                 stepwell::Members{y}.with(rate), {.to = 2});
    ASSERT_EQ(outcome.failures.size(), 1);
    EXPECT_EQ(outcome.failures[0].member, 1);
    EXPECT_NEAR(y[0], std::cos(2), 1e-7);
    EXPECT_NEAR(y[2], std::cos(2), 1e-7);
}

} // namespace
