// Machine code against the interpreter and the library's kernels, bit for bit.
#include "engine/loops/plan.hpp"
#include "engine/native/assemble.hpp"
#include "engine/native/function.hpp"
#include "engine/native/step.hpp"
#include "engine/run/launch.hpp"
#include "engine/run/sums.hpp"
#include "model/load/load.hpp"
#include "random_graph.hpp"
#include "same_bits.hpp"

#include <stepwell/control/stepper.hpp>

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace stepwell::engine {
namespace {

constexpr std::uint32_t runs_until_native = native::LazyRoutine::patience + 1;

class Native : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string_view why = native::obstacle(chosen_instruction_set()); !why.empty())
            GTEST_SKIP() << why;
    }
};

template <class T>
bool has_machine_code(const Program& program, std::size_t lanes = 1) {
    const auto set = std::bit_cast<std::uintptr_t>(&chosen_instruction_set());
    return program.routines.find({sizeof(T), lanes, set}).get([] { return native::Routine{}; }) != nullptr;
}

/// It reads the time, two parameters and `states` scalars.
std::shared_ptr<const Program> any_program(model::Graph& graph, std::mt19937& random, std::size_t states,
                                           std::size_t size, std::size_t output_count) {
    using model::Op;
    std::vector nodes{graph.input(Op::time), graph.input(Op::parameter, 0), graph.input(Op::parameter, 1)};
    for (std::size_t i = 0; i < states; ++i)
        nodes.push_back(graph.input(Op::state, i));
    grow_graph(graph, nodes, size, random);
    std::vector<model::NodeId> outputs(output_count);
    std::ranges::generate(outputs, [&] { return nodes[random() % nodes.size()]; });
    return compile_program(graph, outputs);
}

template <class T>
std::vector<std::uint64_t> all_bits(const std::vector<T>& values) {
    std::vector<std::uint64_t> all(values.size());
    std::ranges::transform(values, all.begin(), bits);
    return all;
}

template <class T>
void expect_interpreters_bits(const std::shared_ptr<const Program>& program, std::size_t lanes,
                              std::mt19937& random) {
    const std::size_t count = program->outputs.size();
    LaneRows<T> t(1, lanes);
    LaneRows<T> state(3, lanes);
    LaneRows<T> parameters(2, lanes);
    LaneRows<T> results(count, lanes);
    for (LaneRows<T>* rows : {&t, &state, &parameters})
        std::ranges::generate(*rows, [&] { return static_cast<T>(awkward_number(random, 5)); });
    native::BlockFunction<T> block(program, lanes, chosen_instruction_set());
    native::Function<T> one(program);
    std::vector<T> got(count);
    for (std::uint32_t i = 0; i < runs_until_native; ++i) {
        block.evaluate(t.data(), state.data(), results.data());
        one.evaluate(0, state.data(), got.data());
    }
    ASSERT_TRUE(has_machine_code<T>(*program, lanes) && has_machine_code<T>(*program));
    block.set_parameters(parameters);
    block.evaluate(t.data(), state.data(), results.data());

    // `Function` asks the interpreter about a NaN, so this goes to the machine code alone.
    native::Body<T> body(1, chosen_instruction_set());
    Interpreter<T> interpreter(program);
    std::vector<T> wanted(count);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::array y{state[0][lane], state[1][lane], state[2][lane]};
        interpreter.set_parameters(std::array{parameters[0][lane], parameters[1][lane]});
        ASSERT_TRUE(body.run(*program, interpreter.prepared(), &t[0][lane], y.data(), got.data()));
        interpreter.evaluate(t[0][lane], y.data(), wanted.data());
        ASSERT_EQ(all_bits(got), all_bits(wanted));
        for (std::size_t i = 0; i < count; ++i)
            got[i] = results[i][lane];
        ASSERT_EQ(all_bits(got), all_bits(wanted)) << "in lane " << lane;
    }
}

TEST_F(Native, GivesTheInterpretersBitsOnRandomGraphs) {
    std::mt19937 random(16);
    for (std::size_t trial = 0; trial < 200 && !HasFailure(); ++trial) {
        SCOPED_TRACE(trial);
        const std::size_t size = trial % 100 == 0 ? 4000 : 10 + (random() % 200);
        model::Graph graph;
        const auto program = any_program(graph, random, 3, size, size / 3);
        expect_interpreters_bits<double>(program, lane_group * (1 + (trial % 4)), random);
        expect_interpreters_bits<float>(program, lane_group * (1 + (trial % 4)), random);
    }
}

/// Two results for each of some lanes, which may be sums over one more axis, from three loads of any strides.
Kernel any_kernel(model::Graph& graph, std::mt19937& random, std::size_t state_size) {
    const std::size_t lanes = 1 + (random() % 70);
    Kernel kernel{.extents = {lanes}};
    if (random() % 3 != 0)
        kernel.extents.push_back(random() % 20 == 0 ? 600 : 1 + (random() % 20));
    std::vector<model::NodeId> nodes;
    for (std::size_t i = 0; i < 3; ++i) {
        Access load{.source = random() % 4 == 0 ? Access::Source::index : Access::Source::state,
                    .size = state_size};
        for (std::size_t axis = 0; axis < kernel.extents.size(); ++axis)
            load.strides[axis] = random() % 2 == 0 ? 0 : static_cast<std::int64_t>(random() % 4) - 1;
        kernel.loads.push_back(load);
        nodes.push_back(graph.input(model::Op::state, i));
    }
    grow_graph(graph, nodes, 30, random);
    std::vector<model::NodeId> outputs;
    for (std::size_t i = 0; i < 2; ++i) {
        const model::NodeId term = nodes[random() % nodes.size()];
        outputs.push_back(kernel.folds() ? graph.add(graph.input(model::Op::state, 3 + i), term) : term);
        kernel.stores.push_back(
            {.source = Access::Source::output, .first = i * lanes, .size = lanes, .strides = {1}});
    }
    kernel.body = compile_program(graph, outputs);
    return kernel;
}

/// The first evaluation is the interpreter's.
template <class T>
void expect_loops_to_keep_their_bits(const LoopProgram& program, std::size_t state_size,
                                     std::mt19937& random) {
    std::vector<T> state(state_size);
    std::ranges::generate(state, [&] { return static_cast<T>(awkward_number(random, 30)); });
    const Kernel& kernel = program.kernels.front();
    std::vector<T> wanted(2 * kernel.extents.front());
    std::vector<T> got = wanted;
    LoopRunner<T> runner;
    runner.evaluate(program, 0, state.data(), wanted.data());
    native::LazyRoutine& lazy = kernel.body->routines.find({sizeof(T)});
    for (std::uint32_t i = 0; i < runs_until_native; ++i)
        runner.evaluate(program, 0, state.data(), got.data());
    ASSERT_NE(lazy.get([] { return native::Routine{}; }), nullptr);
    ASSERT_EQ(all_bits(got), all_bits(wanted));
}

TEST_F(Native, GivesTheInterpretersBitsInRandomLoops) {
    constexpr std::size_t state_size = 90;
    std::mt19937 random(18);
    for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
        SCOPED_TRACE(trial);
        model::Graph graph;
        const LoopProgram program{.kernels = {any_kernel(graph, random, state_size)}};
        expect_loops_to_keep_their_bits<double>(program, state_size, random);
        expect_loops_to_keep_their_bits<float>(program, state_size, random);
    }
}

TEST_F(Native, NamesATableMissAsTheInterpreterDoes) {
    model::Graph graph;
    const std::size_t table = graph.add_table({.name = "ramp", .x = {0, 1}, .y = {0, 6}});
    const model::NodeId value = graph.look_up(table, graph.input(model::Op::state, 0));
    native::Function<double> function(compile_program(graph, {&value, 1}));
    double x = 0.5;
    double result = 0;
    for (std::uint32_t i = 0; i < runs_until_native; ++i)
        function.evaluate(0, &x, &result);
    EXPECT_TRUE(has_machine_code<double>(function.program()));
    EXPECT_EQ(result, 3);
    EXPECT_FALSE(function.table_miss());
    x = 1.5;
    function.evaluate(7, &x, &result);
    ASSERT_TRUE(function.table_miss());
    EXPECT_EQ(function.table_miss()->at, 1.5);
    EXPECT_EQ(function.table_miss()->t, 7);
}

/// Two positions and their velocities, under an interpreted force.
template <class T>
struct Interpreted : FlatSums<T> {
    using State = std::vector<T>;
    Interpreter<T> interpreter;
    bool reads_velocity = true;

    auto position(auto& y) const { return std::span(y.data(), 2); }
    auto velocity(auto& y) const { return std::span(y.data() + 2, 2); }
    auto kicked(auto& y) const { return velocity(y); }
    void force(double t, const State& y, State& out) { interpreter.evaluate(t, y.data(), out.data() + 2); }
    void rates(double t, const State& y, State& out) {
        std::ranges::copy(velocity(y), out.begin());
        force(t, y, out);
    }
};

template <class T>
void expect_kernels_bits(const MethodInfo& method, bool reads_velocity, const InstructionSet& set,
                         std::mt19937& random) {
    using State = std::vector<T>;
    model::Graph graph;
    const auto force = any_program(graph, random, reads_velocity ? 4 : 2, 40, 2);
    Interpreted<T> system{{}, Interpreter<T>(force), reads_velocity};
    const auto& weights = weights_of<T>(method, reads_velocity);
    native::Steps<T> steps({.force = force.get(), .size = 4, .positions = 2, .set = &set});
    const auto any_state = [&] {
        State y(4);
        std::ranges::generate(y, [&] { return static_cast<T>(awkward_number(random, 12)); });
        return y;
    };
    for (std::uint32_t trial = 1; trial < 2 * runs_until_native; ++trial) {
        system.interpreter.set_parameters(any_state());
        const auto tick = detail::stride_between<T>(awkward_number(random, 20), awkward_number(random, 20));
        const detail::CarriedPoint<State> from{any_state(), any_state()};
        const detail::Tolerance<State> tolerance{any_state(), T(0.001)};
        detail::CarriedPoint<State> wanted = from;
        detail::Scratch<State, detail::most_stages> work{.stage = from.y};
        work.k.fill(from.y);
        auto k = work.k;
        detail::evaluate_start(weights, system, tick.t, from.y, work.k[0]);
        if (weights.last_is_first)
            k[0] = work.k[0];
        detail::chained_step(weights, system, tick, from, wanted, work);
        State error(4);
        detail::estimate_error(weights, system, tick, work, error);

        detail::CarriedPoint<State> got{State(4), State(4)};
        State got_error(4);
        State squares(2);
        const bool stepped = steps.step(
            {weights, reads_velocity, system.interpreter.prepared(), &tick.h, nullptr}, tick, from, got, k);
        const bool measured =
            steps.measure_error(weights, &tick.h, from.y, got.y, k, got_error,
                                {tolerance.atol.data(), &tolerance.rtol, &squares[0], &squares[1]});
        ASSERT_EQ(stepped && measured, trial >= runs_until_native);
        if (!stepped)
            continue;
        ASSERT_EQ(all_bits(got.y), all_bits(wanted.y));
        ASSERT_EQ(all_bits(got.carry), all_bits(wanted.carry));
        ASSERT_EQ(*steps.checked() == 0, detail::all_finite(wanted.y));
        if (method.error_controlled()) {
            ASSERT_EQ(all_bits(got_error), all_bits(error));
            ASSERT_EQ(bits(squares[0]), bits(tolerance.squares(error, from.y, wanted.y)));
            ASSERT_EQ(bits(squares[1]),
                      bits(weights.has_low_estimate ? tolerance.squares(work.stage, from.y, wanted.y) : 0));
        }
    }
}

// The portable set has no machine code, so its steps are interpreted.
TEST(WholeSteps, GiveTheKernelsBitsForEveryExplicitMethod) {
    std::mt19937 random(17);
    for (const MethodInfo& method : catalogue) {
        for (int trial = 0; trial < 6 && !method.implicit && !HasFailure(); ++trial) {
            SCOPED_TRACE(fmt::format("{}, trial {}", method.name, trial));
            const bool reads_velocity = trial % 2 == 1 && method.detail_velocity_table->accepts_velocity;
            for (const InstructionSet* set : {&chosen_instruction_set(), &portable_set}) {
                expect_kernels_bits<double>(method, reads_velocity, *set, random);
                expect_kernels_bits<float>(method, reads_velocity, *set, random);
            }
        }
    }
}

auto outcome(Simulation& run) {
    return std::tuple(run.time(), run.steps(), run.evaluations(), run.message(), all_bits(run.memory()));
}

// It blows up after about a hundred steps, and one of its methods keeps a value from step to step.
constexpr std::string_view runaway = R"toml(
[state.x]
start = 1
velocity = 1
acceleration = "x^3 + sin(t)"
[method.two-step]
keep = { before = "f(t, y)" }
update = ["now = f(t, y)", "y += h * (3/2 * now - 1/2 * before)", "before = now"]
)toml";

TEST_F(Native, MakesManyStepsAtOnceAsItMakesEach) {
    const auto model = model::load_text(runaway);
    for (const MethodInfo* method : model::all_methods(model->methods)) {
        for (const int variant : {0, 1, 2, 3}) {
            const Settings settings{.method = method,
                                    .precision = variant % 2 == 0 ? Precision::float64 : Precision::float32,
                                    .duration = variant < 2 ? 0.905 : 3,
                                    .step = 0.01,
                                    .fixed = true};
            Simulation at_once(compile(model), settings);
            at_once.step(1000);
            Simulation sampled(compile(model), settings);
            for (double t = 0.0737; sampled.advance_to(t);)
                t += 0.0737;
            Simulation singly(compile(model), settings);
            while (singly.status() == RunStatus::running)
                singly.step();
            EXPECT_EQ(outcome(at_once), outcome(singly)) << method->name << ", variant " << variant;
            EXPECT_EQ(outcome(sampled), outcome(singly)) << method->name << ", variant " << variant;
        }
    }
}

// Each blows up after some 6,000 steps, at another place within a group of several steps.
TEST(WholeSteps, AreTheSameSeveralAtATime) {
    const auto model = model::load_text("state.x = { start = 1, velocity = 1, acceleration = 'x^3' }");
    const auto compiled = compile(model);
    for (const char* name : {"rk4", "verlet", "leapfrog", "dopri5", "yoshida4", "euler"}) {
        for (std::uint32_t trial = 0; trial < 8; ++trial) {
            const Settings settings{.method = find_method(name),
                                    .precision = trial % 2 == 0 ? Precision::float64 : Precision::float32,
                                    .duration = trial < 2 ? 1.2 : 3,
                                    .step = 2e-4 + (trial * 1e-5),
                                    .fixed = true};
            Simulation at_once(compiled, settings);
            while (at_once.status() == RunStatus::running)
                at_once.step(259);
            Simulation singly(compiled, settings);
            while (singly.status() == RunStatus::running)
                singly.step();
            EXPECT_EQ(outcome(at_once), outcome(singly)) << name << ", trial " << trial;
        }
    }
}

/// From here on this process is refused any memory with all of these rights.
bool forbid_memory(unsigned rights) {
    const auto step = [](unsigned code, unsigned value, std::uint8_t yes = 0, std::uint8_t no = 0) {
        return sock_filter{static_cast<std::uint16_t>(code), yes, no, value};
    };
    std::array filter{step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                      step(BPF_JMP | BPF_JEQ, SYS_mmap, 1, 0),
                      step(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 4),
                      step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                      step(BPF_ALU | BPF_AND, rights),
                      step(BPF_JMP | BPF_JEQ, rights, 0, 1),
                      step(BPF_RET, SECCOMP_RET_ERRNO | EACCES),
                      step(BPF_RET, SECCOMP_RET_ALLOW)};
    const sock_fprog program{filter.size(), filter.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/// Prints what 3 * 3 comes to under that rule, and what computed it.
[[noreturn]] void square_three_without(unsigned rights) {
    model::Graph graph;
    const model::NodeId x = graph.input(model::Op::state, 0);
    const model::NodeId square = graph.multiply(x, x);
    native::Function<double> function(compile_program(graph, {&square, 1}));
    const bool forbidden = forbid_memory(rights);
    const double three = 3;
    double result = 0;
    for (std::uint32_t i = 0; i < 2 * runs_until_native; ++i)
        function.evaluate(0, &three, &result);
    fmt::print(stderr, "{} by {}", result,
               has_machine_code<double>(function.program()) ? "machine code" : "the interpreter");
    std::_Exit(forbidden ? 0 : 1);
}

TEST_F(Native, NeedsNoMemoryThatIsBothWritableAndExecutable) {
    EXPECT_EXIT(square_three_without(PROT_WRITE | PROT_EXEC), testing::ExitedWithCode(0),
                "9 by machine code");
}

TEST_F(Native, GivesWayToTheInterpreterWhereExecutableMemoryIsForbidden) {
    EXPECT_EXIT(square_three_without(PROT_EXEC), testing::ExitedWithCode(0), "9 by the interpreter");
}

} // namespace
} // namespace stepwell::engine
