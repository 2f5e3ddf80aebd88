#include "model/graph/narrows.hpp"

#include "model/graph/loops.hpp"
#include "model/graph/switches.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace stepwell::model {
namespace {

using Course = Operation::Course;

/// How a node varies within a step.
enum class Motion : std::uint8_t { none, linear, curved, exponential };

class NarrowFinder {
public:
    NarrowFinder(Graph& graph, bool with_switches)
        : graph_(graph), with_switches_(with_switches), motion_(graph.size()), powers_(graph.size()),
          searched_(graph.size()) {}

    std::vector<Narrow> find(std::span<const NodeId> roots) {
        for (const NodeId id : reachable(graph_, roots)) {
            const Node node = graph_[id];
            motion_[id] = motion_of(node);
            if (motion_[id] != Motion::none) {
                visit(node);
                note_powers(id, node);
                if (with_switches_ && is_switch(node)) {
                    const bool steps = operation(node.op).course == Course::steps;
                    add(steps ? Narrow{id, any_change} : Narrow{gap_of(graph_, id), 0});
                }
            }
        }
        return found_;
    }

private:
    /// How a node grows with what moves, and how it falls away from the zero of its steepest divisor.
    struct Powers {
        double degree = 0;
        double pole = 0;
        NodeId divisor = 0;
    };
    /// Gravity is written with the cube of a distance.
    static constexpr double steepest_plain_pole = 3.5;

    void note_powers(NodeId id, const Node& node) {
        const auto of = [&](std::size_t i) { return i < arity(node.op) ? powers_[node.args[i]] : Powers{}; };
        const auto raised = [&](Powers base, double n) {
            return n > 0 ? Powers{base.degree * n, base.pole * n, base.divisor}
                         : Powers{0, -base.degree * n, node.args[0]};
        };
        const Powers a = of(0);
        const Powers b = node.op == Op::divide ? Powers{0, of(1).degree, node.args[1]} : of(1);
        Powers& own = powers_[id] = {.degree = 1};
        if (node.op == Op::multiply || node.op == Op::divide) {
            own = {a.degree + b.degree, a.pole + b.pole, a.pole > b.pole ? a.divisor : b.divisor};
        } else if (is_sum(node) || node.op == Op::negate || node.op == Op::abs) {
            own.degree = std::max(a.degree, b.degree);
        } else if (node.op == Op::sqrt) {
            own = raised(a, 0.5);
        } else if (node.op == Op::pow) { // an exponent that isn't known yet may be any
            const NodeId exponent = node.args[1];
            own = raised(a, graph_.is_constant(exponent) ? graph_[exponent].value : 4);
        }
        if (own.pole > steepest_plain_pole && motion_[own.divisor] != Motion::exponential)
            add({own.divisor, 0});
    }

    [[nodiscard]] Motion motion_of(const Node& node) const {
        Motion most = node.op == Op::time || node.op == Op::state ? Motion::linear : Motion::none;
        std::size_t moving = 0;
        for (const NodeId argument : node.arguments()) {
            most = std::max(most, motion_[argument]);
            moving += motion_[argument] != Motion::none ? 1 : 0;
        }
        if (moving == 0)
            return most;
        if (operation(node.op).course == Course::explodes)
            return Motion::exponential;
        const bool scales = is_sum(node) || node.op == Op::negate || node.op == Op::element ||
                            node.op == Op::sum || (node.op == Op::multiply && moving == 1) ||
                            (node.op == Op::divide && motion_[node.args[1]] == Motion::none);
        return scales ? most : std::max(most, Motion::curved);
    }

    void visit(const Node& node) {
        const auto [a, b, unused] = node.args;
        if (const Course course = operation(node.op).course;
            course == Course::explodes || course == Course::saturates) {
            add({a, argument_width});
        }
        switch (node.op) {
        case Op::atan2: add({graph_.add(graph_.multiply(a, a), graph_.multiply(b, b)), 0}); break;
        case Op::divide: search_divisor(b); break;
        case Op::pow: visit_power(a, b); break;
        default: break;
        }
    }

    void visit_power(NodeId base, NodeId exponent) {
        const bool known = graph_.is_constant(exponent);
        if (!known || graph_[exponent].value < 0)
            search_divisor(base);
        if (motion_[exponent] != Motion::none) {
            add({graph_.multiply(exponent, graph_.apply(Op::log, base)), argument_width});
        } else if (!known || std::abs(graph_[exponent].value) > 16) {
            // Near its knee, |b|^n is exp(n (b^2 - 1) / 2).
            const NodeId excess = graph_.subtract(graph_.multiply(base, base), graph_.constant(1));
            add({graph_.multiply(graph_.multiply(exponent, graph_.constant(0.5)), excess), argument_width});
        }
    }

    /// Finds the sums and the straight lines among the factors of a divisor.
    void search_divisor(NodeId divisor) {
        for (std::vector<NodeId> open{divisor}; !open.empty();) {
            const NodeId id = open.back();
            open.pop_back();
            if (motion_[id] == Motion::linear && id != divisor) // a power of it, or a product with it
                add({id, 0});
            if (motion_[id] < Motion::curved || searched_[id])
                continue;
            searched_[id] = true;
            const Node node = graph_[id];
            if (node.op == Op::multiply || node.op == Op::select)
                open.insert(open.end(), node.arguments().end() - 2, node.arguments().end());
            else if (node.op != Op::element && !is_sum(node)) // an element here is of a reduction
                open.push_back(node.args[0]);
            else if (node.op == Op::element || (motion_[id] == Motion::curved && has_fixed_term(id)))
                add({id, 0});
        }
    }

    static bool is_sum(const Node& node) { return node.op == Op::add || node.op == Op::subtract; }

    [[nodiscard]] bool has_fixed_term(NodeId sum) const {
        std::set<NodeId> open{sum};
        while (!open.empty()) {
            const NodeId id = open.extract(std::prev(open.end())).value();
            if (motion_[id] == Motion::none)
                return true;
            if (is_sum(graph_[id]))
                open.insert({graph_[id].args[0], graph_[id].args[1]});
        }
        return false;
    }

    void add(Narrow narrow) {
        narrow.count = count_of(graph_, axes_of(graph_, {&narrow.node, 1}));
        if (added_.insert({narrow.node, narrow.width}).second)
            found_.push_back(narrow);
    }

    Graph& graph_;
    bool with_switches_;
    std::vector<Motion> motion_;
    std::vector<Powers> powers_;
    std::vector<bool> searched_;
    std::set<std::pair<NodeId, double>> added_;
    std::vector<Narrow> found_;
};

} // namespace

std::vector<Narrow> find_narrows(Graph& graph, std::span<const NodeId> roots) {
    return NarrowFinder(graph, false).find(roots);
}

std::vector<Narrow> find_trigger_narrows(Graph& graph, std::span<const NodeId> triggers) {
    return NarrowFinder(graph, true).find(triggers);
}

} // namespace stepwell::model
