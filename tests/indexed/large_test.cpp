// Large states, which leapfrog and semi-implicit Euler step in place.
#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numbers>

namespace stepwell::engine {
namespace {

// Its forces read the time, a parameter, a held value, a sum, every kind of edge, and each other's states.
constexpr std::string_view mixed_sheet = R"toml(
parameters.k = 0.7
state.gain = { start = 1.5, held = true }
state.s = { start = 0.1, acceleration = "mean(u[i, 3] for i in 1..230) - s" }
[state.u]
for = "i in 1..230, j in 1..221"
start = "sin(i * j)"
velocity = "-0 * i"
outside = "sin(t)"
acceleration = "k * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] - 4 * u[i, j]) + s * r[i].x"
[state.r]
for = "i in 1..300"
start = "[2 + cos(i), sin(i)]"
outside = "wrap"
acceleration = "gain * (r[i + 1] - r[i]) - r[i] / norm(r[i])^3"
)toml";

constexpr std::string_view long_string = R"toml(
parameters.push = 0
[state.u]
for = "i in 1..60000"
start = "sin(pi * 20000 * i / 60001)"
outside = 0
acceleration = "u[i - 1] - 2 * u[i] + u[i + 1] + if(i == 777, push * (2 + u[i]^2), 0)"
)toml";

/// A step by itself is made by the library's kernel.
void expect_single_steps_result(const std::shared_ptr<const CompiledModel>& model, const Settings& settings,
                                RunStatus status, std::span<const Override> overrides = {}) {
    Simulation at_once(model, settings, overrides);
    at_once.advance_to(4.3 * std::copysign(settings.step, settings.duration));
    while (at_once.status() == RunStatus::running)
        at_once.step(3);
    Simulation singly(model, settings, overrides);
    while (singly.status() == RunStatus::running)
        singly.step();
    const auto outcome = [](Simulation& run) {
        return std::tuple(run.time(), run.steps(), run.evaluations(), run.message());
    };
    EXPECT_EQ(at_once.status(), status);
    EXPECT_EQ(outcome(at_once), outcome(singly));
    const std::vector<double> y = at_once.state();
    EXPECT_EQ(std::memcmp(y.data(), singly.state().data(), y.size() * sizeof(double)), 0);
}

TEST(LargeState, HasTheSameBitsHoweverItIsPaced) {
    const auto model = compile(model::load_text(mixed_sheet));
    for (const char* method : {"leapfrog", "semi-implicit-euler"}) {
        SCOPED_TRACE(method);
        expect_single_steps_result(model, {.method = find_method(method), .duration = 1.4, .step = 0.1},
                                   RunStatus::ok);
        expect_single_steps_result(
            model,
            {.method = find_method(method), .precision = Precision::float32, .duration = -1.45, .step = 0.1},
            RunStatus::ok);
    }
}

// Their forces read only neighbours, and they are several slices long.
TEST(LargeState, HasTheSameBitsInSlices) {
    for (const char* state :
         {"for = 'i in 1..300000'\nstart = 'sin(i)'\noutside = 'hold'\n"
          "acceleration = 'u[i - 700] + u[i + 2] - 2 * u[i] + sin(t)'",
          "for = 'i in 1..700, j in 1..401'\nstart = 'sin(i * j)'\noutside = 'cos(t)'\n"
          "acceleration = 'u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] - 4 * u[i, j]'",
          "for = 'i in 1..90, j in 1..5, k in 1..200'\nstart = '[sin(i * j), cos(k)]'\noutside = 'hold'\n"
          "acceleration = 'u[i + 1, j, k] + u[i - 2, j + 1, k] * sin(i * t) - 3 * u[i, j, k]'"}) {
        SCOPED_TRACE(state);
        expect_single_steps_result(compile(model::load_text(std::string("[state.u]\n") + state)),
                                   {.method = find_method("leapfrog"), .duration = 0.9, .step = 0.1},
                                   RunStatus::ok);
    }
}

TEST(LargeState, FailsAtTheSameStepWithTheLastGoodState) {
    const auto model = model::load_text(long_string);
    expect_single_steps_result(compile(model),
                               {.method = find_method("leapfrog"), .duration = 20, .step = 0.5},
                               RunStatus::failed, std::array{Override{0, 0.5}});
}

// Leapfrog turns a mode of frequency w by 2 asin(h w / 2) in each step. Here w = 2 sin(k / 2).
TEST(LargeState, FollowsTheDiscreteStandingWave) {
    Simulation run(compile(model::load_text(long_string)),
                   {.method = find_method("leapfrog"), .duration = 150, .step = 0.5});
    const std::vector<double> start = run.state();
    run.step(300);
    const std::vector<double> end = run.state();
    const double k = std::numbers::pi * 20000 / 60001;
    const double factor = std::cos(300 * 2 * std::asin(0.5 * std::sin(k / 2)));
    double worst = 0;
    for (std::size_t i = 0; i < 60000; ++i)
        worst = std::max(worst, std::abs(end[i] - (factor * start[i])));
    EXPECT_LT(worst, 1e-10); // the start's angles, up to 63,000, are rounded by 1e-11
}

// Each step adds less than half a rounding, to the positions in one model and to the velocities in the other.
TEST(LargeState, KeepsWhatItsSumsRoundAwayAsASmallOneDoes) {
    const auto end_of = [](const char* method, const std::string& count, const std::string& motion) {
        const std::string text = "[state.u]\nfor = 'i in 1.." + count + "'\nstart = 6.4e6\n" + motion;
        Simulation run(compile(model::load_text(text)),
                       {.method = find_method(method), .duration = 0.05, .step = 5e-4});
        run.step(UINT64_MAX);
        const std::vector<double> y = run.state();
        return std::pair(y.front(), y.back());
    };
    const std::string creeps = "velocity = 5e-7\nacceleration = 0";
    const std::string gains = "velocity = 6.4e6\nacceleration = 5e-7";
    for (const char* method : {"leapfrog", "semi-implicit-euler"}) {
        const auto crept = end_of(method, "50001", creeps);
        const auto gained = end_of(method, "50001", gains);
        EXPECT_NEAR(crept.first - 6.4e6, 2.5e-8, 1e-9) << method;
        EXPECT_NEAR(gained.second - 6.4e6, 2.5e-8, 1e-9) << method;
        EXPECT_EQ(crept, end_of(method, "3", creeps)) << method;
        EXPECT_EQ(gained, end_of(method, "3", gains)) << method;
    }
}

} // namespace
} // namespace stepwell::engine
