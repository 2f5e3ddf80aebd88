// The built-in examples, through the command, against what is known of them.
#include "standard_problems.hpp"

#include "support/command.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

namespace stepwell::test {
namespace {

CsvFile rows_of(const std::string& arguments) {
    const Result result = Sandbox().run("run " + arguments + " -o -");
    EXPECT_EQ(result.status, 0) << arguments << ": " << result.err;
    return result.csv();
}

double end_error(const StandardProblem& problem, const std::string& options) {
    const CsvFile rows = rows_of(problem.example + " --every 1e12 " + options);
    double largest = 0;
    for (const auto& [column, expected] : problem.end) {
        const double error =
            std::abs(rows.last(column) - expected) / (problem.relative ? std::abs(expected) : 1);
        largest = error <= largest ? largest : error;
    }
    return largest;
}

TEST(StandardProblems, ReachTheirReferenceWithTheirOwnSettings) {
    for (const StandardProblem& problem : standard_problems())
        EXPECT_LT(end_error(problem, ""), problem.bound) << problem.example;
}

TEST(StandardProblems, GetCloserAsTheToleranceTightens) {
    for (const StandardProblem& problem : standard_problems()) {
        // Any looser, and the error of lorenz is already the size of its attractor.
        double before = end_error(problem, "--rtol 1e-7");
        for (const std::string rtol : {"1e-9", "1e-11"}) {
            const double error = end_error(problem, "--rtol " + rtol);
            EXPECT_LT(error, before / 3) << problem.example << " at " << rtol;
            before = error;
        }
    }
}

TEST(Examples, FollowTheirExactSolutions) {
    const std::vector<std::tuple<std::string, std::string, double>> cases{
        // with the state and its size
        {"spring --set k=7", "x", 80},
        {"damped --set damping=1.5", "x", 1},
        {"falling --set v0=3", "x", 10},
        {"projectile", "r", 50},
        {"projectile --set drag=1e-9", "r", 50},
        {"projectile --set drag=0.002", "r", 50},
        {"projectile --set drag=0.2", "r", 50},
        {"orbit --set eccentricity=0.3", "r", 7e6},
        {"orbit --set eccentricity=0.9 --duration 3day", "r", 1e8}};
    for (const auto& [example, state, size] : cases) {
        const Json compared =
            Sandbox().run("compare " + example + " --method dop853 --rtol 1e-13 --atol 1e-13 --json").json();
        EXPECT_EQ(compared["reference"].text(), "exact") << example;
        EXPECT_LT(compared["runs"][0]["max_error"][state].number(), 1e-10 * size) << example;
    }
}

TEST(Examples, KeepWhatTheyCallConserved) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"pendulum", "energy"},           {"double-pendulum --set m2=3 --set l1=0.7", "energy"},
        {"arenstorf", "jacobi"},          {"figure-eight", "energy"},
        {"outer-solar-system", "energy"}, {"orbit --set eccentricity=0.5", "angular_momentum"}};
    for (const auto& [example, output] : cases) {
        const CsvFile rows = rows_of(example + " --method dop853 --rtol 1e-12 --atol 1e-16");
        EXPECT_NEAR(rows.last(output) / rows.number(0, output), 1, 1e-9) << example;
    }
}

TEST(Examples, ThePendulumHasThePeriodOfTheEllipticIntegral) {
    const double period = 4 * std::comp_ellint_1(std::sin(std::numbers::pi / 6)) / std::sqrt(9.81);
    EXPECT_NEAR(rows_of("pendulum --method dop853 --duration " + std::to_string(period / 2)).last("theta"),
                -60, 1e-5);
}

TEST(Examples, TheRocketWaitsOnItsPadAndStagesWhenItsFuelIsGone) {
    // The thrust rises at 6 kN/s against a weight of 3.92 kN.
    EXPECT_EQ(rows_of("rocket --duration 0.65").last("height"), 0);
    EXPECT_GT(rows_of("rocket --duration 0.66").last("height"), 0);

    // 200 kg at 2200 m/s is 440 kN s. The table gives 389 by 30 s, then 13 u - u^2 / 20 in u more seconds.
    const double staging = 30 + 130 - std::sqrt((130 * 130) - (20 * 51));
    const Json run = Sandbox().run("run rocket --json").json();
    const Json& events = run["events"];
    ASSERT_GE(events.size(), 3U);
    const std::size_t last = events.size() - 1;
    EXPECT_NEAR(events[last - 2]["t"].number(), staging, 1e-6);
    EXPECT_NEAR(events[last - 1]["t"].number(), staging + (60 * 2200.0 / 4000), 1e-6);
    EXPECT_EQ(events[last]["name"].text(), "apogee");
}

TEST(Examples, ThePidControllerMatchesItsDifferenceEquation) {
    // The force is constant between samples, so each is one step of uniform acceleration.
    double x = 0;
    double v = 0;
    double integral = 0;
    for (int sample = 0; sample < 500; ++sample) {
        integral += (1 - x) / 100;
        const double a = std::clamp((40 * (1 - x)) + (40 * integral) - (10 * v), -30.0, 30.0) - 9.81;
        x += (v * 0.01) + (a * 0.01 * 0.01 / 2);
        v += a * 0.01;
    }
    EXPECT_NEAR(x, 1, 0.01);
    for (const std::string options : {"", "--step 3ms", "--method dopri5"})
        EXPECT_NEAR(rows_of("pid " + options).last("x"), x, 1e-10) << options;
}

} // namespace
} // namespace stepwell::test
