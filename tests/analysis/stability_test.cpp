#include "analysis/models.hpp"

#include <stepwell/catalogue.hpp>

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

Json limits(const std::string& scenario, const std::string& methods, const std::string& duration = "1") {
    return answer("stability", scenario, "--method " + methods + " --duration " + duration)["methods"];
}

void expect_exact_limit(const Json& method, double step, double within) {
    EXPECT_NEAR(method["max_step"].number(), step, within) << method.dump();
    EXPECT_FALSE(method["estimate"].boolean());
    EXPECT_TRUE(method["confirmed"].boolean()) << method.dump();
}

TEST(Stability, Spring) {
    const Json methods =
        answer("stability spring --method semi-implicit-euler,verlet,rk4,backward-euler,euler,midpoint,heun")
            ["methods"];
    expect_exact_limit(methods[0], 2 / std::sqrt(40.0), 1e-9);
    expect_exact_limit(methods[1], 2 / std::sqrt(40.0), 1e-9);
    expect_exact_limit(methods[2], std::sqrt(8 / 40.0), 1e-9);
    EXPECT_EQ(methods[2]["limited_by"].text(), "x");
    EXPECT_TRUE(methods[3]["max_step"].is_null());
    for (std::size_t i = 4; i < 7; ++i)
        expect_exact_limit(methods[i], 0, 0);
    EXPECT_TRUE(says(run_stepwell("stability spring").out, "3.162 Hz"));
}

TEST(Stability, Decay) {
    const Json methods = limits(decay, "euler,rk4,verlet,implicit-midpoint,rodas5p");
    expect_exact_limit(methods[0], 2, 1e-9);
    expect_exact_limit(methods[1], 2.785294, 1e-6);
    EXPECT_EQ(methods[2]["status"].text(), "refused");
    EXPECT_TRUE(methods[3]["max_step"].is_null());
    EXPECT_TRUE(methods[4]["max_step"].is_null());
}

// Jury's test gives k h^2 + 2 c h < 4, which is well below the rule of thumb h < 2 / omega.
TEST(Stability, DampingLowersTheLimitOfSemiImplicitEuler) {
    expect_exact_limit(limits(tight_spring, "semi-implicit-euler")[0], (std::numbers::sqrt2 - 1) / 30, 1e-8);
    const Result run =
        run_stepwell("run", tight_spring, "--method semi-implicit-euler --step 60Hz --duration 1");
    EXPECT_TRUE(says(run.err, "a step of 16.7 ms (60 Hz) is above this method's limit of 13.8 ms, set by x"));
}

// |1 + h k|^2 = 1 - c h + h^2
TEST(Stability, EvenTheSlightestDampingGivesEulerALimit) {
    EXPECT_NEAR(
        limits("[state.x]\nstart = 1\nacceleration = \"-x - 1e-6 * x'\"\n", "euler")[0]["max_step"].number(),
        1e-6, 1e-12);
}

TEST(Stability, EveryMethodStaysBoundedBelowItsLimit) {
    const std::string text = run_stepwell("stability", oscillator, "--duration 1").out;
    EXPECT_FALSE(contains(text, "grows 5% below")) << text;
    for (const MethodInfo& method : catalogue)
        EXPECT_TRUE(says(text, method.name));
}

TEST(Stability, NamesTheFastestVariableWhateverItsUnits) {
    const std::string pair = "[state.slow]\nstart = 1\nacceleration = '-slow + 1e6 * fast'\n"
                             "[state.fast]\nstart = 0\nacceleration = '-100 * fast + 1e-6 * slow'\n";
    const Json method = limits(pair, "verlet")[0];
    EXPECT_EQ(method["limited_by"].text(), "fast");
    expect_exact_limit(method, 2 / std::sqrt((101 + std::sqrt(99.0 * 99 + 4)) / 2), 1e-9);
}

// Verlet treats a force that reads only the velocity as Heun's method would.
TEST(Stability, AMagneticFieldIsNeverStableUnderVerlet) {
    const std::string charge =
        "[state.r]\nstart = [0, 0]\nvelocity = [1, 0]\nacceleration = \"[r'.y, -r'.x]\"\n";
    const Json methods = limits(charge, "semi-implicit-euler,verlet,rk4");
    expect_exact_limit(methods[0], 0, 0);
    expect_exact_limit(methods[1], 0, 0);
    expect_exact_limit(methods[2], std::sqrt(8.0), 1e-9);
}

TEST(Stability, MixedModels) {
    const Json method =
        limits(oscillator + "[state.heat]\nstart = 1\nrate = '-50 * heat + x'\n", "semi-implicit-euler")[0];
    expect_exact_limit(method, 2.0 / 50, 1e-8);
    EXPECT_EQ(method["limited_by"].text(), "heat");
}

TEST(Stability, GrowingModesAreLeftOutButNotTheirNeighbours) {
    EXPECT_TRUE(limits("[state.y]\nstart = 1\nrate = 'y'\n", "euler")[0]["max_step"].is_null());
    EXPECT_NEAR(limits(decay + "[state.z]\nstart = 1\nrate = '5 * z'\n", "euler")[0]["max_step"].number(), 2,
                1e-9);
    const Json saddle =
        limits("[state.x]\nstart = 1\nacceleration = \"x - 100 * x'\"\n", "euler,semi-implicit-euler");
    for (const Json& method : saddle.items())
        EXPECT_NEAR(method["max_step"].number(), 0.02, 1e-5);
}

TEST(Stability, BackwardInTimeGrowthIsDecay) {
    EXPECT_NEAR(limits("[state.y]\nstart = 1\nrate = 'y'\n", "euler", "-1")[0]["max_step"].number(), 2, 1e-9);
}

TEST(Stability, AnEstimateFollowsThePath) {
    const Json method = limits("[state.y]\nstart = 1\nrate = '-(1 + t) * y'\n", "euler", "9")[0];
    EXPECT_TRUE(method["estimate"].boolean());
    EXPECT_NEAR(method["max_step"].number(), 0.2, 1e-6);
}

TEST(Stability, TheSatelliteEscapesFarBelowTheLinearLimit) {
    const Json method = answer("stability orbit --method rk4")["methods"][0];
    EXPECT_TRUE(method["estimate"].boolean());
    EXPECT_NEAR(method["max_step"].number(), 2624, 1);
    EXPECT_NEAR(method["real_runs"][1]["escapes_at"].number(), 371, 45); // steps are tried 12% apart
}

TEST(Stability, RefusesALargeModel) {
    std::string chain;
    for (int i = 0; i < 201; ++i)
        chain += "[state.y" + std::to_string(i) + "]\nstart = 1\nrate = 0\n";
    const Result result = run_stepwell("stability", chain, "--duration 1");
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(says(result.err, "200"));
}

} // namespace
} // namespace stepwell::test
