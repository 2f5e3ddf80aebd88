// Runs that stop, are copied and go on, and solutions that are kept.
#include "library/allocations.hpp"
#include "library/scalar_runs.hpp"

#include <stepwell/solution.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace {

/// A pendulum that is kicked each time it rises through the bottom. Its functions capture, as most do.
auto kicked_pendulum(auto method, double gravity) {
    return stepwell::integrator(
        method, [gravity](double /*t*/, double x) { return -gravity * std::sin(x); }, 1.0, 0.0,
        {.to = 10, .step = 0.07},
        stepwell::rises([](double /*t*/, double x, double /*v*/) { return x; },
                        [gravity](double /*t*/, double /*x*/, double& v) { v += gravity / 100; }));
}

void expect_same_bits_however_interrupted(auto method) {
    auto whole = kicked_pendulum(method, 9.81);
    const auto outcome = whole.finish();
    ASSERT_EQ(outcome.status, stepwell::Status::ok);

    auto run = kicked_pendulum(method, 9.81);
    for (int frame = 1; frame <= 40; ++frame)
        ASSERT_TRUE(run.advance_to(frame * 0.123));
    const auto snapshot = run;
    EXPECT_EQ(run.finish().evaluations, outcome.evaluations);
    EXPECT_EQ(run.state(), whole.state());

    run = snapshot;
    run.set_state(0.5, 0);
    EXPECT_TRUE(run.finish());
    EXPECT_NE(run.state(), whole.state());

    run = snapshot;
    EXPECT_EQ(run.time(), 40 * 0.123);
    EXPECT_EQ(run.finish().steps, outcome.steps);
    EXPECT_EQ(run.state(), whole.state());
}

TEST(Integrator, StoppingCopyingAndRollingBackChangeNoBit) {
    expect_same_bits_however_interrupted(stepwell::verlet);
    expect_same_bits_however_interrupted(stepwell::dop853);
    expect_same_bits_however_interrupted(stepwell::rodas5p);
}

void expect_finish_to_match_single_steps(auto method, double breaks_at) {
    const auto force = [breaks_at](double t, double x) {
        return t > breaks_at ? std::nan("") : t - (x * x * x);
    };
    auto whole = stepwell::integrator(method, force, 1.0, 0.0, {.to = 3.05, .step = 0.1});
    ASSERT_TRUE(whole.step());
    auto single = whole;
    const auto outcome = whole.finish();
    while (single.step()) {
    }
    const auto counts = [](const stepwell::Outcome& o) {
        return std::tuple(o.status, o.t, o.steps, o.evaluations, o.index);
    };
    EXPECT_EQ(static_cast<bool>(outcome), breaks_at > 4);
    EXPECT_EQ(counts(outcome), counts(single.outcome()));
    EXPECT_EQ(whole.state(), single.state());
}

TEST(Integrator, FinishingMatchesSingleStepsUpToAFailure) {
    for (const double breaks_at : {0.12, 1.0, 3.01, 9.0}) {
        expect_finish_to_match_single_steps(stepwell::verlet, breaks_at);
        expect_finish_to_match_single_steps(stepwell::rk4, breaks_at);
    }
}

TEST(Integrator, SettingTheStateDropsTheLastEvaluation) {
    auto run = stepwell::integrator(stepwell::verlet, decay, 0.0, 0.0, {.to = 1, .step = 0.1});
    run.step();
    run.set_state(1, 0);
    run.step();
    const auto [x, v] = run.state();
    EXPECT_DOUBLE_EQ(x, 0.995);
    EXPECT_DOUBLE_EQ(v, -0.09975);
}

TEST(Integrator, WillNotAdvanceIntoThePastOrBeyondTheEnd) {
    auto run = stepwell::integrator(stepwell::verlet, decay, 1.0, 0.0, {.to = 1, .step = 0.1});
    EXPECT_TRUE(run.advance_to(0.55));
    EXPECT_FALSE(run.advance_to(0.5));
    EXPECT_FALSE(run.advance_to(std::nan("")));
    EXPECT_EQ(run.time(), 0.55);
    EXPECT_FALSE(run.advance_to(2));
    EXPECT_EQ(run.time(), 1);
    EXPECT_FALSE(run.step());
}

TEST(Integrator, ALoopOnStepSeesEveryGoodStep) {
    auto run = stepwell::integrator(stepwell::verlet, decay, 1.0, 0.0, {.to = 1, .step = 0.25});
    std::vector<double> times;
    while (run.step())
        times.push_back(run.time());
    EXPECT_EQ(times, (std::vector<double>{0.25, 0.5, 0.75, 1}));

    const auto root = [](double t, double /*y*/) { return std::sqrt(0.3 - t); };
    auto failing = stepwell::integrator(stepwell::rk4, root, 0.0, {.to = 1, .step = 0.25});
    EXPECT_TRUE(failing.step());
    EXPECT_FALSE(failing.step());
}

TEST(Integrator, NeedsToBeToldWhereToEnd) {
    EXPECT_EQ(stepwell::integrator(stepwell::rk4, decay, 1.0, {.from = 2, .step = 0.1}).outcome().status,
              stepwell::Status::bad_options);
    EXPECT_EQ(stepwell::integrator(stepwell::dopri5, decay, 1.0, {}).outcome().status,
              stepwell::Status::bad_options);
}

TEST(Integrator, TakesABracedListOfTimes) {
    std::vector<double> times;
    const auto note = [&](double t, double /*y*/) { times.push_back(t); };
    EXPECT_TRUE(stepwell::integrator(stepwell::dopri5, decay, 1.0, {.to = 3}, stepwell::at({2.0, 0.5}, note))
                    .finish());
    EXPECT_EQ(times, (std::vector<double>{0.5, 2}));
}

TEST(Integrator, GoesOnWithoutEndAndWithOtherFunctions) {
    for (const double way : {1.0, -1.0}) {
        for (const bool fixed : {true, false}) {
            auto run = stepwell::integrator(stepwell::dopri5, Rate{steady}, 0.0,
                                            {.to = way, .step = 0.015, .fixed = fixed, .max_steps = 100});
            run.remove_end();
            ASSERT_TRUE(run.advance_to(way * 20));
            run.set_functions(decay);
            ASSERT_TRUE(run.advance_to(way * 21));
            EXPECT_NEAR(run.state(), way * 20 * std::exp(-way), 1e-7);
            EXPECT_EQ(run.outcome().status, stepwell::Status::running);
        }
    }
}

TEST(Integrator, AnEditAfterEveryStepDoesNotShortenTheStepsTowardsTheEnd) {
    auto run = stepwell::integrator(stepwell::dopri5, Rate{decay}, 1.0, {.to = 1, .rtol = 1e-4});
    while (run.step())
        run.set_state(run.state());
    EXPECT_EQ(run.outcome().status, stepwell::Status::ok);
    EXPECT_LE(run.outcome().steps, 110); // a first step is a hundredth of the span
    EXPECT_NEAR(run.state(), std::exp(-1), 1e-9);
}

TEST(Integrator, AllocatesNothingOnceUnderWay) {
    using Vector = std::vector<double>;
    const auto fade =
        stepwell::in_place([](double /*t*/, const Vector& y, Vector& rates) { rates = {-y[0], -y[1]}; });
    auto run = stepwell::integrator(stepwell::dopri5, fade, Vector{1, 2}, {.to = 10});
    ASSERT_TRUE(run.advance_to(0.01));
    const std::size_t before = allocations();
    ASSERT_TRUE(run.advance_to(3));
    EXPECT_GT(run.finish().steps, 10);
    EXPECT_TRUE(swing(stepwell::verlet, decay, 1, 0, {.to = 1, .step = 0.1}).outcome);
    EXPECT_EQ(allocations(), before);
    EXPECT_NEAR(run.state()[1], 2 * std::exp(-10), 1e-9);
}

TEST(Solution, GivesAnyTimeOfTheRunAndNoOther) {
    const auto check = [](auto method, double to) {
        stepwell::Solution<double, double> solution;
        const Ending end =
            swing(method, decay, 1, 0, {.to = to, .step = 0.01, .rtol = 1e-11}, stepwell::keep(solution));
        for (int i = 0; i <= 97; ++i) {
            const double t = to * i / 97;
            const auto [x, v] = solution.at(t).value();
            ASSERT_NEAR(x, std::cos(t), 1e-9);
            ASSERT_NEAR(v, -std::sin(t), 1e-9);
        }
        EXPECT_NEAR(std::get<0>(solution.at(to).value()), end.y, 1e-15);
        EXPECT_FALSE(solution.at(-to / 100) || solution.at(1.01 * to) || solution.at(std::nan("")));
    };
    check(stepwell::pefrl, 5);
    check(stepwell::dop853, 5);
    check(stepwell::dop853, -5);
}

TEST(Solution, KeepsAJumpSharp) {
    stepwell::Solution<double> solution;
    const auto reset = stepwell::at(0.5, [](double /*t*/, double& y) { y = 10; });
    EXPECT_TRUE(
        solve(stepwell::rk4, steady, 0, {.to = 1, .step = 0.3}, reset, stepwell::keep(solution)).outcome);
    EXPECT_NEAR(solution.at(0.499).value(), 0.499, 1e-13);
    EXPECT_EQ(solution.at(0.5), 10);
    EXPECT_NEAR(solution.at(0.501).value(), 10.001, 1e-13);
}

TEST(Solution, OfARunOfNoDurationHasItsOneInstant) {
    stepwell::Solution<double, double> solution;
    EXPECT_TRUE(swing(stepwell::dop853, decay, 1, 2, {.from = 3, .to = 3}, stepwell::keep(solution)).outcome);
    EXPECT_EQ(solution.at(3), std::tuple(1.0, 2.0));
}

} // namespace
