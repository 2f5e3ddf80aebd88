// Starts at rest, at tiny values and at the ends of the range of numbers, and NaN in a condition.
#include "simulation/trial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

// Nothing moves by more than 1e-12, so steps far past the stability limit can meet the tolerance.
TEST(StiffRest, PeaksAndRowsStayWhereTheStateIs) {
    for (const char* state : {"start = 1\nacceleration = \"k*(1 - x) - x' + 1e-9\"",
                              "start = 1\nvelocity = 1e-15\nacceleration = \"k*(1 - x) - x'\"",
                              "start = 1.0000000000000002\nrate = 'sqrt(k)*(1 - x)'",
                              "start = 1\nrate = 'sqrt(k)*(1 - x) + 1e-15'"}) {
        const auto model = compile(model::load_text(fmt::format(
            "parameters.k = 1\noutputs.p = {{ value = 'x', peak = true }}\n[state.x]\n{}\n", state)));
        for (int i = 0; i < 24; ++i) {
            const double k = 1e6 * std::pow(2.7, i);
            SCOPED_TRACE(fmt::format("k = {} in {}", k, state));
            Simulation run(model, {.method = find_method("dop853"), .duration = 10, .max_steps = 40},
                           std::array{Override{0, k}});
            for (int power = -70; power <= 0 && run.advance_to(std::pow(1.2, power)); ++power)
                ASSERT_NEAR(run.row()[0], 1, 2e-6);
            for (const double extreme : run.row().last(2))
                ASSERT_NEAR(extreme, 1, 2e-6);
        }
    }
}

// Beside a mode that is unstable in every step, a smooth one is still followed between the steps.
TEST(StiffRest, LeavesTheOtherStatesPeaksRight) {
    for (int i = 0; i < 10; ++i) {
        Simulation run = finished(fmt::format("state.x = {{ start = 1e-25, rate = '-{} * x' }}\n"
                                              "state.y = {{ start = 0, rate = '1 - 2*t + t^4' }}\n"
                                              "outputs.p = {{ value = 'y + x - t^5 / 5', peak = true }}\n",
                                              40 + (10 * i)),
                                  {.method = find_method("dop853"), .duration = 1, .atol = {1e-9, 1e-9}});
        EXPECT_NEAR(run.row()[3], 0.25, 2e-7) << i;
    }
}

using TinyStarts = EachPair;
INSTANTIATE_TEST_SUITE_P(Pairs, TinyStarts, pairs);

TEST_P(TinyStarts, GrowAsFromZeroAtAnyTime) {
    for (const char* tiny : {"1e-40", "1e-30", "1e-27", "1e-25"}) {
        Settings settings = controlled(GetParam(), 1, 1e-8);
        settings.start = 1;
        Simulation late = finished(first_order(tiny, "t - 1"), settings);
        EXPECT_NEAR(late.row()[0], 0.5, 1e-7) << tiny << late.message();
        Simulation reset = finished(first_order("0", "t - 1") + "[[event]]\nat = 1\nset = 'y = " + tiny + "'",
                                    controlled(GetParam(), 2, 1e-8));
        EXPECT_NEAR(reset.row()[0], 0.5, 1e-7) << tiny << reset.message();
    }
}

// Circular orbits at one radian in unit time. The cube of each radius is beyond the normal numbers.
TEST(InverseSquare, HoldsAtTheEndsOfTheRangeOfNumbers) {
    for (const auto& [radius, precision] : {std::pair{1e-13, Precision::float32},
                                            {1e-15, Precision::float32},
                                            {1e13, Precision::float32},
                                            {1e-103, Precision::float64},
                                            {1e103, Precision::float64}}) {
        Settings settings = fixed("rk4", 1, 0.01);
        settings.precision = precision;
        Simulation run = finished(fmt::format("[state.r]\nstart = [{0}, 0]\nvelocity = [0, {0}]\n"
                                              "acceleration = '-r / norm(r)^3 * {0} * {0} * {0}'\n",
                                              radius),
                                  settings);
        EXPECT_NEAR(run.row()[1] / radius, std::sin(1.0), 1e-5) << radius << run.message();
    }
}

constexpr const char* short_table = "[table.push]\nx = { values = [0, 1] }\ny = { values = [1, 2] }\n";

TEST(Conditions, ATableReadPastItsEndInOneEndsTheRunWithItsName) {
    const std::string event = first_order("0", "1") + "[[event]]\n";
    for (const std::string& text :
         {first_order("0", "if(push(t) > 0, 1, 2)"), first_order("0", "if(not push(t) != 5, 1, 2)"),
          first_order("0", "if(t < 9 and push(t) > 0, 1, 2)"),
          first_order("0", "if(push(t) < 0 or t > 9, 1, 2)"),
          first_order("0", "if(if(t < 9, push(t) > 0, t > 1), 1, 2)"),
          first_order("0", "sum(i for i in 1..3 if push(t) > i - 1.5)"),
          first_order("0", "min(i for i in 1..3 if i == 3 or push(t) > i)"),
          first_order("0", "min(0, push(t))"), first_order("0", "max(push(t), 9)"),
          first_order("0", "clamp(0, -push(t), 1)"), first_order("0", "sign(push(t))"),
          event + "becomes = 'push(t) > 5'\n", event + "every = 0.125\nwhen = 'push(t) > 5'\n"}) {
        for (const Settings& settings : {fixed("rk4", 2, 0.125), controlled("dopri5", 2)}) {
            Simulation run = finished(text + short_table, settings);
            EXPECT_EQ(run.status(), RunStatus::failed) << text;
            EXPECT_NEAR(run.time(), 1, 0.13) << text;
            EXPECT_THAT(run.message(), testing::HasSubstr("table push")) << text;
        }
    }
}

TEST(Conditions, AnyNaNThatDecidesOneEndsTheRun) {
    for (const char* value : {"sqrt(1 - t)", "log(1 - t)", "acos(t)", "(1 - t)^0.3"}) {
        for (const Settings& settings : {fixed("rk4", 2, 0.125), controlled("dopri5", 2)}) {
            Simulation run = finished(first_order("0", fmt::format("if({} < 9, 1, 2)", value)), settings);
            EXPECT_EQ(run.status(), RunStatus::failed) << value;
            EXPECT_NEAR(run.time(), 1, 1e-9) << value;
        }
    }
}

TEST(Conditions, ANaNInAFilterThatIsSettledAtLoadEndsTheRun) {
    for (const char* rate : {"sum(1 for j in 1..4 if sqrt(2 - j) > 0)", "sum(1 for j in 0..3 if push(j) > 0)",
                             "sum(1 for j in 1..4 if sqrt(2 - j) > 0 and y < 9)",
                             "max(j for j in 1..4000 if (j - 2) / (j - 2) > 1 or j == 7)"}) {
        EXPECT_NE(finished(first_order("0", rate) + short_table, fixed("euler", 1, 0.5)).status(),
                  RunStatus::ok)
            << rate;
    }
    const std::string guarded = first_order("0", "sum(j for j in 1..4 if j < 3 and sqrt(2 - j) >= 0)");
    EXPECT_EQ(finished(guarded, fixed("euler", 1, 0.5)).row()[0], 3);
}

TEST(Conditions, AWhenGuardsItsBecomes) {
    const std::string text = first_order("1", "-1") + "[[event]]\nbecomes = 'log(y) < -1'\nwhen = 'y > 0'\n";
    Simulation run = finished(text, controlled("dopri5", 5));
    EXPECT_EQ(run.status(), RunStatus::ok) << run.message();
    EXPECT_THAT(run.firing_counts(), testing::ElementsAre(1));
}

TEST(Conditions, ANaNThatDecidesNothingDoesNoHarm) {
    for (const char* rate :
         {"if(t < 1 and push(t) > 0, 1, 2)", "if(push(t) < 0 or t >= 1, 2, 1)",
          "if(t < 1, if(sqrt(1 - t) < 9, 1, 5), 2)", "if(t < 1 and sqrt(1 - t) == sqrt(1 - t), 1, 2)"}) {
        for (const Settings& settings : {fixed("euler", 2, 0.125), controlled("dopri5", 2)}) {
            Simulation run = finished(first_order("0", rate) + short_table, settings);
            EXPECT_NEAR(run.row()[0], 3, 1e-7) << rate << run.message();
        }
    }
}

// It breaks loose at t = 2/3, where friction is 0.3 (10 - 10 t) = 1, and lifts off at t = 1.
TEST(LiftOff, ASlidingBodyGetsAwayInShortSteps) {
    Settings settings = controlled("bs3", 2, 1e-8);
    settings.max_steps = 30'000;
    Simulation run = finished("[state.r]\nstart = [0, 0]\nacceleration = [1, '10*t - 10']\n[[contact]]\n"
                              "body = 'r'\nplane = { point = [0, 0], normal = [0, 1] }\n"
                              "restitution = 0\nfriction = 0.3\n",
                              settings);
    ASSERT_EQ(run.status(), RunStatus::ok) << run.message();
    EXPECT_NEAR(run.row()[0], (1.0 / 54) + (1.0 / 6) + 0.5, 1e-7);
    EXPECT_NEAR(run.row()[1], 10.0 / 6, 1e-7);
}

} // namespace
} // namespace stepwell::engine::trial
