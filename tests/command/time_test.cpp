// Steps are counted, runs end exactly, and sampling changes nothing.
#include "command/scenarios.hpp"

#include <stepwell/catalogue.hpp>

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

TEST(Time, StepsAreCountedAndTheRunEndsExactly) {
    struct Expected {
        double duration, step, steps;
    };
    for (const auto [duration, step, steps] :
         {Expected{1, 0.1, 10}, Expected{1, 0.01, 100}, Expected{0.3, 0.1, 3}, Expected{1, 0.3, 4}}) {
        const Json run = run_ok(first_order("1", "0"),
                                fmt::format("--method euler --duration {} --step {}", duration, step));
        EXPECT_EQ(run["steps"].number(), steps);
        EXPECT_EQ(run["t"].number(), duration);
        EXPECT_NEAR(final_value(run, "y"), duration, 1e-15);
    }
}

TEST(Time, TheLastSampleIsTheEndAndIsNotRepeated) {
    for (const std::string method :
         {"--method rk4 --step 0.1", "--method rk4 --step 0.07", "--method dopri5"}) {
        const auto times = [&](const char* options) {
            return rows_of(first_order("1", "0"), method + options).column("t");
        };
        EXPECT_THAT(times(" --duration 0.3 --every 0.1"), ElementsAre(0, 0.1, 0.2, 0.3));
        EXPECT_THAT(times(" --duration 0.9 --every 0.3"), are_near({0, 0.3, 0.6, 0.9}, 1e-15));
        EXPECT_THAT(times(" --duration 0.25 --every 0.1"), ElementsAre(0, 0.1, 0.2, 0.25));
        EXPECT_THAT(times(" --duration 1 --every 5"), ElementsAre(0, 1));
        EXPECT_THAT(times(" --start 2 --duration -1 --every 0.5"), ElementsAre(2, 1.5, 1));
    }
}

TEST(Time, ASampleCountsTheStepsCompletedByThen) {
    const auto steps = [](const std::string& options) {
        return rows_of(first_order("1", "0"), "--method rk4 --step 0.1 " + options).column("step");
    };
    EXPECT_THAT(steps("--duration 1 --every 0.3"), ElementsAre(0, 3, 6, 9, 10));
    EXPECT_THAT(steps("--duration 0.2 --every 0.05"), ElementsAre(0, 0, 1, 1, 2));
}

TEST(Time, SamplingNeverChangesTheSteps) {
    for (const std::string method : {"--method verlet --step 0.3", "--method dopri5", "--method rodas5p"}) {
        const CsvFile plain = rows_of(oscillator(), method + " --duration 10");
        EXPECT_EQ(rows_of(oscillator(), method + " --duration 10 --every 0.07").rows.back(),
                  plain.rows.back());
        EXPECT_EQ(final_value(run_ok(oscillator(), method + " --duration 10"), "x"), plain.last("x"));
    }
}

TEST(Time, NoDurationAndTheLeastOne) {
    for (const std::string method : {"--method rk4 --step 0.1", "--method dopri5"}) {
        EXPECT_THAT(rows_of(first_order("1", "3"), method + " --duration 0").rows,
                    ElementsAre(ElementsAre("0", "0", "3")));
        EXPECT_EQ(rows_of(first_order("1", "3"), method + " --duration 0 --every 1").rows.size(), 1U);
        const Json ulp =
            run_ok(first_order("1", "0"), method + " --start 1 --duration 2.220446049250313e-16");
        EXPECT_EQ(ulp["t"].number(), std::nextafter(1.0, 2.0));
    }
}

TEST(Time, RunsBackward) {
    for (const std::string method :
         {"--method rk4 --step 0.005", "--method dopri5 --rtol 1e-11 --atol 1e-13"}) {
        const Json run = run_ok(first_order("-y", "exp(-2)") + event("crosses = 'y - 0.5'"),
                                method + " --start 2 --duration -2");
        EXPECT_EQ(run["t"].number(), 0);
        EXPECT_NEAR(final_value(run, "y"), 1, 1e-9);
        EXPECT_THAT(event_times(run), are_near({std::numbers::ln2}, 1e-9));
    }
}

/// The order seen in the whole state's error between a step and its half.
double order_between(const std::string& scenario, const std::string& options, double step, double x,
                     double v) {
    const auto error = [&](double h) {
        const Json run = run_ok(scenario, fmt::format("{} --fixed --step {}", options, h));
        return std::hypot(final_value(run, "x") - x, final_value(run, "x'") - v);
    };
    return std::log2(error(step) / error(step / 2));
}

TEST(Time, AForceOfTimeKeepsEachMethodsOrder) {
    for (const MethodInfo& method : catalogue) {
        if (method.error_controlled())
            continue;
        const double step = method.order == 1   ? 0.003125
                            : method.order <= 4 ? 0.125
                            : method.order == 6 ? 0.5
                                                : 1;
        EXPECT_NEAR(order_between(second_order("cos(t)", 0, 0),
                                  fmt::format("--duration 2 --method {}", method.name), step,
                                  1 - std::cos(2.0), std::sin(2.0)),
                    method.order, 0.25)
            << method.name;
    }
}

TEST(Time, AnAssignmentBetweenStepsIsSeenByTheNext) {
    const Json run = run_ok(second_order("-x", 0, 0) + event("at = 0.1\nset = ['x = 1']"),
                            "--method verlet --step 0.1 --duration 0.2");
    EXPECT_NEAR(final_value(run, "x"), 0.995, 1e-15);
    EXPECT_NEAR(final_value(run, "x'"), -0.09975, 1e-15);
}

TEST(Time, DragLeavesVerletAndLeapfrogAtOrderTwo) {
    const double w = std::sqrt(0.99);
    const double x = std::exp(-1.0) * (std::cos(10 * w) + (0.1 / w * std::sin(10 * w)));
    const double v = -std::exp(-1.0) * std::sin(10 * w) / w;
    ASSERT_NEAR(x, -0.3368516806, 1e-10);
    for (const std::string method : {"verlet", "leapfrog"})
        EXPECT_NEAR(order_between(second_order("-x - 0.2 * x'", 1, 0), "--duration 10 --method " + method,
                                  0.02, x, v),
                    2, 0.05);
}

TEST(Time, TinyTimeScales) {
    const Json run = run_ok(first_order("-1e15 * y", "1"), "--method rk4 --step 1e-18 --duration 1e-15");
    EXPECT_EQ(run["steps"].number(), 1000);
    EXPECT_NEAR(final_value(run, "y"), 0.3678794412, 1e-10);
}

} // namespace
} // namespace stepwell::test
