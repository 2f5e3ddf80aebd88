// Valid options that are likely mistakes, and results that need a warning.
#include "command/scenarios.hpp"

#include <cmath>

namespace stepwell::test {
namespace {

const std::string with_parameter = "parameters.a = 1\nrun = { method = 'euler', step = 1, duration = 1 }\n";

TEST(Doubts, ADecimalCommaInAListGetsAWarning) {
    const auto said = [](const std::string& vary) {
        return run_stepwell("sweep", with_parameter + first_order("a", "0"), "--vary " + vary).err;
    };
    EXPECT_THAT(said("a=0,1,0,2"), HasSubstr("has 0 more than once"));
    EXPECT_THAT(said("a=0,05"), HasSubstr("write 0.05"));
    EXPECT_THAT(said("'a=1,5, 2,5'"), HasSubstr("write 1.5"));
    for (const char* vary : {"a=0,1,2", "'a=0, 0.1, 0.2'", "'a=uniform(0,1)' --members 2", "a=1..1:1"})
        EXPECT_EQ(said(vary), "") << vary;
}

TEST(Doubts, AResultNeverTakesAScenariosName) {
    const Sandbox box;
    box.write("my.toml", oscillator());
    for (const char* line : {"run spring -o my.toml", "run spring -o NEW.TOML", "export spring -o my.toml",
                             "sweep spring --vary k=1,2 -o my.toml", "compare spring --out new.toml"})
        expect_refused(box.run(line), "a .toml file is a scenario");
    expect_refused(box.shell("ln -s my.toml link.csv; stepwell run spring -o link.csv"), "is a scenario");
    expect_refused(box.run("run spring -o x.png"), "--plot");
    expect_refused(box.run("sweep spring --vary k=1,2 -o x.SVG"), "--plot");
    expect_refused(box.run("run spring -o x.json"), "--json");
    EXPECT_EQ(box.read("my.toml"), oscillator());
    EXPECT_THAT(box.files(), ElementsAre("link.csv", "my.toml"));
}

TEST(Doubts, ALooseToleranceThatIsNotConfirmedGetsAWarning) {
    const std::string pole = with_parameter + first_order("a / (1 - t)", "0");
    const std::string loose = "--method tsit5 --duration 2 --rtol 1e-2 --confirm=false";
    EXPECT_THAT(run_stepwell("run", pole, loose).err, HasSubstr("the error estimate is unreliable"));
    EXPECT_THAT(run_stepwell("sweep", pole, loose + " --vary a=1,2").err, HasSubstr("is unreliable"));
    EXPECT_EQ(run_stepwell("run spring --method tsit5 --rtol 1e-3 --confirm=false").err, "");
}

TEST(Doubts, FloatHasItsOwnDefaultTolerance) {
    const Json run = run_ok(oscillator(), "--duration 1 --precision float --confirm=false");
    EXPECT_EQ(run["rtol"].number(), 1e-5);
    EXPECT_NEAR(final_value(run, "x"), std::cos(1), 1e-4);
    EXPECT_EQ(run_ok(oscillator(), "--duration 1")["rtol"].number(), 1e-8);
}

// Of 1, 2 and 3 times a size, the mean is twice the size and the sd is the size.
TEST(Doubts, StatisticsHoldAtAnySize) {
    const auto statistics = [](const std::string& values) {
        return run_stepwell("sweep", with_parameter + first_order("0", "a"), "--json --vary a=" + values)
            .json()["final"]["y"];
    };
    for (const double size : {1e-300, 1e-200, 1.0, 1e90, 1e200, -5e307}) {
        const Json y = statistics(fmt::format("{},{},{}", size, 2 * size, 3 * size));
        EXPECT_NEAR(y["mean"].number() / size, 2, 1e-15) << size;
        EXPECT_NEAR(y["sd"].number() / std::abs(size), 1, 1e-15) << size;
    }
    EXPECT_NEAR(statistics("-1e308,0,1e308")["sd"].number() / 1e308, 1, 1e-15);
    EXPECT_NEAR(statistics("0,1e-200,3e200")["sd"].number() / 1e200, std::sqrt(3), 1e-15);
}

TEST(Doubts, ASweepNamesAResultThatIsNotFinite) {
    const Result result = run_stepwell(
        "sweep", with_parameter + first_order("0", "a") + "[outputs]\nroot = 'sqrt(y)'", "--vary a=1,-1,-2");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("root is not a finite number in member 1 (a = -1)"));
}

TEST(Doubts, APlotNamesTheMethodThatWasChosen) {
    if (!STEPWELL_QT)
        GTEST_SKIP();
    const Sandbox box;
    box.write("stiff.toml", first_order("-1e6 * (y - cos(t))", "1"));
    box.run("run stiff --duration 10 --plot y.svg");
    EXPECT_THAT(box.read("y.svg"), HasSubstr("rodas5p, chosen automatically"));
}

} // namespace
} // namespace stepwell::test
