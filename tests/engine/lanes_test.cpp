// Lanes against a Simulation of each member, bit for bit.
#include "each_set.hpp"
#include "engine/lanes/lanes.hpp"
#include "engine/lanes/members.hpp"
#include "engine/run/flight.hpp"
#include "model/load/load.hpp"
#include "same_bits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::engine {
namespace {

constexpr std::string_view mixed_with_drag = R"toml(
[parameters]
p = 0.5
[state.r]
start = [0, 0]
velocity = "20 * [cos(p), sin(p)]"
acceleration = "[0, -10] - 0.02*norm(r')*r' / mass"
[state.mass]
start = 2
rate = "-0.1*mass"
[[event]]
name = "landing"
falls = "r.y"
stop = true
)toml";

constexpr std::string_view blow_up = R"toml(
[parameters]
p = 0
[state.y]
start = "p"
rate = "y^2"
)toml";

std::vector<double> spread(double low, double high, std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) // scrambled, so that neighbours end at different times
        values[i] = low + ((high - low) * static_cast<double>(i * 37 % count) / static_cast<double>(count));
    return values;
}

MemberPlan varying_p(std::string_view text, const Settings& settings) {
    const auto model = model::load_text(text);
    const auto p = std::ranges::find(model->parameter_scalars, "p", &model::ParameterScalar::name);
    return {compile(model), settings, {static_cast<std::size_t>(p - model->parameter_scalars.begin())}, {}};
}

/// Each member's result, and a digest of the rows and firings that a watch saw.
struct Watched {
    explicit Watched(std::span<const double> values) : results(values.size()), seen(values.size()) {
        watch.on_row = [this](std::size_t member, double t, std::span<const double> row) {
            note(member, 0, t, row);
        };
        watch.on_firing = [this](std::size_t member, const Firing& firing) {
            note(member, 1, firing.t, firing.row);
        };
        chunk = {.values = values, .results = results, .watch = &watch};
    }

    void note(std::size_t member, std::size_t kind, double t, std::span<const double> row) {
        std::uint64_t& digest = seen[member][kind];
        digest = (digest * 31) + bits(t);
        for (const double value : row)
            digest = (digest * 31) + bits(value);
    }

    std::vector<MemberResult> results;
    std::vector<std::array<std::uint64_t, 2>> seen;
    MemberWatch watch;
    Chunk chunk;
};

/// Gives the number of members that the lanes handed over.
std::size_t expect_lanes_like_simulations(const MemberPlan& plan, std::span<const double> values,
                                          const InstructionSet& set, std::size_t width = 16) {
    const auto lane_plan = plan_lanes(plan);
    if (!lane_plan) {
        ADD_FAILURE() << "not run in lanes";
        return values.size();
    }
    Watched got(values);
    std::vector<LoneMember> alone;
    EXPECT_TRUE(make_lanes(*lane_plan, width, set)->run(got.chunk, alone));
    for (const LoneMember member : alone)
        EXPECT_TRUE(run_alone(plan, got.chunk, member));
    Watched wanted(values);
    for (std::size_t i = 0; i < values.size() && !testing::Test::HasFailure(); ++i) {
        EXPECT_TRUE(run_alone(plan, wanted.chunk, {.member = i}));
        EXPECT_EQ(spelled(got.results[i]), spelled(wanted.results[i])) << "p = " << values[i];
        EXPECT_EQ(got.seen[i], wanted.seen[i]) << "p = " << values[i];
    }
    return alone.size();
}

/// Every explicit method that suits the model, at a fixed step and under error control, in both precisions.
void expect_every_method_in_lanes(std::string_view text, double duration, const InstructionSet& set) {
    MemberPlan plan = varying_p(text, {.start = 0.25, .duration = duration, .step = 0.07, .rtol = 1e-5});
    const std::vector<double> values = spread(0.1, 1.4, 19);
    for (const MethodInfo& method : catalogue) {
        for (const int variant : {0, 1, 2, 3}) {
            plan.settings.method = &method;
            plan.settings.precision = variant % 2 == 0 ? Precision::float64 : Precision::float32;
            plan.settings.fixed = variant < 2;
            if (!method.implicit && (plan.settings.fixed || method.error_controlled()) &&
                !refusal(*plan.model, plan.settings)) {
                SCOPED_TRACE(fmt::format("{}, variant {}", method.name, variant));
                plan.settings.atol.assign(plan.model->model->integrated.size(), 1e-10);
                plan.settings.largest_step = !plan.settings.fixed && method.order > 6 ? 0.125 : 0;
                EXPECT_EQ(expect_lanes_like_simulations(plan, values, set), 0U);
                // One that may need floors is handed over, as is one whose long step could hide a feature.
                plan.settings.largest_step = 0;
                plan.settings.atol.clear();
                EXPECT_LT(expect_lanes_like_simulations(plan, values, set), values.size());
            }
        }
    }
}

using InLanes = OnEachSet;
INSTANTIATE_TEST_SUITE_P(Sets, InLanes, all_sets(), set_name);

TEST_P(InLanes, EveryMethodGivesASimulationsBits) {
    expect_every_method_in_lanes(driven_pendulum, 3, set());
}

TEST_P(InLanes, CrossingsThatLogOrStopGiveASimulationsBits) {
    expect_every_method_in_lanes(std::string(driven_pendulum).append(crossings), 4, set());
}

TEST_P(InLanes, MixedModelsLandWithASimulationsBits) {
    expect_every_method_in_lanes(mixed_with_drag, 3, set());
}

/// A few methods of each kind, with appointments that fall on the grid and off it.
void expect_reactions_in_lanes(std::string_view text, const InstructionSet& set, double duration = 4) {
    const std::vector<double> values = spread(0.1, 1.4, 19);
    std::size_t runs = 0;
    std::size_t handed_over = 0;
    for (const char* name : {"rk4", "verlet", "semi-implicit-euler", "bs3", "dopri5", "dop853", "rkn6"}) {
        for (const Precision precision : {Precision::float64, Precision::float32}) {
            MemberPlan plan = varying_p(text, {.method = find_method(name),
                                               .precision = precision,
                                               .duration = duration,
                                               .step = 0.125,
                                               .rtol = 1e-5});
            plan.settings.atol.assign(plan.model->model->integrated.size(), 1e-7);
            if (!refusal(*plan.model, plan.settings)) {
                SCOPED_TRACE(
                    fmt::format("{} in {}", name, precision == Precision::float32 ? "float" : "double"));
                handed_over += expect_lanes_like_simulations(plan, values, set);
                runs += values.size();
            }
        }
    }
    EXPECT_GT(runs, 0U);
    EXPECT_LE(20 * handed_over, runs);
}

TEST_P(InLanes, TimedEventsSetAndLogWithASimulationsBits) {
    const std::string text = std::string(driven_pendulum).append(R"toml(
[[event]]
every = 0.5
set = ["offset = offset + x", "x' += 0.1*offset"]
[[event]]
every = "0.2 + p/3"
[[event]]
at = ["p", "2 + offset", 0, -1]
when = "x > 0.2"
set = "x = x/2"
[[event]]
every = "p"
once = true
[[event]]
at = "5*p"
stop = true
)toml");
    expect_reactions_in_lanes(text, set());
    expect_reactions_in_lanes(text, set(), -3);
    expect_reactions_in_lanes(
        std::string(driven_pendulum).append("[[event]]\neach_step = true\nset = 'x *= 0.99'\n"), set());
}

TEST_P(InLanes, CrossingsAndConditionsSetWithASimulationsBits) {
    expect_reactions_in_lanes(std::string(driven_pendulum).append(crossings).append(R"toml(
[[event]]
falls = "x + 0.05"
set = "x' = -0.9*x'"
[[event]]
becomes = "x > 1"
set = "offset = 1"
[[event]]
becomes = "offset > 0.5"
set = ["offset = 0", "x' -= 0.2"]
[[event]]
every = 0.7
set = "x' += 0.1"
)toml"),
                              set());
}

TEST_P(InLanes, SwitchesTablesAndNarrowFeaturesGiveASimulationsBits) {
    expect_reactions_in_lanes(R"toml(
[parameters]
p = 0.5
[table.push]
x = { values = [0, 1, 1, 2.5] }
y = { values = [0, 1, -1, 0.5] }
outside = "hold"
[state.x]
start = "p"
velocity = 0.3
acceleration = "push(t*p) - 3*x - 0.2*x'*abs(x') + if(x < 0, (-x)^1.5, 0) + floor(t)/9 + 5*exp(-(50*(t - 2*p))^2)"
[[event]]
rises = "x"
set = "x' *= 1.1"
)toml",
                              set());
}

TEST_P(InLanes, PeaksHaveASimulationsBits) {
    const std::string text = std::string(driven_pendulum).append(R"toml(
reach = { value = "abs(x) + offset", peak = true }
hum = { value = "x*sin(9*t)", peak = true }
)toml");
    expect_reactions_in_lanes(text, set(), 1);
    expect_reactions_in_lanes(
        text + "[[event]]\nfalls = 'x - 0.3'\nset = 'offset = -1'\n[[event]]\nevery = 0.3\n", set(), 1);
}

TEST_P(InLanes, AStiffSpringAtRestHasASimulationsPeaks) {
    const MemberPlan plan = varying_p(R"toml(
parameters.p = 1
state.x = { start = 1e-25, rate = "-p*x" }
outputs.reach = { value = "x", peak = true }
)toml",
                                      {.method = find_method("dop853"), .duration = 1, .atol = {1e-9}});
    EXPECT_GT(expect_lanes_like_simulations(plan, spread(40, 160, 19), set()), 0U);
}

TEST_P(InLanes, GravityBesideASwitchAndANaNInAWhenAreAsInASimulation) {
    const MemberPlan plan = varying_p(R"toml(
parameters.p = 1
state.r = { start = [1, 0], velocity = [0, "p"], acceleration = "-r / norm(r)^3 * if(t < 1, 1, 1.1)" }
event = [{ at = 1.5, when = "sqrt(p - 0.85) > 9" }]
)toml",
                                      {.method = find_method("dopri5"), .duration = 2, .rtol = 1e-6});
    EXPECT_EQ(expect_lanes_like_simulations(plan, std::array{0.8, 0.9, 1.0, 1.1}, set()), 1U);
}

/// It rests on the pad until t = p.
constexpr std::string_view launch = R"toml(
[parameters]
p = 0.5
[state.x]
start = 0
acceleration = "10*(t/p - 1)*boost - 0.1*x'*abs(x') + if(t < 2, 0, 1) + if(touching(pad), 0, 0.1)"
[state.boost]
start = 1
held = true
[outputs]
surge = { value = "x' - x", peak = true }
[[contact]]
name = "pad"
body = "x"
plane = { point = 0, normal = 1 }
restitution = 0
[[event]]
every = 0.25
once = true
set = "boost *= 1.1"
[[event]]
at = 2
set = "boost *= 0.9"
[[event]]
rises = "x - 2"
set = "x' *= 0.8"
[[event]]
becomes = "x > 20"
stop = true
)toml";

TEST_P(InLanes, BodiesThatLeaveAContactGoOnWithASimulationsBits) {
    expect_reactions_in_lanes(launch, set());
    const MemberPlan plan = varying_p(launch, {.method = find_method("dopri5"), .duration = 4});
    std::vector<MemberResult> results(1);
    const std::array values{0.5};
    const MemberWatch watch;
    LoneMember member;
    Flight<double> flight;
    ASSERT_TRUE(run_until(plan, {values, results, &watch}, member,
                          [&](Simulation& run) { return run.describe_flight(flight); }));
    EXPECT_EQ(results[0].status, RunStatus::running);
    EXPECT_GT(flight.so_far.t, 0.5);
    EXPECT_LT(flight.so_far.t, 1);
}

TEST_P(InLanes, HandOverOnlyTheMembersThatMeetAContact) {
    // The ball passes the other at a distance of p - 1, and then the post at p - 3. A `set` may put it on the
    // floor.
    const std::string_view text = R"toml(
[parameters]
p = 0
[state.a]
start = [0, "p"]
velocity = [2, 0]
acceleration = [0, 0]
radius = 0.1
[state.b]
start = [3, 1]
acceleration = [0, 0]
radius = 0.1
[[contact]]
body = "a"
with = "b"
restitution = 1
[[contact]]
body = "a"
sphere = { center = [5, 3], radius = 0.1 }
restitution = 0.5
[[contact]]
body = "a"
plane = { point = [0, -1], normal = [0, 1] }
restitution = 0
[[event]]
at = 2.8
when = "p > 5"
set = ["a = [0, -0.9]", "a' = [1, -1]"]
)toml";
    for (const char* method : {"dopri5", "verlet"}) {
        for (const Precision precision : {Precision::float64, Precision::float32}) {
            const MemberPlan plan = varying_p(text, {.method = find_method(method),
                                                     .precision = precision,
                                                     .duration = 3,
                                                     .step = 0.25,
                                                     .rtol = 1e-5});
            const std::array values{0.0, 0.79, 0.81, 1.21, 2.0, 3.19, 3.21, 4.0, 6.0};
            EXPECT_EQ(expect_lanes_like_simulations(plan, values, set()), 3U) << method;
        }
    }
}

TEST_P(InLanes, HandOverMembersThatChatterPileUpOrSetNonsense) {
    const Settings settings{
        .method = find_method("dopri5"), .duration = 3, .rtol = 1e-6, .atol = {1e-9, 1e-9}};
    const std::string start = "[parameters]\np = 1\n[state.x]\nstart = 1\nvelocity = 1\n";
    for (const char* rest : {"acceleration = \"-p*sign(x')\"\n",
                             "acceleration = '-9*p'\n[[event]]\nfalls = 'x'\nset = \"x' = -x'/4\"\n",
                             "acceleration = 0\n[[event]]\nat = 1\nset = 'x = sqrt(1 - p)'\n",
                             "acceleration = 0\n[[event]]\nevery = '1.5 - p'\n"}) {
        EXPECT_EQ(expect_lanes_like_simulations(varying_p(start + rest, settings),
                                                std::array{0.01, 2.0, 0.02}, set()),
                  1U)
            << rest;
    }
}

TEST_P(InLanes, OptionsAndWidthsChangeNoBit) {
    const std::string text = std::string(driven_pendulum).append("[[event]]\ncrosses = 'x'\n");
    const MethodInfo* const dopri5 = find_method("dopri5");
    for (const Settings& settings : {
             Settings{.method = dopri5, .duration = -5},
             Settings{.method = find_method("verlet"), .duration = -5, .step = 0.3},
             Settings{.method = dopri5,
                      .duration = 5,
                      .atol = {1e-10, 1e-10},
                      .first_step = 3,
                      .largest_step = 0.4},
             Settings{.method = dopri5, .duration = 5, .rtol = 1e-5, .atol = {0, 1e-4}, .largest_step = 0.4},
             Settings{.duration = 5, .largest_step = 0.125},
         }) {
        for (const std::size_t width : {32, 48, 64}) {
            EXPECT_EQ(expect_lanes_like_simulations(varying_p(text, settings), spread(0, 1.4, width + 7),
                                                    set(), width),
                      0U);
        }
    }
}

TEST_P(InLanes, HandOverOnlyTheMembersThatFail) {
    std::vector<double> values = spread(-1, 0, 40);
    values[3] = 1;
    values[20] = std::nan("");
    for (const char* method : {"rk4", "dopri5"}) {
        const MemberPlan plan =
            varying_p(blow_up, {.method = find_method(method), .duration = 2, .step = 0.01});
        EXPECT_EQ(expect_lanes_like_simulations(plan, values, set()), 2U) << method;
    }
    const MemberPlan limited =
        varying_p(blow_up, {.method = find_method("bs3"), .duration = 2, .max_steps = 200});
    EXPECT_LT(expect_lanes_like_simulations(limited, values, set()), values.size());
}

TEST_P(InLanes, HandOverStiffMembersButNotLongOnes) {
    const std::string_view text = "[parameters]\np = 1\n[state.y]\nstart = 1\nrate = \"-p*(y - cos(9*t))\"\n";
    const MemberPlan plan = varying_p(text, {.duration = 200, .rtol = 1e-5, .atol = {1e-10}});
    EXPECT_EQ(expect_lanes_like_simulations(plan, std::array{1.0, 1e6, 2.0, 3.0}, set()), 1U);
}

TEST(Members, OneThatBlowsUpLeavesTheOthersRight) {
    const MemberPlan plan = varying_p(blow_up, {.method = find_method("rk4"), .duration = 2, .step = 0.01});
    std::vector<double> starts = spread(-1, 0, 1000);
    starts.insert(starts.begin() + 500, 1);
    std::vector<MemberResult> results(starts.size());
    MemberRunner runner(plan.model, plan.settings, plan.varied);
    EXPECT_TRUE(runner.uses_lanes());
    ASSERT_TRUE(runner.run(starts, results));
    for (std::size_t i = 0; i < starts.size(); ++i) {
        EXPECT_EQ(results[i].status, i == 500 ? RunStatus::failed : RunStatus::ok);
        if (i != 500)
            EXPECT_NEAR(results[i].row[0], starts[i] / (1 - (2 * starts[i])), 1e-10);
    }
    EXPECT_NEAR(results[500].t, 1.03, 1e-12);
}

TEST(Members, StopWhenCancelled) {
    const std::vector<double> starts = spread(-1, 0, 20);
    std::vector<MemberResult> results(starts.size());
    for (const char* method : {"rk4", "backward-euler"}) {
        const MemberPlan plan =
            varying_p(blow_up, {.method = find_method(method), .duration = 1e9, .step = 1});
        int polls = 0;
        EXPECT_FALSE(
            MemberRunner(plan.model, plan.settings, plan.varied).run(starts, results, {.cancelled = [&] {
                                                                         return ++polls == 3;
                                                                     }}));
        EXPECT_EQ(polls, 3);
    }
}

} // namespace
} // namespace stepwell::engine
