#include "simulation/trial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

const std::string dropped_ball = "[state.y]\nstart = 5\nacceleration = -10\n";
const std::string oscillator = "[state.x]\nstart = 1\nacceleration = \"-x\"\n";

std::string event(const std::string& lines) {
    return "[[event]]\n" + lines + "\n";
}

class EachKindOfStep : public testing::TestWithParam<Settings> {
protected:
    static Settings lasting(double duration) {
        Settings settings = GetParam();
        settings.duration = duration;
        return settings;
    }
};
INSTANTIATE_TEST_SUITE_P(Steps, EachKindOfStep,
                         testing::Values(fixed("verlet", 0, 0.25), fixed("rk4", 0, 0.3),
                                         fixed("pefrl", 0, 0.07), fixed("implicit-midpoint", 0, 0.3),
                                         controlled("tsit5", 0), controlled("dop853", 0),
                                         controlled("rkn12", 0), controlled("rodas5p", 0)),
                         [](const auto& each) { return std::to_string(each.index); });

TEST_P(EachKindOfStep, SimultaneousCrossingsAllFireInFileOrder) {
    const std::string text = dropped_ball + "[state.n]\nstart = 0\nheld = true\n" +
                             event("falls = \"1e-12 * y\"\nset = [\"y' = -y'\", \"n = 10 * n + 1\"]") +
                             event("falls = \"(y + 3)^2 - 9\"\nset = [\"n = 10 * n + 2\"]") +
                             event("at = 1\nset = [\"n = 10 * n + 3\"]") +
                             event("rises = \"-1e12 * y\"\nset = [\"n = 10 * n + 4\"]");
    Simulation run = finished(text, lasting(2));
    EXPECT_EQ(run.row()[2], 1234);
    EXPECT_NEAR(run.row()[0], 5, 1e-9);
}

TEST_P(EachKindOfStep, ACrossingAtTheVeryEndFires) {
    Simulation run = finished(dropped_ball + event("falls = \"y\""), lasting(1));
    EXPECT_THAT(firing_times(run), ElementsAre(DoubleNear(1, 1e-12)));
}

TEST_P(EachKindOfStep, AJumpIsNotACrossing) {
    Simulation run =
        finished(dropped_ball + event("at = 0.5\nset = [\"y = -1\"]\nlog = false") + event("crosses = \"y\""),
                 lasting(2));
    EXPECT_THAT(run.firing_counts(), ElementsAre(1, 0));
}

TEST_P(EachKindOfStep, ASetThatLeavesTheTriggerAloneFiresOnce) {
    const std::string counter = "[state.n]\nstart = 0\nheld = true\n";
    Simulation run = finished(
        dropped_ball + counter + event("crosses = \"(y + 1000) - 1000\"\nset = [\"n = n + 1\"]"), lasting(2));
    EXPECT_EQ(run.row()[2], 1);
}

TEST_P(EachKindOfStep, ATriggerThatJumpsFiresEachTime) {
    Simulation run =
        finished(dropped_ball + event("crosses = \"if(mod(t, 1) < 0.4, 100, -1)\""), lasting(1.9));
    EXPECT_THAT(firing_times(run),
                ElementsAre(DoubleNear(0.4, 1e-12), DoubleNear(1, 1e-12), DoubleNear(1.4, 1e-12)));
}

TEST_P(EachKindOfStep, TheSearchFollowsTheTriggerNotTheState) {
    Simulation run =
        finished(dropped_ball + event("rises = \"sin(200 * t) - 0.9999\""), lasting(std::numbers::pi));
    EXPECT_THAT(run.firing_counts(), ElementsAre(100));
}

TEST_P(EachKindOfStep, ATimeMayBeSetByAnEarlierEvent) {
    const std::string text = dropped_ball + "[state.due]\nstart = 100\nheld = true\n" +
                             event("falls = \"y\"\nset = [\"due = t + 0.4\"]") +
                             event("at = \"due\"\nstop = true");
    Simulation run = finished(text, lasting(5));
    EXPECT_EQ(run.status(), RunStatus::stopped);
    EXPECT_NEAR(run.time(), 1.4, 1e-12);
}

TEST_P(EachKindOfStep, ATriggerThatTurnsNaNFailsTheRunThere) {
    Simulation run = finished(dropped_ball + event("name = \"odd\"\nrises = \"sqrt(y) - 9\""), lasting(2));
    EXPECT_EQ(run.status(), RunStatus::failed);
    EXPECT_THAT(run.message(), testing::HasSubstr("odd"));
    EXPECT_NEAR(run.time(), 1, 1e-9);
}

TEST_P(EachKindOfStep, SamplingLoggingAndCopyingChangeNoBit) {
    Simulation plain = finished(oscillator, lasting(10));
    Simulation watched = started(oscillator + event("crosses = \"x\"") + event("every = 0.11"), lasting(10));
    for (int i = 1; i < 70; ++i) {
        ASSERT_TRUE(watched.advance_to(i / 7.0));
        watched = Simulation(watched);
    }
    watched.step(UINT64_MAX);
    EXPECT_EQ(row_of(watched), row_of(plain));
    EXPECT_EQ(watched.steps(), plain.steps());
    EXPECT_EQ(watched.evaluations(), plain.evaluations());
}

TEST_P(EachKindOfStep, OnlyLeavingZeroInTheFiringDirectionGetsAWarning) {
    const auto warnings = [](const char* velocity) {
        const std::string text = std::string("[state.y]\nstart = 0\nacceleration = -10\nvelocity = ") +
                                 velocity + "\n" + event("falls = \"y\"\nstop = true");
        return finished(text, lasting(3)).warnings().size();
    };
    EXPECT_EQ(warnings("0"), 1);
    EXPECT_EQ(warnings("10"), 0);
}

TEST_P(EachKindOfStep, NoBallSinksThroughWhenItsBouncesPileUp) {
    for (const double restitution : {0.1, 0.2, 1.0 / 3, 0.5, 0.6, 0.75, 0.8}) {
        for (const char* trigger : {"falls", "crosses"}) {
            const std::string bounce =
                fmt::format("{} = \"y\"\nset = [\"y' = -{} * y'\"]", trigger, restitution);
            Simulation run = finished(dropped_ball + event(bounce), lasting(12));
            EXPECT_EQ(run.status(), RunStatus::failed) << bounce;
            EXPECT_NEAR(run.time(), (1 + restitution) / (1 - restitution), 1e-6) << bounce;
        }
    }
}

TEST_P(EachKindOfStep, AnEventThatIsGuardedOffGetsNoWarning) {
    EXPECT_THAT(finished(dropped_ball + event("falls = \"y'\"\nwhen = \"t > 5\""), lasting(1)).warnings(),
                testing::IsEmpty());
}

TEST_P(EachKindOfStep, FloatFindsEveryBounce) {
    Settings settings = lasting(10);
    settings.precision = Precision::float32;
    settings.rtol = 1e-5;
    Simulation run = finished(dropped_ball + event("falls = \"y\"\nset = [\"y' = -y'\"]"), settings);
    EXPECT_THAT(firing_times(run), testing::Pointwise(DoubleNear(1e-3), {1, 3, 5, 7, 9}));
}

TEST(Assignments, OneThatIsNotFiniteFailsAndKeepsTheState) {
    Simulation run = finished(dropped_ball + event("at = 0.5\nset = [\"y' = 0\", \"y = sqrt(-y)\"]"),
                              fixed("rk4", 1, 0.1));
    EXPECT_EQ(run.status(), RunStatus::failed);
    EXPECT_THAT(run.message(), testing::HasSubstr("sets y to"));
    EXPECT_NEAR(run.row()[0], 3.75, 1e-12);
}

// Each digit is appended by one event, so the number tells the order.
TEST(Events, AtOneInstantFireInTheFilesOrderHoweverTheyAreTimed) {
    const std::string text =
        first_order("0", "0") + "[state.n]\nstart = 0\nheld = true\n[state.due]\nstart = 0.3\nheld = true\n" +
        event("at = [0.3, 0.1, '0.1 + 0.2']\nset = 'n = 10*n + 1'") +
        event("at = 'due'\nset = 'n = 10*n + 2'") + event("every = 0.15\nset = 'n = 10*n + 3'") +
        event("at = [0.2, 0.3]\nonce = true\nwhen = 'n > 0'\nset = 'n = 10*n + 4'");
    Simulation run = finished(text, controlled("tsit5", 0.35));
    EXPECT_EQ(row_of(run)[1], 3134123);
}

} // namespace
} // namespace stepwell::engine::trial
