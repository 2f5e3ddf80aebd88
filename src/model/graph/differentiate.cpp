// Sparse forward differentiation. Forward, because then a select passes on only the branch that it takes; in
// reverse mode the other branch would contribute 0 * infinity.
#include "model/graph/loops.hpp"

#include <map>
#include <unordered_map>
#include <utility>

namespace stepwell::model {
namespace {

/// Column -> derivative.
using Gradient = std::map<std::size_t, NodeId>;

/// A node, so that a derivative can be written as a formula.
struct Term {
    Graph* graph;
    NodeId id;

    Term operator-() const { return {graph, graph->negate(id)}; }
    Term operator+(Term other) const { return {graph, graph->add(id, other.id)}; }
    Term operator-(Term other) const { return {graph, graph->subtract(id, other.id)}; }
    Term operator*(Term other) const { return {graph, graph->multiply(id, other.id)}; }
    Term operator/(Term other) const { return {graph, graph->divide(id, other.id)}; }
    Term operator<(Term other) const { return {graph, graph->less(id, other.id)}; }
};

/// The words that the derivatives of operations.hpp are written in.
struct Slope {
    Graph* graph;
    Node node;
    Term y;
    Term a{graph, node.args[0]};
    Term b{graph, node.args[1]};
    Term one = number(1);
    static constexpr std::nullopt_t flat = std::nullopt;

    [[nodiscard]] Term number(double value) const { return {graph, graph->constant(value)}; }
    [[nodiscard]] Term sign(Term x) const { return {graph, graph->sign(x.id)}; }
    [[nodiscard]] Term power(Term x, Term n) const { return {graph, graph->power(x.id, n.id)}; }
    [[nodiscard]] Term of(Op op, Term x) const {
        return {graph, graph->make({.op = op, .index = node.index, .args = {x.id}})};
    }
    /// The slope, but 0 where a is 0 and it would be infinite.
    [[nodiscard]] Term off_zero(Term slope) const { return off_zero(slope, one); }
    [[nodiscard]] Term off_zero(Term slope, Term infinite) const {
        const NodeId zero = graph->constant(0);
        const NodeId there = graph->apply(Op::logical_and, graph->apply(Op::equal, a.id, zero), infinite.id);
        return {graph, graph->select(there, zero, slope.id)};
    }

    [[nodiscard]] std::optional<Term> derivative(bool by_a) const {
        switch (node.op) {
#define STEPWELL_ENTRY(name, count, units, course, derivative, ...)                                          \
    case Op::name: return derivative;
            STEPWELL_OPERATIONS(STEPWELL_ENTRY) // NOLINT(bugprone-branch-clone)
#undef STEPWELL_ENTRY
        default: return flat;
        }
    }
};

class Differentiator {
public:
    Differentiator(Graph& graph, std::span<const NodeId> outputs, std::span<const NodeId> inputs,
                   std::span<const NodeId> rates = {})
        : graph_(graph) {
        for (std::size_t column = 0; column < inputs.size(); ++column)
            gradients_[inputs[column]][rates.empty() ? column : 0] =
                rates.empty() ? graph.constant(1) : rates[column];
        const auto follows = [&](NodeId id) { return arity(graph[id].op) > 0 && !gradients_.contains(id); };
        std::vector<NodeId> order = reachable(graph, outputs, follows);
        std::erase_if(order, std::not_fn(follows));
        for (const NodeId id : order)
            for (const NodeId argument : graph[id].arguments())
                ++readers_[argument];
        for (const NodeId id : outputs)
            ++readers_[id];
        for (const NodeId id : order) {
            const Op op = graph[id].op;
            Gradient gradient = op == Op::select  ? choose(id)
                                : op <= Op::least ? through_array(id)
                                                  : chain(id);
            gradients_[id] = std::move(gradient);
        }
    }

    /// The last reader takes the gradient itself, so a long sum is never copied.
    Gradient take(NodeId id) {
        Gradient& gradient = gradients_[id];
        return --readers_[id] == 0 ? std::exchange(gradient, {}) : gradient;
    }

private:
    Gradient chain(NodeId id) {
        const Node node = graph_[id];
        Gradient sum;
        for (std::size_t i = 0; i < arity(node.op); ++i) {
            Gradient term = take(node.args[i]);
            const std::optional<Term> slope =
                term.empty() ? std::nullopt : Slope{&graph_, node, {&graph_, id}}.derivative(i == 0);
            if (!slope)
                continue;
            if (!graph_.is_constant(slope->id, 1))
                for (auto& [column, derivative] : term)
                    derivative = graph_.multiply(slope->id, derivative);
            accumulate(sum, std::move(term));
        }
        return sum;
    }

    /// An element and a sum are linear in their first argument, as is a least once its winners are known.
    Gradient through_array(NodeId id) {
        Node node = graph_[id];
        Gradient gradient = take(node.args[0]);
        for (auto& [column, derivative] : gradient) {
            if (node.op == Op::least) {
                Least least(graph_, id);
                derivative = least.picked(derivative, least.own_entry(least.winners()));
            } else {
                node.args[0] = derivative;
                derivative = graph_.make(node);
            }
        }
        return gradient;
    }

    void accumulate(Gradient& sum, Gradient term) {
        if (sum.size() < term.size())
            std::swap(sum, term);
        for (const auto& [column, derivative] : term)
            if (const auto [entry, added] = sum.emplace(column, derivative); !added)
                entry->second = graph_.add(entry->second, derivative);
    }

    Gradient choose(NodeId id) {
        const auto [condition, a, b] = graph_[id].args;
        const NodeId zero = graph_.constant(0);
        Gradient result = take(a);
        Gradient other = take(b);
        for (const auto& entry : other)
            result.emplace(entry.first, zero);
        for (auto& [column, derivative] : result)
            derivative = graph_.select(condition, derivative, other.emplace(column, zero).first->second);
        return result;
    }

    Graph& graph_;
    std::unordered_map<NodeId, std::size_t> readers_;
    std::unordered_map<NodeId, Gradient> gradients_;
};

} // namespace

std::vector<Partial> differentiate(Graph& graph, std::span<const NodeId> outputs,
                                   std::span<const NodeId> inputs) {
    Differentiator differentiator(graph, outputs, inputs);
    std::vector<Partial> partials;
    for (std::size_t row = 0; row < outputs.size(); ++row) {
        for (const auto& [column, node] : differentiator.take(outputs[row]))
            if (!graph.is_constant(node, 0))
                partials.push_back({row, column, node});
    }
    return partials;
}

std::vector<NodeId> derivatives_along(Graph& graph, std::span<const NodeId> outputs,
                                      std::span<const NodeId> inputs, std::span<const NodeId> rates) {
    Differentiator differentiator(graph, outputs, inputs, rates);
    std::vector<NodeId> derivatives;
    for (const NodeId output : outputs)
        derivatives.push_back(differentiator.take(output).emplace(0, graph.constant(0)).first->second);
    return derivatives;
}

} // namespace stepwell::model
