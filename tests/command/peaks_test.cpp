// Outputs with `peak = true`.
#include "command/scenarios.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

std::string peak_of(std::string_view value) {
    return fmt::format("[outputs]\nh = {{ value = \"{}\", peak = true }}\n", value);
}

TEST(Peaks, AreFoundBetweenStepsAndConfirmed) {
    // x = exp(-t/10) sin(t), which turns where tan(t) = 10.
    const double turn = std::atan(10.0);
    const double highest = std::exp(-turn / 10) * std::sin(turn);
    const double lowest = -highest * std::exp(-std::numbers::pi / 10);
    const std::string text = second_order("-1.01*x - 0.2*x'", 0, 1) + peak_of("x");
    for (const std::string method : {"", "--method rodas5p", "--method rk4 --step 0.03"}) {
        const Json run = run_ok(text, "--duration 20 " + method);
        for (const auto& [name, truth] : {std::pair{"h.max", highest}, {"h.min", lowest}}) {
            const double allowed = run.contains("error") ? run["error"][name].number() : 5e-8;
            EXPECT_NEAR(final_value(run, name), truth, allowed) << method;
            EXPECT_LT(allowed, 1e-6);
        }
    }
}

TEST(Peaks, ComeWithTheirOutputIntoASweepsColumns) {
    const std::string text = "parameters.a = 1\n" + first_order("a", "0") + peak_of("y");
    const auto header = [&](const std::string& columns) {
        return run_stepwell("sweep", text, "--duration 1 --vary a=1,2 -o - --columns " + columns)
            .csv()
            .header;
    };
    EXPECT_THAT(header("h,y"),
                testing::ElementsAre("member", "status", "a", "t", "h", "h.max", "h.min", "y"));
    EXPECT_THAT(header("h.min,h"), testing::ElementsAre("member", "status", "a", "t", "h.min", "h", "h.max"));
}

TEST(Peaks, NoShapeHidesInOneLongStep) {
    for (const auto& [value, max, min] :
         {std::tuple{"3*exp(-(1e4*(y - 0.4321))^2)", 3.0, 0.0},
          {"sin(300*y) * (2 - (y - 100.5*pi/300)^2)", 2.0, -2 + std::pow(std::numbers::pi / 300, 2)},
          {"abs(y - 0.3)", 1.7, 0.0},
          {"if(abs(y - 0.7) < 1e-5, -1, y)", 2.0, -1.0},
          {"mod(y, 0.3)", 0.3, 0.0},
          {"(y + 1)^2 - y^2 - 2*y - 1", 0.0, 0.0}}) {
        const Json run =
            run_ok(first_order("1", "0") + peak_of(value), "--method euler --step 2 --duration 2");
        EXPECT_NEAR(final_value(run, "h.max"), max, 1e-8) << value;
        EXPECT_NEAR(final_value(run, "h.min"), min, 1e-8) << value;
    }
}

TEST(Peaks, CountBothSidesOfAJumpAndNothingAfterAStop) {
    const std::string text = first_order("1", "0") + peak_of("y") +
                             event("rises = 'y - 0.7'\nset = 'y = -2'") +
                             "[[event]]\nat = 1.5\nstop = true\n";
    const Json run = run_ok(text, "--duration 9");
    EXPECT_NEAR(final_value(run, "h.max"), 0.7, 1e-12);
    EXPECT_EQ(final_value(run, "h.min"), -2);
}

TEST(Peaks, RowsShowThemSoFarAndChangeNothing) {
    const std::string options = "--method dopri5 --rtol 1e-9 --duration 5";
    const std::string text = second_order("-x", 0, 1) + peak_of("x");
    const CsvFile rows = rows_of(text, options + " --every 0.01");
    for (std::size_t i = 0; i < rows.rows.size(); ++i)
        EXPECT_NEAR(rows.number(i, "h.max"), std::sin(std::min(rows.number(i, "t"), std::numbers::pi / 2)),
                    1e-8);
    EXPECT_EQ(rows.last("h.min"), final_value(run_ok(text, options), "h.min"));
    EXPECT_EQ(rows.last("x"), final_value(run_ok(second_order("-x", 0, 1), options), "x"));
}

TEST(Peaks, ASweepHasTheirStatistics) {
    const std::string text =
        "[parameters]\nv = 1\n[state.x]\nstart = 0\nvelocity = 'v'\nacceleration = -2\n" + peak_of("x");
    const Json heights =
        run_stepwell("sweep", text, "--vary v=1..3:21 --duration 4 --json").json()["final"]["h.max"];
    EXPECT_NEAR(heights["p50"].number(), 1, 1e-12); // v^2 / 4
    EXPECT_NEAR(heights["max"].number(), 2.25, 1e-12);
}

TEST(Peaks, FollowTheLargestElementOfAnIndexedState) {
    const std::string text =
        "[state.x]\nfor = 'i in 1..3'\nstart = 0\nvelocity = 'i^2'\nacceleration = '-i^2 * x[i]'\n" +
        peak_of("max(abs(x[i]) for i in 1..3)");
    EXPECT_NEAR(final_value(run_ok(text, "--duration 3"), "h.max"), 3, 1e-6); // x[i] = i sin(i t)
}

TEST(Peaks, KeepAValueThatTheNextEventOfTheInstantUndoes) {
    const std::string text = "parameters.v = 100\nstate.x = { start = 0, rate = 1 }\n"
                             "event = [{ at = 1, set = 'x = v' }, { at = 1, set = 'x = 0' }]\n" +
                             peak_of("x");
    EXPECT_EQ(final_value(run_ok(text, "--duration 3"), "h.max"), 100);
    const Json sweep = run_stepwell("sweep", text, "--vary v=10..50:21 --duration 3 --json").json();
    EXPECT_EQ(sweep["final"]["h.max"]["max"].number(), 50);
}

TEST(Peaks, AreRefusedForVectorsAndLeftOutOfAHeaderByName) {
    expect_refused(run_stepwell("run", oscillator() + peak_of("[x, x']"), "--duration 1"), "'peak' is for");
    const Result header = run_stepwell("export", oscillator() + peak_of("x"), "--duration 1");
    EXPECT_THAT(header.err, HasSubstr("no h.max or h.min"));
    EXPECT_THAT(header.out, Not(HasSubstr("h.max")));
}

} // namespace
} // namespace stepwell::test
