// Scenarios with many impacts at once, piles, seams and obstacles that move, under g = 10.
#include "contact/ball_box.hpp"
#include "contact/scenario_run.hpp"
#include "engine/run/interrupt.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <numbers>
#include <utility>

namespace stepwell::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;

constexpr Stepping at_60_hz{"verlet", 1.0 / 60};
constexpr Stepping in_float{"verlet", 1.0 / 60, engine::Precision::float32};
constexpr std::array both_kinds{at_60_hz, Stepping{"dopri5"}};

std::string vector_text(const Place& place, std::size_t width) {
    return width == 1 ? fmt::format("{}", place[0])
                      : fmt::format("[{}]", fmt::join(std::span(place).first(width), ", "));
}

/// Ball i is the state bi.
std::string scenario_of(const BallBox& box) {
    std::string text;
    std::vector<std::string> names;
    Place gravity{};
    gravity.at(box.width - 1) = -box.gravity;
    for (const BoxedBall& ball : box.balls) {
        text += fmt::format(
            "state.b{} = {{ start = {}, velocity = {}, acceleration = {}, radius = {}, mass = {} }}\n",
            names.size(), vector_text(ball.position, box.width), vector_text(ball.velocity, box.width),
            vector_text(gravity, box.width), ball.radius, ball.mass);
        names.push_back(fmt::format("'b{}'", names.size()));
    }
    const auto add = [&](const std::string& keys) {
        text += fmt::format("[[contact]]\n{}\nrestitution = {}\nfriction = {}\n", keys, box.restitution,
                            box.friction);
    };
    if (names.size() > 1)
        add(fmt::format("among = [{}]", fmt::join(names, ", ")));
    for (std::size_t side = 0; side < 2 * box.width; ++side) {
        Place normal{};
        normal.at(side / 2) = side % 2 == 0 ? 1 : -1;
        add(fmt::format("body = [{}]\nplane = {{ point = {}, normal = {}, two_sided = {} }}",
                        fmt::join(names, ", "), vector_text(side % 2 == 0 ? Place{} : box.size, box.width),
                        vector_text(normal, box.width), box.thin));
    }
    return text;
}

/// A row has each state's position, then its velocity.
void read_balls(BallBox& box, engine::Simulation& run) {
    const double* value = run.row().data();
    for (BoxedBall& ball : box.balls) {
        for (Place* place : {&ball.position, &ball.velocity}) {
            std::copy_n(value, box.width, place->begin());
            value += box.width;
        }
    }
}

engine::Simulation simulation_of(const BallBox& box, const Stepping& stepping, double duration) {
    return {engine::compile(model::load_text(scenario_of(box))),
            {.method = find_method(stepping.method),
             .precision = stepping.precision,
             .duration = duration,
             .step = stepping.step,
             .fixed = stepping.step > 0}};
}

void check_scenario_box(std::uint64_t seed) {
    Dice dice{seed};
    BallBox box(dice, 1 + (seed % 3), 200);
    const bool single = seed % 2 == 1;
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << box);
    auto run =
        simulation_of(box, {"verlet", box.step, single ? in_float.precision : at_60_hz.precision}, 100);
    ASSERT_EQ(run.message(), "");
    box.check(40, single ? 1e-5 : 1e-9, [&](int /*tick*/) {
        run.step();
        read_balls(box, run);
        return testing::AssertionResult(run.status() == engine::RunStatus::running) << run.message();
    });
}

TEST(CrowdedScenario, NoBallLeavesABoxAndTheEnergyNeverRises) {
    for (std::uint64_t seed = 0; seed < box_count(48); ++seed)
        check_scenario_box(seed);
}

TEST(SlidingOnABall, AddsNoEnergyWhenAHeavyBallSqueezesOutALightOne) {
    check_scenario_box(578);
}

TEST(SlidingOnABall, KeepsTheEnergyAndTheMomentumAlongASmoothFloor) {
    for (const std::string_view method : {"verlet", "heun", "rk4"}) {
        const ScenarioRun run{R"toml(
            state.a = { start = [0, 0.5], velocity = [3, 0], acceleration = [0, -10], radius = 0.5, mass = 1 }
            state.b = { start = [0.28, 1.46], velocity = [3, 0], acceleration = [0, -10], radius = 0.5, mass = 9 }
            outputs.energy = "(dot(a', a') + 9 * dot(b', b')) / 2 + 90 * b.y"
            outputs.momentum = "a'.x + 9 * b'.x"
            contact = [{ body = "a", plane = { point = [0, 0], normal = [0, 1] }, restitution = 0 },
                       { body = "a", with = "b", restitution = 0 }])toml",
                              {method, 0.025},
                              0.3};
        ASSERT_TRUE(run.ok()) << method;
        EXPECT_THAT(run.column("energy"), Each(DoubleNear(45 + (90 * 1.46), 1e-11))) << method;
        EXPECT_THAT(run.column("momentum"), Each(DoubleNear(30, 1e-12))) << method;
    }
}

TEST(SlidingOnABall, KeepsTheMethodsOrderUnderAForceThatVaries) {
    // The force holds the point to the ball, and drives it round to the angle t + sin(t).
    const std::string text = R"toml(
        [state.r]
        start = [1, 0]
        velocity = [0, 2]
        acceleration = "-9 * r - sin(t) * [-r.y, r.x]"
        [[contact]]
        body = "r"
        sphere = { center = [0, 0], radius = 1 }
        restitution = 0)toml";
    for (const auto& [method, order] : {std::pair{"verlet", 2}, std::pair{"rk4", 4}}) {
        const auto error = [&, name = method](double step) {
            const ScenarioRun run{text, {name, step}, 4};
            return std::hypot(run.last("r.x") - std::cos(4 + std::sin(4)),
                              run.last("r.y") - std::sin(4 + std::sin(4)));
        };
        EXPECT_NEAR(std::log2(error(1.0 / 64) / error(1.0 / 128)), order, 0.2) << method;
    }
}

TEST(CrowdedScenario, ABeadThatASpringHoldsOnASphereGainsNoEnergy) {
    for (const Stepping& stepping : {Stepping{"semi-implicit-euler", 1.0 / 60}, Stepping{"verlet", 0.05}}) {
        const ScenarioRun run{R"toml(
            state.r = { start = [1, 0], velocity = [0, 5], acceleration = "-40 * r" }
            contact = [{ body = "r", sphere = { center = ["max(t - 50, 0)", 0], radius = 1 }, restitution = 0 }]
            outputs.speed = "norm(r')")toml",
                              stepping, 10};
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_THAT(run.column("speed"), Each(testing::Le(5 + 1e-10))) << stepping;
        if (stepping.method == "verlet")
            EXPECT_NEAR(run.last("speed"), 5, 1e-10);
    }
}

BallBox ten_balls() {
    Dice dice{0};
    BallBox box(dice, 2, 1);
    box.size = {1.1, 9};
    box.gravity = 10;
    box.restitution = 0.5;
    box.friction = 0;
    box.balls.clear();
    for (int i = 0; i < 10; ++i) {
        const int row = i / 4;
        box.balls.push_back(
            {{0.15 + (0.25 * (i % 4)) + dice.between(-0.02, 0.02), 0.2 + (0.25 * row)}, {}, 0.1, 1});
    }
    return box;
}

TEST(CrowdedScenario, TenBallsSettleAndTheRunSaysThatItFellBack) {
    BallBox box = ten_balls();
    auto run = simulation_of(box, at_60_hz, 10);
    auto sampled = run;
    run.step(600);
    ASSERT_EQ(run.status(), engine::RunStatus::ok);
    EXPECT_GT(run.crowded_steps(), 0U);
    EXPECT_LT(run.evaluations(), 5000U);
    EXPECT_LT(run.deepest_penetration(), 0.002);
    for (int n = 1; n <= 1400; ++n) {
        ASSERT_TRUE(sampled.advance_to(n / 140.0));
        read_balls(box, sampled);
        ASSERT_LT(box.escape(), 1e-12) << n;
    }
    EXPECT_EQ(sampled.state(), run.state());
}

TEST(CrowdedScenario, UnderErrorControlAPileSettlesOrNamesTheRemedy) {
    for (const std::string_view method : {"dopri5", "dop853"}) {
        auto run = simulation_of(ten_balls(), {method}, 10);
        run.step(20000);
        ASSERT_NE(run.status(), engine::RunStatus::running) << method;
        if (run.status() != engine::RunStatus::ok)
            EXPECT_THAT(run.message(), HasSubstr("use a fixed step")) << method;
    }
}

TEST(CrowdedScenario, TwoBallsThatFillABoxStayInIt) {
    for (const Stepping& stepping : {at_60_hz, in_float, Stepping{"dopri5"}}) {
        BallBox box = ten_balls();
        box.size = {1.2, 9};
        box.balls = {{{0.3, 0.3}, {}, 0.3, 1}, {{0.8, 1.5}, {}, 0.3, 1}};
        auto run = simulation_of(box, stepping, 5);
        run.step(100000);
        ASSERT_EQ(run.status(), engine::RunStatus::ok) << stepping << ": " << run.message();
        read_balls(box, run);
        EXPECT_LT(box.escape(), 1e-6) << stepping;
        EXPECT_LT(box.overlap(), 1e-3) << stepping;
    }
}

TEST(CrowdedScenario, AFloatBallSlidesOverASeam) {
    for (const double seam : {100.0, 10000.0}) {
        for (const double before : {0.37, 1.0, 0.5, 0.001, 0.0}) {
            const ScenarioRun run{fmt::format(R"(
                state.r = {{ start = [{1}, 0.5], velocity = [1, 0], acceleration = [0, -10], radius = 0.5 }}
                contact = [{{ body = "r", wall = {{ from = ["{0} - 50", 0], to = [{0}, 0] }}, restitution = 0 }},
                           {{ body = "r", wall = {{ from = [{0}, 0], to = ["{0} + 50", 0] }}, restitution = 0 }}])",
                                              seam, seam - before),
                                  in_float, 3};
            ASSERT_TRUE(run.ok()) << seam - before;
            EXPECT_THAT(run.column("r'.x"), Each(1.0)) << seam - before;
            EXPECT_THAT(run.column("r.y"), Each(0.5)) << seam - before;
            EXPECT_EQ(run.simulation.crowded_steps(), 0U) << seam - before;
        }
    }
}

std::string light_and_heavy(double gap, double mass) {
    return fmt::format(R"(
        state.a = {{ start = {0}, acceleration = 0, mass = 1 }}
        state.b = {{ start = 1, velocity = -1, acceleration = 0, mass = {1} }}
        outputs.energy = "a'^2 / {1} + b'^2"
        contact = [{{ body = "a", plane = {{ point = 0, normal = 1 }}, restitution = 1 }},
                   {{ body = "a", with = "b", restitution = 1 }}])",
                       gap, mass);
}

TEST(CrowdedScenario, AHeavyBodyReboundsFromALightOneAtAWall) {
    for (const Stepping& stepping : both_kinds) {
        for (const double mass : {1e2, 1e6, 1e10}) {
            const ScenarioRun run{light_and_heavy(0, mass), stepping, 3};
            ASSERT_TRUE(run.ok()) << stepping << ", " << mass;
            EXPECT_THAT(run.column("energy"), Each(DoubleNear(1, 1e-10))) << stepping << ", " << mass;
            EXPECT_NEAR(run.last("b'"), 1, 1 / mass + 1e-10) << stepping << ", " << mass;
        }
        const ScenarioRun run{light_and_heavy(0.5, 1e6), stepping, 3000};
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_EQ(run.firings.size(), 3141U) << stepping;
        EXPECT_NEAR(run.last("energy"), 1, 1e-10) << stepping;
    }
}

TEST(CrowdedScenario, ThousandsOfElasticImpactsInOneStepAreEachLocated) {
    const ScenarioRun run{R"(
        state.a = { start = 1, velocity = 0, acceleration = 0 }
        state.b = { start = 2, velocity = -1, acceleration = 0, radius = 0.5, mass = 1e8 }
        contact = [{ body = "a", with = "b", restitution = 1 },
                   { body = "a", plane = { point = 0, normal = 1 }, restitution = 1 }])",
                          at_60_hz, 5};
    ASSERT_TRUE(run.ok());
    EXPECT_EQ(run.simulation.crowded_steps(), 0U);
    EXPECT_NEAR(run.last("b'"), 1, 1e-8);
}

TEST(CrowdedScenario, TheEnergyIsKeptEvenIfTheImpactsAreTooManyToFollow) {
    const ScenarioRun run{light_and_heavy(0, 1e14), at_60_hz, 3};
    ASSERT_TRUE(run.ok());
    EXPECT_GT(run.simulation.crowded_steps(), 0U);
    EXPECT_THAT(run.column("energy"), Each(DoubleNear(1, 1e-8)));
    EXPECT_THAT(run.column("b"), Each(testing::Ge(-1e-3 / 60)));
}

TEST(CrowdedScenario, APointComesOutOfANarrowWedgeAsFastAsItWentIn) {
    for (const Stepping& stepping : both_kinds) {
        for (const double height : {0.0, 0.005}) {
            const ScenarioRun run{fmt::format(R"(
                state.r = {{ start = [-10, {}], velocity = [1, 0], acceleration = [0, 0] }}
                contact = [{{ body = "r", plane = {{ point = [0, 0], normal = [-0.001, 1] }}, restitution = 1 }},
                           {{ body = "r", plane = {{ point = [0, 0], normal = [-0.001, -1] }}, restitution = 1 }}])",
                                              height),
                                  stepping, 30};
            ASSERT_TRUE(run.ok()) << stepping;
            EXPECT_NEAR(std::hypot(run.last("r'.x"), run.last("r'.y")), 1, 1e-10) << stepping;
            EXPECT_LT(run.last("r'.x"), -0.999) << stepping;
        }
    }
}

TEST(CrowdedScenario, ABallThatStrikesTwoAtOnceDoesSoSymmetrically) {
    for (const Stepping& stepping : both_kinds) {
        for (const std::string_view order : {"'a', 'b', 'c'", "'c', 'a', 'b'"}) {
            // Each takes (1 + e) sqrt(3) / 5 along its line of centres, at 30 degrees.
            const ScenarioRun run{fmt::format(R"(
                state.a = {{ start = [-2, 0], velocity = [1, 0], acceleration = [0, 0], radius = 0.5 }}
                state.b = {{ start = [0, 0.5], acceleration = [0, 0], radius = 0.5 }}
                state.c = {{ start = [0, -0.5], acceleration = [0, 0], radius = 0.5 }}
                contact = [{{ among = [{}], restitution = 0.5 }}])",
                                              order),
                                  stepping, 2};
            EXPECT_NEAR(run.last("a'.x"), 0.1, 1e-12) << stepping;
            EXPECT_NEAR(run.last("a'.y"), 0, 1e-12) << stepping;
            EXPECT_NEAR(run.last("b'.y"), 0.15 * std::numbers::sqrt3, 1e-12) << stepping;
            EXPECT_NEAR(run.last("c'.y"), -0.15 * std::numbers::sqrt3, 1e-12) << stepping;
        }
    }
}

std::string on_a_platform(std::string_view point, std::string_view velocity = "[0, 0]",
                          double restitution = 0) {
    return fmt::format(R"toml(
        state.r = {{ start = [0, 0.5], velocity = {1}, acceleration = [0, -10], radius = 0.5 }}
        outputs.on = "if(touching(deck), 1, 0)"
        [[contact]]
        name = "deck"
        body = "r"
        wall = {{ from = "[-3, 0] + {0}", to = "[3, 0] + {0}" }}
        restitution = {2}
        friction = 0.5)toml",
                       point, velocity, restitution);
}

TEST(MovingObstacle, CarriesABall) {
    for (const Stepping& stepping : {at_60_hz, in_float, Stepping{"dopri5"}}) {
        const double tolerance = stepping.precision == in_float.precision ? 1e-5 : 1e-10;
        const ScenarioRun belt{on_a_platform("[t, 0]"), stepping, 2};
        ASSERT_TRUE(belt.ok()) << stepping;
        EXPECT_THAT(belt.column("r'.x", 0.2001), Each(DoubleNear(1, tolerance))) << stepping;
        EXPECT_NEAR(belt.last("r.x"), 1.9, tolerance) << stepping;
        const ScenarioRun lift{on_a_platform("[0, -t]", "[0, -1]"), stepping, 2};
        EXPECT_THAT(lift.column("on"), Each(1.0)) << stepping;
        EXPECT_NEAR(lift.last("r.y"), -1.5, tolerance) << stepping;
        EXPECT_TRUE(lift.firings.empty()) << stepping;
    }
}

TEST(MovingObstacle, ThrowsABallWhenItSlowsFasterThanGravityOrStops) {
    for (const auto& [stepping, tolerance] :
         {std::pair{Stepping{"rk4", 0.01}, 1e-7}, std::pair{Stepping{"dopri5"}, 1e-9}}) {
        // 20 sin t is 10 at t = pi / 6, where the deck is 10 high and rises at 10 sqrt(3).
        const ScenarioRun wave{on_a_platform("[0, 20 * sin(t)]", "[0, 20]"), stepping, 1.5};
        const double flight = 1.5 - (std::numbers::pi / 6);
        EXPECT_NEAR(wave.last("r.y"), 10.5 + (10 * std::numbers::sqrt3 * flight) - (5 * flight * flight),
                    tolerance)
            << stepping;
        const ScenarioRun stopped{on_a_platform("[0, 5 * min(t, 0.505)]", "[0, 5]"), stepping, 1.005};
        EXPECT_NEAR(stopped.last("r.y"), 0.5 + 2.525 + 1.25, 1e-9) << stepping;
    }
}

TEST(MovingObstacle, StrikesWithItsOwnVelocity) {
    for (const Stepping& stepping : both_kinds) {
        const ScenarioRun run{R"(
            state.r = { start = [0, 0], acceleration = [0, 0], radius = 0.1 }
            contact = [{ body = "r", sphere = { center = ["600 * t - 5.2", 0], radius = 0.1 }, restitution = 0.5 }])",
                              stepping, 1};
        ASSERT_EQ(run.firings.size(), 1U) << stepping;
        EXPECT_NEAR(run.firings[0].t, 5.0 / 600, 1e-14) << stepping;
        EXPECT_NEAR(run.last("r'.x"), 900, 1e-10) << stepping;
    }
}

/// `text` has a ball a and a contact. So many others lie far off that no pair has guards.
std::string in_a_crowd(std::string_view text) {
    std::string states;
    std::string names = "'a'";
    for (int ball = 0; ball < 24; ++ball) {
        states += fmt::format("state.b{} = {{ start = [{}, 900], acceleration = [0, 0], radius = 0.5 }}\n",
                              ball, 2 * ball);
        names += fmt::format(", 'b{}'", ball);
    }
    return fmt::format("{}{}\n[[contact]]\namong = [{}]\nrestitution = 1", states, text, names);
}

TEST(MovingObstacle, StrikesInACrowdWhereverItsPathHasACorner) {
    for (const Stepping& stepping : {at_60_hz, in_float, Stepping{"rk4", 1.0 / 60}}) {
        for (const double start : {0.5, 0.505, 0.5166}) {
            const ScenarioRun run{in_a_crowd(fmt::format(R"toml(
                state.a = {{ start = [0, 0.5], acceleration = [0, -10], radius = 0.5 }}
                [[contact]]
                body = "a"
                plane = {{ point = [0, "5 * max(t - {}, 0)"], normal = [0, 1] }}
                restitution = 1)toml",
                                                         start)),
                                  stepping, 1};
            const double flight = 1 - start;
            EXPECT_NEAR(run.last("a.y"), 0.5 + (10 * flight) - (5 * flight * flight),
                        stepping.precision == in_float.precision ? 1e-5 : 1e-12)
                << stepping << " from " << start;
            EXPECT_EQ(run.firings.size(), 1U);
            EXPECT_EQ(run.simulation.crowded_steps(), 0U);
        }
    }
}

TEST(MovingObstacle, StrikesInACrowdThoughItStopsWithinTheStep) {
    // Each paddle is at -0.1 at t = 0.022. The last is back where it was when that step ends.
    for (const std::string_view shift : {"50 * min(t, 0.025) - 1.2", "50 * min(max(t, 0.02), 0.024) - 1.2",
                                         "50 * max(0.005 - abs(t - 0.025), 0) - 0.2"}) {
        const ScenarioRun run{in_a_crowd(fmt::format(R"toml(
            state.a = {{ start = [0, 0], acceleration = [0, 0], radius = 0.1 }}
            [[contact]]
            body = "a"
            wall = {{ from = ["{0}", -1], to = ["{0}", 1] }}
            restitution = 1)toml",
                                                     shift)),
                              at_60_hz, 1};
        EXPECT_NEAR(run.last("a'.x"), 100, 1e-10) << shift;
        EXPECT_NEAR(run.last("a.x"), 97.8, 1e-10) << shift;
    }
}

TEST(CrowdedScenario, BallsThatPullOnEachOtherKeepTheirMomentumAndEnergy) {
    const std::string text = in_a_crowd(R"toml(
        state.a = { start = [0, 0], velocity = [3, 1], acceleration = "75 * (c - a)", radius = 0.5 }
        state.c = { start = [4, 0], velocity = [3, 1], acceleration = "25 * (a - c)", radius = 0.5, mass = 3 }
        [[contact]]
        body = "a"
        with = "c"
        restitution = 1)toml");
    const ScenarioRun run{text, at_60_hz, 10};
    ASSERT_TRUE(run.ok());
    EXPECT_GT(run.firings.size(), 30U);
    EXPECT_NEAR(run.last("a'.x") + (3 * run.last("c'.x")), 12, 1e-10);
    EXPECT_NEAR(run.last("a'.y") + (3 * run.last("c'.y")), 4, 1e-10);
    // Verlet keeps the energy of a spring that is softer by (w h)^2 / 4.
    const double stiffness = 100 * (1 - (1.0 / 144));
    EXPECT_NEAR(std::pow(run.last("a'.x") - run.last("c'.x"), 2) +
                    (stiffness * std::pow(run.last("a.x") - run.last("c.x"), 2)),
                16 * stiffness, 1e-6);
}

TEST(CrowdedScenario, AStackSleepsUntilSomethingChanges) {
    // Ball a lies on b, until t = 3.
    const auto run_with = [](std::string_view change, std::string_view floor = "point = [0, 0]",
                             std::string_view when = "t < 9") {
        std::string text = in_a_crowd(fmt::format(R"toml(
            state.a = {{ start = [0, 1.5], acceleration = [0, "g"], radius = 0.5 }}
            state.b = {{ start = [0, 0.5], acceleration = [0, -10], radius = 0.5 }}
            state.g = {{ start = -10, held = true }}
            outputs.held = "if(touching(floor) and touching(balls), 1, 0)"
            event = [{{ at = 3, set = "{}" }}]
            [[contact]]
            name = "floor"
            body = ["a", "b"]
            plane = {{ {}, normal = [0, 1] }}
            restitution = 0)toml",
                                                  change, floor));
        text.insert(text.find("'a', 'b0'"), "'b', ");
        return ScenarioRun{
            fmt::format("{}\nname = 'balls'\nwhen = '{}'", text, when), {"verlet", 1.0 / 64}, 3.25};
    };
    const ScenarioRun still = run_with("g = -10");
    ASSERT_TRUE(still.ok());
    EXPECT_LT(still.simulation.crowded_steps(), 64U);
    EXPECT_THAT(still.column("held", 0.5), testing::Each(1));
    EXPECT_THAT(still.column("a'.y", 1), testing::Each(0));
    EXPECT_NEAR(still.last("a.y"), 1.5, 1e-9);

    const double fall = 5 * 0.25 * 0.25;
    EXPECT_NEAR(run_with("g = 10").last("a.y"), 1.5 + fall, 1e-6);
    EXPECT_NEAR(run_with("a' = [0, 4]").last("a.y"), 2.5 - fall, 1e-6);
    EXPECT_NEAR(run_with("b = [5, 0.5]").last("a.y"), 1.5 - fall, 1e-6);
    EXPECT_NEAR(run_with("g = -10", "point = [0, 'if(t > 3, -9, 0)']").last("a.y"), 1.5 - fall, 1e-6);
    EXPECT_NEAR(run_with("g = -10", "point = [0, 0]", "t < 3").last("a.y"), 1.5 - fall, 1e-6);
}

TEST(CrowdedScenario, ASlightForceMovesAStackThatSlept) {
    std::string text = in_a_crowd(R"toml(
        state.a = { start = [0, 1.5], acceleration = ["0.001 * max(t - 2, 0)", -10], radius = 0.5 }
        state.b = { start = [0, 0.5], acceleration = ["0.001 * max(t - 2, 0)", -10], radius = 0.5 }
        [[contact]]
        body = ["a", "b"]
        plane = { point = [0, 0], normal = [0, 1] }
        restitution = 0)toml");
    text.insert(text.find("'a', 'b0'"), "'b', ");
    const ScenarioRun run{text, {"rk4", 1.0 / 64}, 5};
    EXPECT_NEAR((run.last("a'.x") + run.last("b'.x")) / 2, 0.001 * 3 * 3 / 2, 1e-6);
}

TEST(CrowdedScenario, OtherStatesReadABallOnItsTruePath) {
    // The ball lands at t = 0.51, and stays.
    for (const std::string_view method : {"verlet", "rk4"}) {
        const ScenarioRun run{in_a_crowd(R"toml(
            state.a = { start = [0, 1.8005], acceleration = [0, -10], radius = 0.5 }
            state.fallen = { start = 0, rate = "-a'.y" }
            state.area = { start = 0, rate = "a.y" }
            [[contact]]
            body = "a"
            plane = { point = [0, 0], normal = [0, 1] }
            restitution = 0)toml"),
                              {method, 0.02},
                              10};
        EXPECT_NEAR(run.last("fallen"), 1.3005, 1e-9) << method;
        // Verlet has the trapezoidal rule, and each step starts as a fall: an error of h^2 a t / 12.
        const double rule_error = method == "verlet" ? 0.02 * 0.02 * -10 * 10 / 12 : 0;
        EXPECT_NEAR(run.last("area"), 5 + (1.3005 * 0.51 * 2 / 3) + rule_error, 2e-4) << method;
    }
}

TEST(CrowdedScenario, AnEventWithinAStepFindsABallOnItsTruePath) {
    // The ball lands at t = 0.51, at 5.1.
    for (const std::string_view trigger :
         {"rises = 'a.x - 0.505'", "rises = 'a.x - 0.512'", "rises = \"a'.y\""}) {
        const ScenarioRun run{in_a_crowd(fmt::format(R"toml(
            state.a = {{ start = [0, 1.8005], velocity = [1, 0], acceleration = [0, -10], radius = 0.5 }}
            state.n = {{ start = 0, held = true }}
            event = [{{ {}, set = "n = n + 1" }}]
            [[contact]]
            body = "a"
            plane = {{ point = [0, 0], normal = [0, 1] }}
            restitution = 1)toml",
                                                     trigger)),
                              {"verlet", 0.02},
                              1};
        ASSERT_TRUE(run.ok()) << trigger;
        EXPECT_EQ(run.last("n"), 1) << trigger;
        EXPECT_EQ(run.firings.size(), 2U) << trigger;
        EXPECT_NEAR(run.last("a'.y"), 0.2, 1e-10) << trigger;
        EXPECT_NEAR(run.last("a.y"), 1.8005 - (5 * 0.02 * 0.02), 1e-10) << trigger;
        EXPECT_THAT(run.simulation.warnings(), testing::ElementsAre(HasSubstr("logged at the step's end")));
    }
}

TEST(CrowdedScenario, MistakesAreNamed) {
    const auto mistake = [](std::string_view keys) -> std::string {
        try {
            const std::string text = fmt::format("state.a = {{ start = [0, 1], acceleration = [0, 0] }}\n"
                                                 "state.b = {{ start = [0, 2], acceleration = [0, 0] }}\n"
                                                 "contact = [{{ {}, restitution = 1 }}]",
                                                 keys);
            return ScenarioRun{text, at_60_hz, 1}.simulation.message();
        } catch (const model::InputError& error) {
            return error.what();
        }
    };
    EXPECT_THAT(mistake("among = ['a']"), HasSubstr("at least two"));
    EXPECT_THAT(mistake("among = ['a', 'a']"), HasSubstr("twice"));
    EXPECT_THAT(mistake("among = ['a', 'b']"), HasSubstr("two points"));
    EXPECT_THAT(mistake("among = ['a', 'b'], body = 'a'"), HasSubstr("keep one"));
    EXPECT_THAT(mistake("among = ['a', 'b'], with = 'a'"), HasSubstr("keep one"));
    EXPECT_THAT(mistake("body = 'a', wall = { from = [0, 0], to = [1, 't'] }"), HasSubstr("not turn"));
    EXPECT_THAT(mistake("body = 'a', wall = { from = [0, 0], to = [1, 'floor(t)'] }"), HasSubstr("not turn"));
    EXPECT_THAT(mistake("body = 'a', plane = { point = [0, 0], normal = ['t', 1] }"), HasSubstr("'normal'"));
    EXPECT_THAT(mistake("body = 'a', sphere = { center = [9, 9], radius = '1 + t' }"), HasSubstr("'radius'"));
}

TEST(CrowdedScenario, ElasticBallsOnASpringKeepTheirEnergy) {
    std::string text;
    std::vector<std::string> names;
    for (int ball = 0; ball < 25; ++ball) {
        names.push_back(fmt::format("'b{}'", ball));
        text += fmt::format("state.b{} = {{ start = {}, velocity = 0, acceleration = '{}', radius = 0.5 }}\n",
                            ball, (4 * ball) - 2, ball < 2 ? fmt::format("-100 * b{}", ball) : "0");
    }
    text += fmt::format("contact = [{{ among = [{}], restitution = 1 }}]", fmt::join(names, ", "));
    const auto energy = [](const ScenarioRun& run, double stiffness) {
        return (std::pow(run.last("b0'"), 2) + (stiffness * std::pow(run.last("b0"), 2))) / (4 * stiffness);
    };
    // Verlet keeps the energy of a spring that is softer by (w h)^2 / 4.
    EXPECT_NEAR(energy({text, at_60_hz, 60}, 100 * (1 - (1.0 / 144))), 1, 1e-10);
    // In each step rk4 loses (w h)^6 / 72, which in all is 0.1%.
    EXPECT_NEAR(energy({text, {"rk4", 1.0 / 60}, 60}, 100), 1, 3600 / std::pow(6, 6) / 72);
}

TEST(Interrupt, IsSeenInsideAStepOfEndlessEvents) {
    engine::Simulation run{engine::compile(model::load_text("state.x = { start = 0, rate = 1 }\n"
                                                            "event = [{ every = 1e-8, set = ['x = 0'] }]")),
                           {.method = find_method("euler"), .duration = 2, .step = 1, .fixed = true}};
    engine::interrupt_seen = true;
    run.step();
    const bool arrived = run.advance_to(1);
    engine::interrupt_seen = false;
    EXPECT_FALSE(arrived);
    EXPECT_LT(run.time(), 1e-4);
    EXPECT_EQ(run.status(), engine::RunStatus::running);
}

} // namespace
} // namespace stepwell::test
