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
        const auto u = [&](int i, int j) {
            return i < 0 || i == width || j < 0 || j == height ? "0" : fmt::format("u{}_{}", i, j);
        };
        std::string text;
        for (int i = 0; i < width; ++i) {
            for (int j = 0; j < height; ++j) {
                const std::string across = fmt::format("({} - 2*{} + {})", u(i, j - 1), u(i, j), u(i, j + 1));
                text += fmt::format("[state.{0}]\nstart = {1}\nrate = '{2} * ({3} - 2*{0} + {4} + {5})'\n",
                                    u(i, j), shape(i, j), (width + 1) * (width + 1), u(i - 1, j), u(i + 1, j),
                                    height > 1 ? across : "0");
            }
        }
        return text;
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

} // namespace
} // namespace stepwell::engine::trial
