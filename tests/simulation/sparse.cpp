// Stiff models that are too large for dense matrices.
#include "simulation/trial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

/// Heat in a square or a rod with cold edges, starting in its slowest mode.
struct Plate {
    int width;
    int height = 1;

    [[nodiscard]] double shape(int i, int j) const {
        return std::sin(std::numbers::pi * (i + 1) / (width + 1)) *
               std::sin(std::numbers::pi * (j + 1) / (height + 1));
    }
    [[nodiscard]] double decay() const {
        return (height > 1 ? 8 : 4) *
               std::pow((width + 1) * std::sin(std::numbers::pi / (2 * (width + 1))), 2);
    }
    [[nodiscard]] std::string text() const {
        return fmt::format("[state.u]\nfor = 'i in 1..{0}, j in 1..{1}'\noutside = 0\n"
                           "start = 'sin(pi*i/({0} + 1)) * sin(pi*j/({1} + 1))'\n"
                           "rate = '({0} + 1)^2 * (u[i-1, j] - 2*u[i, j] + u[i+1, j] + {2})'\n",
                           width, height, height > 1 ? "u[i, j-1] - 2*u[i, j] + u[i, j+1]" : "0");
    }
    void expect_share_left(Simulation& run, double share, double within) const {
        const std::vector<double> state = run.state();
        for (int k = 0; k < width * height; ++k)
            ASSERT_NEAR(state[k], share * shape(k / height, k % height), within * share) << k;
    }
};

TEST(SparseSolves, ServeEveryImplicitMethod) {
    for (const Plate plate : {Plate{300}, Plate{16, 16}}) {
        const double z = 0.02 * plate.decay();
        for (const auto& [method, share, within] :
             {std::tuple{"backward-euler", std::pow(1 + z, -5), 1e-12},
              {"implicit-midpoint", std::pow((2 - z) / (2 + z), 5), 1e-12},
              {"rodas5p", std::exp(-5 * z), 1e-8}}) {
            Simulation run =
                finished(plate.text(), {.method = find_method(method), .duration = 0.1, .step = 0.02});
            plate.expect_share_left(run, share, within);
        }
    }
}

TEST(SparseSolves, TheAutomaticMethodTurnsToThemPromptly) {
    const Plate rod{2500};
    Simulation run = finished(rod.text(), {.duration = 0.1});
    EXPECT_TRUE(run.switched_at());
    EXPECT_LT(run.steps(), 50);
    rod.expect_share_left(run, std::exp(-0.1 * rod.decay()), 1e-8);
}

// u' = k (mean - u) - u + cos(t) mean: the mean is m(0) exp(sin t - t), and the rest dies at the rate k + 1.
TEST(SparseSolves, TakeASharedMeanAsOneMoreUnknown) {
    const std::string field =
        "[define]\nm = 'mean(u[j] for j in 1..20000)'\n[state.u]\nfor = 'i in 1..20000'\n"
        "start = '1 + mod(i, 2)'\n";
    Simulation run =
        finished(field + "rate = '1e6 * (m - u[i]) - u[i] + cos(t) * m'", {.duration = 1, .rtol = 1e-7});
    EXPECT_LT(run.steps(), 150);
    EXPECT_NEAR(run.state()[7], 1.5 * std::exp(std::sin(1) - 1), 1e-6);

    const Settings backward = fixed("backward-euler", 1, 0.5);
    const std::vector<double> state = finished(field + "rate = '2 * (m - u[i]) - 4 * m'", backward).state();
    EXPECT_NEAR(state[0], (1.5 / 9) + (0.5 / 4), 1e-11);
}

// Each row of a grid shares a sum that reads another, and the time. A wrong Jacobian would cost Rosenbrock's
// method its order.
TEST(SparseSolves, TakeSumsWithinSums) {
    const std::string grid =
        "[define]\n'm(i)' = 'mean(u[i, j] for j in 1..20)'\n"
        "'spread(i)' = 'mean((u[i, j] - t * m(i))^2 for j in 1..20)'\n"
        "[state.u]\nfor = 'i in 1..4, j in 1..20'\nstart = 'sin(i * j)'\n"
        "rate = 'm(i) - u[i, j] * spread(i) - max(u[a, b] for a in 1..4, b in 1..20) / 9'\n";
    Simulation run = finished(grid, fixed("rodas5p", 0.1, 0.025));
    const std::vector<double> y = run.state();
    EXPECT_THAT(y, testing::Pointwise(testing::DoubleNear(1e-10),
                                      finished(grid, fixed("dop853", 0.1, 0.025)).state()));
}

// It is stiff, but explicit steps cover so short a run before a few factorisations could.
TEST(SparseSolves, TheAutomaticMethodWeighsTheirCost) {
    const std::string cube =
        "[state.u]\nfor = 'i in 1..12, j in 1..12, k in 1..12'\noutside = 'wrap'\n"
        "start = '2 + sin(i * j + k)'\nrate = 'u[i-1, j, k] + u[i+1, j, k] + u[i, j-1, k] + "
        "u[i, j+1, k] + u[i, j, k-1] + u[i, j, k+1] - 6*u[i, j, k]'\n";
    for (const auto& [duration, switches] : {std::pair{600.0, false}, {1e6, true}}) {
        Simulation run = started(cube, {.duration = duration, .rtol = 1e-3});
        while (run.steps() < 200 && !run.switched_at())
            ASSERT_TRUE(run.step());
        EXPECT_EQ(run.switched_at().has_value(), switches) << duration;
    }
}

} // namespace
} // namespace stepwell::engine::trial
