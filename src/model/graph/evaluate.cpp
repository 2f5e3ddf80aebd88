// What a node reads, and its value.
#include "model/graph/elementary.hpp"
#include "model/graph/walk.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

namespace stepwell::model {

std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots) {
    return reachable(graph, roots, [](NodeId) { return true; });
}

std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots,
                              const std::function<bool(NodeId)>& enters) {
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
        if (const NodeId id = found[visited++]; enters(id))
            visit(graph[id].arguments());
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
    default: return std::numeric_limits<double>::quiet_NaN();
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
    return evaluate(graph, Batch{{roots.begin(), roots.end()}}, inputs);
}

std::vector<double> evaluate(const Graph& graph, const Batch& batch, const Inputs& inputs) {
    Walk walk(graph, {&batch, 1});
    const std::span<const double> values = walk(graph, inputs);
    return {values.begin(), values.end()};
}

} // namespace stepwell::model
