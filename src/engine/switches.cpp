#include "engine/switches.hpp"

#include <cmath>
#include <optional>

namespace stepwell::engine {
namespace {

using model::NodeId;
using model::Op;

std::optional<Switch::Kind> switch_kind(const model::Node& node) {
    switch (node.op) {
    case Op::less:
    case Op::less_equal:
        return node.index == model::Node::no_switch ? std::nullopt : std::optional(Switch::Kind::less);
    case Op::abs: return Switch::Kind::less;
    case Op::floor: return Switch::Kind::floor;
    case Op::table_segment: return Switch::Kind::table;
    case Op::equal: return node.args[0] == node.args[1] ? std::nullopt : std::optional(Switch::Kind::equal);
    default: return std::nullopt;
    }
}

/// upper - lower, with their rounding error added so that noise alone never flips a switch.
Switch::Margin difference(double upper, double lower, double noise) {
    if (std::isnan(upper - lower)) {
        return {.value = 1}; // in a branch that isn't taken, or about to fail the run anyway
    }
    const double allowed = std::isfinite(noise) ? noise : 0;
    return {.value = (upper - lower) + allowed, .noise = allowed};
}

/// A node's rounding error in units of epsilon, to first order: 1 - y is far noisier than its size when y is
/// near 1. Only the last few operations are followed.
NodeId rounding_of(model::Graph& graph, NodeId id, int depth = 3) {
    const model::Node node = graph[id];
    const auto size = [&](NodeId of) { return graph.apply(Op::abs, of); };
    const auto inner = [&](std::size_t i) { return rounding_of(graph, node.args[i], depth - 1); };
    switch (depth == 0 ? Op::constant : node.op) {
    case Op::negate: return inner(0);
    case Op::add:
    case Op::subtract: return graph.add(inner(0), inner(1));
    case Op::multiply:
        return graph.add(graph.multiply(inner(0), size(node.args[1])),
                         graph.multiply(inner(1), size(node.args[0])));
    case Op::divide: return graph.divide(inner(0), size(node.args[1]));
    case Op::select: return graph.select(node.args[0], inner(1), inner(2));
    default: return size(id);
    }
}

/// A root has no smooth way on past zero, where a locked `abs` would be negative.
bool is_root_of_abs(const model::Graph& graph, const model::Node& node) {
    return (node.op == Op::sqrt || node.op == Op::pow) && graph[node.args[0]].op == Op::abs;
}

NodeId second_operand(const model::Node& node, NodeId zero) {
    return model::arity(node.op) == 2 ? node.args[1] : zero;
}

} // namespace

Switch::Margin Switch::margin(std::size_t which, double mode, double a, double b, double noise) const {
    constexpr Margin endless{.value = 1};
    switch (kind) {
    case Kind::less: return mode != 0 ? difference(b, a, noise) : difference(a, b, noise);
    case Kind::equal: return mode != 0 ? difference(std::fmin(a, b), std::fmax(a, b), noise) : endless;
    case Kind::floor: return which == 0 ? difference(a, mode, noise) : difference(mode + 1, a, noise);
    case Kind::table: break;
    }
    const auto segment = static_cast<std::size_t>(mode);
    if (which == 0) {
        return segment == 0 ? endless : difference(a, table->x[segment - 1], noise);
    }
    return segment == table->x.size() ? endless : difference(table->x[segment], a, noise);
}

LockedNodes lock_switches(model::Graph& graph, std::span<const NodeId> roots) {
    LockedNodes result;
    std::vector<NodeId> locked(graph.size());
    std::vector<bool> varies(graph.size());
    for (const NodeId id : model::reachable(graph, roots)) {
        const model::Node original = graph[id];
        model::Node node = original;
        varies[id] = node.op == Op::time || node.op == Op::state;
        for (std::size_t i = 0; i < model::arity(node.op); ++i) {
            varies[id] = varies[id] || varies[node.args[i]];
            node.args[i] = locked[node.args[i]];
        }
        if (node.op == Op::select && node.index == model::Node::no_switch) {
            locked[id] = node.args[2]; // under a locked floor it goes on smoothly past its ends
            continue;
        }
        if (is_root_of_abs(graph, original)) {
            node.args[0] = graph.apply(Op::abs, locked[graph[original.args[0]].args[0]]);
        }
        const std::optional<Switch::Kind> kind = varies[id] ? switch_kind(original) : std::nullopt;
        if (!kind) {
            locked[id] = node.args == original.args ? id : graph.make(node);
            continue;
        }
        const NodeId mode = graph.input(Op::mode, result.switches.size());
        const NodeId zero = graph.constant(0);
        const bool is_abs = node.op == Op::abs;
        result.switches.push_back(
            {*kind, id, *kind == Switch::Kind::table ? &graph.table(node.index) : nullptr});
        result.modes.push_back(is_abs ? graph.less(original.args[0], zero) : id);
        const NodeId other = second_operand(node, zero);
        const NodeId rounding = graph.add(rounding_of(graph, node.args[0]), rounding_of(graph, other));
        result.operands.insert(result.operands.end(), {node.args[0], other, rounding});
        locked[id] = is_abs ? graph.select(mode, graph.negate(node.args[0]), node.args[0]) : mode;
        varies[id] = is_abs;
    }
    for (const NodeId root : roots) {
        result.roots.push_back(locked[root]);
    }
    return result;
}

} // namespace stepwell::engine
