// Error control and implicit methods on standard problems. The references of Robertson's and van der Pol's
// are from Mazzia & Magherini's Test Set for IVP Solvers; Arenstorf's orbit is from Hairer, Norsett & Wanner.
#include "library/scalar_runs.hpp"

#include <stepwell/catalogue.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace {

using Two = std::array<double, 2>;
using Amounts = std::array<double, 3>;

Amounts robertson(double /*t*/, const Amounts& y) {
    const double slow = 0.04 * y[0] - 1e4 * y[1] * y[2];
    const double fast = 3e7 * y[1] * y[1];
    return {-slow, slow - fast, fast};
}

TEST(Accuracy, TheErrorFollowsTheTolerance) {
    const auto check = [](auto method) {
        for (const double rtol : {1e-4, 1e-7, 1e-10}) {
            const Ending end =
                swing(method, decay, 1, 0, {.to = 10, .rtol = rtol, .atol = rtol, .largest_step = 10});
            const double error = std::hypot(end.y - std::cos(10.0), end.v + std::sin(10.0));
            EXPECT_LT(error, 20 * rtol);
            EXPECT_GT(error, rtol / 1000) << "far more work than was asked for";
        }
    };
    check(stepwell::dopri5);
    check(stepwell::dop853);
    check(stepwell::rkn6);
    check(stepwell::rodas5p);
}

TEST(Accuracy, ArenstorfsOrbitCloses) {
    const auto moon_and_earth = [](double /*t*/, const Two& r, const Two& v) {
        constexpr double mu = 0.012277471;
        const double earth = (1 - mu) / std::pow(std::hypot(r[0] + mu, r[1]), 3);
        const double moon = mu / std::pow(std::hypot(r[0] - 1 + mu, r[1]), 3);
        return Two{r[0] + 2 * v[1] - earth * (r[0] + mu) - moon * (r[0] - 1 + mu),
                   r[1] - 2 * v[0] - (earth + moon) * r[1]};
    };
    Two r{0.994, 0};
    Two v{0, -2.0015851063790824};
    EXPECT_TRUE(stepwell::integrate(stepwell::tsit5, moon_and_earth, r, v,
                                    {.to = 17.065216560157964, .rtol = 1e-12, .atol = 1e-12}));
    EXPECT_LT(std::hypot(r[0] - 0.994, r[1]), 1e-9);
}

TEST(Accuracy, EachScalarMayHaveItsOwnAtol) {
    const auto tiny_error = [](double atol) {
        Two y{1, 1e-15};
        EXPECT_TRUE(stepwell::integrate(
            stepwell::bs3, [](double /*t*/, const Two& now) { return Two{0, -now[1]}; }, y,
            {.to = 5, .largest_step = 5}, stepwell::absolute_tolerance(Two{1, atol})));
        return std::abs(y[1] / (1e-15 * std::exp(-5)) - 1);
    };
    EXPECT_LT(tiny_error(1e-30), 1e-6);
    EXPECT_GT(tiny_error(1), 1e-2);
}

TEST(Accuracy, AFloatStateHasADefaultToleranceThatItCanMeet) {
    float y = 1;
    EXPECT_TRUE(
        stepwell::integrate(stepwell::tsit5, [](float /*t*/, float now) { return -now; }, y, {.to = 1}));
    EXPECT_NEAR(y, std::exp(-1.0), 1e-5);
}

TEST(Stiff, AnExplicitMethodGivesUpEarlyAndNamesTheRemedy) {
    Amounts y{1, 0, 0};
    const auto outcome = stepwell::integrate(stepwell::dopri5, robertson, y, {.to = 1e11});
    EXPECT_EQ(outcome.status, stepwell::Status::stiff);
    EXPECT_THAT(outcome.message(), testing::HasSubstr("rodas5p"));
    EXPECT_LT(outcome.evaluations, 100'000);
}

TEST(Stiff, RobertsonReachesItsReference) {
    Amounts y{1, 0, 0};
    const auto outcome = stepwell::integrate(stepwell::rodas5p, robertson, y, {.to = 1e11, .atol = 1e-22});
    EXPECT_LT(outcome.steps, 2000);
    EXPECT_NEAR(y[0] / 2.083340149701255e-08, 1, 1e-6);
    EXPECT_NEAR(y[1] / 8.333360770334713e-14, 1, 1e-6);
    EXPECT_NEAR(y[2], 0.999999979166505, 1e-12);
}

TEST(Stiff, VanDerPolWithItsJacobianCostsTheClaimedEvaluations) {
    const auto oscillator =
        stepwell::with_jacobian([](double /*t*/, double x, double v) { return 1000 * (1 - x * x) * v - x; },
                                [](double /*t*/, double x, double v, auto& jacobian) {
                                    jacobian << 0, 1, -2000 * x * v - 1, 1000 * (1 - x * x);
                                });
    double x = 2;
    double v = 0;
    EXPECT_TRUE(stepwell::integrate(stepwell::rodas5p, oscillator, x, v, {.to = 2000}));
    EXPECT_NEAR(x, 1.706167732170469, 1e-6);
    EXPECT_NEAR(v, -0.0008928097010248125, 1e-9);

    // One more evaluation finds that the rates don't depend on the time.
    const auto ten =
        stepwell::integrate(stepwell::rodas5p, oscillator, x, v, {.to = 1, .step = 0.1, .fixed = true});
    EXPECT_EQ(ten.evaluations, 10 * (stepwell::find_method("rodas5p")->evaluations + 1));
}

TEST(Stiff, QuadraticDragFromRestHasNoDerivativeYetWorks) {
    const auto fall = [](double /*t*/, const Two& /*r*/, const Two& v) {
        const double drag = 0.1 * std::hypot(v[0], v[1]);
        return Two{-drag * v[0], -10 - drag * v[1]};
    };
    Two r{};
    Two v{};
    EXPECT_TRUE(stepwell::integrate(stepwell::rodas5p, fall, r, v, {.to = 2}));
    EXPECT_NEAR(r[1], -13.250027474, 1e-7);
}

TEST(Stiff, BackwardEulerDampsAndImplicitMidpointConserves) {
    const auto energy = [](auto method) {
        const Ending end = swing(method, decay, 1, 0, {.to = 10, .step = 0.1});
        return end.y * end.y + end.v * end.v;
    };
    EXPECT_NEAR(energy(stepwell::backward_euler), std::pow(1.01, -100), 1e-14);
    EXPECT_NEAR(energy(stepwell::implicit_midpoint), 1, 1e-14);
}

TEST(Stiff, AnImplicitStepWorksOnARunTimeSizedState) {
    using Vector = std::vector<double>;
    const auto cool = [](double /*t*/, const Vector& y) { return Vector{-1e6 * y[0], y[0] - y[1]}; };
    stepwell::ImplicitWorkspace<Vector> workspace;
    Vector y{1, 1};
    EXPECT_TRUE(stepwell::step(stepwell::backward_euler, cool, y, {0, 1}, workspace));
    EXPECT_NEAR(y[0], 1 / (1 + 1e6), 1e-15);
    EXPECT_NEAR(y[1], (1 + 1 / (1 + 1e6)) / 2, 1e-15);
}

} // namespace
