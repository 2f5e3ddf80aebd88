// Spans, grids and output times.
#include "library/scalar_runs.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace {

using stepwell::Status;

TEST(Time, StepsAreCountedAndTheRunEndsExactly) {
    struct Case {
        double duration;
        double step;
        unsigned steps;
    };
    for (const auto [duration, step, steps] :
         {Case{1, 0.1, 10}, {1, 0.01, 100}, {0.3, 0.1, 3}, {1, 0.3, 4}, {-0.3, 0.1, 3}, {0.05, 1, 1}}) {
        const Ending end = solve(stepwell::rk4, steady, 0, {.to = duration, .step = step});
        EXPECT_EQ(end.outcome.status, Status::ok);
        EXPECT_EQ(end.outcome.steps, steps);
        EXPECT_EQ(end.outcome.t, duration);
        EXPECT_DOUBLE_EQ(end.y, duration);
    }
}

TEST(Time, EveryWholeNumberOfDecimalStepsIsWhole) {
    for (const double from : {0.0, 0.7, -3.3, 1e6}) {
        for (unsigned steps = 1; steps <= 60; ++steps) {
            const Ending end =
                solve(stepwell::rk4, steady, 0, {.from = from, .to = from + steps / 100.0, .step = 0.01});
            ASSERT_EQ(end.outcome.steps, steps) << from;
        }
    }
}

TEST(Time, OutputTimesIncludeBothEnds) {
    Log log;
    EXPECT_TRUE(solve(stepwell::rk4, steady, 0, {.to = 0.3, .step = 0.07}, stepwell::every(0.1, log.writer()))
                    .outcome);
    EXPECT_THAT(log.values, testing::Pointwise(testing::DoubleNear(1e-15), {0.0, 0.1, 0.2, 0.3}));
    EXPECT_EQ(log.times.back(), 0.3);
}

TEST(Time, NoDurationIsOneRowAndNoSteps) {
    Log log;
    const Ending end =
        solve(stepwell::rk4, steady, 7, {.to = 0, .step = 0.1}, stepwell::every(0.1, log.writer()));
    EXPECT_EQ(end.outcome.status, Status::ok);
    EXPECT_EQ(end.outcome.steps, 0);
    EXPECT_THAT(log.values, testing::ElementsAre(7));
    EXPECT_EQ(solve(stepwell::dopri5, steady, 7, {.to = 0}).outcome.status, Status::ok);
}

TEST(Time, ADurationOfOneUlpFinishes) {
    const stepwell::Options options{.from = 1, .to = std::nextafter(1.0, 2.0), .step = 0.1};
    for (const Ending& end :
         {solve(stepwell::rk4, steady, 0, options), solve(stepwell::dopri5, steady, 0, options),
          solve(stepwell::rodas5p, steady, 0, options)}) {
        EXPECT_EQ(end.outcome.status, Status::ok);
        EXPECT_EQ(end.outcome.t, options.to);
        EXPECT_NEAR(end.y, 0x1p-52, 1e-28);
    }
}

TEST(Time, RunsBackwardWithEvents) {
    for (const bool fixed : {true, false}) {
        Log log;
        const Ending end =
            solve(stepwell::dopri5, decay, std::exp(-2),
                  {.from = 2, .to = 0, .step = 0.01, .rtol = 1e-11, .atol = 0, .fixed = fixed},
                  stepwell::crosses([](double /*t*/, double y) { return y - 0.5; }, log.writer()));
        EXPECT_NEAR(end.y, 1, 1e-10);
        EXPECT_THAT(log.times, testing::ElementsAre(testing::DoubleNear(std::numbers::ln2, 1e-9)));
    }
}

TEST(Time, AForceOfTimeAloneIsSampledAtTheRightMoments) {
    const Rate cosine = [](double t, double /*x*/) { return std::cos(t); };
    const auto order = [&](auto method, double h) {
        const auto error = [&](double step) {
            return swing(method, cosine, 0, 0, {.to = 2, .step = step}).y - (1 - std::cos(2.0));
        };
        return std::log2(error(h) / error(h / 2));
    };
    EXPECT_NEAR(order(stepwell::verlet, 0.1), 2, 0.05);
    EXPECT_NEAR(order(stepwell::rk4, 0.1), 4, 0.05);
    EXPECT_NEAR(order(stepwell::pefrl, 0.1), 4, 0.05);
}

TEST(Time, VerletAndLeapfrogKeepOrderTwoUnderDrag) {
    const auto error = [](auto method, double h) {
        double x = 1;
        double v = 0;
        for (int i = 0; i < std::lround(10 / h); ++i) {
            stepwell::step(method,
                           [](double /*t*/, double place, double speed) { return -place - 0.2 * speed; }, x,
                           v, {i * h, h});
        }
        return x + 0.3368516806;
    };
    EXPECT_NEAR(std::log2(error(stepwell::verlet, 0.02) / error(stepwell::verlet, 0.01)), 2, 0.05);
    EXPECT_NEAR(std::log2(error(stepwell::leapfrog, 0.02) / error(stepwell::leapfrog, 0.01)), 2, 0.05);
}

TEST(Time, NoTimeScaleIsTooSmallOrTooLarge) {
    const Rate fast = [](double /*t*/, double y) { return -1e15 * y; };
    const Ending fixed = solve(stepwell::rk4, fast, 1, {.to = 1e-15, .step = 1e-18});
    EXPECT_EQ(fixed.outcome.steps, 1000);
    EXPECT_NEAR(fixed.y, 0.3678794412, 1e-10);
    EXPECT_NEAR(solve(stepwell::dopri5, fast, 1, {.to = 1e-15}).y, 0.3678794412, 1e-8);
    EXPECT_NEAR(solve(stepwell::rodas5p, fast, 1, {.to = 1e-15}).y, 0.3678794412, 1e-8);

    const Rate slow = [](double /*t*/, double y) { return -1e-15 * y; };
    EXPECT_NEAR(solve(stepwell::dopri5, slow, 1, {.to = 1e15}).y, 0.3678794412, 1e-8);
}

TEST(Time, CompensatedSumsKeepWhatEachStepRoundsAway) {
    // Each step adds a quarter of an ulp of 1, which a plain sum drops.
    const Ending end =
        solve(stepwell::rk4, [](double /*t*/, double /*y*/) { return 0x1p-54; }, 1, {.to = 1024, .step = 1});
    EXPECT_EQ(end.y, 1 + 0x1p-44);
}

} // namespace
