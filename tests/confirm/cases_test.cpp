// Models that ordinary error control gets wrong, through the command on default settings. The true values are
// closed forms, or come from SciPy or mpmath in well-scaled variables.
#include "confirm/digits.hpp"
#include "support/command.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <sstream>

namespace stepwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string first_order(std::string_view rate, double start) {
    return fmt::format("[state.y]\nstart = {}\nrate = '{}'\n", start, rate);
}

const std::string predator_and_prey =
    "[state.x]\nstart = 50\nrate = 'x * (1 - y)'\n[state.y]\nstart = 1\nrate = 'y * (x - 1)'\n";

/// Word `place` of the summary's line for `name`.
std::string printed(const Result& result, const std::string& name, int place = 2) {
    const std::size_t line = result.out.find("\n  " + name + " ");
    if (line == std::string::npos)
        throw std::out_of_range("no line for " + name + " in " + result.out + result.err);
    std::istringstream words(result.out.substr(line));
    std::string word;
    for (int i = 0; i <= place; ++i)
        words >> word;
    return word;
}

/// The summary has six right digits or more, and the JSON's error covers the truth, which is known to
/// `doubt`.
void expect_right(const std::string& scenario, const std::string& options, const std::string& column,
                  double truth, double doubt = 0, double share = 5e-7) {
    SCOPED_TRACE(scenario + options);
    const Result summary = run_stepwell("run", scenario, options);
    ASSERT_EQ(summary.status, 0) << summary.err;
    EXPECT_TRUE(has_no_wrong_digit(printed(summary, column), truth, doubt));
    const Json json = run_stepwell("run", scenario, options + " --json").json();
    EXPECT_NEAR(json["final"][column].number(), truth, json["error"][column].number() + doubt);
    EXPECT_LE(json["error"][column].number(), share * std::abs(truth));
    EXPECT_TRUE(json["trusted_until"].is_null());
}

TEST(Confirmed, BallsThatHaveComeToRestAreKnownToBeStill) {
    const Result summary = run_stepwell("run", R"(
        state.a = { start = [0.3, 0.3], acceleration = [0, -10], radius = 0.3 }
        state.b = { start = [0.8, 1.5], acceleration = [0, -10], radius = 0.3 }
        contact = [{ among = ["a", "b"], restitution = 0.5 },
                   { body = ["a", "b"], plane = { point = [0, 0], normal = [1, 0] }, restitution = 0.5 },
                   { body = ["a", "b"], plane = { point = [1.2, 0], normal = [-1, 0] }, restitution = 0.5 },
                   { body = ["a", "b"], plane = { point = [0, 0], normal = [0, 1] }, restitution = 0.5 }])",
                                        "--duration 5");
    EXPECT_EQ(printed(summary, "b'.y"), "0");
    EXPECT_THAT(summary.out, Not(HasSubstr("known until")));
}

TEST(Confirmed, AFaintVibrationThatBothRunsLoseStaysInTheError) {
    const Json json =
        run_stepwell("run",
                     R"toml(state.x = { start = 1, acceleration = "-1e10 * (x - cos(t)) - x' / 1000" })toml",
                     "--duration 10 --rtol 1e-8 --json")
            .json();
    EXPECT_NEAR(json["final"]["x'"].number(), (1e-5 * std::exp(-0.005) * std::sin(1e6)) - std::sin(10.0),
                json["error"]["x'"].number());
}

TEST(OwnSize, AnUnstableTrialGivesNoFloor) {
    for (const char* options : {"--set k=1e9 --precision float", "--set k=1e10", "--set k=1e12"}) {
        const CsvFile rows =
            run_stepwell("run", R"toml(parameters.k = 1
            state.x = { start = 1, rate = "-k * (x - cos(t))" }
            outputs.o = { value = "x", peak = true })toml",
                         fmt::format("--duration 10 --confirm=false --every 1 -o - {}", options))
                .csv();
        EXPECT_NEAR(rows.last("o.max"), 1, 1e-3) << options;
        for (std::size_t i = 0; i < rows.rows.size(); ++i)
            EXPECT_NEAR(rows.number(i, "x"), std::cos(rows.number(i, "t")), 1e-4) << options;
    }
}

TEST(OwnSize, ACapacitorOfOnePicocoulomb) {
    const std::string capacitor =
        "[state.q]\nstart = '1 pC'\nunit = 'pC'\nrate = '-q / 1[ns]'\n[run]\nduration = '20 ns'\n";
    expect_right(capacitor, "", "q", std::exp(-20));
    const CsvFile rows = run_stepwell("run", capacitor, "--every 0.05ns -o -").csv();
    ASSERT_EQ(rows.rows.size(), 401U);
    for (std::size_t i = 0; i < rows.rows.size(); ++i)
        EXPECT_NEAR(rows.number(i, "q") / std::exp(-1e9 * rows.number(i, "t")), 1, 1e-6);
}

TEST(OwnSize, APopulationThatDipsComesBack) {
    expect_right(predator_and_prey, "--duration 100", "x", 1.8678916e-3, 5e-11);
    expect_right(predator_and_prey, "--duration 100", "y", 1.902878e-18, 5e-25);
    expect_right(first_order("(t - 10) * y", 1), "--duration 20", "y", 1);
    expect_right(first_order("(t - 30) * y", 1), "--duration 60", "y", 1);
}

TEST(OwnSize, StiffChemistryInSmallUnits) {
    expect_right("parameters = { k1 = '0.04 1/s', k2 = '3e7 L/(nmol s)', k3 = '1e4 L/(nmol s)' }\n"
                 "state.A = { start = '1 nmol/L', unit = 'nmol/L', rate = '-k1 * A + k3 * B * C' }\n"
                 "state.B = { start = '0 nmol/L', rate = 'k1 * A - k3 * B * C - k2 * B^2' }\n"
                 "state.C = { start = '0 nmol/L', rate = 'k2 * B^2' }\n",
                 "--duration 40", "A", 0.7158270687, 5e-11);
}

TEST(OwnSize, RoundingNoiseDoesNotStallARun) {
    const std::string model = "state.x = { start = 3, acceleration = \"-40 * (x - 1.3) - 2 * x'\" }\n"
                              "state.noise = { start = 0, rate = 'sin(t)^2 + cos(t)^2 - 1' }\n"
                              "state.diode = { start = 1, rate = '1 - exp(diode)' }\n";
    expect_right(model, "--duration 200", "x", 1.3, 1e-16);
    EXPECT_LT(run_stepwell("run", model, "--duration 200 --json").json()["steps"].number(), 20'000);
}

TEST(OwnSize, AGivenAtolStillApplies) {
    const Json loose =
        run_stepwell("run", first_order("-y", 1e-12), "--duration 20 --rtol 1e-8 --atol 1e-10 --json").json();
    EXPECT_LT(loose["steps"].number(), 10);
    const double off = std::abs(loose["final"]["y"].number() - (1e-12 * std::exp(-20)));
    EXPECT_GE(loose["error"]["y"].number(), off);
}

TEST(NarrowFeatures, APulseIsFoundAtAnyCentreAndWidth) {
    for (const auto& [centre, width] : {std::pair{50.0, 0.05}, {3.21, 1e-3}, {77.7, 1e-6}, {99.0, 1e-6}}) {
        const double area = width * std::sqrt(std::numbers::pi) * std::exp(2.5e-5 * width * width);
        const std::string pulse =
            first_order(fmt::format("-0.01 * y + exp(-((t - {}) / {})^2)", centre, width), 0);
        const double truth = area * std::exp(-0.01 * (100 - centre));
        // The time itself is rounded to a hundred-millionth of the narrowest.
        expect_right(pulse, "--duration 100", "y", truth, 1e-15 * truth,
                     std::max(5e-7, 1e-14 * centre / width * 2));
        const CsvFile rows =
            run_stepwell("run", pulse, "--duration 100 --every 100 --columns y.reference -o -").csv();
        EXPECT_NEAR(rows.last("y.reference") / truth, 1, 1e-6);
    }
}

TEST(NarrowFeatures, SoIsOneThatStartsTheRunOrRepeats) {
    expect_right(first_order("1e12 * t * exp(-1e6 * t)", 1), "--duration 100", "y", 2);
    // 2 pi exp(-k) I0(k) a period, by its asymptotic series.
    const double period = std::sqrt(2 * std::numbers::pi / 1e6) * (1 + (1 / 8e6));
    expect_right(first_order("exp(1e6 * (sin(t) - 1))", 1), "--duration 20*pi", "y", 1 + (10 * period),
                 1e-14);
}

TEST(NarrowFeatures, ATriggersSpikeFiresWithAnyStep) {
    const std::string model = "state.x = { start = -3, rate = 1 }\n"
                              "[[event]]\nfalls = '0.5 - exp(-(x / 1e-3)^2)'\nstop = true\n";
    for (const char* options : {"", "--method rk4 --step 0.7"}) {
        const Json json = run_stepwell("run", model, fmt::format("--duration 10 --json {}", options)).json();
        EXPECT_NEAR(json["t"].number(), 3 - (1e-3 * std::sqrt(std::numbers::ln2)), 1e-12) << options;
    }
}

TEST(NarrowFeatures, ABarrierTurnsEveryMemberBack) {
    const std::string barrier = "parameters.v = 1\nstate.x = { start = -3, velocity = 'v', acceleration = "
                                "'2e6 * x * exp(-1e6 * x^2)' }\n";
    expect_right(barrier, "--duration 10", "x'", -1);
    const CsvFile members = run_stepwell("sweep", barrier, "--duration 10 --vary v=0.5..1.3:100 -o -").csv();
    for (std::size_t i = 0; i < 100; ++i)
        EXPECT_NEAR(members.number(i, "x'"), -members.number(i, "v"), 1e-6);
}

TEST(NarrowFeatures, InversePowersAreFound) {
    expect_right("state.x = { start = -1000, velocity = 1, acceleration = '12 / x^13' }\n", "--duration 1e4",
                 "x'", -1);
    const std::string pass = "state.r = { start = [-3, 1e-4], velocity = [1, 0], acceleration = [0, 0] }\n";
    const double after = 1 + (5 * std::numbers::pi / 16);
    expect_right(pass + first_order("1e-28 / norm(r)^8", 1), "--duration 100", "y", after, 1e-15);
    expect_right(pass + first_order("1e4 * (1e-4 / norm(r))^8", 1), "--duration 100", "y", after, 1e-15);
    expect_right(first_order("1e4 * sin(atan2(1e-4, t - 37.3))^8", 1), "--duration 100", "y", after, 1e-15);
}

TEST(NarrowFeatures, SwitchesWithinATriggerAreFollowed) {
    const std::string notch =
        "table.f = { x = { values = [0, 70, 70.1, 70.2, 1e5] }, y = { values = [1, 1, -1, 1, 1] } }\n";
    for (const auto& [trigger, time] : {std::pair{"falls = 'if(y > 70 and y < 70.1, -1, 1)'", 70.0},
                                        {"falls = 'min(abs(y - 70) - 0.1, 1)'", 69.9},
                                        {"falls = 'f(y)'", 70.05},
                                        {"becomes = 'y > 70 and y < 70.001 or 1e-9 * t > 1'", 70.0}}) {
        for (const char* options : {"--confirm=false", "--method rk4 --step 13"}) {
            const std::string model =
                fmt::format("{}{}[[event]]\n{}\nstop = true\n", notch, first_order("1", 0), trigger);
            const Json json =
                run_stepwell("run", model, fmt::format("--duration 1e4 --json {}", options)).json();
            EXPECT_NEAR(json["t"].number(), time, 1e-9) << trigger << options;
        }
    }
}

TEST(OwnSize, RowsAtTheStabilityLimitAreAsGoodAsTheSteps) {
    const CsvFile rows =
        run_stepwell("run", first_order("20 * (2 - y)", 1), "--duration 100 --every 0.01 -o -").csv();
    double worst = 0;
    for (std::size_t i = 0; i < rows.rows.size(); ++i)
        worst = std::max(worst, std::abs(rows.number(i, "y") - (2 - std::exp(-20 * rows.number(i, "t")))));
    EXPECT_LT(worst, 10 * 2e-8); // ten times the tolerance
}

TEST(OwnSize, RepeatedFastDecaysNeedNoTightening) {
    const std::string filter = first_order("(if(mod(t, 1) < 0.5, 1, 0) - y) / 1e-4", 0);
    expect_right(filter, "--duration 5.25", "y", 1);
    EXPECT_EQ(run_stepwell("run", filter, "--duration 5.25 --json").json()["rtol"].number(), 1e-8);
}

TEST(Confirmed, PrintsNoDigitThatCancellationHasTaken) {
    const std::string speed = "state.v = { start = 300, rate = 0 }\n";
    const std::string lag = "1 - sqrt(1 - (v / 3e8)^2)";
    const Result clock = run_stepwell("run", speed + first_order(lag, 0) + "[outputs]\nlag = '" + lag + "'\n",
                                      "--duration 1e9");
    EXPECT_TRUE(has_no_wrong_digit(printed(clock, "y"), 5e-4, 1e-15));
    EXPECT_TRUE(has_no_wrong_digit(printed(clock, "lag"), 5e-13, 1e-24));
    const Result growth = run_stepwell("run", first_order("exp(y) - 1", 1e-18), "--duration 10");
    EXPECT_TRUE(has_no_wrong_digit(printed(growth, "y"), 1e-18 * std::exp(10)));
}

TEST(Confirmed, WhatSymmetryHoldsStillIsZero) {
    const Result result =
        run_stepwell("run",
                     "state.a = { start = -1.5, acceleration = '3 * (b - a - 1)' }\n"
                     "state.b = { start = 0, acceleration = '3 * (c - b - 1) - 3 * (b - a - 1)' }\n"
                     "state.c = { start = 1.5, acceleration = '-3 * (c - b - 1)' }\n",
                     "--duration 10");
    EXPECT_EQ(printed(result, "b"), "0");
    EXPECT_TRUE(has_no_wrong_digit(printed(result, "c"), 1 + (0.5 * std::cos(10 * std::sqrt(3)))));
    EXPECT_LE(last_place(printed(result, "c")), 1.01e-6);
}

TEST(Confirmed, CountsTheRoundingOfALateEnd) {
    const Result result = run_stepwell("run", first_order("-1000 * y", 1), "--start 1.7e9 --duration 0.01");
    EXPECT_TRUE(has_no_wrong_digit(printed(result, "y"), std::exp(-10)));
    EXPECT_NE(printed(result, "y"), "unknown");
}

TEST(Confirmed, NeverTurnsAGoodRunIntoAFailure) {
    EXPECT_EQ(run_stepwell("run", "state.x = { start = 2, acceleration = \"1e6 * (1 - x^2) * x' - x\" }\n",
                           "--duration 3e6")
                  .status,
              0);
}

TEST(HonestFailures, TwoTanksComeLevelAndStaySo) {
    for (const std::string root : {"sqrt(abs(a - b))", "abs(a - b)^0.54"}) {
        // The second has twice the area, and then both drain at the same relative rate.
        const Result level = run_stepwell("run", "define.flow = 'sign(a - b) * " + root + R"toml('
            state.a = { start = 3, rate = "-flow - a / 100" }
            state.b = { start = 0, rate = "flow / 2 - b / 100" })toml",
                                          "--duration 2000 --max-steps 1e6 --json");
        EXPECT_EQ(level.json()["status"].text(), "ok");
        EXPECT_NEAR(level.json()["final"]["a"].number() / std::exp(-20.0), 1, 1e-6);
    }
}

TEST(HonestFailures, AGuardedTankEmptiesToo) {
    for (const char* rate : {"-sqrt(max(y, 0))", "if(y > 0, -sqrt(y), 0)"}) {
        const Json json = run_stepwell("run", first_order(rate, 2), "--duration 10 --json").json();
        EXPECT_EQ(json["status"].text(), "ok");
        EXPECT_NEAR(json["final"]["y"].number(), 0, 1e-20);
    }
}

TEST(Confirmed, CloseEncountersPrintNoWrongDigit) {
    const Result three = run_stepwell("run", R"toml(
        define."pull(from, to)" = "(to - from) / norm(to - from)^3"
        state.a = { start = [1, 3], acceleration = "4 * pull(a, b) + 5 * pull(a, c)" }
        state.b = { start = [-2, -1], acceleration = "3 * pull(b, a) + 5 * pull(b, c)" }
        state.c = { start = [1, -1], acceleration = "3 * pull(c, a) + 4 * pull(c, b)" })toml",
                                      "--duration 70");
    EXPECT_TRUE(has_no_wrong_digit(printed(three, "a.x"), 6.9334636, 5e-8));
    EXPECT_TRUE(has_no_wrong_digit(printed(three, "a.y"), 20.2618043, 5e-8));

    const Result plunge = run_stepwell("run", R"toml(
        state.r = { start = [1, 0], velocity = [0, 1e-4], acceleration = "-r / norm(r)^3" }
        outputs.energy = { value = "dot(r', r') / 2 - 1 / norm(r)", conserved = true })toml",
                                       "--duration 10");
    EXPECT_TRUE(has_no_wrong_digit(printed(plunge, "r.x"), 0.03786264, 5e-9));
    EXPECT_TRUE(has_no_wrong_digit(printed(plunge, "energy"), -1 + 5e-9));
}

TEST(Confirmed, ChaosKeepsItsRowsAndEndsUnknown) {
    const Sandbox box;
    const Result summary = box.run("run lorenz --duration 100 -o rows.csv");
    EXPECT_EQ(summary.status, 0);
    EXPECT_EQ(printed(summary, "x"), "unknown");
    EXPECT_THAT(summary.out, HasSubstr("known until t = "));
    EXPECT_EQ(CsvFile(box.read("rows.csv")).last("t"), 100);
    const Json json = box.run("run lorenz --duration 100 --json").json();
    EXPECT_TRUE(json["error"]["x"].is_null());
    // Errors of 1e-12 grow as exp(0.9 t).
    EXPECT_THAT(json["trusted_until"].number(), testing::AllOf(testing::Gt(15), testing::Lt(45)));
}

TEST(Confirmed, BothRunsCannotStickToOneWrongEquilibrium) {
    // The first underflows and the second rounds to 1 on the way; both truly return to their start.
    for (const std::string& model :
         {first_order("(t - 45) * y", 0.5), first_order("(45 - t) * y * (1 - y)", 0.5)}) {
        EXPECT_TRUE(has_no_wrong_digit(printed(run_stepwell("run", model, "--duration 90"), "y"), 0.5));
    }
}

TEST(Confirmed, AGivenToleranceIsKeptAndStillConfirmed) {
    const std::string spring = "state.x = { start = 1, acceleration = '-x' }\n";
    const std::string options = "--duration 100 --method bs3 --rtol 1e-3";
    const Json json = run_stepwell("run", spring, options + " --json").json();
    EXPECT_EQ(json["rtol"].number(), 1e-3);
    const double off = std::abs(json["final"]["x"].number() - std::cos(100));
    EXPECT_GT(off, 1e-3);
    EXPECT_THAT(json["error"]["x"].number(), testing::AllOf(testing::Ge(off), testing::Lt(10 * off)));
    EXPECT_TRUE(has_no_wrong_digit(printed(run_stepwell("run", spring, options), "x"), std::cos(100)));
}

TEST(Confirmed, TheRowsAreThoseOfTheToleranceThatItReports) {
    const std::string options = "--duration 100 --every 10 -o -";
    const double rtol =
        run_stepwell("run", predator_and_prey, "--duration 100 --json").json()["rtol"].number();
    EXPECT_EQ(
        run_stepwell("run", predator_and_prey, options).out,
        run_stepwell("run", predator_and_prey, fmt::format("{} --rtol {} --confirm=false", options, rtol))
            .out);
}

TEST(Confirmed, CanBeTurnedOffAndLeavesFixedStepsAlone) {
    const std::string decay = first_order("-y", 1) + "[run]\nduration = 1\n";
    EXPECT_FALSE(run_stepwell("run", decay, "--json --confirm=false").json().contains("error"));
    EXPECT_FALSE(run_stepwell("run", decay + "confirm = false\n", "--json").json().contains("error"));
    EXPECT_TRUE(
        run_stepwell("run", decay + "confirm = false\n", "--json --confirm").json().contains("error"));
    EXPECT_EQ(printed(run_stepwell("run", decay, "--method euler --step 0.25"), "y"), "0.31640625");
}

TEST(Confirmed, TellsOfAnOutputThatTheEquationsDoNotConserve) {
    const std::string model = first_order("-y", 1) + "[outputs]\nmass = { value = 'y', conserved = true }\n";
    EXPECT_THAT(run_stepwell("run", model, "--duration 1").err, HasSubstr("the equations don't conserve it"));
}

TEST(ConfirmedSweep, ChoosesOneToleranceAndBoundsItsExtremes) {
    const std::string spring = "parameters.w = 1\nstate.x = { start = 1, acceleration = '-w^2 * x' }\n";
    for (const char* members : {"5", "300"}) {
        const std::string options = fmt::format("--method dop853 --duration 500 --vary w=1..2:{}", members);
        const Json json = run_stepwell("sweep", spring, options + " --json").json();
        EXPECT_LT(json["rtol"].number(), 1e-8);
        const Json& x = json["final"]["x"];
        for (const std::string end : {"min", "max"}) {
            EXPECT_NEAR(x[end].number(), std::cos(500 * x[end + "_at"]["w"].number()),
                        x["error"][end].number());
            EXPECT_LT(x["error"][end].number(), 1e-6);
        }
        const Json member = run_stepwell("run", spring, options + " --member 3 --json").json();
        EXPECT_EQ(member["final"]["x"].number(),
                  run_stepwell("sweep", spring, options + " -o -").csv().number(3, "x"));
    }
}

TEST(ConfirmedSweep, OfChaosIsUnknown) {
    EXPECT_EQ(printed(run_stepwell("sweep lorenz --duration 100 --vary rho=28,29"), "x", 1), "unknown");
}

TEST(HonestFailures, ATankEmpties) {
    const std::string tank = "state.h = { start = 2, rate = '-sqrt(2 * 9.81 * h) / 225' }\n";
    const double empty = 450 / std::sqrt(9.81);
    const Result stopped =
        run_stepwell("run", tank + "[[event]]\nfalls = 'h'\nstop = true\n", "--duration 200");
    const std::size_t at = stopped.out.find("stopped at t = ") + 15;
    const std::string time = stopped.out.substr(at, stopped.out.find(' ', at) - at);
    EXPECT_TRUE(has_no_wrong_digit(time, empty)) << stopped.out << stopped.err;
    EXPECT_LE(last_place(time), 1.01e-3);
    EXPECT_EQ(run_stepwell("run", tank, "--duration 200 --json").json()["final"]["h"].number(), 0);
}

TEST(HonestFailures, AnEventFiresWhereTheModelEnds) {
    const Json json =
        run_stepwell("run",
                     "state.x = { start = 3, rate = -1 }\nstate.y = { start = 1, rate = 'sqrt(x - 1)' }\n"
                     "[[event]]\nfalls = 'x - 1'\nstop = true\n",
                     "--duration 5 --json")
            .json();
    EXPECT_EQ(json["status"].text(), "stopped");
    EXPECT_NEAR(json["t"].number(), 2, 1e-9);
}

TEST(HonestFailures, ALayerThinnerThanTheTimesRoundingIsCrossed) {
    expect_right(first_order("1e50 / y", 1e6), "--start 1 --duration 1", "y", std::numbers::sqrt2 * 1e25);
}

TEST(HonestFailures, ARocketLiftsOffAtATablesFirstKnot) {
    expect_right(R"toml(
        table.rho = { x = { values = [0, 1000] }, y = { values = [1.2, 1.1] }, outside = "hold" }
        state.m = { start = 400, rate = "-2.76 * t" }
        state.h = { start = 0, acceleration = "(6900 * t - rho(h) * h'^2) / m - 9.81" }
        contact = [{ body = "h", plane = { point = 0, normal = 1 }, restitution = 0 }])toml",
                 "--duration 3", "h", 40.529817, 5e-7);
}

TEST(HonestFailures, NewtonFindsTheStepsOfAStiffPendulum) {
    const std::string pendulum =
        "state.a = { start = [0.1, 0], acceleration = '[0, -9.81] - 1e5 * (norm(a) - 0.1) * a / norm(a)' }\n";
    for (const char* method : {"backward-euler", "implicit-midpoint"}) {
        for (const int rate : {60, 120, 240, 480}) {
            const Result result = run_stepwell(
                "run", pendulum, fmt::format("--method {} --step {}Hz --duration 5", method, rate));
            EXPECT_EQ(result.status, 0) << method << " at " << rate << ": " << result.err;
        }
    }
}

TEST(HonestFailures, ModStaysWithinItsDivisor) {
    const std::string model = first_order("sqrt(mod(t, 0.1))", 0) +
                              "[outputs]\nrest = 'mod(t, 0.1)'\ntiny = 'mod(-1e-20 * t, 3)'\n";
    const CsvFile rows = run_stepwell("run", model, "--method rk4 --step 0.01 --duration 2 -o -").csv();
    ASSERT_EQ(rows.rows.size(), 201U);
    EXPECT_THAT(rows.column("rest"), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(0.1))));
    EXPECT_THAT(rows.column("tiny"), testing::Each(testing::Lt(3)));
    expect_right(first_order("sqrt(mod(t, 0.1))", 0), "--duration 2", "y", 20 * std::pow(0.1, 1.5) / 1.5,
                 1e-15);
}

TEST(HonestFailures, ASingularityIsToldInTheUsersUnits) {
    const Result result = run_stepwell(
        "run", "state.q = { start = '1 pC', unit = 'pC', rate = 'q^2 / 1[pC s]' }\n", "--duration 2");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(" pC: the solution blows up"));
    EXPECT_THAT(result.err, Not(HasSubstr("loosen")));
    EXPECT_EQ(printed(result, "q"), "unknown");
}

TEST(HonestFailures, ALooseToleranceThatStepsOverAPoleIsNotConfirmed) {
    const Result result =
        run_stepwell("run", first_order("1 / (1 - t)", 0), "--method tsit5 --duration 2 --rtol 1e-2");
    EXPECT_EQ(printed(result, "y"), "unknown");
}

std::vector<double> firing_times(const std::string& model, const std::string& options) {
    std::vector<double> times;
    const Json json = run_stepwell("run", model, options + " --json").json();
    for (const Json& event : json["events"].items())
        if (event["name"].text() == "cold")
            times.push_back(event["t"].number());
    return times;
}

TEST(Becomes, FiresByMotionByASetAndAtTheStart) {
    const std::string cold = "[[event]]\nname = 'cold'\nbecomes = 'y < 19'\n";
    for (const std::string options : {"--duration 5", "--duration 5 --method rk4 --step 0.3"}) {
        const auto expect_times = [&](const std::string& model, const std::vector<double>& times) {
            EXPECT_THAT(firing_times(model, options), testing::Pointwise(testing::DoubleNear(1e-12), times))
                << model << options;
        };
        expect_times(first_order("-1", 21) + cold, {2});
        expect_times(first_order("-1", 19) + cold, {0});
        expect_times(first_order("1", 10) + cold, {0});
        expect_times(first_order("0", 21) + cold + "[[event]]\nat = 1\nset = 'y = 5'\n", {1});
        expect_times(first_order("-1", 18) + cold + "set = 'y = 21'\n", {0, 2, 4});
        expect_times(first_order("-1", 21) +
                         "[[event]]\nname = 'cold'\nbecomes = 'y < 19 and y > 18.999 or t >= 4'\n",
                     {2, 4});
    }
}

TEST(Becomes, RefusesAnEqualityThatMotionWouldPass) {
    const auto event = [](const std::string& condition) {
        return first_order("1", 0) + "[[event]]\nname = 'cold'\nbecomes = '" + condition + "'\n";
    };
    EXPECT_THAT(run_stepwell("run", event("t > 1 and 2 * y == 3"), "--duration 5").err, HasSubstr("crosses"));
    EXPECT_THAT(firing_times(event("floor(y) == 3"), "--duration 5"),
                testing::ElementsAre(testing::DoubleNear(3, 1e-9)));
}

TEST(Becomes, ARingOfThemFailsByName) {
    const Result result =
        run_stepwell("run",
                     first_order("0", 1) + "[[event]]\nname = 'up'\nbecomes = 'y < 0'\nset = 'y = 1'\n"
                                           "[[event]]\nname = 'down'\nbecomes = 'y > 0'\nset = 'y = -1'\n",
                     "--duration 1");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("pile up"));
}

TEST(Becomes, IsPointedToWhenACrossingIsSkipped) {
    const std::string falls = "[[event]]\nfalls = 'y - 19'\n";
    const auto said = [](const std::string& model) { return run_stepwell("run", model, "--duration 5").err; };
    EXPECT_THAT(said(first_order("-1", 10) + falls), HasSubstr("becomes = \"y - 19 < 0\""));
    EXPECT_THAT(said(first_order("0", 21) + falls + "[[event]]\nat = 1\nset = 'y = 5'\n"),
                HasSubstr("becomes"));
    EXPECT_EQ(said(first_order("1", 21) + falls), "");
    EXPECT_EQ(said(first_order("20 * cos(t)", 10) + falls), "");
}

} // namespace
} // namespace stepwell::test
