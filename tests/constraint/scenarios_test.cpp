// Constraints, orientations and algebraic states in scenarios.
#include "contact/scenario_run.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

namespace stepwell::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;

constexpr double swing = 2.3678419476; // 4 K(1/2) / sqrt(g), from the horizontal
constexpr Stepping controlled{"dop853"};

const std::string pendulum = R"toml(
    state.r = { start = [1, 0], acceleration = [0, -9.81] }
    outputs.length = "norm(r)"
    outputs.energy = "dot(r', r') / 2 + 9.81 * r.y"
    constraint = [{ name = "rod", zero = "norm(r) - 1" }]
)toml";

const std::string racket = R"toml(
    state.q = { start = "rotation([0, 0, 1], 0)", velocity = [0.01, 5, 0], inertia = [1, 2, 3] }
    outputs.momentum = "rotate(q, [q'.x, 2 * q'.y, 3 * q'.z])"
    outputs.energy = "q'.x^2 + 2 * q'.y^2 + 3 * q'.z^2"
    outputs.size = "q.w^2 + q.x^2 + q.y^2 + q.z^2"
)toml";

/// A top on its tip, twice: as a free body with a joint, and about the tip with a torque.
const std::string top = R"toml(
    define.tilt = "rotation([1, 0, 0], 0.5)"
    state.q = { start = "tilt", velocity = [0, 0, 4], inertia = [1, 2, 1.5] }
    state.r = { start = "rotate(tilt, [0, 0, 1])", acceleration = [0, 0, -3], mass = 2 }
    state.p = { start = "tilt", velocity = [0, 0, 4], inertia = [3, 4, 1.5], torque = "cross([0, 0, 1], unrotate(p, [0, 0, -6]))" }
    constraint = [{ zero = "r - rotate(q, [0, 0, 1])" }]
    outputs.apart = "norm(r - rotate(p, [0, 0, 1]))"
    outputs.size = "q.w^2 + q.x^2 + q.y^2 + q.z^2"
)toml";

std::string error_of(std::string_view text) try {
    return ScenarioRun(text, controlled, 2).simulation.message();
} catch (const model::InputError& error) {
    return error.what();
}

TEST(Constraint, APendulumHasItsPeriodAndTension) {
    const ScenarioRun run(pendulum + R"(event = [{ crosses = "r.x" }])", controlled, 2);
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.firings.at(0).t, swing / 4, 1e-10);
    EXPECT_NEAR(run.firings.at(1).t, 3 * swing / 4, 1e-10);
    EXPECT_NEAR(run.after(0, "rod"), 29.43, 1e-9);
    EXPECT_THAT(run.column("length"), Each(DoubleNear(1, 1e-15)));
}

/// From the errors at two steps that are long enough for rounding not to matter.
void expect_order(const std::string& text, const MethodInfo& method, std::span<const std::string> columns,
                  std::string_view unit_length) {
    const ScenarioRun truth(text, {"kahan-li8", 0.01}, 0.5);
    const auto error = [&](double steps) {
        const ScenarioRun run(text, {method.name, 0.5 / steps}, 0.5);
        EXPECT_TRUE(run.ok());
        EXPECT_THAT(run.column(unit_length), Each(DoubleNear(1, 1e-15)));
        double sum = 0;
        for (const std::string& column : columns)
            sum += std::abs(run.last(column) - truth.last(column));
        return sum;
    };
    const double steps = method.order <= 2 ? 40 : method.order <= 5 ? 10 : 4;
    EXPECT_GT(std::log2(error(steps) / error(2 * steps)), method.order - 0.35);
}

TEST(Constraint, EveryMethodKeepsItsOrderOrIsRefused) {
    for (const MethodInfo& method : catalogue) {
        SCOPED_TRACE(method.name);
        if (method.name.starts_with("rkn")) {
            for (const std::string& text : {pendulum, racket})
                EXPECT_THAT(ScenarioRun(text, {method.name, 0.1}, 1).simulation.message(),
                            HasSubstr(method.name));
            continue;
        }
        expect_order(pendulum, method, std::array<std::string, 3>{"r.x", "r'.x", "r'.y"}, "length");
        expect_order(top, method, std::array<std::string, 5>{"q.x", "q.w", "q'.y", "p.y", "p'.x"}, "size");
    }
}

TEST(Constraint, AJointGivesTheHeavyTop) {
    const ScenarioRun run(top, controlled, 3);
    ASSERT_TRUE(run.ok());
    EXPECT_THAT(run.column("apart"), Each(DoubleNear(0, 1e-10)));
    EXPECT_GT(std::hypot(run.last("r.x"), run.last("r.y") - run.at(0, "r.y")), 0.1); // it has gone round
}

const std::string two_rods = R"toml(
    state.a = { start = "[sin(2*pi/3), -cos(2*pi/3)]", acceleration = [0, -9.81] }
    state.b = { start = "2 * [sin(2*pi/3), -cos(2*pi/3)]", acceleration = [0, -9.81] }
    constraint = [{ zero = "norm(a) - 1" }, { zero = "dot(b - a, b - a) - 1" }]
    outputs.energy = "(dot(a', a') + dot(b', b')) / 2 + 9.81 * (a.y + b.y)"
)toml";

TEST(Constraint, ACartesianDoublePendulumAgreesWithTheOneInAngles) {
    const ScenarioRun rods(two_rods, controlled, 3);
    const auto model = model::load_example("double-pendulum");
    engine::Simulation angles(engine::compile(model), {.duration = 3, .rtol = 1e-12});
    ASSERT_TRUE(angles.advance_to(3));
    const auto angle = [&](std::string_view name) { return angles.row()[model->find_column(name).value()]; };
    EXPECT_NEAR(rods.last("b.x"), std::sin(angle("upper")) + std::sin(angle("lower")), 1e-8);
    EXPECT_NEAR(rods.last("a.y"), -std::cos(angle("upper")), 1e-8);
}

TEST(Constraint, RattleKeepsTheEnergyOverAMillionSteps) {
    const auto model = model::load_text(two_rods);
    engine::Simulation run(engine::compile(model),
                           {.method = find_method("verlet"), .duration = 1000, .step = 1e-3});
    double worst = 0;
    while (run.step(500))
        worst = std::max(worst, std::abs(run.row().back() - (1.5 * 9.81)));
    EXPECT_EQ(run.status(), engine::RunStatus::ok);
    EXPECT_LT(worst, 0.01); // (omega h)^2 times the energy above rest, with omega about 15
    EXPECT_LT(run.worst_violation(), 1e-14);
}

TEST(Constraint, ItMayReadTheTimeAndBeRedundant) {
    // A bead on a spoke that turns at 1 slides out as cosh(t). The second row repeats the first.
    for (const Stepping& stepping : {controlled, Stepping{"kahan-li8", 0.05}}) {
        const ScenarioRun run(R"toml(
            state.r = { start = [1, 0], velocity = [0, 1], acceleration = 0 }
            constraint = [{ zero = "cross(r, [cos(t), sin(t)])" }, { zero = "r.y * cos(t) - r.x * sin(t)" }])toml",
                              stepping, 2);
        ASSERT_TRUE(run.ok());
        EXPECT_NEAR(run.last("r.y"), std::cosh(2) * std::sin(2), 1e-10);
    }
}

TEST(Constraint, AParallelogramWithAThirdBarIsOnePendulum) {
    for (const Stepping& stepping : {controlled, Stepping{"rk4", 1e-3}, Stepping{"yoshida4", 1e-3}}) {
        const ScenarioRun run(R"toml(
            state.r = { for = "i in 1..3", start = "[i + sin(1), -cos(1)]", acceleration = [0, -9.81] }
            state.angle = { start = 1, acceleration = "-9.81 * sin(angle)" }
            constraint = [{ for = "i in 1..3", zero = "norm(r[i] - [i, 0]) - 1" },
                          { zero = "norm(r[3] - r[1]) - 2" }, { zero = "r[2] - mean(r[i] for i in 1..3)" }])toml",
                              stepping, 2);
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_NEAR(run.last("r[2].x"), 2 + std::sin(run.last("angle")), 1e-8) << stepping;
    }
}

TEST(Constraint, AHangingRopesTensionIsTheWeightBelow) {
    const ScenarioRun run(R"toml(
        state.r = { for = "i in 1..40", start = "[0, -i]", acceleration = [0, -10], mass = "i", outside = 0 }
        constraint = [{ name = "rod", for = "i in 1..40", zero = "norm(r[i] - r[i - 1]) - 1" }])toml",
                          controlled, 1);
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("rod[1]"), 8200, 1e-8);
    EXPECT_NEAR(run.last("rod[40]"), 400, 1e-8);
}

TEST(Constraint, XpbdStretchesLessWithMoreIterations) {
    const auto run = [](std::string_view method) {
        return ScenarioRun(R"toml(
            state.r = { for = "i in 1..2", start = "[0, -i]", acceleration = [0, -10], outside = 0 }
            constraint = [{ for = "i in 1..2", zero = "norm(r[i] - r[i - 1]) - 1" }])toml",
                           {method, 0.125}, 0.125);
    };
    // Both fall by g h^2. Each pass puts the upper one back, and then halves what the lower rod is off.
    EXPECT_NEAR(run("xpbd").simulation.worst_violation(), 10.0 / 64 / 2, 1e-15);
    EXPECT_NEAR(run("xpbd-3").simulation.worst_violation(), 10.0 / 64 / 8, 1e-15);
    EXPECT_NEAR(run("xpbd").last("r'[2].y"), -10.0 / 8 / 2, 1e-14);
}

TEST(Constraint, AnEventMayReadAMultiplierAndSetAVelocity) {
    // From the bottom at v^2 = 3.5 g the string goes slack at a height of 1/2. The kick along it is lost.
    const ScenarioRun run(R"toml(
        state.r = { start = [0, -1], acceleration = [0, -10] }
        constraint = [{ name = "rod", zero = "norm(r) - 1" }]
        event = [{ at = 0.1, set = "r' = [sqrt(35), 7]" }, { falls = "rod", stop = true }])toml",
                          controlled, 2);
    EXPECT_EQ(run.simulation.status(), engine::RunStatus::stopped);
    EXPECT_NEAR(run.last("r.y"), 0.5, 1e-10);
}

TEST(Constraint, AStartIsPutRightOrRefused) {
    const auto with = [](std::string_view keys) {
        return fmt::format(R"toml(state.r = {{ {}, acceleration = 0 }}
                              constraint = [{{ name = "rod", zero = "norm(r) - 1" }}])toml",
                           keys);
    };
    EXPECT_NEAR(ScenarioRun(with("start = [1.0000005, 0]"), controlled, 1).at(0, "r.x"), 1, 1e-15);
    EXPECT_THAT(error_of(with("start = [1.001, 0]")), AllOf(HasSubstr("rod"), HasSubstr("0.001")));
    EXPECT_THAT(error_of(with("start = [1, 0], velocity = [2, 1]")),
                AllOf(HasSubstr("rod"), HasSubstr("rate 2")));
}

TEST(Constraint, OneThatCannotBeMetEndsTheRunByName) {
    for (const Stepping& stepping :
         {controlled, Stepping{"verlet", 0.01}, Stepping{"rk4", 0.01}, Stepping{"rodas5p"}}) {
        const ScenarioRun run(R"toml(
            state.x = { start = 1, velocity = -0.5, acceleration = 0 }
            constraint = [{ name = "reach", zero = "x^2 - (1 - t)" }])toml",
                              stepping, 2);
        EXPECT_EQ(run.simulation.status(), engine::RunStatus::failed) << stepping;
        EXPECT_THAT(run.simulation.message(), HasSubstr("reach")) << stepping;
        EXPECT_NEAR(run.simulation.time(), 1, 0.021) << stepping;
        EXPECT_NEAR(run.last("x"), std::sqrt(1 - run.simulation.time()), 1e-7) << stepping;
    }
}

TEST(Constraint, AStartAtTheOriginIsJudgedByTheTerms) {
    EXPECT_TRUE(ScenarioRun(R"toml(
        state.r = { start = [0, 0], acceleration = [0, -10] }
        constraint = [{ zero = "norm(r - [0.1 + 0.2, 0]) - 0.3" }])toml",
                            controlled, 0.1)
                    .ok());
}

TEST(Constraint, ACornerIsAPlasticImpulse) {
    for (const Stepping& stepping : {controlled, Stepping{"verlet", 0.03}, Stepping{"rk4", 0.07}}) {
        const ScenarioRun run(R"toml(
            state.r = { start = [0, 0], velocity = [1, 0], acceleration = 0 }
            constraint = [{ zero = "r.y - max(r.x - 1, 0)" }])toml",
                              stepping, 2);
        EXPECT_NEAR(run.last("r'.x"), 0.5, 1e-3) << stepping;
    }
}

TEST(Constraint, ALightLinkCarriesAHeavyLoad) {
    const ScenarioRun run(R"toml(
        state.r = { for = "i in 1..2", start = "[0, -i]", acceleration = [0, -10], mass = "1e11^(i - 1)", outside = 0 }
        constraint = [{ name = "rod", for = "i in 1..2", zero = "norm(r[i] - r[i - 1]) - 1" }])toml",
                          {"verlet", 0.1}, 0.1);
    EXPECT_NEAR(run.at(0, "rod[1]") / 1e12, 1, 1e-4);
}

TEST(Constraint, MistakesAreNamed) {
    const auto with = [](std::string_view zero, std::string_view force = "0") {
        return error_of(fmt::format(R"(state.x = {{ start = 0, acceleration = "{}" }}
                                       constraint = [{{ name = "c", zero = "{}" }}])",
                                    force, zero));
    };
    EXPECT_THAT(with("x'"), HasSubstr("reads x'"));
    EXPECT_THAT(with("t"), HasSubstr("reads no position"));
    EXPECT_THAT(with("x", "c"), HasSubstr("multiplier c"));
    EXPECT_THAT(with("x^2", "1"), HasSubstr("singular"));
}

TEST(ConstraintAndContact, APendulumReboundsFromAWallAndComesToLeanOnIt) {
    for (const Stepping& stepping : {controlled, Stepping{"verlet", 1e-3}, Stepping{"rk4", 0.01}}) {
        const ScenarioRun run(
            pendulum +
                R"(contact = [{ body = "r", plane = { point = [0.6, 0], normal = [1, 0] }, restitution = 0.5 }])",
            stepping, 3);
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_NEAR(run.after(0, "r'.x"), 0.5 * 0.8 * std::sqrt(2 * 9.81 * 0.8), 1e-4) << stepping;
        EXPECT_NEAR(run.last("r.x"), 0.6, 1e-9) << stepping;
        EXPECT_NEAR(run.last("rod"), 9.81 / 0.8, 1e-6) << stepping;
        EXPECT_THAT(run.column("length"), Each(DoubleNear(1, 1e-15))) << stepping;
    }
}

TEST(ConstraintAndContact, ALadderLeavesTheWallAtTwoThirdsOfItsHeight) {
    const ScenarioRun run(R"toml(
        state.foot = { start = [0.6, 0], acceleration = [0, -10] }
        state.head = { start = [0, 0.8], acceleration = [0, -10] }
        constraint = [{ zero = "norm(head - foot) - 1" }]
        contact = [{ body = "foot", plane = { point = [0, 0], normal = [0, 1] }, restitution = 0 },
                   { body = "head", plane = { point = [0, 0], normal = [1, 0] }, restitution = 0 }]
        outputs.drift = "foot'.x + head'.x")toml",
                          controlled, 0.55);
    ASSERT_TRUE(run.ok());
    // After that nothing pushes sideways, and the foot had the speed y sqrt(2 g (0.8 - y)).
    EXPECT_NEAR(run.last("drift"), (1.6 / 3) * std::sqrt(20 * 0.8 / 3), 1e-8);
}

TEST(ConstraintAndContact, NewtonsCradlePassesTheKnockOn) {
    const ScenarioRun run(R"toml(
        state.r = { for = "i in 1..3", start = "[i / 5, -1]", velocity = "[if(i == 1, 0.5, 0), 0]", acceleration = [0, -10], radius = 0.1 }
        constraint = [{ for = "i in 1..3", zero = "norm(r[i] - [i / 5, 0]) - 1" }]
        contact = [{ among = "r", restitution = 1 }])toml",
                          controlled, 0.4);
    ASSERT_TRUE(run.ok());
    EXPECT_NEAR(run.last("r[1].x"), 0.2, 1e-9);
    EXPECT_NEAR(std::hypot(run.last("r'[3].x"), run.last("r'[3].y")),
                std::sqrt(0.25 - (20 * (run.last("r[3].y") + 1))), 1e-9);
}

TEST(ConstraintAndContact, ARopeComesToRestOnAFloor) {
    const ScenarioRun run(R"toml(
        state.r = { for = "i in 1..12", start = "[i / 10, 0]", acceleration = [0, -10], outside = 0 }
        constraint = [{ for = "i in 1..12", zero = "norm(r[i] - r[i - 1]) - 0.1" }]
        contact = [{ body = "r", plane = { point = [0, -0.3], normal = [0, 1] }, restitution = 0, friction = 0.5 }]
        outputs.low = "min(r[i].y for i in 1..12)"
        outputs.energy = "sum(dot(r'[i], r'[i]) / 2 + 10 * r[i].y for i in 1..12)")toml",
                          {"verlet", 0.002}, 1.5);
    ASSERT_TRUE(run.ok());
    EXPECT_THAT(run.column("low"), Each(testing::Ge(-0.3001)));
    EXPECT_THAT(run.column("energy"), Each(testing::Le(0.01)));
    EXPECT_NEAR(run.last("r'[12].x"), 0, 1e-3);
    EXPECT_LT(run.simulation.worst_violation(), 1e-13);
}

TEST(Orientation, ARacketFlips) {
    const ScenarioRun run(racket, controlled, 10);
    EXPECT_NEAR(run.last("q'.x"), 0.0243075126, 1e-9);
    EXPECT_NEAR(run.last("q'.y"), 4.99995091, 1e-8);
    EXPECT_NEAR(run.last("q'.z"), 0.0127913404, 1e-9);
}

TEST(Orientation, SymplecticMethodsKeepTheMomentumAndTheEnergy) {
    for (const std::string_view method : {"semi-implicit-euler", "verlet", "leapfrog", "pefrl"}) {
        const ScenarioRun run(racket, {method, 1.0 / 60}, 100);
        EXPECT_THAT(run.column("momentum.x"), Each(DoubleNear(0.01, 1e-11))) << method;
        EXPECT_THAT(run.column("momentum.y"), Each(DoubleNear(10, 1e-11))) << method;
        EXPECT_THAT(run.column("energy"), Each(DoubleNear(50.0001, 0.05))) << method;
    }
}

TEST(Orientation, EachOfManyTurnsAtItsOwnRate) {
    const ScenarioRun run(R"toml(
        state.q = { for = "i in 1..3", start = "rotation([0, 0, 2], i)", velocity = "[0, 0, i]", inertia = "[1, 2, i]", torque = [0, 0, 6] })toml",
                          {"verlet", 0.001}, 1);
    EXPECT_NEAR(run.last("q[3].z"), std::sin((3 + 3 + 1) / 2.0), 1e-12);
    EXPECT_NEAR(run.last("q'[2].z"), 5, 1e-12);
}

TEST(Algebraic, TheAkzoNobelProblemHasItsPublishedSolution) {
    // Mazzia & Magherini, Test Set for Initial Value Problem Solvers, release 2.4 (2008).
    constexpr std::array truth{0.1150794920661702,    0.1203831471567715e-2, 0.1611562887407974,
                               0.3656156421249283e-3, 0.1708010885264404e-1, 0.4873531310307455e-2};
    for (const std::string_view method : {"rodas5p", "dop853"}) {
        const ScenarioRun run(R"toml(
            [define]
            r1 = "18.7 * y1^4 * sqrt(y2)"
            r2 = "0.58 * y3 * y4"
            r3 = "0.58 / 34.4 * y1 * y5"
            r4 = "0.09 * y1 * y4^2"
            r5 = "0.42 * y6^2 * sqrt(y2)"
            [state]
            y1 = { start = 0.444, rate = "-2 * r1 + r2 - r3 - r4" }
            y2 = { start = 0.00123, rate = "-r1 / 2 - r4 - r5 / 2 + 3.3 * (0.9 / 737 - y2)" }
            y3 = { start = 0, rate = "r1 - r2 + r3" }
            y4 = { start = 0.007, rate = "-r2 + r3 - 2 * r4" }
            y5 = { start = 0, rate = "r2 - r3 + r5" }
            y6 = { start = 1, zero = "115.83 * y1 * y4 - y6" })toml",
                              {method}, 180);
        ASSERT_TRUE(run.ok());
        for (std::size_t i = 0; i < truth.size(); ++i)
            EXPECT_NEAR(run.last(fmt::format("y{}", i + 1)) / truth.at(i), 1, 1e-9) << method << i;
    }
}

TEST(Algebraic, ItHoldsAtEveryRowAndAcrossAJump) {
    // z^3 + z = x with x' = 3 z^2 + 1 makes z' = 1.
    for (const Stepping& stepping : {controlled, Stepping{"rk4", 0.001}}) {
        const ScenarioRun run(R"toml(
            state.x = { start = 0, rate = "3 * z^2 + 1" }
            state.z = { start = 5, zero = "z^3 + z - x" }
            event = [{ at = 0.5, set = "x = 10" }]
            outputs.off = "z^3 + z - x")toml",
                              stepping, 1);
        EXPECT_NEAR(run.at(0, "z"), 0, 1e-15);
        EXPECT_NEAR(run.after(0, "z"), 2, 1e-14);
        EXPECT_NEAR(run.last("z"), 2.5, 1e-10);
        EXPECT_THAT(run.column("off"), Each(DoubleNear(0, 1e-13)));
    }
}

TEST(Algebraic, ADecayGoesOnBelowTheNoiseOfItsTerms) {
    for (const Stepping& stepping : {controlled, Stepping{"dopri5", 0, engine::Precision::float32}}) {
        const ScenarioRun run(R"toml(
            state.x = { start = 1, rate = "-z" }
            state.z = { start = 0, zero = "exp(z) - 1 - x" })toml",
                              stepping, 100);
        ASSERT_TRUE(run.ok()) << stepping;
        EXPECT_NEAR(run.last("x"), 0, 1e-6) << stepping;
        EXPECT_LT(run.simulation.steps(), 5000U) << stepping;
    }
}

TEST(Orientation, AQuickSphereTurnsByTheRightAngle) {
    const ScenarioRun run(
        R"toml(state.q = { start = "rotation([0, 0, 1], 0)", velocity = [0, 0, 300], inertia = [1, 1, 1] })toml",
        {"verlet", 1.0 / 60}, 0.1);
    EXPECT_NEAR(run.last("q.z"), std::sin(15.0), 1e-12);
}

TEST(Algebraic, IndexedOnesAreSolvedTogether) {
    const ScenarioRun run(R"toml(
        state.u = { for = "i in 1..99", start = 0, outside = 0, zero = "u[i - 1] - 2 * u[i] + u[i + 1] + 2 * t" })toml",
                          {"rk4", 0.5}, 1);
    EXPECT_NEAR(run.last("u[50]"), 2500, 1e-8); // i (100 - i) t
}

TEST(Algebraic, AHigherIndexOrNoSolutionIsNamed) {
    const auto with = [](std::string_view zero) {
        return error_of(fmt::format(R"(state.x = {{ start = 1, rate = "-1 + 0 * z" }}
                                       state.z = {{ start = 1, zero = "{}" }})",
                                    zero));
    };
    EXPECT_THAT(with("x - 1"), AllOf(HasSubstr("higher index"), HasSubstr("of z")));
    EXPECT_THAT(with("z^2 + x"), HasSubstr("no value of z"));
    EXPECT_THAT(with("z^2 - x"),
                AllOf(HasSubstr("no value of z"), testing::ContainsRegex("t = (1 |0.9999)")));
    EXPECT_THAT(with("z^3 - z - x + 1"),
                AllOf(HasSubstr("no value of z"), HasSubstr("t = 0.3849"))); // a fold
}

TEST(Algebraic, ANarrowFoldEndsTheRunButASteepRiseOrASwitchDoesNot) {
    const auto run = [](std::string_view zero, Stepping stepping) {
        return ScenarioRun(fmt::format("state.z = {{ start = -1, zero = '{}' }}", zero), stepping, 2);
    };
    for (const Stepping stepping : {controlled, Stepping{"rk4", 0.25}}) {
        EXPECT_THAT(run("z - tanh(200 * (0.1 * z + t - 1))", stepping).simulation.message(),
                    HasSubstr("no value of z"));
        EXPECT_NEAR(run("z - tanh(1e4 * (t - 1.1))", stepping).last("z"), 1, 1e-12);
        EXPECT_NEAR(run("z - if(t < 1.1, -1, 1)", stepping).last("z"), 1, 1e-12);
    }
    // The one root of w^3 - w - 1, carried along.
    EXPECT_NEAR(run("(z - 5 * sin(t) + 2.3)^3 - (z - 5 * sin(t) + 2.3) - 1", {"euler", 2}).last("z"),
                (5 * std::sin(2.0)) - 2.3 + 1.324717957244746, 1e-12);
    EXPECT_THAT(error_of("state.z = { start = 1, zero = 'z^3 - t' }"), HasSubstr("singular"));
}

TEST(Algebraic, ItRisesFromZeroAtASwitch) {
    const ScenarioRun run(R"toml(state.z = { start = 0, zero = "z - max(0, t - 1)^2" }
                                 state.x = { start = 0, rate = "z" })toml",
                          controlled, 2);
    EXPECT_NEAR(run.last("x"), 1.0 / 3, 1e-10);
}

TEST(Algebraic, ATransistorIsFollowedThroughCutOffAndSaturation) {
    const std::string circuit = R"toml(
        define.u = "0.7 + 2 * sin(2 * pi * t)"
        define.f = "1e-14 * (exp((b - e) / 0.026) - 1)"
        define.r = "1e-14 * (exp((b - c) / 0.026) - 1)"
        state.o = { start = 0, rate = "c - o" }
        state.b = { start = 0.6, zero = "(u - b) / 1e4 - f / 100 - r / 2" }
        state.c = { start = 5, zero = "(9 - c) / 2e3 - (f - r) + r / 2 - (c - o) / 1e4" }
        state.e = { start = 0, zero = "f - r + f / 100 - e / 100" })toml";
    for (const double step : {0.002, 0.01, 0.05, 0.25}) {
        const ScenarioRun run(circuit, {"rk4", step}, 1.75);
        ASSERT_TRUE(run.ok()) << step;
        EXPECT_NEAR(run.last("c"), (45 + run.last("o")) / 6, 1e-8); // cut off, it is a divider
    }
}

TEST(Algebraic, AFixedStepNeverPassesAFold) {
    // The lower branch of z^3 - 3 z = t - 2 ends at t = 4, and the upper one goes on.
    for (int tenths = 1; tenths < 20; ++tenths) {
        for (const char* method : {"euler", "midpoint", "rk4"}) {
            const ScenarioRun run(R"(state.z = { start = -2, zero = "z^3 - 3 * z - x" }
                                     state.x = { start = -2, rate = 1 })",
                                  {method, tenths / 10.0}, 6);
            EXPECT_THAT(run.simulation.message(), HasSubstr("no value of z")) << method << tenths;
        }
    }
}

} // namespace
} // namespace stepwell::test
