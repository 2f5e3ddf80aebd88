// Contacts with answers from analysis, under g = 10.
#include "contact/scenario_run.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

using testing::DoubleNear;
using testing::Each;

constexpr double exactly = 1e-9;

std::string dropped_ball(double restitution) {
    return fmt::format(R"(
        state.y = {{ start = 5, acceleration = -10 }}
        outputs.energy = "y'^2 / 2 + 10 * y"
        contact = [{{ body = "y", plane = {{ point = 0, normal = 1 }}, restitution = {} }}])",
                       restitution);
}

std::string on_a_plane(std::string_view velocity, std::string_view normal, double friction, double e = 0) {
    return fmt::format(R"(
        state.r = {{ start = [0, 0], velocity = {}, acceleration = [0, -10] }}
        contact = [{{ body = "r", plane = {{ point = [0, 0], normal = {} }}, restitution = {}, friction = {} }}])",
                       velocity, normal, e, friction);
}

/// Methods of order 2 or more are exact on parabolas, at any step.
class ContactCase : public testing::TestWithParam<Stepping> {};

INSTANTIATE_TEST_SUITE_P(Methods, ContactCase,
                         testing::Values(Stepping{"verlet", 0.3}, Stepping{"verlet", 1.0 / 60},
                                         Stepping{"leapfrog", 0.25}, Stepping{"heun", 0.07},
                                         Stepping{"rk4", 0.3}, Stepping{"yoshida4", 0.3},
                                         Stepping{"implicit-midpoint", 0.3}, Stepping{"dopri5"},
                                         Stepping{"dop853"}, Stepping{"rkn6"}, Stepping{"rodas5p"}));

TEST_P(ContactCase, EndlessBouncesEndAtRest) {
    const ScenarioRun run{dropped_ball(0.5), GetParam(), 4};
    ASSERT_TRUE(run.ok());
    ASSERT_GE(run.firings.size(), 16U);
    for (int bounce = 0; bounce < 16; ++bounce)
        EXPECT_NEAR(run.firings[bounce].t, 3 - std::ldexp(2, -bounce), exactly);
    EXPECT_LT(run.firings.size(), 60U);
    EXPECT_LT(run.simulation.evaluations(), 5000U);
    EXPECT_THAT(run.column("y", 3.000001), Each(0.0));
    EXPECT_THAT(run.column("y'", 3.000001), Each(0.0));
    EXPECT_LT(run.simulation.deepest_penetration(), 1e-12);
}

TEST_P(ContactCase, ALivelyBallAlsoComesToRest) {
    const ScenarioRun run{dropped_ball(0.98), GetParam(), 100}; // (1 + e) / (1 - e) = 99 s of bounces
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.firings.back().t, 99, 0.15);
    EXPECT_EQ(run.last("y"), 0);
    EXPECT_EQ(run.last("y'"), 0);
}

TEST_P(ContactCase, AnElasticBallKeepsItsHeight) {
    const ScenarioRun run{dropped_ball(1), GetParam(), 60};
    ASSERT_TRUE(run.ok());
    ASSERT_EQ(run.firings.size(), 30U);
    EXPECT_NEAR(run.firings.back().t, 59, exactly);
    EXPECT_THAT(run.column("energy"), Each(DoubleNear(50, 10 * exactly)));
}

TEST_P(ContactCase, FrictionAtImpactSlowsOrStopsTheSlip) {
    for (const auto& [friction, slip] : {std::pair{0.1, 2.5}, std::pair{1.0, 0.0}}) {
        const ScenarioRun run{on_a_plane("[4, -10]", "[0, 1]", friction, 0.5), GetParam(), 0.5};
        ASSERT_EQ(run.firings.size(), 1U);
        EXPECT_NEAR(run.after(0, "r'.x"), slip, exactly);
        EXPECT_NEAR(run.after(0, "r'.y"), 5, exactly);
    }
}

TEST_P(ContactCase, ASlideStopsAndStays) {
    const ScenarioRun run{on_a_plane("[5, 0]", "[0, 1]", 0.25), GetParam(), 4};
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("r.x"), 5, exactly);
    EXPECT_THAT(run.column("r.x", 2.000001), Each(run.last("r.x")));
    EXPECT_THAT(run.column("r'.x", 2.000001), Each(0.0));
    EXPECT_THAT(run.column("r.y"), Each(0.0));
    EXPECT_TRUE(run.firings.empty());
}

constexpr std::string_view thirty_degrees = R"toml([-0.5, "sqrt(3) / 2"])toml";

TEST_P(ContactCase, ASlopeHoldsOrLetsGo) {
    const ScenarioRun held{on_a_plane("[0, 0]", thirty_degrees, 0.7), GetParam(), 2};
    EXPECT_THAT(held.column("r.x"), Each(0.0));
    EXPECT_THAT(held.column("r.y"), Each(0.0));
    const ScenarioRun sliding{on_a_plane("[0, 0]", thirty_degrees, 0.2), GetParam(), 2};
    const double acceleration = 5 - std::numbers::sqrt3; // 3.267949
    EXPECT_NEAR(std::hypot(sliding.last("r'.x"), sliding.last("r'.y")), 2 * acceleration, exactly);
    EXPECT_NEAR(sliding.last("r.y"), -acceleration, exactly);
}

TEST_P(ContactCase, ASlideUphillReverses) {
    const ScenarioRun run{on_a_plane(R"(["sqrt(3) * 4", 4])", thirty_degrees, 0.2), GetParam(), 3};
    const double top = 8 / (5 + std::numbers::sqrt3);
    const double along = (4 * top) - ((5 - std::numbers::sqrt3) * (3 - top) * (3 - top) / 2);
    EXPECT_NEAR(run.last("r.y"), along / 2, exactly);
}

TEST_P(ContactCase, ABallSettlesInAV) {
    for (const double steepness : {0.3, 1.0, 6.0}) {
        const ScenarioRun run{fmt::format(R"(
            state.r = {{ start = [0.2, 3], acceleration = [0, -10] }}
            contact = [{{ body = "r", plane = {{ point = [0, 0], normal = [{0}, 1] }}, restitution = 0.5 }},
                       {{ body = "r", plane = {{ point = [0, 0], normal = [-{0}, 1] }}, restitution = 0.5 }}])",
                                          steepness),
                              GetParam(), 30};
        ASSERT_TRUE(run.ok()) << steepness;
        for (const char* name : {"r.x", "r.y"}) {
            EXPECT_NEAR(run.last(name), 0, exactly) << steepness;
            EXPECT_THAT(run.column(name, 25), Each(run.last(name))) << steepness;
        }
        EXPECT_THAT(run.column("r'.x", 25), Each(0.0)) << steepness;
        EXPECT_THAT(run.column("r'.y", 25), Each(0.0)) << steepness;
    }
}

TEST_P(ContactCase, UnequalMassesKeepTheirMomentum) {
    for (const auto& [e, light, heavy] : {std::tuple{1, -1, 2}, std::tuple{0, 1, 1}}) {
        const ScenarioRun run{fmt::format(R"(
            state.a = {{ start = -2, velocity = 3, acceleration = 0, mass = 1 }}
            state.b = {{ start = 0, acceleration = 0, mass = 2 }}
            outputs.momentum = "a' + 2 * b'"
            contact = [{{ body = "a", with = "b", restitution = {} }}])",
                                          e),
                              GetParam(), 2};
        ASSERT_EQ(run.firings.size(), 1U);
        EXPECT_NEAR(run.last("a'"), light, 1e-14);
        EXPECT_NEAR(run.last("b'"), heavy, 1e-14);
        EXPECT_THAT(run.column("momentum"), Each(DoubleNear(3, 1e-14)));
    }
}

TEST_P(ContactCase, AnImpactPassesAlongARowOfBalls) {
    const ScenarioRun run{R"(
        state.a = { start = -3, velocity = 1, acceleration = 0, radius = 0.5 }
        state.b = { start = 0, acceleration = 0, radius = 0.5 }
        state.c = { start = 1, acceleration = 0, radius = 0.5 }
        contact = [{ body = "b", with = "c", restitution = 1 }, { body = "a", with = "b", restitution = 1 }])",
                          GetParam(), 4};
    ASSERT_EQ(run.firings.size(), 2U);
    EXPECT_NEAR(run.firings[0].t, 2, exactly);
    EXPECT_NEAR(run.firings[1].t, 2, exactly);
    EXPECT_NEAR(run.last("a"), -1, exactly);
    EXPECT_NEAR(run.last("b"), 0, exactly);
    EXPECT_NEAR(run.last("c"), 3, exactly);
}

TEST_P(ContactCase, AStackOfVeryUnequalBallsStaysStill) {
    const ScenarioRun run{R"(
        state.a = { start = 0.5, acceleration = -10, radius = 0.5, mass = 1 }
        state.b = { start = 1.5, acceleration = -10, radius = 0.5, mass = 300 }
        contact = [{ body = "a", plane = { point = 0, normal = 1 }, restitution = 0.5 },
                   { body = "a", with = "b", restitution = 0.5 }])",
                          GetParam(), 10};
    ASSERT_TRUE(run.ok());
    EXPECT_THAT(run.column("a"), Each(0.5));
    EXPECT_THAT(run.column("b"), Each(1.5));
    EXPECT_TRUE(run.firings.empty());
}

TEST_P(ContactCase, APointSlidesOverAJointAndOffTheEnd) {
    const ScenarioRun run{R"(
        state.r = { start = [0, 1], velocity = [2, 0], acceleration = [0, -10] }
        contact = [{ body = "r", wall = { from = [1, 1], to = [-1, 1] }, restitution = 0.5 },
                   { body = "r", wall = { from = [1, 1], to = [2.2, 1] }, restitution = 0.5 },
                   { body = "r", wall = { from = [2.2, 1], to = [2.2, -50] }, restitution = 0.5 }])",
                          GetParam(), 2.1};
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("r.x"), 4.2, exactly);
    EXPECT_NEAR(run.last("r.y"), -4, exactly);
    EXPECT_TRUE(run.firings.empty());
}

TEST_P(ContactCase, APointSlidesIntoACornerOfWallsAndStaysIn) {
    for (const double lean : {-2.0, 0.0, 2.0}) {
        const ScenarioRun run{fmt::format(R"(
            state.r = {{ start = [0, 0], velocity = [40, 0], acceleration = [0, -10] }}
            contact = [{{ body = "r", wall = {{ from = [-900, 0], to = [7, 0] }}, restitution = 0 }},
                       {{ body = "r", wall = {{ from = [7, 0], to = [{}, 90] }}, restitution = 0 }}])",
                                          7 + lean),
                              GetParam(), 1};
        ASSERT_TRUE(run.ok()) << lean;
        ASSERT_FALSE(run.firings.empty()) << lean;
        EXPECT_NEAR(run.firings[0].t, 7.0 / 40, exactly) << lean;
        EXPECT_LT(run.last("r.x"), 7.01) << lean;
        EXPECT_GE(run.last("r.y"), 0) << lean;
    }
}

TEST_P(ContactCase, AFastPointMeetsASmallSphere) {
    const ScenarioRun run{R"(
        state.r = { start = [0, 0.0006, 0], velocity = [1000, 0, 0], acceleration = [0, 0, 0] }
        contact = [{ body = "r", sphere = { center = [7, 0, 0], radius = 0.001 }, restitution = 1 }])",
                          GetParam(), 1};
    ASSERT_EQ(run.firings.size(), 1U);
    EXPECT_NEAR(run.firings[0].t, 6.9992e-3, 1e-14);
    EXPECT_NEAR(run.last("r'.y"), 960, 1e-5); // the normal is (-0.8, 0.6)
}

TEST_P(ContactCase, AFastBallClipsTheEndOfAWall) {
    const ScenarioRun run{R"(
        state.r = { start = [0, 1.006], velocity = [1000, 0], acceleration = [0, 0], radius = 0.01 }
        contact = [{ body = "r", wall = { from = [7, -1], to = [7, 1] }, restitution = 1 }])",
                          GetParam(), 1};
    ASSERT_EQ(run.firings.size(), 1U);
    EXPECT_NEAR(run.last("r'.y"), 960, 1e-5);
}

TEST_P(ContactCase, ThrustLiftsABodyWhenItExceedsTheWeight) {
    const ScenarioRun run{R"toml(
        state.y = { start = 0, acceleration = "8 * t - 10" }
        outputs.on_pad = "if(touching(pad), 1, 0)"
        contact = [{ name = "pad", body = "y", plane = { point = 0, normal = 1 }, restitution = 0 }])toml",
                          GetParam(), 3};
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("y'"), 4 * 1.75 * 1.75, exactly);
    for (std::size_t row = 0; row < run.times.size(); ++row)
        if (std::abs(run.times[row] - 1.25) > exactly)
            EXPECT_EQ(run.at(row, "on_pad"), run.times[row] < 1.25 ? 1 : 0) << run.times[row];
    EXPECT_TRUE(run.firings.empty());
}

TEST_P(ContactCase, AGrowingPushBreaksStaticFriction) {
    const ScenarioRun run{R"(
        state.r = { start = [0, 0], acceleration = ["4 * t", -10] }
        contact = [{ body = "r", plane = { point = [0, 0], normal = [0, 1] }, restitution = 0, friction = 0.5 }])",
                          GetParam(), 3};
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("r'.x"), 2 * 1.75 * 1.75, exactly);
}

TEST_P(ContactCase, AOneWayPlatformLetsABodyUpButNotDown) {
    const ScenarioRun run{R"(
        state.y = { start = 0, velocity = 10, acceleration = -10 }
        [[contact]]
        body = "y"
        plane = { point = 3.75, normal = 1, two_sided = true }
        when = "y' <= 0"
        restitution = 0)",
                          GetParam(), 3};
    ASSERT_EQ(run.firings.size(), 1U);
    EXPECT_NEAR(run.firings[0].t, 1.5, exactly);
    EXPECT_NEAR(run.last("y"), 3.75, exactly);
}

TEST_P(ContactCase, AnEventKicksARestingBodyOffTheFloor) {
    const ScenarioRun run{R"(
        state.y = { start = 0, acceleration = -10 }
        event = [{ at = 1, set = ["y' = 10"] }]
        contact = [{ body = "y", plane = { point = 0, normal = 1 }, restitution = 0, stop = true }])",
                          GetParam(), 5};
    EXPECT_EQ(run.simulation.status(), engine::RunStatus::stopped);
    EXPECT_NEAR(run.simulation.time(), 3, exactly);
}

TEST(ContactCases, ABodyLeavesASphereWhereTheNormalForceEnds) {
    constexpr std::string_view text = R"toml(
        state.r = { start = [0, 1], velocity = [1, 0], acceleration = [0, -10] }
        contact = [{ body = "r", sphere = { center = [0, 0], radius = 1 }, restitution = 0.5 }])toml";
    for (const auto& [stepping, tolerance] :
         {std::pair{Stepping{"dop853"}, exactly}, std::pair{Stepping{"rk4", 0.001}, exactly},
          std::pair{Stepping{"verlet", 0.001}, 1e-4},
          std::pair{Stepping{"semi-implicit-euler", 0.001}, 0.02}}) {
        const ScenarioRun run{text, stepping, 1};
        ASSERT_TRUE(run.ok()) << stepping;
        // At cos = 0.7 the speed is sqrt(7), and from there on its horizontal part stays 0.7 of that.
        EXPECT_NEAR(run.last("r'.x"), 0.7 * std::sqrt(7.0), tolerance) << stepping;
        EXPECT_TRUE(run.firings.empty()) << stepping;
    }
}

TEST(ContactCases, ASlideAcrossASlopeTurnsDownhillAndStops) {
    // Friction of k times the pull stops a sideways launch at speed u after k u / (a (k^2 - 1)), and
    // u^2 / (4 a (k^2 - 1)) downhill. Here a = 2, k = 2 and u = 3.
    constexpr std::string_view text = R"(
        state.r = { start = [0, 0, 0], velocity = [3, 0, 0], acceleration = [0, 2, -10] }
        [[contact]]
        body = "r"
        plane = { point = [0, 0, 0], normal = [0, 0, 1] }
        restitution = 0
        friction = 0.4)";
    for (const auto& [stepping, tolerance] :
         {std::pair{Stepping{"dopri5"}, exactly}, std::pair{Stepping{"rk4", 0.01}, 2e-4},
          std::pair{Stepping{"verlet", 0.01}, 5e-4}}) {
        const ScenarioRun run{text, stepping, 2};
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_NEAR(run.last("r.y"), 0.375, tolerance) << stepping;
        EXPECT_NEAR(run.last("r.x"), 1.2, tolerance) << stepping; // 2 k u^2 / (a (4 k^2 - 1))
        EXPECT_THAT(run.column("r'.y", 1.05), Each(0.0)) << stepping;
    }
    const ScenarioRun refused{text, {"yoshida4", 0.01}, 2};
    EXPECT_FALSE(refused.ok());
    EXPECT_THAT(refused.simulation.message(), testing::HasSubstr("verlet"));
}

TEST(ContactCases, ASwitchLiftsABodyOrOpensATrapdoorOnTime) {
    const ScenarioRun lifted{R"toml(
        state.y = { start = 0, acceleration = "if(t > 100, 2, -10)" }
        contact = [{ body = "y", plane = { point = 0, normal = 1 }, restitution = 0 }])toml",
                             {"dopri5"},
                             103};
    EXPECT_NEAR(lifted.last("y"), 9, exactly);
    const ScenarioRun dropped{R"(
        state.y = { start = 0, acceleration = -10 }
        contact = [{ body = "y", plane = { point = 0, normal = 1 }, restitution = 0, when = "t < 100" }])",
                              {"dopri5"},
                              103};
    EXPECT_NEAR(dropped.last("y"), -45, exactly);
}

TEST(ContactCases, OnlyTheSweptTestSeesAThinWall) {
    const auto bullet = [](std::string_view detection, double radius) {
        return ScenarioRun{fmt::format(R"(
            state.r = {{ start = [0, 0], velocity = [300, 0], acceleration = [0, 0], radius = {} }}
            [[contact]]
            body = "r"
            wall = {{ from = [7, -1], to = [7, 1] }}
            restitution = 1
            detection = "{}")",
                                       radius, detection),
                           {"verlet", 1.0 / 60},
                           2.0 / 60};
    };
    const ScenarioRun swept = bullet("swept", 0);
    ASSERT_EQ(swept.firings.size(), 1U);
    EXPECT_NEAR(swept.firings[0].t, 7.0 / 300, 1e-15);
    EXPECT_NEAR(swept.last("r.x"), 4, exactly);
    EXPECT_NEAR(bullet("end-of-step", 0).last("r.x"), 10, exactly);
    const ScenarioRun caught = bullet("end-of-step", 2.5);
    EXPECT_NEAR(caught.last("r.x"), 0, exactly); // turned round at x = 5, where it overlapped
    EXPECT_NEAR(caught.simulation.deepest_penetration(), 0.5, exactly);
}

TEST(ContactCases, NoMethodGainsEnergyInAnImpact) {
    for (const MethodInfo& method : catalogue) {
        engine::Simulation simulation{engine::compile(model::load_text(dropped_ball(1))),
                                      {.method = &method, .duration = 6, .step = 1.0 / 60, .fixed = true}};
        engine::Simulation before = simulation;
        simulation.step(1000);
        const auto firings = simulation.take_firings();
        ASSERT_EQ(firings.size(), 3U) << method.name;
        for (const engine::Firing& firing : firings) {
            before.advance_to(firing.t - 1e-12);
            EXPECT_NEAR(firing.row[1], -before.row()[1], exactly) << method.name;
        }
    }
}

TEST(ContactCases, EveryMethodComesToRest) {
    for (const MethodInfo& method : catalogue) {
        for (const auto precision : {engine::Precision::float64, engine::Precision::float32}) {
            for (const double e : {0.2, 0.5, 0.9}) {
                const Stepping stepping{method.name, 1.0 / 30, precision};
                const ScenarioRun run{dropped_ball(e), stepping, 30};
                ASSERT_TRUE(run.ok()) << stepping << ", e = " << e;
                EXPECT_THAT(run.column("y", 28), Each(0.0)) << stepping << ", e = " << e;
                EXPECT_THAT(run.column("y'", 28), Each(0.0)) << stepping << ", e = " << e;
            }
        }
    }
}

/// Ball a is pushed along a smooth floor, and drives ball b up a rough wall. Their centres' line is `angle`
/// above the floor. A force N between them parts them at N (1 - friction sin(angle) cos(angle)).
std::string wedge(double friction, double angle, double speed, double push) {
    return fmt::format(R"(
        state.a = {{ start = [{}, 0.5], velocity = [{}, 0], acceleration = [{}, -10], radius = 0.5 }}
        state.b = {{ start = [-0.5, {}], velocity = [0, {}], acceleration = [0, -10], radius = 0.5 }}
        contact = [
            {{ body = "a", plane = {{ point = [0, 0], normal = [0, 1] }}, restitution = 0 }},
            {{ body = "b", plane = {{ point = [0, 0], normal = [-1, 0] }}, restitution = 0, friction = {} }},
            {{ body = "a", with = "b", restitution = 0 }},
        ])",
                       -0.5 - std::cos(angle), speed * std::sin(angle), push, 0.5 + std::sin(angle),
                       speed * std::cos(angle), friction);
}

TEST(ContactCases, SlidingThatNoForceCanKeepUpJams) {
    constexpr double diagonal = std::numbers::pi / 4;
    const double first_jam = std::asin(2.0 / 3) / 2; // for a friction of 3
    for (const Stepping& stepping : {Stepping{"verlet", 0.01}, Stepping{"rk4", 0.1}, Stepping{"dopri5"}}) {
        const ScenarioRun jammed{wedge(3, diagonal, 0.1, 12), stepping, 1};
        ASSERT_TRUE(jammed.ok()) << stepping;
        EXPECT_THAT(jammed.column("b.y"), Each(DoubleNear(0.5 + std::sin(diagonal), exactly))) << stepping;

        const double angle = first_jam - 0.01;
        const ScenarioRun nearly{wedge(3, angle, 20, 2000), stepping, 1};
        ASSERT_TRUE(nearly.ok()) << stepping;
        EXPECT_GT(nearly.last("b.y"), 0.5 + std::sin(angle)) << stepping;
        EXPECT_LT(nearly.last("b.y"), 0.5 + std::sin(first_jam)) << stepping;
        EXPECT_NEAR(nearly.last("b'.y"), 0, exactly) << stepping;
    }
}

TEST(ContactCases, UnusableValuesAreRefusedByName) {
    const auto refusal = [](std::string_view body, std::string_view contact, double duration = 1) {
        const std::string text = fmt::format("state.r = {{ start = [0, 1], acceleration = [0, -10]{} }}\n"
                                             "contact = [{{ name = \"rim\", body = \"r\", {} }}]",
                                             body, contact);
        try {
            const ScenarioRun run{text, {"verlet", 0.1}, duration};
            return run.simulation.status() == engine::RunStatus::refused ? run.simulation.message() : "";
        } catch (const model::InputError& error) {
            return std::string{error.what()};
        }
    };
    using testing::HasSubstr;
    const std::string floor = "plane = { point = [0, 0], normal = [0, 1] }, restitution = ";
    EXPECT_THAT(refusal(", radius = 2", floor + "1"), HasSubstr("r starts inside"));
    EXPECT_THAT(refusal(", radius = -1", floor + "1"), HasSubstr("radius"));
    EXPECT_THAT(refusal(", mass = 0", floor + "1"), HasSubstr("mass"));
    EXPECT_THAT(refusal("", floor + "1.5"), HasSubstr("restitution"));
    EXPECT_THAT(refusal("", floor + "1, friction = -1"), HasSubstr("friction"));
    EXPECT_THAT(refusal("", floor + "1", -1), HasSubstr("backward"));
    EXPECT_THAT(refusal("", "plane = { point = [0, 0], normal = [0, 0] }, restitution = 1"),
                HasSubstr("normal"));
    EXPECT_THAT(refusal("", "wall = { from = [1, 1], to = [1, 1] }, restitution = 1"), HasSubstr("length"));
    EXPECT_THAT(refusal("", "sphere = { center = [1, 1], radius = 0 }, restitution = 1"),
                HasSubstr("radius"));
    EXPECT_EQ(refusal(", radius = 1", floor + "1"), "");
}

} // namespace
} // namespace stepwell::test
