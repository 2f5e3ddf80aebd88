// Models that get a rough reference, a tape and a rationed search. Expected values are analytic.
#include "analysis/models.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace stepwell::test {
namespace {

/// The widest swing is the last, and is cos t.
const std::string oscillators = "[state.x]\nfor = 'i in 1..600'\nstart = 'i / 600'\nacceleration = '-x[i]'\n";
constexpr double ten_periods = 20 * std::numbers::pi;

/// The largest error of rk4 in cos t: each step multiplies x + iv by a Taylor polynomial.
double rk4_error_in_cosine(double step, double duration) {
    std::complex<double> state = 1;
    double largest = 0;
    for (int n = 0; n * step < duration - 1e-9; ++n) {
        const double h = std::min(step, duration - (n * step));
        const std::complex<double> z(0, -h);
        state *= 1.0 + z * (1.0 + z / 2.0 * (1.0 + z / 3.0 * (1.0 + z / 4.0)));
        largest = std::max(largest, std::abs(state.real() - std::cos((n * step) + h)));
    }
    return largest;
}

TEST(LargeModels, CompareTakesARoughReferenceOnlyForLargeErrors) {
    for (const auto& [step, words] : {std::pair{0.5, "at rtol 1e-09"}, {0.0125, "at rtol 1e-12"}}) {
        const std::string options = "--duration 100 --method rk4 --step " + std::to_string(step);
        const double error = rk4_error_in_cosine(step, 100);
        EXPECT_NEAR(answer("compare", oscillators, options)["runs"][0]["max_error"]["x"].number(), error,
                    1e-3 * error);
        EXPECT_TRUE(says(run_stepwell("compare", oscillators, options).out, words));
    }
}

TEST(LargeModels, ConvergeFindsTheOrder) {
    const Json methods =
        answer("converge", oscillators, "--duration 10 --step 0.1 --method verlet,rk4")["methods"];
    EXPECT_NEAR(methods[0]["observed_order"].number(), 2, 0.05);
    EXPECT_NEAR(methods[1]["observed_order"].number(), 4, 0.05);
}

TEST(LargeModels, AdviceIsWithinATenthOfTheLeastWorkOnAnyThreads) {
    const std::string options = "--duration '20*pi' --within x=1e-3 --method euler,verlet,rk4 --threads ";
    const Json result = answer("advise", oscillators, options + "1");
    const Json best = result["best"];
    EXPECT_EQ(best["method"].text(), "rk4");
    EXPECT_EQ(best["reason"].text(), "the cheapest found");
    EXPECT_LE(best["evaluations"].number(), 1.1 * 4 * 299); // the least, as for one oscillator
    const double error = rk4_error_in_cosine(best["step"].number(), ten_periods);
    EXPECT_LE(error, 1e-3);
    EXPECT_NEAR(best["error"]["x"].number(), error, 1e-6);
    EXPECT_EQ(answer("advise", oscillators, options + "3")["candidates"].dump(), result["candidates"].dump());
}

TEST(LargeModels, ATapeHidesNoSpike) {
    const std::string options = "--duration 1 --method euler --step 0.1 --within ";
    // y is a bump of height 1 at t = 0.3, and its rate is zero wherever Euler's method reads it.
    const std::string bump = "[state.y]\nstart = 0\nrate = '-2e6 * (t - 0.3) * exp(-1e6 * (t - 0.3)^2)'\n";
    const Json choice = answer("advise", oscillators + bump, options + "y=0.5")["candidates"][0];
    EXPECT_FALSE(choice["meets"].boolean());
    EXPECT_NEAR(choice["error"]["y"].number(), 1, 1e-3);
    // At t = 0.3 the true motion is on this spike, and Euler's 0.97 is far from it.
    const std::string spike = "[outputs]\nspike = 'exp(-1e12 * (x[600] - cos(0.3))^2)'\n";
    const Json missed = answer("advise", oscillators + spike, options + "spike=0.5")["candidates"][0];
    EXPECT_FALSE(missed["meets"].boolean());
    EXPECT_NEAR(missed["error"]["spike"].number(), 1, 1e-3);
}

// At t = 0.3 the true motion is on the spike. So is a method of order 8, but not those of order 1 and 2.
TEST(LargeModels, ASpikeCountsInEveryRow) {
    const std::string spike = "[outputs]\nspike = 'exp(-1e14 * (x[600] - cos(0.3))^2)'\n";
    const Json rows =
        answer("advise", oscillators + spike,
               "--duration 1 --step 0.1 --method euler,verlet,kahan-li8 --within spike=0.5")["candidates"];
    EXPECT_TRUE(of_method(rows, "kahan-li8")["meets"].boolean());
    EXPECT_LT(of_method(rows, "kahan-li8")["error"]["spike"].number(), 1e-3);
    for (const char* method : {"euler", "verlet"})
        EXPECT_NEAR(of_method(rows, method)["error"]["spike"].number(), 1, 1e-3) << method;
}

TEST(LargeModels, ANamedImplicitMethodIsNeverLeftOut) {
    const Json result = answer("advise cloth --duration 0.05 --within r=1cm --method rodas5p,rk4");
    EXPECT_FALSE(says(of_method(result["candidates"], "rodas5p")["reason"].text(), "left out"));
}

TEST(LargeModels, ConvergeBlamesRoundingOnlyForTinyErrors) {
    // The rod's fastest mode limits dop853's step, whatever the tolerance.
    EXPECT_TRUE(says(run_stepwell("converge heat").out, "steps hardly change with the tolerance"));
    // The cloth buckles: its errors of a centimetre don't fall at first.
    EXPECT_EQ(answer("converge cloth --levels 3")["methods"][0]["finding"].text(), "not asymptotic");
}

} // namespace
} // namespace stepwell::test
