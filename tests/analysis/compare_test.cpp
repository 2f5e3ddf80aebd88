// Expected values are analytic, or were computed independently in double precision.
#include "analysis/models.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::test {
namespace {

TEST(Compare, SpringErrors) {
    const Json result = answer("compare spring --step 0.1,0.05");
    EXPECT_EQ(result["reference"].text(), "exact");
    EXPECT_EQ(result["units"]["x"].text(), "px");
    const double largest[] = {104.109125, 33.221313, 6.370906, 0.406550};
    const double evaluations[] = {100, 200, 400, 800};
    ASSERT_EQ(result["runs"].size(), 4U);
    for (std::size_t i = 0; i < 4; ++i) {
        EXPECT_NEAR(result["runs"][i]["max_error"]["x"].number(), largest[i], 1e-6);
        EXPECT_EQ(result["runs"][i]["evaluations"].number(), evaluations[i]);
    }
}

TEST(Compare, TheTablesShowTheStatesWithTheLargestErrors) {
    // The pluck has no time to reach the ends, whose tiny motions are all error.
    const std::string string = plucked_string(41, "1");
    const std::string options = "--method verlet --step 0.1 --duration 0.5";
    const std::string table = run_stepwell("compare", string, options).out;
    for (const char* words : {"max error u19", "max error u20", "max error u21", "3 of 41 states"})
        EXPECT_TRUE(says(table, words));
    EXPECT_TRUE(says(run_stepwell("converge", string, options).out, "error u20"));
}

TEST(Compare, NoRunHidesTheWorstStateOfAnother) {
    // Euler's method is worst at a, b and c, which Verlet's follows exactly.
    std::string falling = "[state.x]\nstart = 1\nacceleration = '-0.01 * x'\n";
    for (const std::string name : {"a", "b", "c"})
        falling += "[state." + name + "]\nstart = 0\nacceleration = -10\n";
    const std::string table =
        run_stepwell("compare", falling, "--method euler,verlet --step 0.1 --duration 1").out;
    EXPECT_TRUE(says(table, "max error a"));
    EXPECT_TRUE(says(table, "max error x"));
}

TEST(Compare, EnergyRatios) {
    const Json runs = answer("compare energy")["runs"];
    EXPECT_NEAR(of_method(runs, "euler")["ratio"]["energy"]["final"].number(), std::pow(1.0025, 400), 1e-9);
    const Json wobble = of_method(runs, "semi-implicit-euler")["ratio"]["energy"];
    EXPECT_NEAR(wobble["min"].number(), 0.975610, 1e-6);
    EXPECT_NEAR(wobble["max"].number(), 1.025641, 1e-6);
    EXPECT_NEAR(of_method(runs, "verlet")["ratio"]["energy"]["min"].number(), 0.999375, 1e-6);
    EXPECT_NEAR(answer("compare damped")["runs"][0]["ratio"]["energy"]["final"].number(), 0.002722160, 1e-9);
    EXPECT_TRUE(says(run_stepwell("compare energy").out, "+171%"));
}

TEST(Compare, ImplicitMethodsAndEnergy) {
    const Json runs =
        answer("compare energy --method backward-euler,implicit-midpoint --step 0.1 --duration 10")["runs"];
    EXPECT_NEAR(runs[0]["ratio"]["energy"]["final"].number(), std::pow(1.01, -100), 1e-12);
    EXPECT_NEAR(runs[1]["ratio"]["energy"]["final"].number(), 1, 1e-13);
}

// In 0.05 s the bullet flies 15 m, of which 8.1 m should have been back from the wall.
TEST(Compare, TunnellingIsAnError) {
    const Json run = answer("compare thin-wall")["runs"][0];
    EXPECT_NEAR(run["final_error"]["naive"].number(), 2 * 8.1, 1e-9);
    EXPECT_LT(run["final_error"]["swept"].number(), 1e-9);
    EXPECT_EQ(run["event_errors"]["overlap"]["count"].number(), 0);
    EXPECT_EQ(run["event_errors"]["overlap"]["reference_count"].number(), 1);
}

TEST(Compare, OrbitErrorsAreDistances) {
    const Json runs = answer("compare orbit --step 10 --duration 6000")["runs"];
    EXPECT_NEAR(of_method(runs, "euler")["final_error"]["r"].number(), 4349591.2, 0.1);
    EXPECT_NEAR(of_method(runs, "midpoint")["final_error"]["r"].number(), 2990.306, 1e-3);
    EXPECT_NEAR(of_method(runs, "rk4")["final_error"]["r"].number(), 0.014357, 1e-6);
    const Json energy = of_method(runs, "euler")["ratio"]["energy"]; // negative, and rising
    EXPECT_LT(energy["min"].number(), energy["max"].number());
}

TEST(Compare, ANumericalReferenceGivesTheSameErrors) {
    const Json result = answer("compare", "[state.x]\nstart = 80\nacceleration = '-40 * x'\n",
                               "--method rk4 --step 0.1 --duration 10");
    EXPECT_EQ(result["reference"].text(), "numerical");
    EXPECT_NEAR(result["runs"][0]["max_error"]["x"].number(), 6.370906, 1e-6);
    EXPECT_LT(result["reference_error"]["x"].number(), 1e-8);
}

TEST(Compare, AWrongFormulaIsReported) {
    const Result result =
        run_stepwell("compare", oscillator + "exact = 'cos(2 * t)'\n", "--duration 1 --json");
    EXPECT_EQ(result.json()["reference"].text(), "numerical");
    EXPECT_TRUE(says(result.err, "doesn't satisfy the equations"));
}

TEST(Compare, EventErrors) {
    const Json runs = answer("compare projectile")["runs"];
    const Json euler = of_method(runs, "euler")["event_errors"]["landing"];
    EXPECT_NEAR(euler["max_error"]["r"].number(), 55.4247 - 55.174911046, 1e-4);
    EXPECT_EQ(euler["reference_count"].number(), 1);
    EXPECT_LT(of_method(runs, "verlet")["event_errors"]["landing"]["max_error"]["t"].number(), 1e-12);
}

TEST(Compare, AnImpactOnAStepsEndIsNoErrorInVelocity) {
    const Json run =
        answer("compare", dropped_ball("1"), "--method verlet --step 0.25 --duration 9")["runs"][0];
    EXPECT_LT(run["max_error"]["y'"].number(), 1e-9);
    EXPECT_LT(run["event_errors"]["floor"]["max_error"]["t"].number(), 1e-9);
    EXPECT_LT(run["deepest_penetration"].number(), 1e-9);
}

TEST(Compare, AnEventAtEveryStepHidesNoError) {
    const std::string kicked =
        decay + "[state.n]\nstart = 0\nheld = true\n[[event]]\nevery = 0.1\nset = ['n = n + 1']\n";
    const Json run = answer("compare", kicked, "--method euler --step 0.1 --duration 1")["runs"][0];
    EXPECT_NEAR(run["max_error"]["y"].number(), std::exp(-1.0) - std::pow(0.9, 10), 1e-10);
    EXPECT_EQ(run["max_error"]["n"].number(), 0);
}

TEST(Compare, ListsImpactsAndPenetration) {
    const std::string text =
        run_stepwell("compare", dropped_ball("0.5"), "--method verlet --step 0.3 --duration 2.6").out;
    EXPECT_TRUE(says(text, "1, 2, 2.5"));
    EXPECT_TRUE(says(text, "deepest penetration"));
}

TEST(Compare, RefusedAndBlownUpMethodsAreRows) {
    const std::string options = "--method semi-implicit-euler,pefrl,rk4 --step 60Hz --duration 1";
    const Result result = run_stepwell("compare", tight_spring, options);
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(
        says(result.out, "a step of 16.7 ms (60 Hz) is above this method's limit of 13.8 ms, set by x"));
    const Json runs = answer("compare", tight_spring, options)["runs"];
    EXPECT_NEAR(runs[0]["final"]["x"].number(), 9.6e11, 0.05e11);
    EXPECT_TRUE(runs[0]["blew_up"].boolean());
    EXPECT_EQ(runs[1]["status"].text(), "refused");
    EXPECT_FALSE(runs[2]["blew_up"].boolean());
}

TEST(Compare, ABriefPeakIsNoBlowUp) {
    EXPECT_FALSE(answer("compare robertson")["runs"][0]["blew_up"].boolean());
}

TEST(Compare, TheStepIsNotBlamedForASingularity) {
    const Json result = answer("compare", singular, "--method rk4 --step 0.01 --duration 2");
    const Json& run = result["runs"][0];
    EXPECT_EQ(run["status"].text(), "failed");
    EXPECT_FALSE(contains(run["message"].text(), "limit"));
    EXPECT_LT(run["compared_until"].number(), 1);
    EXPECT_TRUE(run["final_error"]["y"].is_null());
}

TEST(Compare, NoErrorIsKnownBeyondChaos) {
    const std::string command = "compare lorenz --method rk4 --step 0.01 --duration 100";
    const Json result = answer(command);
    EXPECT_TRUE(result["runs"][0]["final_error"]["x"].is_null());
    EXPECT_LE(result["runs"][0]["compared_until"].number(), result["trusted_until"].number());
    EXPECT_TRUE(says(run_stepwell(command).out, "unknown"));
}

TEST(Compare, AnErrorBelowTheReferencesOwnIsOnlyABound) {
    const std::string options = "--method kahan-li8 --step 0.01 --duration 10";
    EXPECT_EQ(answer("compare", oscillator, options)["runs"][0]["unresolved"].size(), 2U);
    EXPECT_TRUE(says(run_stepwell("compare", oscillator, options).out, "< "));
}

TEST(Compare, FloatIsMeasuredAgainstDouble) {
    const std::string command = "compare spring --method rk4 --step 0.001 --precision ";
    EXPECT_LT(answer(command + "double")["runs"][0]["max_error"]["x"].number(), 1e-7);
    const double in_float = answer(command + "float")["runs"][0]["max_error"]["x"].number();
    EXPECT_GT(in_float, 80 * 6e-8); // half a float's spacing
    EXPECT_LT(in_float, 0.1);
}

TEST(Compare, VarySetsAChangeOfModelBesideTheErrors) {
    const Json result = answer("compare falling --method euler --vary a=-10,-8");
    EXPECT_NEAR(result["members"][1]["max_change"]["x"].number(), 1, 1e-12);
    EXPECT_NEAR(result["runs"][1]["max_error"]["x"].number(), 0.4, 1e-12); // a h t / 2
    EXPECT_EQ(result["runs"][1]["parameters"]["a"].number(), -8);
    EXPECT_TRUE(
        says(run_stepwell("compare projectile --vary drag=0,0.2").out, "0.5044 s in t and 21.27 m in r"));
}

TEST(Compare, FilesHoldWhatRunWrites) {
    const Sandbox box;
    for (const std::string options : {"", "--every 0.25 --columns t,x,x.error"}) {
        ASSERT_EQ(box.run("compare spring --out results " + options).status, 0);
        EXPECT_EQ(box.read("results/rk4_0.1.csv"), box.run("run spring --method rk4 -o - " + options).out);
        const CsvFile reference(box.read("results/reference.csv"));
        EXPECT_EQ(reference.column("t"),
                  CsvFile(box.read("results/semi-implicit-euler_0.1.csv")).column("t"));
        EXPECT_NEAR(reference.last("x"), 80 * std::cos(10 * std::sqrt(40.0)), 1e-11);
    }
    EXPECT_EQ(box.exists("results/error.png"), STEPWELL_QT != 0);
}

TEST(Compare, TheReferenceFileEndsAtTheStop) {
    const Sandbox box;
    ASSERT_EQ(box.run("compare projectile --out results").status, 0);
    EXPECT_NEAR(CsvFile(box.read("results/reference.csv")).last("t"), 4.413992884, 1e-9);
}

TEST(Compare, BadInputTouchesNothing) {
    const Sandbox box;
    box.write("model.toml", oscillator);
    for (const std::string options :
         {"spring --step 0.1,0.1", "spring --vary k=1..2:100", "spring --columns nothing",
          "model.toml --method rk4 --duration 1", "spring --step 1e-12"}) {
        EXPECT_EQ(box.run("compare " + options + " --out results").status, 2) << options;
        EXPECT_FALSE(box.exists("results")) << options;
    }
}

TEST(Compare, ADurationOfZeroHasNoError) {
    EXPECT_EQ(answer("compare spring --duration 0")["runs"][0]["max_error"]["x"].number(), 0);
}

} // namespace
} // namespace stepwell::test
