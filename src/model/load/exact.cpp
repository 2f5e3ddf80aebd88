// From the states' exact solutions to those of velocities and outputs.
#include "model/load/loader.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

void set_exact_states(Model& model) {
    std::vector<NodeId> positions;
    std::vector<Column*> velocities;
    for (const State& state : model.states) {
        for (std::size_t i = 0; state.exact && i < state.width; ++i) {
            model.columns[model.integrated[state.first + i].column].exact = state.exact->nodes[i];
            if (state.kind == State::Kind::second_order) {
                positions.push_back(state.exact->nodes[i]);
                velocities.push_back(
                    &model.columns[model.integrated[state.first + model.positions + i].column]);
                velocities.back()->exact = model.graph.constant(0);
            }
        }
    }
    const NodeId time = model.graph.input(Op::time);
    for (const Partial& partial : differentiate(model.graph, positions, {&time, 1}))
        velocities[partial.row]->exact = partial.node;
}

/// Each node of the outputs, with the exact states put in, if it has them all.
std::unordered_map<NodeId, NodeId> substitute_exact(Model& model, std::span<const NodeId> outputs) {
    std::unordered_map<NodeId, NodeId> exact;
    for (const NodeId id : reachable(model.graph, outputs)) {
        Node node = model.graph[id];
        if (node.op == Op::state) {
            if (const std::optional<NodeId> known = model.columns[model.integrated[node.index].column].exact)
                exact[id] = *known;
        } else if (node.op != Op::held && node.op != Op::touching &&
                   std::ranges::all_of(node.arguments(),
                                       [&](NodeId argument) { return exact.contains(argument); })) {
            std::ranges::transform(node.arguments(), node.args.begin(),
                                   [&](NodeId argument) { return exact[argument]; });
            exact[id] = model.graph.make(node);
        }
    }
    return exact;
}

} // namespace

void derive_exact_columns(Model& model) {
    if (std::ranges::none_of(model.states, [](const State& state) { return state.exact.has_value(); }))
        return;
    set_exact_states(model);
    const std::span<Column> outputs =
        std::span(model.columns).subspan(model.integrated.size() + model.held.size());
    std::vector<NodeId> nodes(outputs.size());
    std::ranges::transform(outputs, nodes.begin(), &Column::node);
    const auto exact = substitute_exact(model, nodes);
    for (Column& column : outputs)
        if (const auto found = exact.find(column.node); found != exact.end())
            column.exact = found->second;
}

} // namespace stepwell::model
