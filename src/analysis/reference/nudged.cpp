#include "analysis/reference/nudged.hpp"

#include "analysis/rows.hpp"

#include <array>
#include <optional>

namespace stepwell::analysis {
namespace {

using model::NodeId;
using model::Op;

bool decides(Op op) {
    return model::operation(op).course >= model::Operation::Course::steps;
}

/// For each node that `roots` read, its twin.
std::vector<NodeId> add_twins(model::Graph& graph, std::span<const NodeId> roots) {
    // In turn, so that the two terms of a difference don't move together.
    constexpr std::array roundings{2, -2, 4, -4};
    std::size_t turn = 0;
    std::vector<NodeId> twins(graph.size());
    std::vector<std::optional<NodeId>> terms(graph.size());
    for (const NodeId id : model::reachable(graph, roots)) {
        model::Node node = graph[id];
        for (std::size_t i = 0; i < model::arity(node.op) && !decides(node.op); ++i) {
            const NodeId argument = node.args[i];
            node.args[i] = twins[argument];
            if ((node.op == Op::add || node.op == Op::subtract) && model::arity(graph[argument].op) != 0) {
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
    std::vector<NodeId> roots;
    for (const model::Scalar& scalar : twin->integrated)
        roots.push_back(scalar.rate);
    for (const model::Column& column : twin->columns)
        roots.push_back(column.node);
    const std::vector<NodeId> twins = add_twins(twin->graph, roots);
    for (model::Scalar& scalar : twin->integrated)
        scalar.rate = twins[scalar.rate];
    for (model::Column& column : twin->columns)
        column.node = twins[column.node];
    return {twin, engine::compile(twin), problem.overrides};
}

} // namespace stepwell::analysis
