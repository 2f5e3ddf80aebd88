// What default options must get right: small units, dips, starts from zero, noise, marked jumps and captures.
#include "scalar_runs.hpp"

#include <stepwell/clock.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace {

using std::numbers::pi;
using stepwell::Status;
using Pair = std::array<double, 2>;

void with_controlled_methods(const auto& test) {
    test(stepwell::dopri5);
    test(stepwell::dop853);
    test(stepwell::rodas5p);
}

TEST(Defaults, HoldEachVariableToItsOwnSize) {
    struct Case {
        Rate rate;
        double start;
        stepwell::Options span;
        double truth;
    };
    const std::array<Case, 9> cases{{
        {[](double, double q) { return -q / 1e-9; }, 1e-12, {.to = 20e-9}, 1e-12 * std::exp(-20)},
        {[](double t, double y) { return (t - 10) * y; }, 1, {.to = 20}, 1},
        {[](double t, double y) { return (t - 30) * y; }, 1, {.to = 60}, 1},
        {[](double t, double) { return 9e-30 * std::pow(t, 8); }, 0, {.to = 1}, 1e-30},
        {[](double t, double) { return t > 5 ? 1.5 * std::sqrt(t - 5) : 0; }, 0, {.to = 6}, 1},
        {[](double t, double y) { return (t > 400 ? 1 : 0) - y; }, 1, {.to = 401}, 1 - std::exp(-1)},
        {[](double t, double) { return 1 - std::cos(t); }, 0, {.to = 1}, 1 - std::sin(1)},
        {[](double, double u) { return 1e50 / u; }, 1e6, {.from = 1, .to = 2}, std::numbers::sqrt2 * 1e25},
        {[](double t, double) { return std::exp(-4 * (t - 50) * (t - 50)); },
         1,
         {.to = 100},
         1 + (std::sqrt(pi) / 2)},
    }};
    with_controlled_methods([&](auto method) {
        for (const Case& each : cases) {
            const Ending end = solve(method, each.rate, each.start, each.span);
            EXPECT_TRUE(end.outcome) << end.outcome.message();
            EXPECT_NEAR(end.y / each.truth, 1, 1e-5) << each.truth;
        }
    });
}

TEST(Defaults, BringPredatorAndPreyBack) {
    Pair y{50, 1};
    const auto rates = [](double, const Pair& at) { return Pair{at[0] * (1 - at[1]), at[1] * (at[0] - 1)}; };
    ASSERT_TRUE(stepwell::integrate(stepwell::dopri5, rates, y, {.to = 100}));
    EXPECT_NEAR(y[0] / 1.8678916e-3, 1, 1e-5);
    EXPECT_NEAR(y[1] / 1.902878e-18, 1, 1e-5);
}

TEST(Defaults, AreNotStalledByNoiseOrByAZero) {
    const std::array<std::pair<Rate, double>, 3> cases{{
        {[](double t, double) { return (std::sin(t) * std::sin(t)) + (std::cos(t) * std::cos(t)) - 1; }, 0},
        {[](double, double y) { return 1 - std::exp(y); }, 1},
        {[](double, double y) { return -std::sqrt(y); }, 1},
    }};
    with_controlled_methods([&](auto method) {
        for (const auto& [rate, start] : cases) {
            const Ending end = solve(method, rate, start, {.to = 100, .max_steps = 10'000});
            EXPECT_TRUE(end.outcome) << end.outcome.message();
            EXPECT_NEAR(end.y, 0, 1e-13);
        }
    });
}

TEST(Defaults, StartAChainFromRestInFewSteps) {
    using Cells = std::vector<double>;
    const auto heat = stepwell::in_place([](double, const Cells& u, Cells& rates) {
        for (std::size_t i = 0; i < u.size(); ++i)
            rates[i] = (i == 0 ? 1 : u[i - 1]) - (2 * u[i]) + (i + 1 == u.size() ? 0 : u[i + 1]);
    });
    Cells u(200);
    ASSERT_TRUE(stepwell::integrate(stepwell::dopri5, heat, u, {.to = 10, .max_steps = 2000}));
    // On a half line, the first cell is 1 - exp(-2t) (I0(2t) + I1(2t)).
    EXPECT_NEAR(u[0], 1 - (std::exp(-20) * (std::cyl_bessel_i(0, 20.0) + std::cyl_bessel_i(1, 20.0))), 1e-7);
}

double gap(double t, double /*y*/) {
    return std::sin(2 * pi * t) - 0.9;
}

TEST(Restart, KeepsEveryStageOnTheNearSide) {
    const auto test = [](auto method) {
        const stepwell::Options options{.to = 100, .step = 0.03};
        const Rate square_wave = [](double t, double y) { return gap(t, y) > 0 ? 1.0 : 0.0; };
        EXPECT_NEAR(solve(method, square_wave, 0, options, stepwell::crosses(Rate{gap}, stepwell::restart)).y,
                    100 * std::acos(0.9) / pi, 1e-9);
        // A jump in the state: y rises at 1 to 1, and then at 3.
        const Rate two_speeds = [](double, double y) { return y < 1 ? 1.0 : 3.0; };
        const Rate past_one = [](double, double y) { return y - 1; };
        EXPECT_NEAR(solve(method, two_speeds, 0, options, stepwell::crosses(past_one, stepwell::restart)).y,
                    298, 1e-9);
    };
    with_controlled_methods(test);
    test(stepwell::bs3);
    test(stepwell::tsit5);
    test(stepwell::rk4);
    test(stepwell::implicit_midpoint);
}

/// Three periods in a V-shaped well, which each method follows exactly on either side. So only the crossings
/// err, by a few roundings of the wall's place or of the time.
template <class Real>
void swing_across_walls(auto method) {
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::uniform_real_distribution<> unit;
    for (int i = 0; i < 20; ++i) {
        const auto wall = static_cast<Real>(i == 0 ? 0 : std::pow(10, (6 * unit(random)) - 2));
        const Real start = wall + 1;
        Real x = start;
        Real v = 0;
        const double span = (i % 2 == 0 ? 12 : -12) * std::sqrt(double{start - wall});
        ASSERT_TRUE(stepwell::integrate(
            method, [=](double, Real at) { return Real(at > wall ? -2 : 2); }, x, v,
            {.to = span, .step = 0.05 + (0.4 * unit(random)), .max_steps = 10'000},
            stepwell::crosses([=](double, Real at, Real) { return at - wall; }, stepwell::restart)));
        EXPECT_NEAR(x, start, 1e-11 + (100 * std::numeric_limits<Real>::epsilon() * start)) << wall;
    }
}

TEST(Restart, ServesSecondOrderMethodsAndFloatFarFromTheOrigin) {
    swing_across_walls<double>(stepwell::rkn12);
    swing_across_walls<double>(stepwell::dop853);
    swing_across_walls<double>(stepwell::yoshida4);
    swing_across_walls<float>(stepwell::yoshida4);
    swing_across_walls<float>(stepwell::verlet);
    swing_across_walls<float>(stepwell::rkn6);
    swing_across_walls<float>(stepwell::implicit_midpoint);
}

TEST(Restart, KeepsTheOrderOfAMethodWhoseStagesLeaveItsStep) {
    // x = (t - 1)^3 / 6 from t = 1, which a method of order 4 follows exactly.
    const Rate ramp = [](double t, double) { return t < 1 ? 0 : t - 1; };
    const Ending end =
        swing(stepwell::yoshida4, ramp, 0, 0, {.to = 4, .step = 0.3}, stepwell::at(1, stepwell::restart));
    EXPECT_NEAR(end.y, 4.5, 1e-12);
    EXPECT_NEAR(end.v, 4.5, 1e-12);
}

TEST(Restart, AtATimeIsRightWhicheverSideThatTimeIsOn) {
    for (const Rate rate : std::array<Rate, 2>{[](double t, double) { return t >= 5 ? 1.0 : 0.0; },
                                               [](double t, double) { return t > 5 ? 1.0 : 0.0; }}) {
        EXPECT_NEAR(
            solve(stepwell::rk4, rate, 0, {.to = 10, .step = 1}, stepwell::at(5, stepwell::restart)).y, 5,
            1e-12);
        EXPECT_NEAR(solve(stepwell::rk4, rate, 0, {.from = 10, .to = 0, .step = 1},
                          stepwell::at(5, stepwell::restart))
                        .y,
                    -5, 1e-12);
    }
}

TEST(Narrow, FindsAPulseThatNoStageWouldSample) {
    const Rate z = [](double t, double) { return (t - 77.7) / 1e-6; };
    const Rate pulse = [](double t, double) { return 1e6 * std::exp(-1e12 * (t - 77.7) * (t - 77.7)); };
    EXPECT_NEAR(solve(stepwell::dopri5, pulse, 1, {.to = 100}, stepwell::narrow(z, 1)).y, 1 + std::sqrt(pi),
                1e-6);
}

TEST(Actions, ThatChangeACaptureTakeEffectHoweverTheyTakeTheirArguments) {
    for (const bool fixed : {false, true}) {
        double thrust = 0;
        double y = 0;
        ASSERT_TRUE(stepwell::integrate(
            stepwell::dopri5, [&](double, double) { return thrust; }, y,
            {.to = 10, .step = 0.7, .fixed = fixed},
            stepwell::at(5.03, [&](double, double) { thrust = 1; })));
        EXPECT_NEAR(y, 4.97, 1e-12);
    }
}

TEST(BecomesNegative, FiresAtTheStartAndByMotion) {
    Log log;
    const Rate level = [](double t, double) { return -std::cos(t); };
    solve(stepwell::dopri5, steady, 0, {.to = 7}, stepwell::becomes_negative(level, log.writer()));
    ASSERT_EQ(log.times.size(), 2U);
    EXPECT_EQ(log.times[0], 0);
    EXPECT_NEAR(log.times[1], 1.5 * pi, 1e-12);
}

TEST(Blend, HasTheCurrentSizeWhileParticlesSpawnAndDie) {
    using Particles = std::vector<double>;
    EXPECT_EQ(stepwell::blend(Particles{0, 2}, Particles{2, 4, 9}, 0.5), (Particles{1, 3, 9}));
    EXPECT_EQ(stepwell::blend(Particles{0, 2, 9}, Particles{2, 4}, 0.5), (Particles{1, 3}));
}

TEST(TickDeathTest, AStepOfZeroIsRefusedInADebugBuild) {
    double y = 1;
    const double dt = 1.0 / 60;
    EXPECT_DEATH(stepwell::step(stepwell::rk4, decay, y, {dt, 0}), "A tick is .t, dt.");
}

} // namespace
