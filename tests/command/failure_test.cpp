// A run that can't go on says when, in which variable and what to do, and keeps its rows.
#include "command/scenarios.hpp"

#include <stepwell/catalogue.hpp>

#include <cmath>

namespace stepwell::test {
namespace {

using testing::ContainsRegex;

std::vector<std::string> first_order_pairs() {
    std::vector<std::string> names;
    for (const MethodInfo& method : catalogue)
        if (method.error_controlled() && !method.second_order_only)
            names.emplace_back(method.name);
    return names;
}

constexpr std::string_view robertson = R"([state.a]
start = 1
rate = "-0.04*a + 1e4*b*c"
[state.b]
start = 0
rate = "0.04*a - 1e4*b*c - 3e7*b^2"
[state.c]
start = 0
rate = "3e7*b^2"
)";

TEST(Failure, ABlowUpEndsAtItsSingularity) {
    for (const std::string& method : first_order_pairs()) {
        const Json run = run_failing(first_order("y^2", "1"), "--duration 2 --rtol 1e-6 --method " + method);
        EXPECT_NEAR(run["t"].number(), 1, 1e-4) << method;
        EXPECT_LT(run["evaluations"].number(), 1e5) << method;
        EXPECT_THAT(run["message"].text(), ContainsRegex("t = (1|0.9999)"));
        EXPECT_THAT(run["message"].text(), ContainsRegex("\\by\\b"));
    }
}

TEST(Failure, ANanStartIsRefused) {
    const std::string scenario = "[parameters]\np = 1\n" + first_order("1", "sqrt(p)");
    const Result result = run_stepwell("run", scenario, "--duration 1 --set p=-1");
    expect_refused(result, "start");
    EXPECT_THAT(result.err, ContainsRegex("\\by\\b"));
    expect_refused(run_stepwell("check", scenario, "--set p=-1"), "start");
}

TEST(Failure, ARateThatTurnsNanIsNamedAndTheRowsAreKept) {
    const std::string scenario = "[state.first]\nstart = 0\nrate = 1\n"
                                 "[state.second]\nstart = 0\nrate = 'sqrt(0.5 - t)'\n"
                                 "[state.third]\nstart = 0\nrate = 1\n";
    for (const std::string method : {"--method rk4 --step 0.125", "--method dopri5", "--method rodas5p"}) {
        const Sandbox sandbox;
        sandbox.write("nan.toml", scenario);
        const Result result = sandbox.run("run nan.toml --duration 1 -o rows.csv " + method);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, testing::AllOf(HasSubstr("second"), Not(HasSubstr("third")))) << method;
        const CsvFile rows(sandbox.read("rows.csv"));
        EXPECT_NEAR(rows.last("t"), 0.5, 1e-6) << method;
        EXPECT_THAT(rows.column("second"), testing::Each(Not(testing::IsNan())));
    }
}

TEST(Failure, ATrialStepIntoNanIsRetried) {
    for (const std::string& method : first_order_pairs()) {
        const Json run =
            run_ok(first_order("-sqrt(y)", "1"), "--duration 1.9 --first-step 1.9 --method " + method);
        EXPECT_NEAR(final_value(run, "y"), 0.0025, 1e-7) << method;
    }
}

TEST(Failure, NoAbsoluteToleranceOnAVariableThatStaysZero) {
    const Json run =
        run_ok(first_order("-y", "1") + "[state.z]\nstart = 0\nrate = 0\n", "--duration 1 --atol 0");
    EXPECT_NEAR(final_value(run, "y"), std::exp(-1.0), 1e-8);
    EXPECT_EQ(final_value(run, "z"), 0);
}

TEST(Failure, NothingHappeningTakesFewSteps) {
    for (const std::string& method : first_order_pairs())
        EXPECT_LT(run_ok(first_order("0", "1"), "--duration 1e6 --method " + method)["steps"].number(), 50)
            << method;
}

TEST(Failure, TheModelIsNeverEvaluatedOutsideTheSpan) {
    for (const std::string& method : first_order_pairs()) {
        // Outside, the rate is NaN, which would show as a rejected step.
        const Json run = run_ok(first_order("1 + 1e-30 * sqrt((t + 1e-15) * (1e-3 + 1e-15 - t))", "1"),
                                "--duration 1e-3 --method " + method);
        EXPECT_EQ(run["rejected"].number(), 0) << method;
        EXPECT_NEAR(final_value(run, "y"), 1.001, 1e-14);
    }
}

TEST(Failure, StiffnessIsNamedWithItsRemedy) {
    const Json run = run_failing(robertson, "--duration 1e11 --method dopri5");
    EXPECT_THAT(run["message"].text(), testing::AllOf(HasSubstr("stiff"), HasSubstr("rodas5p")));
    EXPECT_LT(run["steps"].number(), 1e6);
}

TEST(Failure, WithNoMethodNamedAStiffModelIsSolvedAndTheChoiceIsSaid) {
    const Json run = run_ok(robertson, "--duration 40");
    EXPECT_EQ(run["method"].text(), "rodas5p");
    EXPECT_NEAR(final_value(run, "a"), 0.7158270687, 1e-6); // Hairer and Wanner's value
    EXPECT_THAT(run_stepwell("run", robertson, "--duration 40").out,
                ContainsRegex("rodas5p \\(chosen automatically\\).*stiff"));
    EXPECT_THAT(run_stepwell("run", oscillator(), "--duration 1 -o -").err,
                HasSubstr("chosen automatically"));
}

TEST(Failure, OneMemberFailsAlone) {
    std::string starts;
    for (int i = 0; i < 1000; ++i)
        starts += fmt::format("{}{},", i == 500 ? "1," : "", -i / 999.0);
    starts.pop_back();
    const std::string scenario = "[parameters]\ny0 = 0\n" + first_order("y^2", "y0");
    const std::string options = "--method rk4 --step 0.01 --duration 2 -o - --vary y0=";
    const Result result = run_stepwell("sweep", scenario, options + starts + " --threads 1");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("member 500 (y0 = 1)"));
    EXPECT_EQ(run_stepwell("sweep", scenario, options + starts + " --threads 3").out, result.out);

    const CsvFile rows = result.csv();
    ASSERT_EQ(rows.rows.size(), 1001U);
    EXPECT_EQ(rows.cell(500, "status"), "failed");
    EXPECT_NEAR(rows.number(500, "t"), 1.03, 1e-12);
    EXPECT_EQ(rows.cell(500, "y"), "");
    for (std::size_t i = 0; i < rows.rows.size(); i += i == 499 ? 2 : 1)
        EXPECT_NEAR(rows.number(i, "y"), rows.number(i, "y0") / (1 - (2 * rows.number(i, "y0"))), 1e-9);
    EXPECT_EQ(run_stepwell("sweep", scenario, options + rows.cell(501, "y0")).csv().cell(0, "y"),
              rows.cell(501, "y"));
}

TEST(Failure, ALengthWithNoDerivativeAtRest) {
    const Json run = run_ok("[state.r]\nstart = [0, 0]\nacceleration = \"[0, -10] - 0.1 * norm(r') * r'\"\n",
                            "--method rodas5p --duration 2 --rtol 1e-11 --atol 1e-12");
    EXPECT_NEAR(final_value(run, "r.y"), -13.250027474, 1e-9);
}

TEST(Failure, ABlowUpIsExplainedByTheStepsLimit) {
    const std::string scenario = second_order("-3600 * x - 120 * x'", 1, 0);
    const std::string options = "--method semi-implicit-euler --step '60 Hz' --duration ";
    const Result finite = run_stepwell("run", scenario, options + "1");
    EXPECT_EQ(finite.status, 0); // watching a method diverge is a lesson
    EXPECT_THAT(finite.err, HasSubstr("limit of 13.8 ms, set by x"));
    EXPECT_THAT(run_failing(scenario, options + "100")["message"].text(), HasSubstr("limit of 13.8 ms"));
    EXPECT_EQ(run_stepwell("run", first_order("y", "1"), "--method rk4 --step 0.1 --duration 20").err, "");
}

TEST(Failure, TooManyStepsAreRefusedOrFail) {
    expect_refused(run_stepwell("run spring --step 1e-12"), "--max-steps");
    expect_refused(run_stepwell("run spring --max-steps 99"), "--max-steps");
    EXPECT_EQ(run_stepwell("run spring --max-steps 100").status, 0);
    EXPECT_THAT(run_failing(oscillator(), "--method dopri5 --duration 100 --max-steps 20")["message"].text(),
                HasSubstr("--max-steps"));
}

} // namespace
} // namespace stepwell::test
