// Under error control, every jump or bend in a rate is located. Expected values are the exact integrals.
#include "simulation/trial.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

using Switches = EachPair;
INSTANTIATE_TEST_SUITE_P(Pairs, Switches, pairs);

double end_of(const std::string& text, const Settings& settings) {
    Simulation run = finished(text, settings);
    EXPECT_EQ(run.status(), RunStatus::ok) << text << run.message();
    return run.row()[0];
}

TEST_P(Switches, APulseIsFoundHoweverItIsWritten) {
    for (const char* pulse : {"if(t >= 500 and t < 500.01, 1, 0)", "if(abs(t - 500.005) < 0.005, 1, 0)",
                              "if((t - 500.005)^2 < 0.005^2, 1, 0)", "(sign(t - 500) - sign(t - 500.01)) / 2",
                              "if(floor(100 * t) == 50000, 1, 0)", "max(0, 1 - 100 * abs(t - 500))"}) {
        EXPECT_NEAR(end_of(first_order("0", pulse), controlled(GetParam(), 600)), 0.01, 1e-9) << pulse;
    }
}

TEST_P(Switches, EveryPeakOfAQuickOscillationCounts) {
    const double expected = 100 * 2 * std::acos(0.999) / 50;
    EXPECT_NEAR(end_of(first_order("0", "if(sin(50 * t) > 0.999, 1, 0)"),
                       controlled(GetParam(), 4 * std::numbers::pi)),
                expected, 1e-10);
}

TEST_P(Switches, StairsAndSawsAreExactInBothDirections) {
    EXPECT_NEAR(end_of(first_order("0", "floor(t)"), controlled(GetParam(), 10)), 45, 1e-10);
    EXPECT_NEAR(end_of(first_order("0", "floor(t)"), controlled(GetParam(), -10)), 55, 1e-10);
    EXPECT_NEAR(end_of(first_order("0", "mod(t, 0.1)"), controlled(GetParam(), 10)), 0.5, 1e-10);
}

TEST_P(Switches, ABranchMayBeUndefinedPastItsSwitch) {
    EXPECT_NEAR(end_of(first_order("0", "if(t < 1, sqrt(1 - t), 0)"), controlled(GetParam(), 2)), 2.0 / 3,
                1e-7);
    EXPECT_NEAR(end_of(first_order("1", "if(y > 0, -sqrt(y), 0)"), controlled(GetParam(), 3)), 0, 1e-8);
}

TEST_P(Switches, ATrueEquilibriumOnAKinkDoesNotChatter) {
    EXPECT_NEAR(end_of(first_order("0", "max(1 - y, 0)"), controlled(GetParam(), 1000)), 1, 1e-8);
    EXPECT_NEAR(end_of(first_order("0", "(1 - y) * (1 + abs(1 - y))"), controlled(GetParam(), 1000)), 1,
                1e-8);
}

TEST_P(Switches, SlidingAlongASwitchFailsAndNamesIt) {
    for (const char* offset : {"0", "1e6"}) {
        const std::string condition = std::string("y > ") + offset;
        Simulation run =
            finished(first_order(std::string("\"1 + ") + offset + "\"", "if(" + condition + ", -1, 1)"),
                     controlled(GetParam(), 2));
        EXPECT_EQ(run.status(), RunStatus::failed);
        EXPECT_NEAR(run.time(), 1, 1e-5);
        EXPECT_LT(run.steps(), 2000);
        EXPECT_THAT(run.message(), testing::HasSubstr(condition));
    }
}

TEST_P(Switches, DryFrictionFailsWhereTheBlockSticks) {
    // Each half swing takes pi and loses 0.3: from 1 it turns at -0.7 and 0.4, and sticks at -0.1.
    Simulation run = finished("[state.x]\nstart = 1\nacceleration = \"-x - 0.15 * sign(x')\"\n",
                              controlled(GetParam(), 20));
    EXPECT_EQ(run.status(), RunStatus::failed);
    EXPECT_NEAR(run.time(), 3 * std::numbers::pi, 1e-6);
    EXPECT_NEAR(run.row()[0], -0.1, 1e-6);
    EXPECT_THAT(run.message(), testing::HasSubstr("sign(x')"));
}

TEST_P(Switches, ATableMayBeReadToItsLastKnotAndNoFurther) {
    const std::string text = first_order("0", "push(t)") +
                             "[table.push]\nx = { values = [0, 1, 3] }\ny = { values = [0, 6, 2] }\n";
    EXPECT_NEAR(end_of(text, controlled(GetParam(), 3)), 11, 1e-9);
    Simulation run = finished(text, controlled(GetParam(), 4));
    EXPECT_EQ(run.status(), RunStatus::failed);
    EXPECT_NEAR(run.time(), 3, 1e-9);
    EXPECT_THAT(run.message(), testing::HasSubstr("table push"));
}

TEST(StiffSwitches, ADiodeIsNotTakenForChatter) {
    // 10 V at 50 Hz, through a diode of 1 ohm and 10 uH, into 10 uF and 1 kohm. The diode conducts from the
    // start, and by 4 ms the circuit follows its phasor.
    const std::complex<double> s(0, 100 * std::numbers::pi);
    const std::complex<double> load = 1e3 / (1.0 + (s * 1e-2));
    const double expected = (10.0 * std::exp(s * 0.004) * load / (load + 1.0 + (s * 1e-5))).imag();
    for (const std::string drop : {"i * if(i > 0, 1, 1e6)", "(max(i, 0) + 1e6 * min(i, 0))"}) {
        const std::string text = first_order("0", "(i - y / 1e3) / 1e-5") +
                                 "[state.i]\nstart = 0\nrate = \"(10 * sin(100 * pi * t) - y - " + drop +
                                 ") / 1e-5\"\n";
        for (const double rtol : {1e-6, 1e-8, 1e-10})
            EXPECT_NEAR(end_of(text, controlled("rodas5p", 0.004, rtol)), expected, 100 * rtol) << drop;
    }
}

TEST(FixedSteps, InFloatATableReachesItsRoundedEnds) {
    Settings settings = fixed("rk4", 0.3, 0.1);
    settings.precision = Precision::float32;
    const std::string table = "[table.push]\nx = { values = [0, 0.3] }\ny = { values = [0, 6] }\n";
    EXPECT_NEAR(end_of(first_order("0", "push(t)") + table, settings), 0.9, 1e-6);
}

TEST(FixedSteps, SampleAConditionAsAGameWould) {
    EXPECT_EQ(end_of(first_order("0", "if(t > 0.1 and t < 0.2, 1, 0)"), fixed("euler", 1, 0.25)), 0);
    EXPECT_EQ(end_of(first_order("0", "if(t > 0.2 and t < 0.3, 1, 0)"), fixed("euler", 1, 0.25)), 0.25);
}

} // namespace
} // namespace stepwell::engine::trial
