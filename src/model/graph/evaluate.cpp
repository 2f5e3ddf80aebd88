// The plain evaluator of a graph.
#include "model/graph/elementary.hpp"
#include "model/graph/graph.hpp"

#include <algorithm>
#include <cmath>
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

std::size_t as_segment(double value) {
    return value >= 0 && value < 1e15 ? static_cast<std::size_t>(value) : 0;
}

} // namespace

std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots) {
    // A set, not a flag for each node: the cost must follow the answer, as it is asked once for each value.
    std::unordered_set<NodeId> seen;
    std::vector<NodeId> found;
    const auto visit = [&](std::span<const NodeId> ids) {
        for (const NodeId id : ids) {
            if (seen.insert(id).second) {
                found.push_back(id);
            }
        }
    };
    visit(roots);
    std::size_t visited = 0;
    while (visited < found.size()) {
        visit(graph[found[visited++]].arguments());
    }
    std::ranges::sort(found);
    return found;
}

double compute(const Graph& graph, const Node& node, double a, double b, double c) {
    switch (node.op) {
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::floor: return std::floor(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::less: return static_cast<double>(a < b);
    case Op::less_equal: return static_cast<double>(a <= b);
    case Op::equal: return static_cast<double>(a == b);
    case Op::logical_not: return static_cast<double>(a == 0);
    case Op::logical_and: return static_cast<double>(a != 0 && b != 0);
    case Op::logical_or: return static_cast<double>(a != 0 || b != 0);
    case Op::select: return a != 0 ? b : c;
    case Op::table_segment: return static_cast<double>(graph.table(node.index).segment(a));
    case Op::table_slope: return graph.table(node.index).slope(as_segment(a));
    case Op::table_value: return graph.table(node.index).value(a, as_segment(b));
    default: return elementary(node.op, a, b);
    }
}

std::vector<double> evaluate(const Graph& graph, std::span<const NodeId> roots, const Inputs& inputs) {
    const std::vector<NodeId> order = reachable(graph, roots);
    std::vector<double> values(order.size());
    const auto value_of = [&](NodeId id) {
        return values[std::ranges::lower_bound(order, id) - order.begin()];
    };
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Node& node = graph[order[i]];
        values[i] = arity(node.op) == 0 ? read_input(node, inputs)
                                        : compute(graph, node, value_of(node.args[0]), value_of(node.args[1]),
                                                  value_of(node.args[2]));
    }
    std::vector<double> results(roots.size());
    std::ranges::transform(roots, results.begin(), value_of);
    return results;
}

} // namespace stepwell::model
