// From the states' exact solutions to those of velocities and outputs.
#include "model/load/loader.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

void set_exact_states(Model& model) {
    std::vector<NodeId> positions;
    std::vector<std::optional<NodeId>*> velocities;
    const auto exact_of = [&](std::size_t scalar) -> auto& {
        return model.columns.strip_at(model.integrated[scalar].column).exact;
    };
    for (const State& state : model.states) {
        for (std::size_t i = 0; state.exact && i < state.width; ++i) {
            exact_of(state.first)[i] = state.exact->nodes[i];
            if (state.kind == State::Kind::second_order) {
                positions.push_back(state.exact->nodes[i]);
                velocities.push_back(&exact_of(state.first + model.positions)[i]);
                *velocities.back() = model.graph.constant(0);
            }
        }
    }
    const NodeId time = model.graph.input(Op::time);
    for (const Partial& partial : differentiate(model.graph, positions, {&time, 1}))
        *velocities[partial.row] = partial.node;
}

/// Each node of the outputs, with the exact states put in, if it has them all.
std::unordered_map<NodeId, NodeId> substitute_exact(Model& model, std::span<const NodeId> outputs) {
    Graph& graph = model.graph;
    std::unordered_map<NodeId, NodeId> exact;
    for (const NodeId id : reachable(graph, outputs)) {
        Node node = graph[id];
        if (const Node input = node.op == Op::element ? graph[node.args[0]] : node; input.op == Op::state) {
            const Column column = model.columns[model.integrated[input.index].column];
            const Strip& strip = column.strip;
            if (column.exact && node.op == Op::state) {
                exact[id] =
                    at_element(graph, *column.exact, strip.domain.axes, column.offset / strip.components);
            } else if (column.exact) {
                const NodeId all = tabulate(graph, *column.exact, strip.domain.axes, strip.components);
                exact[id] = graph.element(all, node.index, node.args[1]);
            }
        } else if (node.op != Op::held && node.op != Op::touching &&
                   std::ranges::all_of(node.arguments(),
                                       [&](NodeId argument) { return exact.contains(argument); })) {
            std::ranges::transform(node.arguments(), node.args.begin(),
                                   [&](NodeId argument) { return exact[argument]; });
            exact[id] = graph.make(node);
        }
    }
    return exact;
}

} // namespace

void derive_exact_columns(Model& model) {
    if (std::ranges::none_of(model.states, [](const State& state) { return state.exact.has_value(); }))
        return;
    set_exact_states(model);
    const auto is_output = [&](const ColumnStrip& strip) {
        return model.groups[strip.group].kind == Group::Kind::output;
    };
    const std::span<ColumnStrip> all = model.columns.strips();
    const std::span outputs(std::ranges::find_if(all, is_output), all.end());
    std::vector<NodeId> nodes;
    for (const ColumnStrip& strip : outputs)
        nodes.insert(nodes.end(), strip.nodes.begin(), strip.nodes.end());
    const auto exact = substitute_exact(model, nodes);
    for (ColumnStrip& strip : outputs)
        for (std::size_t i = 0; i < strip.components && !model.groups[strip.group].peak; ++i)
            if (const auto found = exact.find(strip.nodes[i]); found != exact.end())
                strip.exact[i] = found->second;
}

} // namespace stepwell::model
