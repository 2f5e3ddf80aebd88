// A [method.NAME] in a Simulation, in lanes, and in the stability analysis.
#include "analysis/stability/stability.hpp"
#include "engine/same_bits.hpp"
#include "methods/samples.hpp"
#include "model/load/load.hpp"
#include "model/load/methods.hpp"
#include "model/method/method_text.hpp"

#include <gmock/gmock.h>

#include <complex>

namespace stepwell::engine {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::string_view burning = R"toml(
[parameters]
p = 0.5
[state.r]
start = [0, 1]
velocity = "[p, 2]"
acceleration = "[cos(t), -1] - 0.2*norm(r')*r' / mass"
[state.mass]
start = 2
rate = "-0.1*mass*(1 + r.x^2)"
)toml";

constexpr std::string_view unit_spring = "[state.x]\nstart = 1\nacceleration = '-x'\n";

/// A scenario with the sample methods.
analysis::Problem with_samples(std::string_view text, std::string_view more = "") {
    const auto model = model::load_text(fmt::format("{}{}{}", text, more, test::sample_methods));
    return {model, compile(model)};
}

Settings fixed_run(const analysis::Problem& problem, std::string_view method, double step, double duration) {
    return {.method = model::find_method(method, problem.model->methods), .duration = duration, .step = step};
}

/// Rows between the steps, then the time of each firing.
std::vector<double> history_of(const analysis::Problem& problem, const Settings& settings) {
    Simulation run = problem.start(settings);
    std::vector<double> all;
    for (int i = 1; i <= 7; ++i) {
        run.advance_to(settings.start + (settings.duration * i / 7));
        std::ranges::copy(run.row(), std::back_inserter(all));
    }
    EXPECT_LE(run.status(), RunStatus::stopped) << run.message();
    for (const Firing& firing : run.take_firings())
        all.push_back(firing.t);
    return all;
}

TEST(ReadBack, EveryPrintedBuiltInGivesTheBuiltInsNumbers) {
    const std::string kicks = "[[event]]\nfalls = 'x'\nset = \"x' *= 0.9\"\n";
    const std::string bounce = "[state.x]\nstart = 1\nacceleration = -9\n[[contact]]\nbody = 'x'\nplane = { "
                               "point = 0, normal = 1 }\nrestitution = 0.9\n";
    for (const std::string& text : {std::string(driven_pendulum) + kicks, std::string(burning), bounce}) {
        const analysis::Problem problem = with_samples(text);
        for (const MethodInfo& method : catalogue) {
            Settings settings{.method = &method, .start = 0.25, .duration = 3, .step = 0.07};
            if (!model::has_method_text(method) || refusal(*problem.compiled, settings))
                continue;
            const auto own =
                model::load_methods(model::method_text(method), "m.toml", *problem.model).front();
            // With drag these two make the same sums in another order.
            const bool reordered = text == burning && method.detail_table != method.detail_velocity_table;
            for (const auto& [precision, rounding] :
                 {std::pair{Precision::float64, 1e-13}, {Precision::float32, 1e-5}}) {
                settings.precision = precision;
                settings.method = &method;
                const std::vector<double> expected = history_of(problem, settings);
                settings.method = own.get();
                EXPECT_THAT(history_of(problem, settings),
                            Pointwise(DoubleNear(reordered ? rounding : 0), expected))
                    << method.name << text;
            }
        }
    }
}

TEST(UpdateLines, GiveTheNumbersOfTheSameLoopInCpp) {
    const analysis::Problem problem = with_samples(unit_spring);
    constexpr double h = 0.125;
    const auto after_40_steps = [&](std::string_view method) {
        Simulation run = problem.start(fixed_run(problem, method, h, 40 * h));
        run.step(40);
        return run.state();
    };
    double x = 1;
    double v = 0;
    for (int n = 0; n < 40; ++n) {
        v = 0.99 * (v - (h * x));
        x += h * v;
    }
    EXPECT_THAT(after_40_steps("damped"), Pointwise(DoubleNear(1e-14), {x, v}));

    // With z = x - i v, the spring is z' = i z.
    const std::complex<double> i(0, 1);
    std::complex<double> z = 1;
    std::complex<double> earlier = i * (z - (h * i * z));
    for (int n = 0; n < 40; ++n) {
        const std::complex<double> rate = i * z;
        z += h * ((3.0 * rate) - std::exchange(earlier, rate)) / 2.0;
    }
    EXPECT_THAT(after_40_steps("adams2"), Pointwise(DoubleNear(1e-14), {z.real(), -z.imag()}));
    EXPECT_THAT(after_40_steps("stormer"), Pointwise(DoubleNear(1e-13), after_40_steps("verlet")));
    EXPECT_EQ(after_40_steps("kept-verlet"), after_40_steps("verlet"));
}

TEST(UpdateLines, KeepIsSetAfreshByAnEventAndForAShorterStep) {
    // These are exact under a constant force, but only if what they keep suits the state and the step.
    const analysis::Problem problem =
        with_samples("[state.x]\nstart = 1\nacceleration = -2\n[[event]]\nfalls = 'x'\nset = \"x' = -x'\"\n"
                     "[[event]]\nat = 0.33\nset = 'x = x'\n");
    for (const std::string_view method : {"kept-verlet", "stormer", "adams2", "adams3"}) {
        Simulation run = problem.start(fixed_run(problem, method, 0.07, 4.2));
        run.advance_to(2.5);
        EXPECT_NEAR(run.row()[0], 0.75, 1e-10) << method;
        run.advance_to(4.2);
        EXPECT_THAT(run.state(), Pointwise(DoubleNear(1e-10), {0.96, -0.4})) << method;
    }
}

TEST(UpdateLines, SamplingAltersNoStep) {
    const analysis::Problem problem = with_samples(driven_pendulum);
    for (const auto& method : problem.model->methods) {
        Simulation plain = problem.start(fixed_run(problem, method->name, 0.1, 3));
        Simulation sampled = plain;
        plain.advance_to(3);
        for (int i = 1; i <= 100; ++i)
            sampled.advance_to(3.0 * i / 100);
        EXPECT_EQ(sampled.state(), plain.state()) << method->name;
    }
}

TEST(UpdateLines, AreRefusedByNameWhereTheirFormCannotServe) {
    const auto refusal_of = [](std::string_view text, std::string_view method) {
        const analysis::Problem problem = with_samples(text);
        return refusal(*problem.compiled, fixed_run(problem, method, 0.1, 1)).value_or("none");
    };
    const std::string bounce = fmt::format(
        "{}[[contact]]\nbody = 'x'\nplane = {{ point = 0, normal = 1 }}\nrestitution = 1\n", unit_spring);
    EXPECT_EQ(refusal_of(bounce, "kept-verlet"), "none");
    EXPECT_THAT(refusal_of(bounce, "adams2"), HasSubstr("adams2 can't stop at an impact"));
    EXPECT_THAT(refusal_of(bounce, "damped"), HasSubstr("damped can't stop at an impact"));
    EXPECT_THAT(refusal_of(burning, "stormer"), HasSubstr("stormer makes velocities out of positions"));
    EXPECT_THAT(refusal_of("[state.y]\nstart = 1\nrate = 1\n", "damped"), HasSubstr("damped needs a state"));
}

TEST(UpdateLines, ShowTheirStagesAsWritten) {
    const analysis::Problem problem = with_samples(
        unit_spring,
        "[method.m]\nupdate = 'w = v + h/2*a(t, x, v); v += h*a(t + h/2, x + h/2*v, w); x += h*w'");
    const std::vector<Stage> stages = problem.start(fixed_run(problem, "m", 0.5, 1)).next_stages();
    ASSERT_EQ(stages.size(), 2U);
    EXPECT_EQ(stages[1].t, 0.25);
    EXPECT_THAT(stages[1].slope, testing::ElementsAre(-0.25, -1));

    Simulation multistep = problem.start(fixed_run(problem, "adams3", 0.5, 2));
    multistep.step();
    EXPECT_EQ(multistep.next_stages().size(), 1U);
}

TEST(EmbeddedPair, MeetsItsTolerance) {
    const analysis::Problem problem = with_samples(unit_spring);
    for (const std::string_view method : {"heun-euler", "own-bs3"}) {
        Settings settings = fixed_run(problem, method, 0, 5);
        settings.rtol = 1e-7;
        Simulation run = problem.start(settings);
        run.advance_to(5);
        EXPECT_NEAR(run.state()[0], std::cos(5.0), 2e-6) << method;
        EXPECT_LT(run.steps(), method == "own-bs3" ? 2000U : 100'000U);
    }
}

void expect_members_like_simulations(const analysis::Problem& problem, const Settings& settings,
                                     bool in_lanes) {
    std::vector<double> values(150); // more than a block, so that lanes are refilled
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] =
            0.1 + (1.3 * static_cast<double>(i * 37 % values.size()) / static_cast<double>(values.size()));
    }
    MemberRunner runner(problem.compiled, settings, {0}, {});
    EXPECT_EQ(runner.uses_lanes(), in_lanes);
    std::vector<MemberResult> together(values.size());
    ASSERT_TRUE(runner.run(values, together, {}));
    for (std::size_t i = 0; i < values.size(); i += 7) {
        MemberResult alone;
        ASSERT_TRUE(runner.run({&values[i], 1}, {&alone, 1}, {}));
        ASSERT_EQ(spelled(together[i]), spelled(alone)) << "p = " << values[i];
    }
}

TEST(OwnMethodInLanes, GivesASimulationsBits) {
    const std::string landing = "[[event]]\nfalls = 'r.y - p'\nstop = true\n";
    for (const std::string& text :
         {std::string(driven_pendulum), std::string(driven_pendulum).append(crossings), std::string(burning),
          std::string(burning) + landing}) {
        const analysis::Problem problem =
            with_samples(text, std::string(test::method_of_p) + model::method_text(*find_method("verlet")));
        for (const auto& method : problem.model->methods) {
            Settings settings = fixed_run(problem, method->name, 0.0625, 4);
            settings.rtol = 1e-3;
            const model::Update* update = model::update_of(*method);
            for (const Precision precision : {Precision::float64, Precision::float32}) {
                SCOPED_TRACE(fmt::format("{} on {}", method->name, text));
                settings.precision = precision;
                if (!refusal(*problem.compiled, settings)) {
                    expect_members_like_simulations(problem, settings,
                                                    update == nullptr || update->shortens ||
                                                        problem.model->events.empty());
                }
            }
        }
    }
}

TEST(OwnMethodsStability, HasTheTextbookLimits) {
    const auto limit = [](std::string_view text, std::string_view method) {
        const analysis::Problem problem = with_samples(text, test::method_of_p);
        const std::array methods{model::find_method(method, problem.model->methods)};
        return analysis::stability_limits(problem, {.duration = 1}, methods).methods.front().max_step;
    };
    const std::string_view decay = "[parameters]\np = 0.7\n[state.y]\nstart = 1\nrate = '-10*y'\n";
    const std::string_view spring = "[parameters]\np = 0.7\n[state.x]\nstart = 1\nacceleration = '-100*x'\n";
    EXPECT_NEAR(limit(decay, "ralston"), 0.2, 1e-6);
    EXPECT_NEAR(limit(decay, "family"), 0.2, 1e-6);
    EXPECT_NEAR(limit(decay, "adams2"), 0.1, 1e-6);
    EXPECT_NEAR(limit(decay, "adams3"), 0.6 / 11, 1e-6);
    EXPECT_NEAR(limit(spring, "kept-verlet"), 0.2, 1e-6);
    EXPECT_NEAR(limit(spring, "stormer"), 0.2, 1e-6);
    EXPECT_NEAR(limit(spring, "adams3"), 0.0723627, 1e-6);
    EXPECT_NEAR(limit(spring, "damped"), std::sqrt(2 * 1.99 / 0.99) / 10, 1e-6); // trace = -(1 + det)
    EXPECT_EQ(limit(spring, "adams2"), 0);
    EXPECT_EQ(limit(spring, "family"), 0);
    EXPECT_EQ(limit(std::string(spring) + "[method.m]\nupdate = 'y += sqrt(-p)*h*f(t, y)'\n", "m"), 0);
}

} // namespace
} // namespace stepwell::engine
