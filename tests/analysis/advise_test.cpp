#include "analysis/models.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::test {
namespace {

/// What `compare` measures for a choice: a second path to the same numbers.
Json rerun(const std::string& scenario, const Json& choice) {
    const bool controlled = choice.contains("rtol");
    return answer("compare " + scenario + " --method " + choice["method"].text() +
                  (controlled ? " --rtol " + choice["rtol"].dump() + " --atol " + choice["atol"].dump()
                              : " --step " + choice["step"].dump()))["runs"][0];
}

TEST(Advise, StepsForTenPeriodsOfTheOscillator) {
    const Json result = answer("advise", oscillator,
                               "--duration '20*pi' --within x=1e-3 --method semi-implicit-euler,verlet,rk4");
    EXPECT_EQ(result["best"]["method"].text(), "rk4");
    EXPECT_EQ(of_method(result["candidates"], "rk4")["steps"].number(), 299);
    EXPECT_EQ(of_method(result["candidates"], "verlet")["steps"].number(), 3175);
    EXPECT_EQ(of_method(result["candidates"], "semi-implicit-euler")["steps"].number(), 31734);
}

TEST(Advise, EveryChoiceThatMeetsTheBudgetDoesSoAsPrinted) {
    const Json result = answer("advise spring --within x=1px --within energy=5%");
    double previous = 0;
    int met = 0;
    for (const Json& choice : result["candidates"].items()) {
        EXPECT_FALSE(choice["reason"].text().empty());
        if (choice["meets"].boolean()) {
            const Json run = rerun("spring", choice);
            EXPECT_LE(run["max_error"]["x"].number(), 1) << choice.dump();
            EXPECT_LE(run["max_error"]["energy"].number(), 0.05 * 40 * 80 * 80 / 2) << choice.dump();
            EXPECT_EQ(run["evaluations"].number(), choice["evaluations"].number());
            EXPECT_GE(choice["evaluations"].number(), previous);
            previous = choice["evaluations"].number();
            ++met;
        }
    }
    EXPECT_GE(met, 15);
}

TEST(Advise, FindsTheSubstepsThatAStiffModelNeedsHoweverDear) {
    // Euler's method is stable for 900 h < 2, which takes 7.5 substeps at 60 Hz.
    const Json result = answer("advise", "[state.y]\nstart = 0\nrate = '900 * (1 - y)'\n",
                               "--duration 100 --step '60 Hz' --within y=2 --method euler,backward-euler");
    EXPECT_EQ(of_method(result["candidates"], "euler")["substeps"].number(), 8);
}

TEST(Advise, EachLessonGetsAdvice) {
    for (const std::string question :
         {"energy --within energy=0.1%", "damped --within x=1e-4", "projectile --within landing.t=1ms",
          "projectile --within r=1mm --set drag=0.2", "falling --within x=1mm", "orbit --within r=1m"}) {
        const Result result = run_stepwell("advise " + question);
        EXPECT_EQ(result.status, 0) << question;
        EXPECT_TRUE(says(result.out, "numerical error only"));
        EXPECT_TRUE(says(result.out, "(stepwell::"));
    }
}

TEST(Advise, NoBoundHoldsOnAnOutputThatTurnsNaN) {
    const std::string text = decay + "[outputs]\nroot = 'sqrt(y - 0.5)'\n";
    const std::string options = " --within root=0.01 --method rk4 --step 0.1";
    EXPECT_EQ(run_stepwell("advise", text, "--duration 0.5" + options).status, 0);
    EXPECT_EQ(run_stepwell("advise", text, "--duration 2" + options).status, 1);
}

// Euler sums sin(2 pi t) exactly at one or two steps a period, and wrongly at three.
TEST(Advise, ALuckyStepIsNotAdvice) {
    const std::string wave = "[state.y]\nstart = 0\nrate = 'sin(2 * pi * t)'\n";
    const std::string options = "--duration 32 --within y=0.01 --method euler";
    ASSERT_EQ(run_stepwell("advise", wave, options + " --step 1").status, 0);
    EXPECT_LT(answer("advise", wave, options)["best"]["step"].number(), 0.021); // the error is about h / 2
}

TEST(Advise, AGivenTickAsksWhichMethodWillDo) {
    const Json result =
        answer("advise spring --within x=1px --step 60Hz --method semi-implicit-euler,verlet,rk4");
    EXPECT_EQ(result["best"]["method"].text(), "rk4");
    const Json verlet = of_method(result["candidates"], "verlet");
    EXPECT_FALSE(verlet["meets"].boolean());
    EXPECT_EQ(verlet["evaluations"].number(), 2 * 600); // a loop of step reuses nothing
    // Its phase error of omega^3 h^2 t / 24 is 2.3 px at 60 Hz, and a quarter of that at 120 Hz.
    EXPECT_EQ(verlet["substeps"].number(), 2);
    EXPECT_EQ(verlet["substep_evaluations"].number(), 2 * 1200);
}

TEST(Advise, SeveralStepsShowHowAJumpDiffers) {
    const std::string jump = "advise falling --set x0=0 --set v0=10 --set a=-20 --step 30Hz,60Hz,120Hz";
    const Json behaviour = answer(jump + " --method semi-implicit-euler")["behaviour"];
    const double peaks[] = {2.3333, 2.4167, 2.4583};
    for (std::size_t i = 0; i < 3; ++i)
        EXPECT_NEAR(behaviour[i]["max"]["x"].number(), peaks[i], 5e-5);
    EXPECT_TRUE(says(run_stepwell(jump).out, "2.3333 m 2.4167 m 2.4583 m 2.5 m"));
    EXPECT_TRUE(says(run_stepwell("advise damping-per-tick --step 30Hz,60Hz").out, "0.7397 m/s 0.54716 m/s"));
}

TEST(Advise, WithSeveralStepsTheBestMeetsAtAll) {
    // Semi-implicit Euler is off by a h t / 2: 0.17 at 30 Hz and 0.04 at 120 Hz.
    const Json result =
        answer("advise falling --within x=0.1 --step 30Hz,120Hz --method semi-implicit-euler,rk4");
    EXPECT_EQ(result["best"]["method"].text(), "rk4");
}

TEST(Advise, OneMethodAndStepIsACheck) {
    const std::string check = "advise spring --method rk4 --step 0.1 --within x=";
    EXPECT_EQ(run_stepwell(check + "6.371px").status, 0); // the error is 6.370906
    const Result failed = run_stepwell(check + "6.370px --json");
    EXPECT_EQ(failed.status, 1);
    EXPECT_TRUE(failed.json()["best"].is_null());
    EXPECT_NEAR(failed.json()["candidates"][0]["error"]["x"].number(), 6.370906, 1e-6);
    EXPECT_EQ(run_stepwell(check + "7.97%").status, 0); // of 80 px
    EXPECT_EQ(run_stepwell(check + "7.96%").status, 1);
    EXPECT_EQ(run_stepwell("advise orbit --method dop853 --rtol 1e-11 --within r=1cm").status, 0);
    EXPECT_EQ(run_stepwell("advise orbit --method dop853 --rtol 1e-4 --within r=1cm").status, 1);
}

TEST(Advise, BoundsAtEvents) {
    const std::string check = "advise projectile --method euler --step 0.02 --within landing.r.x=";
    EXPECT_EQ(run_stepwell(check + "25cm").status, 0); // it lands at 55.4247 m, not 55.1749 m
    EXPECT_EQ(run_stepwell(check + "24.9cm").status, 1);
    EXPECT_EQ(run_stepwell(check + "0.46%").status, 0);
    EXPECT_EQ(run_stepwell(check + "0.45%").status, 1);
}

TEST(Advise, AnotherCountOfFiringsFails) {
    // The true landing is at 4.414 s and Euler's at 4.434 s.
    const Result result =
        run_stepwell("advise projectile --method euler --step 0.02 --duration 4.42 --within landing.t=1s");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(says(result.out, "landing fires 0 times, but once in the true motion"));
}

TEST(Advise, HoldsOverARangeAndNamesTheWorstMember) {
    // The search itself sees only the first, middle and last members.
    const std::string question =
        "advise spring --within x=1px --vary k=10,400,20,30,40 --method rk4,dopri5,verlet";
    const Json result = answer(question);
    EXPECT_EQ(result["best"]["worst_member"].number(), 1);
    for (const Json& choice : result["candidates"].items()) {
        if (choice["meets"].boolean()) {
            const double error = rerun("spring --set k=400", choice)["max_error"]["x"].number();
            EXPECT_LE(error, 1);
            EXPECT_GT(error, 0.5);
        }
    }
    EXPECT_EQ(answer(question + " --threads 1").dump(), result.dump());
    const Result check =
        run_stepwell("advise spring --within x=1px --vary k=10,400,20,30,40 --method rk4 --step 0.05");
    EXPECT_EQ(check.status, 1);
    EXPECT_TRUE(says(check.out, "with k = 400"));
}

TEST(Advise, EveryMembersLandingIsKnown) {
    const Json best = answer(
        "advise projectile --within landing.r.x=1cm --vary drag=0..0.5:21 --method verlet,rk4")["best"];
    EXPECT_LE(best["error"]["landing.r.x"].number(), 0.01);
}

TEST(Advise, AStiffModelGetsAnImplicitMethod) {
    const Json result = answer("advise", stiff_cosine, "--duration 10 --within y=1e-6");
    const std::string method = result["best"]["method"].text();
    EXPECT_TRUE(method == "rodas5p" || method == "backward-euler") << method;
}

TEST(Advise, StabilityCanSetTheStepRatherThanAccuracy) {
    const Json best = answer("advise", "[state.y]\nstart = 1\nrate = '-1000 * (y - cos(t)) - sin(t)'\n",
                             "--duration 10 --within y=0.01 --method euler")["best"];
    EXPECT_NEAR(best["step"].number(), 0.002, 1e-5);
}

TEST(Advise, ChaosHasAHorizonWithinWhichThereIsAdvice) {
    const Result result = run_stepwell("advise lorenz --duration 100 --within x=0.01 --json");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(says(result.err, "no advice is possible in double precision"));
    const Json horizon = result.json()["holds_until"];
    EXPECT_GT(horizon.number(), 10);
    EXPECT_LT(horizon.number(), 40);
    EXPECT_EQ(
        run_stepwell("advise lorenz --within x=0.01 --method dop853 --duration " + horizon.dump()).status, 0);
}

TEST(Advise, SaysWhyNothingCanMeetTheBudget) {
    const std::pair<const char*, const char*> hopeless[] = {
        {"spring --within x=1e-15px", "the reference itself is only good to"},
        {"spring --within x=1e-7px --precision float", "floats are about"},
        {"spring --within x=1e-5px --precision float --method rk4", "rounding in float sets a floor"},
        {"spring --within x=1e-9px --method euler", "would need about"},
        {"damping-per-tick --within x=1%", "the model depends on the step"}};
    for (const auto& [question, why] : hopeless) {
        const Result result = run_stepwell("advise " + std::string(question));
        EXPECT_EQ(result.status, 1) << question;
        EXPECT_TRUE(says(result.out, why));
    }
}

TEST(Advise, WarnsOfWhatTheBudgetLeavesFree) {
    EXPECT_TRUE(says(run_stepwell("advise energy --within energy=0.1% --method implicit-midpoint").out,
                     "doesn't bound x"));
}

TEST(Advise, RefusesABadBudget) {
    const std::pair<const char*, const char*> mistakes[] = {{"", "--within"},
                                                            {"--within x", "NAME=BOUND"},
                                                            {"--within enrgy=1%", "did you mean 'energy'"},
                                                            {"--within x=1s", "px"},
                                                            {"--within x=0", "greater than 0"},
                                                            {"--within x=-1%", "greater than 0"},
                                                            {"--within x=1px --within x=2px", "twice"}};
    for (const auto& [options, complaint] : mistakes) {
        const Result result = run_stepwell("advise spring " + std::string(options));
        EXPECT_EQ(result.status, 2) << options;
        EXPECT_TRUE(says(result.err, complaint));
    }
}

TEST(Advise, TheReportHasTheFactsAndKeepsUsersTextAsText) {
    const Sandbox box;
    box.write("model.toml", "title = '<b>bold</b> [a](b)'\n" + oscillator);
    ASSERT_EQ(box.run("advise model.toml --duration 5 --within x=1% --method rk4 --out report").status, 0);
    const std::string report = box.read("report/report.md");
    for (const char* part : {"| method | rk4 |", "| step |", "| tolerances |", "| seed | 0 |", "| version |",
                             "## Findings", "## Limits", "x within 1"}) {
        EXPECT_TRUE(says(report, part));
    }
    EXPECT_FALSE(contains(report, "<b>"));
    EXPECT_FALSE(contains(report, "[a](b)"));
    EXPECT_EQ(box.exists("report/work-precision.png"), STEPWELL_QT != 0);
}

TEST(Advise, SaysWhenAnOutputIsNotANumber) {
    const Result result = run_stepwell("advise", decay + "[outputs]\nroot = 'sqrt(y - 0.5)'\n",
                                       "--duration 2 --within root=0.01");
    EXPECT_EQ(result.status, 1);
    EXPECT_FALSE(says(result.out + result.err, "inf times"));
    EXPECT_TRUE(says(result.out + result.err, "root is not a finite number"));
}

} // namespace
} // namespace stepwell::test
