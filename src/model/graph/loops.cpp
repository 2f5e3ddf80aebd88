#include "model/graph/loops.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::model {

std::size_t count_of(const Graph& graph, std::span<const NodeId> axes) {
    double count = 1;
    for (const NodeId axis : axes)
        count *= graph[axis].value;
    return count < std::min(0x1p53, static_cast<double>(SIZE_MAX)) ? static_cast<std::size_t>(count)
                                                                   : SIZE_MAX;
}

std::size_t size_of(const Graph& graph, std::span<const Batch> batches) {
    std::size_t size = 0;
    for (const Batch& batch : batches)
        size += batch.nodes.size() * count_of(graph, batch.axes);
    return size;
}

std::vector<NodeId> nodes_of(std::span<const Batch> batches) {
    std::vector<NodeId> nodes;
    for (const Batch& batch : batches)
        nodes.insert(nodes.end(), batch.nodes.begin(), batch.nodes.end());
    return nodes;
}

std::vector<Batch> with_nodes(std::span<const Batch> batches, std::span<const NodeId> nodes) {
    std::vector<Batch> changed(batches.begin(), batches.end());
    for (Batch& batch : changed) {
        std::ranges::copy(nodes.first(batch.nodes.size()), batch.nodes.begin());
        nodes = nodes.subspan(batch.nodes.size());
    }
    return changed;
}

std::vector<Batch> merged(std::span<const Batch> batches) {
    std::vector<Batch> fewer;
    for (const Batch& batch : batches) {
        if (fewer.empty() || !fewer.back().axes.empty() || !batch.axes.empty())
            fewer.push_back({{}, batch.axes});
        fewer.back().nodes.insert(fewer.back().nodes.end(), batch.nodes.begin(), batch.nodes.end());
    }
    return fewer;
}

std::vector<NodeId> within_loop(const Graph& graph, std::span<const NodeId> roots) {
    return reachable(graph, roots, [&](NodeId id) { return !reduces(graph[id].op); });
}

namespace {

std::vector<NodeId> reading_axes(const Graph& graph, std::span<const NodeId> roots) {
    return reachable(graph, roots, [&](NodeId id) { return graph.traits(id).depths != 0; });
}

} // namespace

Axes axes_of(const Graph& graph, std::span<const NodeId> roots) {
    Axes axes = reading_axes(graph, roots);
    std::erase_if(axes, [&](NodeId id) { return graph[id].op != Op::index; });
    std::ranges::sort(axes, {}, [&](NodeId id) { return graph[id].index; });
    return axes;
}

NodeId place_in(Graph& graph, const Axes& axes, std::size_t stride) {
    NodeId place = graph.constant(0);
    for (const NodeId axis : axes) {
        const NodeId rows = graph.multiply(place, graph.constant(graph[axis].value));
        place = graph.add(rows, axis);
    }
    return graph.multiply(place, graph.constant(static_cast<double>(stride)));
}

NodeId tabulate(Graph& graph, NodeId node, const Axes& axes, std::size_t stride) {
    return graph.reduce(Op::sum, node, place_in(graph, axes, stride), {axes, stride * count_of(graph, axes)});
}

std::vector<NodeId> rewrite(std::span<const NodeId> roots, const Graph& graph, std::span<const NodeId> order,
                            const std::function<NodeId(NodeId, const Node&)>& change) {
    std::vector<NodeId> made;
    const auto now = [&](NodeId id) {
        const auto found = std::ranges::lower_bound(order, id);
        return found != order.end() && *found == id ? made[static_cast<std::size_t>(found - order.begin())]
                                                    : id;
    };
    for (const NodeId id : order) {
        Node node = graph[id];
        std::ranges::transform(node.arguments(), node.args.begin(), now);
        made.push_back(change(id, node));
    }
    std::vector<NodeId> results(roots.size());
    std::ranges::transform(roots, results.begin(), now);
    return results;
}

std::vector<NodeId> substitute(Graph& graph, std::span<const NodeId> roots, const Axes& axes,
                               std::span<const NodeId> values) {
    return rewrite(roots, graph, reading_axes(graph, roots), [&](NodeId id, const Node& node) {
        if (const auto axis = std::ranges::find(axes, id); axis != axes.end())
            return values[static_cast<std::size_t>(axis - axes.begin())];
        return graph.traits(id).depths == 0 ? id : graph.make(node);
    });
}

NodeId at_element(Graph& graph, NodeId node, const Axes& axes, std::size_t element) {
    std::vector<NodeId> values(axes.size());
    for (std::size_t k = axes.size(); k-- > 0;) {
        const auto count = static_cast<std::size_t>(graph[axes[k]].value);
        values[k] = graph.constant(static_cast<double>(element % count));
        element /= count;
    }
    return substitute(graph, {&node, 1}, axes, values).front();
}

Affine affine_of(const Graph& graph, NodeId id) {
    const std::vector<NodeId> order = reachable(graph, {&id, 1});
    std::vector<double> weights(order.size()); // the derivatives of `id` by each node
    const auto weight = [&](NodeId of) -> double& {
        return weights[static_cast<std::size_t>(std::ranges::lower_bound(order, of) - order.begin())];
    };
    weights.back() = 1;
    Affine affine;
    for (std::size_t i = order.size(); i-- > 0;) {
        const Node& node = graph[order[i]];
        const auto [a, b, unused] = node.args;
        switch (node.op) {
        case Op::constant: affine.constant += weights[i] * node.value; break;
        case Op::index: affine.slopes.at(node.index) += weights[i]; break;
        case Op::negate: weight(a) -= weights[i]; break;
        case Op::multiply:
            weight(graph.is_constant(a) ? b : a) += weights[i] * graph[graph.is_constant(a) ? a : b].value;
            break;
        default: weight(a) += weights[i]; weight(b) += node.op == Op::add ? weights[i] : -weights[i];
        }
    }
    return affine;
}

Least::Least(Graph& graph, NodeId array)
    : graph_(graph), array_(array), place_(graph[array].args[1]), loop_(graph.loop(graph[array].index)) {
    Axes folded = loop_.axes;
    if (const Traits place = graph.traits(place_); place.affine)
        std::erase_if(folded, [&](NodeId axis) { return (graph.traits(axis).depths & place.depths) != 0; });
    const NodeId count = place_in(graph, folded);
    number_ = graph.add(count, graph.constant(1));
}

NodeId Least::own_entry(NodeId array, std::size_t stride) {
    const NodeId place = graph_.multiply(place_, graph_.constant(static_cast<double>(stride)));
    return graph_.element(array, (stride * (loop_.size - 1)) + 1, place);
}

NodeId Least::winners() {
    const NodeId least = own_entry(array_);
    const NodeId loses = graph_.less(least, graph_[array_].args[0]);
    return graph_.reduce(Op::least, graph_.select(loses, graph_.constant(INFINITY), number_), place_, loop_);
}

NodeId Least::picked(NodeId term, NodeId winner) {
    const NodeId wins = graph_.apply(Op::equal, number_, winner);
    return graph_.reduce(Op::sum, graph_.select(wins, term, graph_.constant(0)), place_, loop_);
}

NodeId Least::runners_up(NodeId term, NodeId winner) {
    const NodeId wins = graph_.apply(Op::equal, number_, winner);
    return graph_.reduce(Op::least, graph_.select(wins, graph_.constant(INFINITY), term), place_, loop_);
}

} // namespace stepwell::model
