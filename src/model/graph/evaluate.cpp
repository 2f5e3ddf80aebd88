// The plain evaluator of a graph.
#include "model/graph/elementary.hpp"
#include "model/graph/graph.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

namespace stepwell::model {
namespace {

constexpr double unknown_input = std::numeric_limits<double>::quiet_NaN();

double entry_or(std::span<const double> values, std::size_t index, double otherwise) {
    return index < values.size() ? values[index] : otherwise;
}

double read_input(const Node& node, const Inputs& inputs) {
    switch (node.op) {
    case Op::time: return inputs.time;
    case Op::state: return entry_or(inputs.state, node.index, unknown_input);
    case Op::held: return entry_or(inputs.held, node.index, unknown_input);
    case Op::parameter: return entry_or(inputs.parameters, node.index, unknown_input);
    case Op::touching: return entry_or(inputs.touching, node.index, 0);
    case Op::mode: return entry_or(inputs.modes, node.index, unknown_input);
    default: return node.value;
    }
}

} // namespace

std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots) {
    // A set, not a flag for each node: the cost must follow the answer, as it is asked once for each value.
    std::unordered_set<NodeId> seen;
    std::vector<NodeId> found;
    const auto visit = [&](std::span<const NodeId> ids) {
        for (const NodeId id : ids)
            if (seen.insert(id).second)
                found.push_back(id);
    };
    visit(roots);
    std::size_t visited = 0;
    while (visited < found.size())
        visit(graph[found[visited++]].arguments());
    std::ranges::sort(found);
    return found;
}

double table_operation(const LookupTable& table, Op op, double a, double b) {
    const auto whole = [](double segment) {
        return segment >= 0 && segment < 1e15 ? static_cast<std::size_t>(segment) : 0;
    };
    switch (op) {
#define STEPWELL_ENTRY(name, count, units, course, derivative, value, cpp)                                   \
    case Op::name: return value;
        STEPWELL_LOOKUPS(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
    default: return unknown_input;
    }
}

double compute(const Graph& graph, const Node& node, double a, double b, double c) {
    switch (node.op) {
#define STEPWELL_ENTRY(name, ...)                                                                            \
    case Op::name: return value_of<Op::name, ScalarMath<double>>(a, b, c);
        STEPWELL_ARITHMETIC(STEPWELL_ENTRY)
        STEPWELL_ELEMENTARY(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
    default: return table_operation(graph.table(node.index), node.op, a, b);
    }
}

std::vector<double> evaluate(const Graph& graph, std::span<const NodeId> roots, const Inputs& inputs) {
    const std::vector<NodeId> order = reachable(graph, roots);
    std::vector<double> values(order.size());
    const auto known = [&](NodeId id) { return values[std::ranges::lower_bound(order, id) - order.begin()]; };
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Node& node = graph[order[i]];
        values[i] = arity(node.op) == 0
                        ? read_input(node, inputs)
                        : compute(graph, node, known(node.args[0]), known(node.args[1]), known(node.args[2]));
    }
    std::vector<double> results(roots.size());
    std::ranges::transform(roots, results.begin(), known);
    return results;
}

} // namespace stepwell::model
