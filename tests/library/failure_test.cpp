// A run that can't give the right answer says so, in bounded work, and leaves the last good state.
#include "library/scalar_runs.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double endless = std::numeric_limits<double>::infinity();

using stepwell::Status;

double square(double /*t*/, double y) {
    return y * y;
}

TEST(Failure, ASingularityStopsTheRunAtItsTime) {
    const stepwell::Options options{.to = 2, .rtol = 1e-6};
    for (const Ending& end :
         {solve(stepwell::dopri5, square, 1, options), solve(stepwell::dop853, square, 1, options),
          solve(stepwell::rodas5p, square, 1, options)}) {
        EXPECT_FALSE(end.outcome);
        EXPECT_NEAR(end.outcome.t, 1, 1e-4);
        EXPECT_LT(end.outcome.evaluations, 100'000);
        EXPECT_TRUE(std::isfinite(end.y));
    }
}

TEST(Failure, AFixedStepRunKeepsTheLastFiniteState) {
    const Ending end = solve(stepwell::rk4, square, 1, {.to = 2, .step = 0.01});
    EXPECT_EQ(end.outcome.status, Status::non_finite);
    EXPECT_DOUBLE_EQ(end.outcome.t, 1.02);
    EXPECT_EQ(end.y, solve(stepwell::rk4, square, 1, {.to = 1.02, .step = 0.01}).y);
}

TEST(Failure, ANanStartIsRefused) {
    const Ending end = swing(stepwell::verlet, decay, 0, not_a_number, {.to = 1, .step = 0.1});
    EXPECT_EQ(end.outcome.status, Status::non_finite);
    EXPECT_EQ(end.outcome.index, 1);
    EXPECT_EQ(end.outcome.evaluations, 0);
}

TEST(Failure, ARateThatTurnsNanIsNamedBeforeItSpreads) {
    using Three = std::array<double, 3>;
    const auto rates = [](double t, const Three& y) {
        return Three{1 + 0 * y[1], t > 0.5 ? not_a_number : 1, 1};
    };
    const auto check = [&](auto method, bool fixed) {
        Three y{};
        const auto outcome = stepwell::integrate(method, rates, y, {.to = 1, .step = 0.125, .fixed = fixed});
        EXPECT_EQ(outcome.status, Status::non_finite);
        EXPECT_EQ(outcome.index, 1);
        EXPECT_NEAR(outcome.t, 0.5, 1e-9);
        EXPECT_THAT(y, testing::Each(testing::DoubleNear(0.5, 1e-9)));
    };
    check(stepwell::dopri5, true);
    check(stepwell::dopri5, false);
}

TEST(Failure, ATrialThatLeavesTheDomainIsRetried) {
    const Rate drain = [](double /*t*/, double y) { return -std::sqrt(y); };
    const stepwell::Options options{.to = 1.9, .first_step = 1.9, .largest_step = 1.9};
    for (const Ending& end :
         {solve(stepwell::dopri5, drain, 1, options), solve(stepwell::dop853, drain, 1, options),
          solve(stepwell::rodas5p, drain, 1, options)}) {
        EXPECT_EQ(end.outcome.status, Status::ok);
        EXPECT_GT(end.outcome.rejected, 0);
        EXPECT_NEAR(end.y, 0.0025, 1e-8);
    }
}

TEST(Failure, AVariableThatStaysZeroNeedsNoAtolAndFewSteps) {
    const Rate still = [](double /*t*/, double /*y*/) { return 0.0; };
    const stepwell::Options options{.to = 1e6, .atol = 0, .largest_step = 1e6};
    for (const Ending& end :
         {solve(stepwell::dopri5, still, 0, options), solve(stepwell::dop853, still, 0, options),
          solve(stepwell::rodas5p, still, 0, options)}) {
        EXPECT_EQ(end.outcome.status, Status::ok);
        EXPECT_EQ(end.y, 0);
        EXPECT_LT(end.outcome.steps, 50);
    }
}

TEST(Failure, TheModelIsNeverEvaluatedOutsideTheSpan) {
    const Rate bounded = [](double t, double y) {
        EXPECT_TRUE(t >= 0.1 && t <= 0.7) << t;
        return -y;
    };
    for (const stepwell::Options& options : {stepwell::Options{.from = 0.1, .to = 0.7},
                                             {.from = 0.7, .to = 0.1},
                                             {.from = 0.1, .to = 0.7, .rtol = 0.1, .first_step = 5},
                                             {.from = 0.7 - 1e-12, .to = 0.7}}) {
        EXPECT_TRUE(solve(stepwell::dopri5, bounded, 1, options).outcome);
        EXPECT_TRUE(solve(stepwell::dop853, bounded, 1, options).outcome);
        EXPECT_TRUE(solve(stepwell::rodas5p, bounded, 1, options).outcome);
        EXPECT_TRUE(swing(stepwell::rkn6, bounded, 1, 0, options).outcome);
    }
}

TEST(Failure, BadOptionsAreRefusedBeforeAnyEvaluation) {
    const auto expect_refused = [](const Ending& end, Status status = Status::bad_options) {
        EXPECT_EQ(end.outcome.status, status);
        EXPECT_EQ(end.outcome.evaluations, 0);
        EXPECT_EQ(end.y, 7);
    };
    for (const double step : {0.0, -0.1, not_a_number, endless}) {
        expect_refused(solve(stepwell::rk4, decay, 7, {.to = 1, .step = step}));
        Log log;
        expect_refused(
            solve(stepwell::rk4, decay, 7, {.to = 1, .step = 0.1}, stepwell::every(step, log.writer())));
    }
    for (const stepwell::Options& options : {stepwell::Options{.to = endless},
                                             {.from = not_a_number, .to = 1},
                                             {.to = 1, .rtol = -1e-6},
                                             {.to = 1, .rtol = not_a_number},
                                             {.to = 1, .atol = -1},
                                             {.to = 1, .first_step = -1},
                                             {.to = 1, .largest_step = -1},
                                             {.to = 1, .fixed = true}}) {
        expect_refused(solve(stepwell::dopri5, decay, 7, options));
    }
    expect_refused(solve(stepwell::dopri5, decay, 7, {.to = 1, .rtol = 1e-17}), Status::tolerance_too_small);
    expect_refused(solve(stepwell::rk4, decay, 7, {.to = 1, .step = 1e-300}), Status::too_many_steps);
}

TEST(Failure, TheStepLimitEndsAnErrorControlledRun) {
    const Ending end = solve(stepwell::dopri5, decay, 1, {.to = 10, .max_steps = 5});
    EXPECT_EQ(end.outcome.status, Status::too_many_steps);
    EXPECT_EQ(end.outcome.steps, 5);
    EXPECT_NEAR(end.y, std::exp(-end.outcome.t), 1e-8);
}

TEST(Failure, AnImplicitStepWithNoSolutionLeavesTheStateAlone) {
    // y = 1 + y^2 has no real root.
    double y = 1;
    EXPECT_EQ(stepwell::step(stepwell::backward_euler, square, y, {0, 1}).status, Status::newton_failed);
    EXPECT_EQ(y, 1);
}

} // namespace
