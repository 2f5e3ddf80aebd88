#include "analysis/reference/nudged.hpp"

#include "analysis/rows.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace stepwell::analysis {
namespace {

using model::NodeId;
using model::Op;

bool decides(Op op) {
    return model::operation(op).course >= model::Operation::Course::steps;
}

bool is_rounded(const model::Graph& graph, NodeId id) {
    const model::Node& node = graph[id];
    return node.op == Op::element ? model::reduces(graph[node.args[0]].op)
                                  : model::arity(node.op) != 0 && !graph.traits(id).whole;
}

/// Whether it is a weighted sum of a state's elements, given which earlier nodes are. Its rounding differs
/// from cell to cell, so two runs show it. A nudge would be alike in all cells, and on a fine grid far
/// greater.
bool is_stencil(const model::Graph& graph, const model::Node& node, const std::vector<bool>& stencils) {
    const auto [a, b, c] = node.args;
    switch (node.op) {
    case Op::element: return graph[a].op == Op::state;
    case Op::negate: return stencils[a];
    case Op::add:
    case Op::subtract: return stencils[a] && stencils[b];
    case Op::multiply: return (graph.is_constant(a) && stencils[b]) || (stencils[a] && graph.is_constant(b));
    case Op::select: return stencils[b] || stencils[c]; // at a boundary
    default: return false;
    }
}

/// For each node that `roots` read, its twin.
std::vector<NodeId> add_twins(model::Graph& graph, std::span<const NodeId> roots) {
    // In turn, so that the two terms of a difference don't move together.
    constexpr std::array roundings{2, -2, 4, -4};
    std::size_t turn = 0;
    std::vector<NodeId> twins(graph.size());
    std::vector<std::optional<NodeId>> terms(graph.size());
    std::vector<bool> stencils(graph.size());
    for (const NodeId id : model::reachable(graph, roots)) {
        model::Node node = graph[id];
        stencils[id] = is_stencil(graph, node, stencils);
        // The second argument of an element or a reduction is a place.
        const std::size_t nudged =
            decides(node.op) ? 0 : std::min<std::size_t>(model::arity(node.op), node.op < Op::mode ? 1 : 3);
        for (std::size_t i = 0; i < nudged; ++i) {
            const NodeId argument = node.args[i];
            node.args[i] = twins[argument];
            if ((node.op == Op::add || node.op == Op::subtract) && !stencils[id] &&
                is_rounded(graph, argument)) {
                std::optional<NodeId>& term = terms[argument];
                if (!term) {
                    const double factor = 1 + (roundings.at(turn++ % roundings.size()) * epsilon);
                    term = graph.multiply(twins[argument], graph.constant(factor));
                }
                node.args[i] = *term;
            }
        }
        twins[id] = node.args == graph[id].args ? id : graph.make(node);
    }
    return twins;
}

} // namespace

Problem with_nudged_terms(const Problem& problem) {
    if (!problem.model->contacts.empty())
        return problem;
    auto twin = std::make_shared<model::Model>(*problem.model);
    std::vector<NodeId> roots = model::nodes_of(twin->rates());
    std::ranges::copy(model::nodes_of(twin->columns.batches(&model::ColumnStrip::nodes)),
                      std::back_inserter(roots));
    const std::vector<NodeId> twins = add_twins(twin->graph, roots);
    const auto replace = [&](std::vector<NodeId>& nodes) {
        for (NodeId& node : nodes)
            node = twins[node];
    };
    for (model::ScalarStrip& strip : twin->integrated.strips())
        replace(strip.rates);
    for (model::ColumnStrip& strip : twin->columns.strips())
        replace(strip.nodes);
    return {twin, engine::compile(twin), problem.overrides};
}

} // namespace stepwell::analysis
