#include "analysis/models.hpp"

#include <cmath>

namespace stepwell::test {
namespace {

void expect_no_order(const Json& method, std::string_view finding) {
    EXPECT_EQ(method["finding"].text(), finding) << method.dump();
    EXPECT_TRUE(method["observed_order"].is_null());
}

TEST(Converge, EachMethodShowsItsOrderOnANonlinearModel) {
    const Json methods =
        answer("converge", "[state.x]\nstart = 1\nacceleration = '-sin(x) + 0.3 * cos(2 * t)'\n",
               "--duration 4 --step 0.5 --method euler,semi-implicit-euler,verlet,leapfrog,midpoint,"
               "heun,rk4,yoshida4,pefrl,blanes-moan4,backward-euler,implicit-midpoint")["methods"];
    ASSERT_EQ(methods.size(), 12U);
    for (const Json& method : methods.items())
        EXPECT_NEAR(method["observed_order"].number(), method["order"].number(), 0.15) << method.dump();
}

TEST(Converge, LevelsHalveTheStepToTheSameTime) {
    const Json levels = answer("converge falling --method euler --levels 3")["methods"][0]["levels"];
    ASSERT_EQ(levels.size(), 3U);
    for (std::size_t k = 0; k < 3; ++k) {
        const double step = std::ldexp(0.1, -static_cast<int>(k));
        EXPECT_EQ(levels[k]["step"].number(), step);
        EXPECT_NEAR(levels[k]["error"]["x"].number(), 5 * step, 1e-12); // a h t / 2
    }
}

// After whole periods a phase error of h^2 moves x by only h^4.
TEST(Converge, TheWholeStateIsFittedNotThePositionAlone) {
    const Json method =
        answer("converge", oscillator, "--method verlet --duration '2*pi' --step 'pi/10'")["methods"][0];
    EXPECT_NEAR(method["observed_order"].number(), 2, 0.05);
}

TEST(Converge, VerletKeepsItsOrderUnderDragUpToTheStop) {
    const Json result = answer("converge projectile --method verlet --set drag=0.2");
    EXPECT_NEAR(result["methods"][0]["observed_order"].number(), 2, 0.05);
    EXPECT_LT(result["t"].number(), 3.909608888);
}

TEST(Converge, ExactToRounding) {
    expect_no_order(of_method(answer("converge falling")["methods"], "verlet"), "exact to rounding");
    EXPECT_TRUE(says(run_stepwell("converge falling --method verlet").out, "exact to rounding"));
}

TEST(Converge, AModelThatDependsOnTheStep) {
    expect_no_order(answer("converge damping-per-tick")["methods"][0], "the model depends on the step");
    EXPECT_TRUE(says(run_stepwell("converge damping-per-tick").out, "the model depends on the step"));
}

TEST(Converge, TheRoundingFloorIsNotExactness) {
    expect_no_order(answer("converge energy --method kahan-li8 --step 0.01")["methods"][0], "rounding floor");
    expect_no_order(answer("converge energy --method rk4 --step 0.01 --precision float")["methods"][0],
                    "rounding floor");
}

TEST(Converge, TooCoarseForAnOrder) {
    expect_no_order(answer("converge spring --method euler --levels 4")["methods"][0], "not asymptotic");
}

TEST(Converge, OrderIsLostAtADiscontinuity) {
    const Json method =
        answer("converge", "[state.x]\nstart = 1\nacceleration = '-x + if(t > 0.7321, 1, 0)'\n",
               "--method rk4 --step 0.1 --duration 2")["methods"][0];
    EXPECT_EQ(method["finding"].text(), "loses order at a discontinuity") << method.dump();
    EXPECT_TRUE(says(method["message"].text(), "t > 0.7321"));
}

TEST(Converge, ErrorControlTightensTheTolerance) {
    const Json levels = answer("converge orbit --method dopri5")["methods"][0]["levels"];
    ASSERT_GE(levels.size(), 8U);
    EXPECT_EQ(levels[1]["rtol"].number(), 1e-4);
    EXPECT_LT(levels[7]["error"]["r"].number(), 1e-5 * levels[1]["error"]["r"].number());
}

TEST(Converge, ChaosShortensTheRun) {
    const Json result = answer("converge lorenz --method rk4 --step 0.01 --duration 100");
    EXPECT_LT(result["t"].number(), result["trusted_until"].number());
    EXPECT_NEAR(result["methods"][0]["observed_order"].number(), 4, 0.5);
}

TEST(Converge, FindsStiffnessThatComesLate) {
    const std::string late = "[state.x]\nstart = 1\nacceleration = '-1e4 * x'\n"
                             "[state.y]\nstart = 0\nrate = 'if(t > 100, -1e9, 0) * (y - 1)'\n";
    const Json result = answer("converge", late, "--duration 100.01 --levels 3");
    EXPECT_EQ(result["methods"][0]["method"].text(), "rodas5p");
}

TEST(Converge, SaysWhenEveryLevelFails) {
    const Json method = answer("converge", stiff_cosine, "--duration 10 --method dopri5")["methods"][0];
    expect_no_order(method, "failed");
    EXPECT_TRUE(says(method["message"].text(), "every level failed: the system is stiff"));
}

TEST(Converge, DrawsItsPlot) {
    const Sandbox box;
    EXPECT_EQ(box.run("converge spring --plot order.svg").status, 0);
    EXPECT_TRUE(contains(box.read("order.svg"), "rk4 (order 4.0"));
}

} // namespace
} // namespace stepwell::test
