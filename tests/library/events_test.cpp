// Events and observers. The ball is y'' = -10, dropped from 5 onto a floor at 0.
#include "library/scalar_runs.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace {

using stepwell::Status;

double gravity(double /*t*/, double /*y*/) {
    return -10;
}

auto above(double level) {
    return [level](double /*t*/, double y, auto... /*others*/) { return y - level; };
}

auto bounce(double restitution, Log& log) {
    return stepwell::falls(above(0), [restitution, &log](double t, double y, double& v) {
        log.writer()(t, y);
        v *= -restitution;
    });
}

auto are_near(const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-9), values);
}

TEST(Events, SeveralInOneStepAreAllFound) {
    Log log;
    const Rate cubic = [](double t, double /*y*/) { return 3 * t * t - 12 * t + 11; };
    const Ending end =
        solve(stepwell::rk4, cubic, -6, {.to = 4, .step = 4}, stepwell::crosses(above(0), log.writer()));
    EXPECT_EQ(end.outcome.steps, 1);
    EXPECT_THAT(log.times, are_near({1, 2, 3}));
}

TEST(Events, ATriggerThatLeavesZeroFromRestIsSearchedQuicklyAndToItsStart) {
    for (const int power : {1, 2}) {
        for (const double root : {0.0, 0.3, 1e-2, 1e-4, 1e-6}) {
            Log log;
            int readings = 0;
            const auto trigger = [&](double t, double /*y*/) {
                ++readings;
                return std::pow(t, power) * (t - root);
            };
            const Rate still = [](double /*t*/, double /*y*/) { return 0.0; };
            solve(stepwell::rk4, still, 1, {.to = 1, .step = 1}, stepwell::rises(trigger, log.writer()));
            EXPECT_THAT(log.times, are_near(root == 0 ? std::vector<double>() : std::vector{root}));
            if (root == 0)
                EXPECT_LT(readings, 40); // halving down to the narrowest window alone takes 140
        }
    }
}

TEST(Events, AGrazeIsFoundAndANearMissIsNot) {
    const auto crossings = [](double level) {
        Log log;
        const Rate pull = [](double /*t*/, double /*y*/) { return -2.0; };
        EXPECT_TRUE(swing(stepwell::verlet, pull, 0, 2, {.to = 2, .step = 0.3},
                          stepwell::crosses(above(level), log.writer()))
                        .outcome);
        return log.times;
    };
    EXPECT_THAT(crossings(1 - 1e-6), are_near({0.999, 1.001}));
    EXPECT_THAT(crossings(1 + 1e-6), testing::IsEmpty());
}

TEST(Events, AnImpactFiresOnceWhetherOrNotItEndsAStep) {
    for (const double step : {0.25, 0.3}) {
        Log fixed;
        Log controlled;
        EXPECT_EQ(
            swing(stepwell::verlet, gravity, 5, 0, {.to = 10, .step = step}, bounce(1, fixed)).outcome.steps,
            std::ceil(10 / step));
        EXPECT_TRUE(
            swing(stepwell::dopri5, gravity, 5, 0, {.to = 10, .largest_step = step}, bounce(1, controlled))
                .outcome);
        EXPECT_THAT(fixed.times, are_near({1, 3, 5, 7, 9}));
        EXPECT_THAT(controlled.times, are_near({1, 3, 5, 7, 9}));
    }
}

TEST(Events, ATriggerThatStartsAtZeroDoesNotFireThere) {
    for (const double step : {0.3, 5.0}) {
        const Ending end = swing(stepwell::verlet, gravity, 0, 10, {.to = 5, .step = step},
                                 stepwell::crosses(above(0), stepwell::stop));
        EXPECT_EQ(end.outcome.status, Status::stopped);
        EXPECT_NEAR(end.outcome.t, 2, 1e-9);
        EXPECT_NEAR(end.v, -10, 1e-9);
    }
}

TEST(Events, SamplesInsideACutStepFallOnTheRightSideOfTheImpact) {
    Log impacts;
    Log samples;
    EXPECT_TRUE(swing(stepwell::verlet, gravity, 5, 0, {.to = 1.5, .step = 0.3}, bounce(0.5, impacts),
                      stepwell::at(std::vector{1.05, 0.95}, samples.writer()))
                    .outcome);
    EXPECT_THAT(samples.values, are_near({0.4875, 0.2375}));
}

TEST(Events, BouncesThatPileUpFailThereWithoutSinking) {
    Log impacts;
    Log samples;
    const Ending end = swing(stepwell::verlet, gravity, 5, 0, {.to = 4, .step = 0.3}, bounce(0.5, impacts),
                             stepwell::at(std::vector{2.9, 2.999, 3.001, 3.5}, samples.writer()));
    EXPECT_EQ(end.outcome.status, Status::events_pile_up);
    EXPECT_THAT(end.outcome.message(), testing::HasSubstr("contact"));
    EXPECT_NEAR(end.outcome.t, 3, 1e-6);
    EXPECT_GT(end.y, -1e-9);
    EXPECT_EQ(samples.times.size(), 2);
}

TEST(Events, LookingChangesNoBit) {
    const auto check = [](auto method) {
        const stepwell::Options options{.to = 10, .step = 0.1};
        Log log;
        const Ending plain = swing(method, decay, 1, 0, options);
        const Ending watched = swing(method, decay, 1, 0, options, stepwell::crosses(above(0), log.writer()),
                                     stepwell::every(0.37, log.writer()));
        EXPECT_EQ(log.times.size(), 3 + 28);
        EXPECT_EQ(std::pair(watched.y, watched.v), std::pair(plain.y, plain.v));
        EXPECT_EQ(watched.outcome.evaluations, plain.outcome.evaluations);
    };
    check(stepwell::verlet);
    check(stepwell::rkn6);
    check(stepwell::dop853);
    check(stepwell::rodas5p);
}

TEST(Events, ListedTimesIncludeTheStartAndTheEnd) {
    int doses = 0;
    const Ending end = solve(stepwell::dopri5, decay, 0, {.to = 2, .rtol = 1e-11},
                             stepwell::at(std::vector{0, 1, 2}, [&](double /*t*/, double& y) {
                                 y += 1;
                                 ++doses;
                             }));
    EXPECT_EQ(doses, 3);
    EXPECT_NEAR(end.y, 1.503214724, 1e-9);
}

TEST(Events, AShortPulseIsSeenWhenItsEdgesAreEvents) {
    double push = 0;
    double y = 0;
    const auto outcome = stepwell::integrate(
        stepwell::dopri5, [&](double /*t*/, double now) { return push - now; }, y, {.to = 6, .atol = 1e-13},
        stepwell::at(std::array{5.0, 5.01}, [&](double /*t*/, double& /*y*/) { push = 1 - push; }));
    EXPECT_TRUE(outcome);
    EXPECT_NEAR(y, 0.00369724985, 1e-10);
}

TEST(Events, ASampledControllerDoesNotDependOnTheStep) {
    const auto check = [](auto method, double step) {
        double u = 0;
        double x = 1;
        double v = 0;
        const auto control = [&](double /*t*/, double& place, double speed) { u = -4 * place - 2 * speed; };
        EXPECT_TRUE(stepwell::integrate(
            method, [&](double /*t*/, double /*x*/) { return u; }, x, v, {.to = 1, .step = step},
            stepwell::every(0.5, control)));
        EXPECT_THAT((std::array{x, v}), are_near({-0.25, -1})) << step;
    };
    for (const double step : {0.1, 0.3, 0.5, 2.0})
        check(stepwell::verlet, step);
    check(stepwell::dopri5, 0);
}

TEST(Events, GuardsOnceAndOrderAreRespected) {
    Log late;
    Log first;
    Log after_doubling;
    const auto quit = [](double t, double /*y*/) { return t < 3 ? stepwell::Next::go_on : stepwell::stop; };
    const Ending end =
        solve(stepwell::rk4, steady, 0, {.to = 5, .step = 1},
              stepwell::each_step([](double /*t*/, double& y) { y *= 2; }),
              stepwell::each_step(after_doubling.writer()),
              stepwell::each_step(late.writer()).when([](double t, double /*y*/) { return t > 1; }),
              stepwell::each_step(first.writer()).once(), stepwell::each_step(quit));
    EXPECT_THAT(after_doubling.values, are_near({2, 6, 14}));
    EXPECT_THAT(late.times, are_near({2, 3}));
    EXPECT_THAT(first.times, are_near({1}));
    EXPECT_EQ(end.outcome.status, Status::stopped);
    EXPECT_EQ(end.outcome.index, 4);
}

TEST(Events, ANanTriggerFailsTheRun) {
    const auto spoilt = [](double t, double /*y*/) { return 1 + std::sqrt(1 - t); };
    const Ending end =
        solve(stepwell::rk4, steady, 0, {.to = 2, .step = 0.3}, stepwell::falls(spoilt, stepwell::stop));
    EXPECT_EQ(end.outcome.status, Status::bad_trigger);
    EXPECT_NEAR(end.outcome.t, 1, 0.3);
}

TEST(Events, ANanGuardFailsTheRunWhenItIsAsked) {
    const auto guard = [](double t, double /*y*/) { return t < 1.2 ? 0 : std::nan(""); };
    const Ending end =
        solve(stepwell::rk4, steady, 0, {.to = 2, .step = 0.3}, stepwell::at(1.5, stepwell::stop),
              stepwell::every(0.5, stepwell::stop).when(guard));
    EXPECT_EQ(end.outcome.status, Status::bad_trigger);
    EXPECT_EQ(end.outcome.index, 1);
    EXPECT_EQ(end.outcome.t, 1.5);
}

TEST(Events, RestartMarksTheEdgesOfAPulse) {
    const auto pulse = [](double t, double /*y*/) { return t >= 5 && t < 5.01 ? 1.0 : 0.0; };
    const auto edges = [](double t, double /*y*/) { return (t - 5) * (t - 5.01); };
    const stepwell::Options options{.to = 10, .atol = 1e-12};
    EXPECT_NEAR(solve(stepwell::dopri5, pulse, 0, options, stepwell::crosses(edges, stepwell::restart)).y,
                0.01, 1e-8);
    EXPECT_NEAR(solve(stepwell::dopri5, pulse, 0, options, stepwell::at({5.0, 5.01}, stepwell::restart)).y,
                0.01, 1e-8);
}

struct Kettle {
    double heat = 0;
    double power = 0;
    double boiling = 0;
    static auto fields(auto& kettle) { return std::tie(kettle.heat); }
};

TEST(Events, MembersLeftOutOfFieldsReachTriggersAndSurviveActions) {
    const auto check = [](auto method) {
        Kettle kettle{.heat = 20, .power = 10, .boiling = 100};
        const auto heating = [](double /*t*/, const Kettle& now) { return Kettle{.heat = now.power}; };
        const auto excess = [](double /*t*/, const Kettle& now) { return now.heat - now.boiling; };
        EXPECT_TRUE(
            stepwell::integrate(method, heating, kettle, {.to = 10},
                                stepwell::rises(excess, [](double /*t*/, Kettle& now) { now.power = -1; })));
        EXPECT_NEAR(kettle.heat, 98, 1e-9);
        EXPECT_EQ(kettle.boiling, 100);
    };
    check(stepwell::dopri5);
    check(stepwell::rodas5p);
}

} // namespace
