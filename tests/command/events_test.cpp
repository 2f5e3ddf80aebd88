// No event is missed or repeated, at fixed steps and under error control.
#include "command/scenarios.hpp"

#include <stepwell/catalogue.hpp>

#include <cmath>

namespace stepwell::test {
namespace {

constexpr double exactly = 1e-9;

/// Dropped from 5 under g = 10, and bounced by a plain event.
std::string bouncing(double restitution) {
    return second_order("-10", 5, 0) +
           event(fmt::format("falls = 'x'\nset = [\"x' = -{} * x'\"]", restitution));
}

/// The parameter is a method of order 2 or more.
class Events : public testing::TestWithParam<std::string> {
protected:
    static std::string options(double step, double duration) {
        const std::string pace = find_method(GetParam())->error_controlled() ? "--rtol 1e-12 --atol 1e-12"
                                                                             : fmt::format("--step {}", step);
        return fmt::format("--method {} {} --duration {}", GetParam(), pace, duration);
    }
};

INSTANTIATE_TEST_SUITE_P(Methods, Events,
                         testing::Values("verlet", "leapfrog", "midpoint", "rk4", "pefrl",
                                         "implicit-midpoint", "dopri5", "dop853", "rkn6", "rodas5p"));

TEST_P(Events, AGrazeFiresTwiceAndANearMissNever) {
    const auto times = [](const std::string& level) {
        return event_times(
            run_ok(second_order("-2", 0, 2) + event("crosses = 'x - (" + level + ")'"), options(0.3, 2)));
    };
    EXPECT_THAT(times("1 - 1e-6"), are_near({0.999, 1.001}, exactly));
    EXPECT_THAT(times("1 + 1e-6"), testing::IsEmpty());
}

TEST_P(Events, EachBounceFiresOnceOnAndOffTheStepsEnds) {
    for (const double step : {0.25, 0.3})
        EXPECT_THAT(event_times(run_ok(bouncing(1), options(step, 10))), are_near({1, 3, 5, 7, 9}, exactly));
}

TEST_P(Events, ATriggerThatStartsAtZeroWaits) {
    const std::string thrown = second_order("-10", 0, 10) + event("falls = 'x'\nstop = true");
    const Json run = run_ok(thrown, options(0.3, 5));
    EXPECT_EQ(run["status"].text(), "stopped");
    EXPECT_NEAR(run["t"].number(), 2, exactly);
    EXPECT_EQ(rows_of(thrown, options(0.3, 5)).last("t"), run["t"].number());
    EXPECT_THAT(rows_of(thrown, options(0.3, 5) + " --every 0.9").column("t"),
                are_near({0, 0.9, 1.8, 2}, exactly));
}

TEST_P(Events, SamplesInAStepThatAnImpactCuts) {
    const CsvFile rows = rows_of(bouncing(0.5), options(0.3, 1.5) + " --every 0.05");
    EXPECT_NEAR(rows.number(19, "x"), 0.4875, exactly);
    EXPECT_NEAR(rows.number(21, "x"), 0.2375, exactly);
}

TEST_P(Events, APileUpFailsAndSuggestsAContact) {
    const Json run = run_failing(bouncing(0.5), options(0.3, 4));
    EXPECT_NEAR(run["t"].number(), 3, 1e-3);
    EXPECT_THAT(run["message"].text(), HasSubstr("contact"));
    EXPECT_THAT(rows_of(bouncing(0.5), options(0.3, 4)).column("x"), testing::Each(testing::Ge(-1e-9)));
    EXPECT_THAT(rows_of(bouncing(0.5), options(0.3, 4) + " --every 0.01").column("x"),
                testing::Each(testing::Ge(-1e-9)));
}

TEST_P(Events, ASampledControllerIgnoresTheStep) {
    const std::string scenario = second_order("u", 1, 0) + "[state.u]\nstart = 0\nheld = true\n" +
                                 event("every = 0.5\nset = [\"u = -4*x - 2*x'\"]");
    for (const double step : {0.5, 0.3, 0.07, 1.0}) {
        const Json run = run_ok(scenario, options(step, 1));
        EXPECT_NEAR(final_value(run, "x"), -0.25, exactly);
        EXPECT_NEAR(final_value(run, "x'"), -1, exactly);
        EXPECT_EQ(run["events"].size(), 0U);
        EXPECT_EQ(run["event_counts"]["hit"].number(), 3);
    }
}

TEST_P(Events, ATablePushes) {
    const Json run =
        run_ok("[table.push]\nx = { values = [0, 1, 2] }\ny = { values = [0, 6, 0] }\noutside = 'zero'\n" +
                   second_order("push(t)", 0, 0),
               options(0.25, 3));
    EXPECT_NEAR(final_value(run, "x"), 12, exactly);
    EXPECT_NEAR(final_value(run, "x'"), 6, exactly);
}

TEST(EventCases, ThreeCrossingsInOneStep) {
    for (const std::string method :
         {"--method rk4 --step 4", "--method dopri5 --first-step 4", "--method dop853"})
        EXPECT_THAT(event_times(run_ok(first_order("3*t^2 - 12*t + 11", "-6") + event("crosses = 'y'"),
                                       method + " --duration 4")),
                    are_near({1, 2, 3}, exactly));
}

TEST(EventCases, APulseIsNeverSteppedOver) {
    for (const std::string method : {"bs3", "dopri5", "tsit5", "dop853", "rodas5p"}) {
        const Json run =
            run_ok(first_order("-y + if(t >= 5 and t < 5.01, 1, 0)", "0"), "--duration 6 --method " + method);
        EXPECT_NEAR(final_value(run, "y"), 0.00369724985, exactly) << method;
    }
}

TEST(EventCases, LoggingChangesNoBit) {
    const Sandbox sandbox;
    sandbox.write("logged.toml", sandbox.run("new spring -o -").out + event("crosses = 'x'"));
    for (const MethodInfo& method : catalogue) {
        const std::string options = fmt::format(" --duration 2 -o - --method {}", method.name);
        const Result plain = sandbox.run("run spring" + options);
        EXPECT_EQ(plain.status, 0) << method.name;
        EXPECT_TRUE(sandbox.run("run logged" + options).out == plain.out) << method.name;
    }
    EXPECT_EQ(sandbox.run("run logged --method rk4 --duration 2 --json").json()["events"].size(), 4U);
}

TEST(EventCases, TimedEventsIncludeTheStartAndTheEnd) {
    const std::string scenario = first_order("-y", "0") + event("at = [0, 1, 2]\nset = ['y = y + 1']");
    for (const std::string method : {"--method rk4 --step 0.007", "--method dopri5 --rtol 1e-11"}) {
        const Json run = run_ok(scenario, method + " --duration 2");
        EXPECT_THAT(event_times(run), ElementsAre(0, 1, 2));
        EXPECT_NEAR(final_value(run, "y"), 1.503214724, exactly);
        EXPECT_THAT(rows_of(scenario, method + " --duration 2 --every 1").column("y"),
                    are_near({1, 1 + std::exp(-1.0), 1.503214724}, exactly));
    }
}

TEST(EventCases, ARowIsAfterTheEventsThatRoundingPutsBesideIt) {
    const std::string scenario = first_order("0", "0") + event("every = 0.1\nset = ['y = y + 1']");
    for (const std::string method :
         {"--method euler --step 0.1", "--method rk4 --step 0.07", "--method dopri5"})
        EXPECT_THAT(rows_of(scenario, method + " --duration 1.2 --every 0.3").column("y"),
                    ElementsAre(1, 4, 7, 10, 13))
            << method;
}

TEST(EventCases, AChatteringSwitchIsNamed) {
    for (const std::string method : {"dopri5", "dop853", "rodas5p"}) {
        const Json run = run_failing(first_order("if(y > 0, -1, 1)", "1"), "--duration 2 --method " + method);
        EXPECT_NEAR(run["t"].number(), 1, 1e-6);
        EXPECT_THAT(run["message"].text(), HasSubstr("y > 0"));
        EXPECT_LT(run["evaluations"].number(), 1e5);
    }
}

TEST(EventCases, TheSummaryListsImpactsAndTheDeepestPenetration) {
    const std::string ball =
        second_order("-10", 5, 0) +
        "[[contact]]\nname = 'floor'\nbody = 'x'\nplane = { point = 0, normal = 1 }\nrestitution = 1\n";
    const std::string options = "--method verlet --step 0.3 --duration 40";
    const Result swept = run_stepwell("run", ball, options);
    EXPECT_THAT(swept.out, testing::ContainsRegex("floor +3 "));
    EXPECT_THAT(swept.out, HasSubstr("floor: 20 impacts"));
    EXPECT_THAT(swept.out, HasSubstr("deepest penetration"));
    EXPECT_EQ(run_ok(ball, options)["events"].size(), 20U);
    // At t = 1.2 the naive test finds the ball at 5 - 5 * 1.44.
    EXPECT_NEAR(run_ok(ball + "detection = 'end-of-step'\n",
                       "--method verlet --step 0.3 --duration 1.5")["deepest_penetration"]
                    .number(),
                2.2, exactly);
}

} // namespace
} // namespace stepwell::test
