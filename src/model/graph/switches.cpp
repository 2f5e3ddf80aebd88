#include "model/graph/switches.hpp"

#include "model/graph/loops.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace stepwell::model {
namespace {

/// A node's rounding error in units of epsilon, to first order: 1 - y is far noisier than its size when y is
/// near 1. Only the last few operations are followed.
NodeId rounding_of(Graph& graph, NodeId id, int depth = 3) {
    const Node node = graph[id];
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

/// The node that `original` becomes once its arguments are `locked`.
Node on_locked_arguments(const Node& original, const std::vector<NodeId>& locked) {
    Node node = original;
    for (std::size_t i = 0; i < arity(node.op); ++i)
        node.args[i] = locked[node.args[i]];
    return node;
}

/// The mode (0) or the band (1) of a switch, at the element of these axes.
NodeId mode_of(Graph& graph, const Switch& of, const Axes& axes, std::size_t which) {
    const NodeId first = graph.input(Op::mode, (2 * of.first) + which);
    return axes.empty() ? first : graph.element(first, (2 * of.count) - 1, place_in(graph, axes, 2));
}

/// `root`, a root or power of a locked `abs`. It has no smooth way on past zero, and its slope there is
/// infinite, so two tanks that come level would swing about it in tiny steps. Within the switch's band it is
/// therefore a straight line through zero.
NodeId root_of_locked_abs(Graph& graph, Node root, std::size_t number, LockedNodes& result) {
    const NodeId signed_size = root.args[0];
    const NodeId argument = result.operands[number].nodes[0];
    Switch& own = result.switches[number];
    own.root = own.first;
    const NodeId size = graph.apply(Op::abs, argument);
    const NodeId band = graph.multiply(result.modes[number].nodes[1], rounding_of(graph, argument));
    const NodeId within = graph.less(size, band);
    root.args[0] = graph.select(within, band, size);
    const NodeId value = graph.make(root);
    return graph.select(within, graph.multiply(graph.divide(signed_size, band), value), value);
}

/// Lists the switch `origin`, which is `node` under the locks. Gives what stands for it.
NodeId add_switch(Graph& graph, NodeId origin, const Node& node, LockedNodes& result) {
    const Axes axes = axes_of(graph, {&origin, 1});
    Switch made{.kind = node.op == Op::equal ? Switch::Kind::equal : Switch::Kind::less,
                .origin = origin,
                .first = element_count(result.switches),
                .count = count_of(graph, axes)};
    const NodeId mode = mode_of(graph, made, axes, 0);
    const NodeId zero = graph.constant(0);
    const Operation::Course course = operation(node.op).course;
    const bool bends = course == Operation::Course::bends;
    if (course == Operation::Course::steps) {
        made.table = reads_table(node.op) ? &graph.table(node.index) : nullptr;
        made.kind = reads_table(node.op) ? Switch::Kind::table : Switch::Kind::floor;
    }
    result.switches.push_back(made);
    result.modes.push_back(
        {{bends ? graph.less(graph[origin].args[0], zero) : origin, mode_of(graph, made, axes, 1)}, axes});
    const NodeId a = node.args[0];
    const NodeId b = course == Operation::Course::compares ? node.args[1] : zero;
    const NodeId rounding = graph.add(rounding_of(graph, a), rounding_of(graph, b));
    result.operands.push_back({{a, b, rounding}, axes});
    return bends ? graph.select(mode, graph.negate(a), a) : mode;
}

/// The same for a least, whose mode is the number of its winning term. That holds while no other term is
/// less.
NodeId add_least(Graph& graph, NodeId origin, const Node& node, LockedNodes& result) {
    const Switch made{
        .origin = origin, .first = element_count(result.switches), .count = graph.loop(node.index).size};
    const Axes entries{graph.axis(0, made.count)};
    const auto entry = [&](NodeId array) { return graph.element(array, made.count, entries[0]); };
    Least least(graph, origin);
    const NodeId winner = least.own_entry(graph.input(Op::mode, 2 * made.first), 2);
    const NodeId endless = graph.constant(INFINITY);
    const NodeId has_term = graph.less(mode_of(graph, made, entries, 0), endless);
    const NodeId value = graph.select(has_term, entry(least.picked(node.args[0], winner)), endless);
    const NodeId rounding = entry(least.picked(rounding_of(graph, node.args[0]), winner));
    result.switches.push_back(made);
    result.modes.push_back({{entry(least.winners()), mode_of(graph, made, entries, 1)}, entries});
    result.operands.push_back(
        {{value, entry(least.runners_up(node.args[0], winner)), graph.add(rounding, rounding)}, entries});
    return tabulate(graph, value, entries);
}

/// Comparisons of what a root's `abs` holds, such as those of its `sign`, share its band.
void share_bands(Graph& graph, LockedNodes& locked) {
    std::map<NodeId, std::size_t> roots;
    for (std::size_t i = 0; i < locked.switches.size(); ++i)
        if (locked.switches[i].root)
            roots[locked.operands[i].nodes[0]] = locked.switches[i].first;
    for (std::size_t i = 0; i < locked.switches.size() && !roots.empty(); ++i) {
        const NodeId a = locked.operands[i].nodes[0];
        const NodeId b = locked.operands[i].nodes[1];
        for (const NodeId gap : {graph.subtract(a, b), graph.subtract(b, a)}) {
            Switch& each = locked.switches[i];
            if (roots.contains(gap) && each.kind == Switch::Kind::less && !each.root)
                each.root = roots[gap];
        }
    }
}

} // namespace

bool is_switch(const Node& node) {
    const Operation::Course course = operation(node.op).course;
    return course == Operation::Course::compares
               ? node.index != Node::no_switch && node.args[0] != node.args[1]
               : course >= Operation::Course::bends || node.op == Op::least;
}

NodeId gap_of(Graph& graph, NodeId id) {
    const auto [a, b, unused] = graph[id].args;
    if (graph[id].op == Op::least) // each term's lead over it
        return graph.subtract(a, Least(graph, id).own_entry(id));
    if (graph[id].op == Op::floor)
        return graph.apply(Op::sin, graph.multiply(graph.constant(std::numbers::pi), a));
    return arity(graph[id].op) == 2 ? graph.subtract(a, b) : a;
}

LockedNodes lock_switches(Graph& graph, std::span<const NodeId> roots) {
    LockedNodes result;
    std::vector<NodeId> locked(graph.size());
    std::vector<bool> varies(graph.size());
    std::map<NodeId, std::size_t> numbers; // of the switches
    for (const NodeId id : reachable(graph, roots)) {
        const Node original = graph[id];
        const Node node = on_locked_arguments(original, locked);
        varies[id] = node.op == Op::time || node.op == Op::state ||
                     std::ranges::any_of(original.arguments(), [&](NodeId from) { return varies[from]; });
        if (varies[id] && is_switch(original)) {
            numbers[id] = result.switches.size();
            locked[id] = (node.op == Op::least ? add_least : add_switch)(graph, id, node, result);
            varies[id] = graph.traits(locked[id]).moves;
        } else if (node.op == Op::select && node.index == Node::no_switch && graph.traits(id).moves) {
            locked[id] = node.args[2]; // under a locked floor it goes on smoothly past its ends
        } else if ((node.op == Op::sqrt || node.op == Op::pow) && graph[original.args[0]].op == Op::abs &&
                   varies[original.args[0]]) {
            locked[id] = root_of_locked_abs(graph, node, numbers.at(original.args[0]), result);
        } else {
            locked[id] = node.args == original.args ? id : graph.make(node);
        }
    }
    share_bands(graph, result);
    for (const NodeId root : roots)
        result.roots.push_back(locked[root]);
    return result;
}

} // namespace stepwell::model
