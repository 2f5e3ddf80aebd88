#include "analysis/reference/reference.hpp"

#include "analysis/models.hpp"
#include "model/load/load.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::test {
namespace {

using analysis::Reference;
using analysis::ReferenceKind;

Reference reference_of(const std::shared_ptr<const model::Model>& model, double duration, double start = 0) {
    return {{model, engine::compile(model), {}}, {.start = start, .duration = duration}};
}

Reference reference_of(const std::string& text, double duration, double start = 0) {
    return reference_of(model::load_text(text), duration, start);
}

std::string only_note(const Reference& reference) {
    return reference.notes().size() == 1 ? reference.notes().front() : "";
}

/// Its first column is within its own estimate of the true value, and that estimate is small.
void expect_true(Reference& reference, double t, double value, double good_to) {
    ASSERT_TRUE(reference.advance_to(t)) << only_note(reference);
    EXPECT_LE(std::abs(reference.row()[0] - value), reference.own_error()[0]) << "at " << t;
    EXPECT_LT(reference.own_error()[0], good_to);
}

TEST(Reference, EveryExampleWithAFormulaPassesItsCheck) {
    int checked = 0;
    for (const model::Example& example : model::examples()) {
        const auto model = model::load_example(example.name);
        if (model->has_exact() && !model->depends_on_step()) {
            const Reference reference = reference_of(model, *model->run.duration, model->run.start);
            EXPECT_EQ(reference.kind(), ReferenceKind::exact) << example.name << only_note(reference);
            ++checked;
        }
    }
    EXPECT_GE(checked, 6);
}

TEST(Reference, AWrongFormulaIsNamedAndNotUsed) {
    const std::pair<const char*, const char*> wrong[] = {
        {"sin(t)", "doesn't match the start"},
        {"cos(t) + 1e-7 * sin(t)", "doesn't match the start"}, // only in the velocity
        {"cos(2 * t)", "doesn't satisfy the equations"},
        {"cos(1.00000001 * t)", "doesn't satisfy the equations"},
        {"if(t < 5, cos(t), sin(t))", "doesn't satisfy the equations"}, // each half does
        {"cos(t) + 0 * sqrt(5 - t)", "doesn't satisfy the equations"}};
    for (const auto& [formula, complaint] : wrong) {
        Reference reference = reference_of(oscillator + "exact = '" + formula + "'\n", 10);
        EXPECT_EQ(reference.kind(), ReferenceKind::numerical) << formula;
        EXPECT_TRUE(says(only_note(reference), complaint)) << formula;
        expect_true(reference, 10, std::cos(10.0), 1e-10);
    }
}

TEST(Reference, AFormulaThatIgnoresABriefPulseIsWrong) {
    Reference reference = reference_of(
        "[state.y]\nstart = 0\nrate = '-y + if(t >= 5 and t < 5.001, 1, 0)'\nexact = '0 * t'\n", 6);
    EXPECT_EQ(reference.kind(), ReferenceKind::numerical);
    ASSERT_TRUE(reference.advance_to(6));
    EXPECT_NEAR(reference.row()[0], std::expm1(0.001) * std::exp(-1.0), 1e-14);
}

TEST(Reference, AFormulaIsCheckedAtTheRunsOwnStart) {
    EXPECT_EQ(reference_of(decay + "exact = 'exp(-t)'\n", 1, 2).kind(), ReferenceKind::numerical);
    EXPECT_EQ(reference_of(decay + "exact = 'exp(2 - t)'\n", -2, 2).kind(), ReferenceKind::exact);
}

TEST(Reference, RoundingInAStiffEquationDoesNotCondemnItsFormula) {
    EXPECT_EQ(reference_of("[state.y]\nstart = 1\nrate = '-1e12 * (y - 1 + 2 * sin(t / 2)^2) - sin(t)'\n"
                           "exact = 'cos(t)'\n",
                           10)
                  .kind(),
              ReferenceKind::exact);
}

TEST(Reference, AFormulaGivesWayAtTheFirstImpact) {
    Reference reference = reference_of(dropped_ball("0.5"), 4);
    expect_true(reference, 0.5, 3.75, 1e-12);
    EXPECT_EQ(reference.kind(), ReferenceKind::exact);
    ASSERT_TRUE(reference.advance_to(1.5));
    EXPECT_NEAR(reference.row()[0], 1.25, 1e-11);
    EXPECT_EQ(reference.kind(), ReferenceKind::numerical);
    ASSERT_TRUE(reference.advance_to(4)); // past the endless bounces
    EXPECT_NEAR(reference.row()[0], 0, 1e-9);
}

TEST(Reference, AFormulaGivesWayToAContactThatHoldsFromTheStart) {
    Reference reference =
        reference_of("[state.y]\nstart = 0\nacceleration = -10\nexact = '-5 * t^2'\n"
                     "[[contact]]\nbody = 'y'\nplane = { point = 0, normal = 1 }\nrestitution = 0\n",
                     1);
    ASSERT_TRUE(reference.advance_to(1));
    EXPECT_NEAR(reference.row()[0], 0, 1e-9);
}

TEST(Reference, ItsOwnErrorCoversTheTrueErrorAtAnyScale) {
    for (const char* size : {"1e-15", "1", "1e15"}) {
        const double scale = std::stod(size);
        Reference reference =
            reference_of("[state.x]\nstart = " + std::string(size) + "\nacceleration = '-x'\n", 100);
        for (int t = 10; t <= 100; t += 10)
            expect_true(reference, t, scale * std::cos(t), scale * 1e-10);
    }
}

TEST(Reference, FindsASmoothPulseAfterAQuietStretch) {
    Reference reference = reference_of("[state.y]\nstart = 0\nrate = \"exp(-1e4 * (t - 5)^2)\"\n", 10);
    expect_true(reference, 10, std::sqrt(std::acos(-1.0)) / 100, 1e-12);
}

TEST(Reference, RunsBackward) {
    Reference reference = reference_of(decay, -3);
    expect_true(reference, -3, std::exp(3.0), 1e-10);
}

TEST(Reference, TurnsImplicitOnAStiffProblem) {
    Reference reference = reference_of(stiff_cosine, 100);
    ASSERT_TRUE(reference.advance_to(100));
    EXPECT_NEAR(reference.row()[0], std::cos(100.0), 1e-10);
    EXPECT_TRUE(says(reference.description(), "rodas5p"));
}

TEST(Reference, TrustEndsBeforeASingularity) {
    Reference reference = reference_of(singular, 2);
    expect_true(reference, 0.9, 10, 1e-9);
    EXPECT_FALSE(reference.advance_to(1.5));
    EXPECT_TRUE(std::isnan(reference.row()[0]));
    EXPECT_LT(reference.trusted_until().value(), 1);
    EXPECT_GT(reference.trusted_until().value(), 0.9999);
}

// Errors grow as exp(0.906 t), so rounding at 1e-16 reaches the attractor's size before t = 45.
TEST(Reference, TrustEndsInChaosHoweverSeldomItIsAsked) {
    Reference reference = reference_of(model::load_example("lorenz"), 100);
    EXPECT_FALSE(reference.advance_to(100));
    EXPECT_GT(reference.trusted_until().value(), 15);
    EXPECT_LT(reference.trusted_until().value(), 45);
    EXPECT_TRUE(says(only_note(reference), "chaos"));
}

TEST(Reference, ACopyOrASmallBudgetGivesTheSameBits) {
    Reference whole = reference_of(model::load_example("pendulum"), 10);
    ASSERT_TRUE(whole.advance_to(1));
    Reference paced = whole;
    ASSERT_TRUE(whole.advance_to(9));
    int calls = 1;
    for (; !paced.advance_to(9, 3); ++calls) {
        ASSERT_TRUE(paced.trusted());
        ASSERT_LT(calls, 100'000);
    }
    EXPECT_GT(calls, 10);
    EXPECT_EQ(paced.row()[0], whole.row()[0]);
}

TEST(Reference, TimesAnUlpApartAreBothKnown) {
    Reference reference = reference_of(oscillator, 2);
    ASSERT_TRUE(reference.advance_to(1));
    EXPECT_TRUE(reference.advance_to(std::nextafter(1.0, 2.0)));
    EXPECT_FALSE(reference.advance_to(2.5));
}

TEST(Reference, GoesOnThroughAStop) {
    Reference reference = reference_of("[state.y]\nstart = 5\nacceleration = -10\n"
                                       "[[event]]\nfalls = 'y'\nstop = true\nlog = false\n",
                                       3);
    expect_true(reference, 2, -15, 1e-11);
    EXPECT_NEAR(reference.stop_time().value(), 1, 1e-13);
}

TEST(Reference, ThereIsNoneForAModelThatDependsOnTheStep) {
    Reference reference = reference_of(model::load_example("damping-per-tick"), 1);
    EXPECT_EQ(reference.kind(), ReferenceKind::none);
    EXPECT_FALSE(reference.advance_to(0.5));
}

// Of so many cells, one is always about to round the other way; and a nudge to the stencil would be 1e-7.
TEST(LargeStiffRun, IsConfirmedAtTheFirstTolerance) {
    const std::string rod = "[state.u]\nfor = 'i in 1..9999'\nstart = 'sin(pi*i/1e4)'\noutside = 0\n"
                            "rate = '(u[i-1] - 2*u[i] + u[i+1]) * 1e8'\n";
    const Json run = answer("run", rod, "--duration 0.1");
    EXPECT_EQ(run["rtol"].number(), 1e-8);
    const double error = run["error"]["u[5000]"].number();
    EXPECT_LT(error, 1e-8);
    EXPECT_NEAR(run["final"]["u[5000]"].number(),
                std::exp(-4e7 * std::pow(std::sin(std::numbers::pi / 2e4), 2)), error);
}

} // namespace
} // namespace stepwell::test
