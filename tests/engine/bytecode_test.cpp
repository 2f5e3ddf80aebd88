#include "each_set.hpp"
#include "engine/interpreter/block.hpp"
#include "engine/interpreter/bytecode.hpp"
#include "same_bits.hpp"

#include <array>
#include <limits>
#include <random>

namespace stepwell::engine {
namespace {

using model::Graph;
using model::NodeId;
using model::Op;

constexpr std::size_t input_count = 3;
constexpr std::size_t test_lanes = 32;

model::LookupTable ramp(model::LookupTable::Outside outside) {
    return {.name = "ramp", .x = {0, 1, 2}, .y = {0, 6, 0}, .outside = outside};
}

struct RandomProgram {
    Graph graph;
    std::vector<NodeId> outputs;
};

/// Mostly arithmetic on recent nodes.
RandomProgram random_program(std::mt19937& random, std::size_t size) {
    RandomProgram made;
    Graph& graph = made.graph;
    const std::size_t table = graph.add_table(ramp(model::LookupTable::Outside::hold));
    std::vector<NodeId> nodes{graph.input(Op::time), graph.constant(0.3)};
    for (std::size_t i = 0; i < input_count; ++i) {
        nodes.push_back(graph.input(Op::parameter, i));
        nodes.push_back(graph.input(Op::state, i));
    }
    const auto pick = [&] { return random() % 3 == 0 ? nodes.back() : nodes[random() % nodes.size()]; };
    constexpr std::array arithmetic{Op::add, Op::subtract, Op::multiply, Op::divide, Op::negate, Op::sqrt};
    while (nodes.size() < size) {
        const NodeId a = pick();
        const NodeId b = pick();
        const auto kind = random() % 12;
        if (kind == 0) {
            nodes.push_back(graph.select(graph.less(a, b), a, pick()));
        } else if (kind == 1) {
            nodes.push_back(random() % 2 == 0 ? graph.look_up(table, a) : graph.apply(Op::sin, a));
        } else {
            const Op op = arithmetic[random() % arithmetic.size()];
            const NodeId first = op == Op::sqrt ? graph.apply(Op::abs, a) : a;
            nodes.push_back(graph.apply(op, first, model::arity(op) == 2 ? b : 0));
        }
    }
    for (std::size_t i = 0; i < size / 5; ++i)
        made.outputs.push_back(pick());
    return made;
}

TEST(Bytecode, AgreesWithTheGraphOnRandomPrograms) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 600; ++trial) {
        const auto [graph, outputs] = random_program(random, trial % 100 == 0 ? 3000 : 30);
        Interpreter<double> interpreter(compile_program(graph, outputs));
        std::vector<double> got(outputs.size());
        for (const double scale : {1.0, -0.7}) {
            const std::array parameters{0.4 * scale, 1.9, -2.3 * scale};
            const std::array state{1.1, -0.6 * scale, 0.2};
            interpreter.set_parameters(parameters);
            interpreter.evaluate(0.9, parameters.data(), got.data()); // leaves other values behind
            interpreter.evaluate(0.5, state.data(), got.data());
            const auto wanted =
                model::evaluate(graph, outputs, {.time = 0.5, .state = state, .parameters = parameters});
            for (std::size_t i = 0; i < got.size(); ++i)
                ASSERT_EQ(bits(got[i]), bits(wanted[i])) << "trial " << trial << ", output " << i;
        }
    }
}

TEST(Bytecode, HoistsWorkOnParametersAndReusesRegisters) {
    Graph graph;
    const NodeId factor = graph.apply(Op::exp, graph.input(Op::parameter, 0));
    NodeId chain = graph.multiply(factor, graph.input(Op::state, 0));
    for (int i = 0; i < 100; ++i)
        chain = graph.apply(Op::sin, chain);
    const auto program = compile_program(graph, {&chain, 1});
    EXPECT_EQ(program->setup.front().op, Op::exp);
    EXPECT_EQ(program->body.size(), 101U);
    EXPECT_LE(program->registers, 6U);
}

TEST(Bytecode, NamesATableMissOnlyIfItSpoilsTheResult) {
    Graph graph;
    const std::size_t table = graph.add_table(ramp(model::LookupTable::Outside::error));
    const NodeId x = graph.input(Op::state, 0);
    const NodeId guarded = graph.select(graph.less(x, graph.constant(5)), graph.look_up(table, x), x);
    Interpreter<double> interpreter(compile_program(graph, {&guarded, 1}));
    const auto at = [&](double value) {
        double result = 0;
        interpreter.evaluate(7, &value, &result);
        return result;
    };
    EXPECT_EQ(at(0.5), 3);
    EXPECT_EQ(at(6), 6);
    EXPECT_FALSE(interpreter.table_miss());
    EXPECT_TRUE(std::isnan(at(3)));
    EXPECT_TRUE(std::isnan(at(std::nan(""))));
    ASSERT_TRUE(interpreter.table_miss());
    EXPECT_EQ(interpreter.table_miss()->at, 3);
    EXPECT_EQ(interpreter.table_miss()->t, 7);
}

template <class T>
void expect_block_like_one_member(const Graph& graph, std::span<const NodeId> outputs,
                                  const InstructionSet& set, auto draw) {
    const auto program = compile_program(graph, outputs);
    LaneRows<T> t(1, test_lanes);
    LaneRows<T> state(input_count, test_lanes);
    LaneRows<T> parameters(input_count, test_lanes);
    LaneRows<T> results(outputs.size(), test_lanes);
    for (LaneRows<T>* block : {&t, &state, &parameters})
        std::generate_n(block->data(), block->rows() * test_lanes, [&] { return static_cast<T>(draw()); });
    BlockInterpreter<T> block(program, test_lanes, set);
    block.set_parameters(parameters);
    block.evaluate(t.data(), state.data(), results.data());

    Interpreter<T> one(program);
    std::vector<T> wanted(outputs.size());
    for (std::size_t lane = 0; lane < test_lanes; ++lane) {
        one.set_parameters(std::array{parameters[0][lane], parameters[1][lane], parameters[2][lane]});
        const std::array y{state[0][lane], state[1][lane], state[2][lane]};
        one.evaluate(t[0][lane], y.data(), wanted.data());
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            ASSERT_EQ(bits(results[i][lane]), bits(wanted[i]))
                << sizeof(T) << " bytes, operation " << static_cast<int>(graph[outputs[i]].op) << " at "
                << y[0] << ", " << y[1];
        }
    }
}

using Blocks = OnEachSet;
INSTANTIATE_TEST_SUITE_P(Sets, Blocks, all_sets(), set_name);

TEST_P(Blocks, GiveOneMembersBitsOnRandomPrograms) {
    std::mt19937 random(2);
    const auto draw = [&] { return (static_cast<double>(random() % 4001) / 1000) - 2; };
    for (int trial = 0; trial < 300; ++trial) {
        const auto [graph, outputs] = random_program(random, trial % 100 == 0 ? 3000 : 30);
        expect_block_like_one_member<double>(graph, outputs, set(), draw);
        expect_block_like_one_member<float>(graph, outputs, set(), draw);
    }
}

// A huge argument sends a whole vector down another path in many libraries.
TEST_P(Blocks, GiveOneMembersBitsForEveryFunctionWhateverTheNeighbours) {
    Graph graph;
    const NodeId a = graph.input(Op::state, 0);
    const NodeId b = graph.input(Op::state, 1);
    std::vector<NodeId> outputs;
    for (const model::Operation& each : model::all_operations)
        if (each.arity > 0 && !model::reads_table(each.op))
            outputs.push_back(graph.apply(each.op, a, b, graph.negate(a)));
    const NodeId negative = graph.less(a, graph.constant(0));
    outputs.push_back(graph.apply(Op::logical_and, negative, graph.less(a, b)));
    outputs.push_back(graph.apply(Op::logical_or, negative, graph.less(a, b)));

    constexpr double infinity = std::numeric_limits<double>::infinity();
    const std::array special{0.0,   1.0,  2.0,  0.5,   1e-310,   1e-40,
                             720.0, 1e15, 1e30, 1e300, infinity, std::nan("")};
    std::mt19937 random(3);
    const auto draw = [&] {
        const double size = random() % 5 == 0 ? special[random() % special.size()]
                                              : std::ldexp(random(), static_cast<int>(random() % 30) - 40);
        return random() % 2 == 0 ? size : -size;
    };
    for (int trial = 0; trial < 300 && !HasFailure(); ++trial) {
        expect_block_like_one_member<double>(graph, outputs, set(), draw);
        expect_block_like_one_member<float>(graph, outputs, set(), draw);
    }
}

} // namespace
} // namespace stepwell::engine
