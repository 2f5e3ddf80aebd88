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
    case Op::abs: return Switch::Kind::less;
    case Op::floor: return Switch::Kind::floor;
    case Op::table_segment: return Switch::Kind::table;
    case Op::equal: return node.args[0] == node.args[1] ? std::nullopt : std::optional(Switch::Kind::equal);
    default: return std::nullopt;
    }
}

/// upper - lower, with their rounding error added so that noise alone never flips a switch.
Switch::Margin difference(double upper, double lower, double epsilon) {
    if (std::isnan(upper - lower)) {
        return {.value = 1}; // in a branch that isn't taken, or about to fail the run anyway
    }
    const double noise = std::isinf(upper - lower) ? 0 : 2 * epsilon * (std::abs(upper) + std::abs(lower));
    return {.value = (upper - lower) + noise, .noise = noise};
}

} // namespace

Switch::Margin Switch::margin(std::size_t which, double mode, double a, double b, double epsilon) const {
    constexpr Margin endless{.value = 1};
    switch (kind) {
    case Kind::less: return mode != 0 ? difference(b, a, epsilon) : difference(a, b, epsilon);
    case Kind::equal: return mode != 0 ? difference(std::fmin(a, b), std::fmax(a, b), epsilon) : endless;
    case Kind::floor: return which == 0 ? difference(a, mode, epsilon) : difference(mode + 1, a, epsilon);
    case Kind::table: break;
    }
    const auto segment = static_cast<std::size_t>(mode);
    if (which == 0) {
        return segment == 0 ? endless : difference(a, table->x[segment - 1], epsilon);
    }
    return segment == table->x.size() ? endless : difference(table->x[segment], a, epsilon);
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
        result.operands.push_back(node.args[0]);
        result.operands.push_back(model::arity(node.op) == 2 ? node.args[1] : zero);
        locked[id] = is_abs ? graph.select(mode, graph.negate(node.args[0]), node.args[0]) : mode;
        varies[id] = is_abs;
    }
    for (const NodeId root : roots) {
        result.roots.push_back(locked[root]);
    }
    return result;
}

} // namespace stepwell::engine
