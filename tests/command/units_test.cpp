// Tables, temperatures, `time_unit` and --set, as every command shows them.
#include "command/scenarios.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

using testing::DoubleNear;

/// T = 20 + 70 exp(-t / 10 min) in degC. It is 55 at 10 ln 2 minutes, and x moves a metre a minute.
constexpr std::string_view tea = R"toml(
parameters.room = "20 degC"
state.T = { start = "90 degC", unit = "degC", rate = "(room - T) / 10[min]" }
state.x = { start = "0 m", velocity = "1 m/min", acceleration = 0 }
outputs.F = { value = "T", unit = "degF" }
event = [{ name = "drinkable", falls = "T - 55[degC]" }]
run = { duration = "10 min", time_unit = "min" }
)toml";
constexpr double last_celsius = 20 + (70 / std::numbers::e);
/// Of two Euler steps, each of which halves the excess.
constexpr double euler_celsius = 20 + (70.0 / 4);

Json tea_json(std::string_view command, const std::string& options) {
    return run_stepwell(command, tea, options + " --json").json();
}

TEST(ShownUnits, InARun) {
    const Json run = run_ok(tea, "");
    EXPECT_EQ(run["t"].number(), 10);
    EXPECT_EQ(run["units"]["t"].text(), "min");
    EXPECT_NEAR(final_value(run, "T"), last_celsius, 1e-4);
    EXPECT_NEAR(final_value(run, "F"), (1.8 * last_celsius) + 32, 1e-4);
    EXPECT_NEAR(final_value(run, "x'"), 1, 1e-12);
    EXPECT_THAT(event_times(run), are_near({10 * std::numbers::ln2}, 1e-5));

    const CsvFile rows = rows_of(tea, "--method euler --step 5min --columns t,T,F.reference,F.error");
    EXPECT_THAT(rows.column("t"), ElementsAre(0, 5, 10));
    EXPECT_THAT(rows.column("T"), ElementsAre(90, 55, euler_celsius));
    EXPECT_EQ(rows.number(0, "F.reference"), 194);
    EXPECT_NEAR(rows.last("F.error"), 1.8 * (last_celsius - euler_celsius), 1e-6);
    EXPECT_THAT(run_stepwell("check", tea, "").out, HasSubstr("room = 20 degC"));
}

TEST(ShownUnits, ErrorsAndBoundsHaveNoOffset) {
    const Json run = tea_json("compare", "--method euler --step 5min")["runs"].items().at(0);
    EXPECT_EQ(final_value(run, "T"), euler_celsius);
    EXPECT_NEAR(run["final_error"]["T"].number(), last_celsius - euler_celsius, 1e-6);
    EXPECT_NEAR(run["event_errors"]["drinkable"]["max_error"]["t"].number(), (10 * std::numbers::ln2) - 5,
                1e-6);
    EXPECT_THAT(tea_json("advise", "--method euler --within F=0.5degF")["best"]["error"]["F"].number(),
                DoubleNear(0.375, 0.125));
}

TEST(ShownUnits, InTheSpanOfABudget) {
    EXPECT_THAT(run_stepwell("advise", tea, "--method rk4 --within T=1K").out,
                HasSubstr("from t = 0 min for 10 min"));
}

TEST(ShownUnits, InASweep) {
    const CsvFile grid = run_stepwell("sweep", tea, "--vary room=0degC..20degC:3 -o -").csv();
    EXPECT_THAT(grid.column("room"), ElementsAre(0, 10, 20));
    EXPECT_EQ(grid.last("t"), 10);
    EXPECT_NEAR(grid.number(1, "T"), 10 + (80 / std::numbers::e), 1e-4);

    const Json spread = tea_json("sweep", "--vary 'room=normal(20degC,2degC)' --members 2000")["final"]["T"];
    EXPECT_NEAR(spread["mean"].number(), last_celsius, 0.15);
    EXPECT_NEAR(spread["sd"].number(), 2 * (1 - (1 / std::numbers::e)), 0.1);
}

TEST(TableFiles, AMotorAndAJumpIntegrateExactly) {
    const Sandbox sandbox;
    sandbox.write("x.eng", "; a comment\nX100 29 120 0 0.06 0.12 Maker\n0.1 50\n1 50\n1.1 0\n");
    sandbox.write("log.csv", "0,1\n0.5,NaN\n1,1\n1,3\n1.5,\n2,3\n");
    sandbox.write("s.toml", R"toml(
table.thrust = { x.file = "x.eng", y.file = "x.eng" }
table.flow = { x = { file = "log.csv", column = 1, unit = "s" }, y = { file = "log.csv", column = 2 } }
state.impulse = { start = "0 N s", rate = "thrust(t)" }
state.total = { start = "0 s", rate = "flow(t)" }
run.duration = 2
)toml");
    for (const std::string command : {"run s.toml --json", "run s.toml --json --method rodas5p"}) {
        const Json run = sandbox.run(command).json();
        EXPECT_NEAR(final_value(run, "impulse"), 50, 1e-6);
        EXPECT_NEAR(final_value(run, "total"), 4, 1e-9);
    }
    EXPECT_THAT(sandbox.run("check s.toml").out, HasSubstr("flow (4 rows, 2 missing samples skipped)"));
    EXPECT_EQ(sandbox.run("check s.toml --json").json()["tables"]["flow"]["missing"].number(), 2);
}

TEST(SetOption, ReadsOtherParametersUnlessTheyAreVaried) {
    const std::string scenario = "parameters = { a = 1, b = 1 }\nrun.duration = 0\n" + first_order("0", "b");
    EXPECT_EQ(final_value(run_ok(scenario, "--set 'b=3*a' --set a=2"), "y"), 6);
    expect_refused(run_stepwell("sweep", scenario, "--set 'b=3*a' --vary a=1,2"), "a, which is varied");
}

TEST(HyperbolicFunctions, ReachTheEndsOfTheirRanges) {
    struct Case {
        std::string function;
        double argument;
        std::string precision;
        double expected;
    };
    for (const auto& [function, argument, precision, expected] :
         std::vector<Case>{{"cosh", 710, "double", std::cosh(710.0)},
                           {"sinh", -710, "double", std::sinh(-710.0)},
                           {"asinh", -1e200, "double", std::asinh(-1e200)},
                           {"acosh", 1e300, "double", std::acosh(1e300)},
                           {"cosh", 89, "float", std::cosh(89.0)},
                           {"asinh", 1e20, "float", std::asinh(1e20)}}) {
        const std::string scenario = fmt::format("parameters.p = {}\noutputs.z = '{}(y)'\n{}", argument,
                                                 function, first_order("0", "p"));
        const std::string options = "--method euler --step 1 --duration 1 -o - --precision " + precision;
        const double alone = run_stepwell("run", scenario, options).csv().last("z");
        EXPECT_NEAR(alone / expected, 1, precision == "float" ? 2e-7 : 1e-15) << function;
        EXPECT_EQ(run_stepwell("sweep", scenario, fmt::format("{} --vary p=2,{}", options, argument))
                      .csv()
                      .last("z"),
                  alone);
    }
}

} // namespace
} // namespace stepwell::test
