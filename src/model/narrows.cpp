#include "model/narrows.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace stepwell::model {
namespace {

/// How a node varies within a step.
enum class Motion : std::uint8_t { none, linear, curved, exponential };

class NarrowFinder {
public:
    explicit NarrowFinder(Graph& graph) : graph_(graph), motion_(graph.size()), searched_(graph.size()) {}

    std::vector<Narrow> find(std::span<const NodeId> roots) {
        for (const NodeId id : reachable(graph_, roots)) {
            const Node node = graph_[id];
            motion_[id] = motion_of(node);
            if (motion_[id] != Motion::none) {
                visit(node);
            }
        }
        return found_;
    }

private:
    [[nodiscard]] Motion motion_of(const Node& node) const {
        Motion most = node.op == Op::time || node.op == Op::state ? Motion::linear : Motion::none;
        std::size_t moving = 0;
        for (const NodeId argument : node.arguments()) {
            most = std::max(most, motion_[argument]);
            moving += motion_[argument] != Motion::none ? 1 : 0;
        }
        if (moving == 0) {
            return most;
        }
        switch (node.op) {
        case Op::negate:
        case Op::add:
        case Op::subtract: return most;
        case Op::exp:
        case Op::sinh:
        case Op::cosh: return Motion::exponential;
        default: break;
        }
        const bool scales = (node.op == Op::multiply && moving == 1) ||
                            (node.op == Op::divide && motion_[node.args[1]] == Motion::none);
        return scales ? most : std::max(most, Motion::curved);
    }

    void visit(const Node& node) {
        const auto [a, b, unused] = node.args;
        switch (node.op) {
        case Op::exp:
        case Op::sinh:
        case Op::cosh:
        case Op::tanh:
        case Op::atan: add({a, argument_width}); break;
        case Op::divide: search_divisor(b); break;
        case Op::pow: visit_power(a, b); break;
        default: break;
        }
    }

    void visit_power(NodeId base, NodeId exponent) {
        const bool known = graph_.is_constant(exponent);
        if (!known || graph_[exponent].value < 0) {
            search_divisor(base);
        }
        if (motion_[exponent] != Motion::none) {
            add({graph_.multiply(exponent, graph_.apply(Op::log, base)), argument_width});
        } else if (!known || std::abs(graph_[exponent].value) > 16) {
            // Near its knee, |b|^n is exp(n (b^2 - 1) / 2).
            const NodeId excess = graph_.subtract(graph_.multiply(base, base), graph_.constant(1));
            add({graph_.multiply(graph_.multiply(exponent, graph_.constant(0.5)), excess), argument_width});
        }
    }

    /// Finds the sums among the factors of a divisor.
    void search_divisor(NodeId divisor) {
        for (std::vector<NodeId> open{divisor}; !open.empty();) {
            const NodeId id = open.back();
            open.pop_back();
            if (motion_[id] < Motion::curved || searched_[id]) {
                continue;
            }
            searched_[id] = true;
            const Node node = graph_[id];
            if (node.op == Op::multiply || node.op == Op::select) {
                open.insert(open.end(), node.arguments().end() - 2, node.arguments().end());
            } else if (!is_sum(node)) {
                open.push_back(node.args[0]);
            } else if (motion_[id] == Motion::curved && has_fixed_term(id)) {
                add({id, 0});
            }
        }
    }

    static bool is_sum(const Node& node) { return node.op == Op::add || node.op == Op::subtract; }

    [[nodiscard]] bool has_fixed_term(NodeId sum) const {
        std::set<NodeId> open{sum};
        while (!open.empty()) {
            const NodeId id = open.extract(std::prev(open.end())).value();
            if (motion_[id] == Motion::none) {
                return true;
            }
            if (is_sum(graph_[id])) {
                open.insert({graph_[id].args[0], graph_[id].args[1]});
            }
        }
        return false;
    }

    void add(Narrow narrow) {
        if (added_.insert({narrow.node, narrow.width}).second) {
            found_.push_back(narrow);
        }
    }

    Graph& graph_;
    std::vector<Motion> motion_;
    std::vector<bool> searched_;
    std::set<std::pair<NodeId, double>> added_;
    std::vector<Narrow> found_;
};

} // namespace

std::vector<Narrow> find_narrows(Graph& graph, std::span<const NodeId> roots) {
    return NarrowFinder(graph).find(roots);
}

} // namespace stepwell::model
