#include "simulation/trial.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::engine::trial {
namespace {

using testing::HasSubstr;

using Failures = EachPair;
INSTANTIATE_TEST_SUITE_P(Pairs, Failures, pairs);

TEST_P(Failures, NoSingularityIsSteppedOver) {
    struct Singular {
        std::string text;
        double t;
    };
    const std::vector<Singular> problems{
        {first_order("1", "y^2"), 1},
        {first_order("0", "1 + y^2"), std::numbers::pi / 2},
        {first_order("0", "exp(y)"), 1},
        {first_order("0", "1 / (1.3 - t)"), 1.3},
        {first_order("0", "1 / (1.3 - t)^2"), 1.3},
        {first_order("0", "tan(t)"), std::numbers::pi / 2},
        {first_order("1", "-1 / y"), 0.5},
        {"[state.x]\nstart = 1\nacceleration = \"-x / abs(x)^3\"\n", std::numbers::pi / std::sqrt(8.0)},
        {"[state.r]\nstart = [1, 0]\nacceleration = \"-r / norm(r)^3\"\n", std::numbers::pi / std::sqrt(8.0)},
    };
    for (const Singular& problem : problems) {
        for (const double rtol : {1e-3, 1e-6, 1e-9}) {
            Simulation run = finished(problem.text, controlled(GetParam(), 2, rtol));
            EXPECT_EQ(run.status(), RunStatus::failed) << problem.text << rtol;
            EXPECT_NEAR(run.time(), problem.t, 100 * rtol) << problem.text << rtol;
            EXPECT_LT(run.steps(), 100'000) << problem.text << rtol;
        }
    }
}

TEST_P(Failures, TheVariableThatWentWrongFirstIsNamed) {
    const std::string text =
        "[state.a]\nstart = 1\nrate = \"b\"\n[state.b]\nstart = 1\nrate = \"sqrt(0.5 - t) - a\"\n";
    Simulation run = finished(text, controlled(GetParam(), 1, 1e-6));
    EXPECT_THAT(run.message(), testing::StartsWith("b is not finite"));
    EXPECT_NEAR(run.time(), 0.5, 1e-9);
}

TEST_P(Failures, TheTightestToleranceIsReachedAndATighterOneRefused) {
    Settings settings = controlled(GetParam(), 2, 1e-14);
    settings.atol = {1e-16};
    Simulation run = finished(first_order("1", "-y^2"), settings);
    EXPECT_EQ(run.status(), RunStatus::ok) << run.message();
    EXPECT_NEAR(run.row()[0], 1.0 / 3, 1e-13);
    settings.rtol = 1e-16;
    EXPECT_THAT(finished(first_order("1", "-y^2"), settings).message(), HasSubstr("use rtol 1e-14"));
}

TEST(Stiffness, AnAutomaticChoiceChangesMethodOnlyWhenItMust) {
    // Prothero and Robinson's problem, whose solution is cos t.
    Simulation stiff = finished(first_order("1", "-1e6 * (y - cos(t)) - sin(t)"), {.duration = 10});
    EXPECT_EQ(stiff.status(), RunStatus::ok) << stiff.message();
    EXPECT_EQ(stiff.method().name, "rodas5p");
    EXPECT_LT(stiff.steps(), 2000);
    EXPECT_NEAR(stiff.row()[0], std::cos(10.0), 1e-7);

    for (const double rtol : {1e-3, 1e-5, 1e-8}) {
        Simulation swing =
            finished("[state.x]\nstart = 1\nacceleration = \"-1e6 * x\"\n", {.duration = 10, .rtol = rtol});
        EXPECT_EQ(swing.status(), RunStatus::ok);
        EXPECT_FALSE(swing.switched_at()) << rtol;
    }
}

TEST(Stiffness, IsRecognisedWithinAFewSteps) {
    Simulation run =
        started(first_order("1", "-1e6 * (y - cos(t)) - sin(t)"), {.duration = 10, .rtol = 1e-5});
    run.step(20);
    EXPECT_TRUE(run.switched_at());
}

TEST(AutomaticChoice, IsANystromPairWhereNoForceReadsAVelocity) {
    const std::string start = "[state.x]\nstart = 1\nacceleration = ";
    for (const auto& [rest, rtol, name] : {std::tuple{"'-x'", 1e-8, "rkn12"},
                                           {"'-x'", 1e-5, "rkn6"},
                                           {"'-x'", 1e-2, "tsit5"},
                                           {"\"-x - 0*x'\"", 1e-8, "dop853"},
                                           {"'-x'\n[[event]]\nfalls = 'x'", 1e-8, "dop853"}}) {
        Simulation run = finished(start + rest + "\n", {.duration = 10, .rtol = rtol});
        EXPECT_EQ(run.method().name, name) << rest;
        EXPECT_NEAR(run.row()[0], std::cos(10.0), 20 * rtol);
    }
}

TEST(AutomaticChoice, LeavesANystromPairForAStiffSpring) {
    Simulation run = finished("[state.x]\nstart = 1\nacceleration = '-1e12 * (x - cos(t)) - cos(t)'\n",
                              {.duration = 1, .rtol = 1e-7});
    EXPECT_EQ(run.method().name, "rodas5p");
    EXPECT_LT(run.steps(), 2000);
    EXPECT_NEAR(run.row()[0], std::cos(1.0), 1e-7);
}

TEST(Stiffness, ValuesBetweenLongImplicitStepsMeetTheTolerance) {
    Simulation run =
        started(first_order("1", "-1e9 * (y - cos(t)) - sin(t)"), controlled("rodas5p", 10, 1e-8));
    for (int i = 1; i < 100; ++i) {
        ASSERT_TRUE(run.advance_to(i / 10.0));
        EXPECT_NEAR(run.row()[0], std::cos(i / 10.0), 1e-7) << i;
    }
}

TEST(Refusals, AMethodThatWouldLoseItsOrderIsRefused) {
    const std::string damped = "[state.x]\nstart = 1\nacceleration = \"-x - x'\"\n";
    EXPECT_THAT(started(damped, fixed("pefrl", 1, 0.1)).message(), HasSubstr("reads a velocity"));
    EXPECT_THAT(started(damped, controlled("rkn6", 1)).message(), HasSubstr("reads a velocity"));
    EXPECT_THAT(started(first_order("1", "y"), fixed("verlet", 1, 0.1)).message(), HasSubstr("acceleration"));
    EXPECT_EQ(started(damped, fixed("verlet", 1, 0.1)).status(), RunStatus::running);
}

TEST(Stages, OfRk4AreTheTextbookOnes) {
    const std::vector<Stage> stages = started(first_order("1", "y"), fixed("rk4", 2, 1)).next_stages();
    std::vector<std::pair<double, double>> seen;
    seen.reserve(stages.size());
    for (const Stage& stage : stages)
        seen.emplace_back(stage.t, stage.slope[0]);
    EXPECT_EQ(seen, (std::vector<std::pair<double, double>>{{0, 1}, {0.5, 1.5}, {0.5, 1.75}, {1, 2.75}}));
}

} // namespace
} // namespace stepwell::engine::trial
