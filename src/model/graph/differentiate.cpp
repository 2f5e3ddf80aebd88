// Sparse forward differentiation. Forward, because then a select passes on only the branch that it takes; in
// reverse mode the other branch would contribute 0 * infinity.
#include "model/graph/graph.hpp"

#include <map>
#include <unordered_map>
#include <utility>

namespace stepwell::model {
namespace {

/// Column -> derivative.
using Gradient = std::map<std::size_t, NodeId>;

bool is_piecewise_constant(Op op) {
    return op == Op::floor || op == Op::table_segment || op == Op::table_slope || op == Op::logical_not ||
           (op >= Op::less && op <= Op::logical_or);
}

/// d node / d args[0], for the operations with one argument.
NodeId slope_of_unary(Graph& graph, NodeId id) {
    const Op op = graph[id].op;
    const NodeId a = graph[id].args[0];
    const NodeId zero = graph.constant(0);
    const NodeId one = graph.constant(1);
    const auto square = [&](NodeId x) { return graph.multiply(x, x); };
    const auto inverse_root = [&](NodeId x) { return graph.divide(one, graph.apply(Op::sqrt, x)); };
    const auto zero_at_zero = [&](NodeId x) {
        return graph.select(graph.apply(Op::equal, a, zero), zero, x);
    };
    switch (op) {
    case Op::negate: return graph.constant(-1);
    case Op::abs: return graph.sign(a);
    case Op::sqrt: return zero_at_zero(graph.divide(graph.constant(0.5), id));
    case Op::cbrt: return zero_at_zero(graph.divide(id, graph.multiply(graph.constant(3), a)));
    case Op::exp: return id;
    case Op::log: return graph.divide(one, a);
    case Op::sin: return graph.apply(Op::cos, a);
    case Op::cos: return graph.negate(graph.apply(Op::sin, a));
    case Op::tan: return graph.add(one, square(id));
    case Op::asin: return inverse_root(graph.subtract(one, square(a)));
    case Op::acos: return graph.negate(inverse_root(graph.subtract(one, square(a))));
    case Op::atan: return graph.divide(one, graph.add(one, square(a)));
    case Op::sinh: return graph.apply(Op::cosh, a);
    case Op::cosh: return graph.apply(Op::sinh, a);
    case Op::tanh: return graph.subtract(one, square(id));
    case Op::asinh: return inverse_root(graph.add(square(a), one));
    case Op::acosh: return inverse_root(graph.subtract(square(a), one));
    default: return graph.divide(one, graph.subtract(one, square(a))); // atanh
    }
}

NodeId slope_of_power(Graph& graph, NodeId id, std::size_t argument) {
    const auto [a, b, unused] = graph[id].args;
    const NodeId zero = graph.constant(0);
    const NodeId one = graph.constant(1);
    const NodeId at_zero = graph.apply(Op::equal, a, zero);
    if (argument == 1) {
        return graph.select(at_zero, zero, graph.multiply(id, graph.apply(Op::log, a)));
    }
    const NodeId root_of_zero = graph.apply(Op::logical_and, at_zero, graph.less(b, one));
    return graph.select(root_of_zero, zero, graph.multiply(b, graph.power(a, graph.subtract(b, one))));
}

/// d node / d args[argument].
NodeId slope_of(Graph& graph, NodeId id, std::size_t argument) {
    const Node node = graph[id];
    const auto [a, b, unused] = node.args;
    const bool first = argument == 0;
    switch (node.op) {
    case Op::add: return graph.constant(1);
    case Op::subtract: return graph.constant(first ? 1 : -1);
    case Op::multiply: return first ? b : a;
    case Op::divide: return first ? graph.divide(graph.constant(1), b) : graph.negate(graph.divide(id, b));
    case Op::pow: return slope_of_power(graph, id, argument);
    case Op::atan2: {
        const NodeId squared = graph.dot(node.arguments(), node.arguments());
        return graph.divide(first ? b : graph.negate(a), squared);
    }
    case Op::table_value: return graph.make({.op = Op::table_slope, .index = node.index, .args = {b, 0, 0}});
    default: return slope_of_unary(graph, id);
    }
}

class Differentiator {
public:
    Differentiator(Graph& graph, std::span<const NodeId> outputs, std::span<const NodeId> inputs)
        : graph_(graph) {
        const std::vector<NodeId> order = reachable(graph, outputs);
        for (const NodeId id : order) {
            for (const NodeId argument : graph[id].arguments()) {
                ++readers_[argument];
            }
        }
        for (const NodeId id : outputs) {
            ++readers_[id];
        }
        for (std::size_t column = 0; column < inputs.size(); ++column) {
            gradients_[inputs[column]][column] = graph.constant(1);
        }
        for (const NodeId id : order) {
            if (arity(graph[id].op) > 0 && !is_piecewise_constant(graph[id].op)) {
                Gradient gradient = graph[id].op == Op::select ? choose(id) : chain(id);
                gradients_[id] = std::move(gradient);
            }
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
            if (term.empty()) {
                continue;
            }
            if (const NodeId slope = slope_of(graph_, id, i); !graph_.is_constant(slope, 1)) {
                for (auto& [column, derivative] : term) {
                    derivative = graph_.multiply(slope, derivative);
                }
            }
            accumulate(sum, std::move(term));
        }
        return sum;
    }

    void accumulate(Gradient& sum, Gradient term) {
        if (sum.size() < term.size()) {
            std::swap(sum, term);
        }
        for (const auto& [column, derivative] : term) {
            if (const auto [entry, added] = sum.emplace(column, derivative); !added) {
                entry->second = graph_.add(entry->second, derivative);
            }
        }
    }

    Gradient choose(NodeId id) {
        const auto [condition, a, b] = graph_[id].args;
        const NodeId zero = graph_.constant(0);
        Gradient result = take(a);
        Gradient other = take(b);
        for (const auto& entry : other) {
            result.emplace(entry.first, zero);
        }
        for (auto& [column, derivative] : result) {
            derivative = graph_.select(condition, derivative, other.emplace(column, zero).first->second);
        }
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
        for (const auto& [column, node] : differentiator.take(outputs[row])) {
            if (!graph.is_constant(node, 0)) {
                partials.push_back({row, column, node});
            }
        }
    }
    return partials;
}

} // namespace stepwell::model
