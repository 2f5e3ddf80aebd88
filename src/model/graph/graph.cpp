#include "model/graph/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace stepwell::model {
namespace {

constexpr NodeId empty_slot = std::numeric_limits<NodeId>::max();

std::uint64_t hash_of(const Node& node) {
    auto hash = std::bit_cast<std::uint64_t>(node.value);
    for (const std::uint32_t word :
         {static_cast<std::uint32_t>(node.op), node.index, node.args[0], node.args[1], node.args[2]}) {
        hash = (hash ^ (hash >> 29) ^ word) * 0x9e3779b97f4a7c15U;
    }
    return hash ^ (hash >> 32);
}

bool same_node(const Node& a, const Node& b) {
    return a.op == b.op && a.index == b.index && a.args == b.args &&
           std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value);
}

bool commutes(Op op) {
    return op == Op::add || op == Op::multiply || op == Op::equal || op == Op::logical_and ||
           op == Op::logical_or;
}

/// Whether 1 / value is exact, in float too.
bool is_modest_power_of_two(double value) {
    int exponent = 0;
    return std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 64;
}

NodeId whole_power(Graph& graph, NodeId base, unsigned count) {
    if (count == 0)
        return graph.constant(1);
    const NodeId half = whole_power(graph, base, count / 2);
    const NodeId square = graph.multiply(half, half);
    return count % 2 == 0 ? square : graph.multiply(square, base);
}

} // namespace

std::size_t Graph::slot_of(const Node& node) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_of(node) & mask;
    while (slots_[slot] != empty_slot && !same_node(nodes_[slots_[slot]], node))
        slot = (slot + 1) & mask;
    return slot;
}

void Graph::grow_slots() {
    slots_.assign(std::max<std::size_t>(64, 2 * slots_.size()), empty_slot);
    for (NodeId id = 0; id < nodes_.size(); ++id)
        slots_[slot_of(nodes_[id])] = id;
}

NodeId Graph::intern(const Node& node) {
    if (2 * nodes_.size() >= slots_.size())
        grow_slots();
    NodeId& slot = slots_[slot_of(node)];
    if (slot == empty_slot) {
        slot = static_cast<NodeId>(nodes_.size());
        traits_.push_back(traits_of(node));
        has_loops_ = has_loops_ || traits_.back().loops;
        nodes_.push_back(node);
    }
    return slot;
}

NodeId Graph::constant(double value) {
    return intern({.value = value});
}

NodeId Graph::input(Op op, std::size_t index) {
    return intern({.op = op, .index = static_cast<std::uint32_t>(index)});
}

NodeId Graph::make(Node node) {
    const std::size_t count = arity(node.op);
    std::fill(node.args.begin() + static_cast<std::ptrdiff_t>(count), node.args.end(), 0);
    if (count == 0)
        return intern(node);
    if (node.op == Op::element || reduces(node.op)) {
        const std::optional<NodeId> scalar = reduces(node.op) ? std::nullopt : simplify_element(node);
        return scalar ? *scalar : intern(node);
    }
    if (std::ranges::all_of(node.arguments(), [&](NodeId id) { return is_constant(id); })) {
        const auto [a, b, c] = node.args;
        return constant(compute(*this, node, nodes_[a].value, nodes_[b].value, nodes_[c].value));
    }
    if (commutes(node.op) && node.args[1] < node.args[0])
        std::swap(node.args[0], node.args[1]);
    const std::optional<NodeId> simpler = simplify(node);
    return simpler ? *simpler : intern(node);
}

std::optional<NodeId> Graph::simplify(const Node& node) {
    const auto [a, b, c] = node.args;
    switch (node.op) {
    case Op::negate:
    case Op::logical_not: return nodes_[a].op == node.op ? std::optional(nodes_[a].args[0]) : std::nullopt;
    case Op::less:
    case Op::less_equal:
    case Op::equal: { // the bounds of indices may decide it
        const Traits known = traits_of(node);
        return known.low == known.high ? std::optional(constant(known.low)) : std::nullopt;
    }
    case Op::add:
    case Op::subtract: return simplify_sum(node);
    case Op::multiply:
    case Op::divide: return simplify_product(node);
    case Op::logical_and:
    case Op::logical_or:
        for (const auto& [known, other] : {std::pair(a, b), std::pair(b, a)})
            if (is_constant(known))
                return (nodes_[known].value != 0) == (node.op == Op::logical_and) ? other : known;
        return std::nullopt;
    case Op::select:
        if (is_constant(a))
            return nodes_[a].value != 0 ? b : c;
        return b == c ? std::optional(b) : std::nullopt;
    default: return std::nullopt;
    }
}

std::optional<NodeId> Graph::simplify_sum(const Node& node) {
    const auto [a, b, unused] = node.args;
    if (is_constant(b, 0))
        return a;
    if (nodes_[b].op == Op::negate)
        return apply(node.op == Op::add ? Op::subtract : Op::add, a, nodes_[b].args[0]);
    if (node.op == Op::add && is_constant(a, 0))
        return b;
    if (node.op == Op::add && nodes_[a].op == Op::negate)
        return subtract(b, nodes_[a].args[0]);
    return std::nullopt;
}

/// An earlier node that differs from this one in sign at most, or else this one.
NodeId Graph::unsigned_twin(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.op == Op::negate)
        return node.args[0];
    if (node.op == Op::subtract)
        return std::min(id, slots_[slot_of({.op = Op::subtract, .args = {node.args[1], node.args[0], 0}})]);
    return id;
}

std::optional<NodeId> Graph::simplify_product(const Node& node) {
    const auto [a, b, unused] = node.args;
    if (node.op == Op::divide) {
        const bool exact = is_constant(b) && is_modest_power_of_two(nodes_[b].value);
        return exact ? std::optional(multiply(a, constant(1 / nodes_[b].value))) : std::nullopt;
    }
    for (const auto& [factor, other] : {std::pair(a, b), std::pair(b, a)}) {
        if (is_constant(factor, 1))
            return other;
        if (is_constant(factor, -1))
            return negate(other);
    }
    // (p - q)^2 is (q - p)^2, so two bodies share one distance.
    if (const NodeId twin = unsigned_twin(a); a == b && twin != a)
        return multiply(twin, twin);
    return std::nullopt;
}

constexpr std::string_view power_in_cpp = R"(Real power(Real a, Real b) {
    if (b == 2 || b == 3) {
        return b == 2 ? a * a : a * a * a;
    }
    return b == Real(1) / 2 ? std::sqrt(a) : b == Real(1) / 3 ? std::cbrt(a) : std::pow(a, b);
})";

NodeId Graph::power(NodeId base, NodeId exponent) {
    if (is_constant(exponent, 1.0 / 3))
        return apply(Op::cbrt, base);
    if (!is_constant(exponent)) { // should it turn out to be 1/3, the root is the real one too
        const auto at_most = [&](NodeId a, NodeId b) {
            return make({.op = Op::less_equal, .index = Node::no_switch, .args = {a, b}});
        };
        const NodeId third = constant(1.0 / 3);
        const NodeId is_third = apply(Op::logical_and, at_most(exponent, third), at_most(third, exponent));
        const NodeId sign =
            select(apply(Op::logical_and, is_third, at_most(base, constant(0))), constant(-1), constant(1));
        return multiply(sign, apply(Op::pow, multiply(sign, base), exponent));
    }
    const double halves = 2 * std::abs(nodes_[exponent].value);
    if (!(halves <= 32) || halves != std::floor(halves))
        return apply(Op::pow, base, exponent);
    const auto count = static_cast<unsigned>(halves);
    // An odd power of a length is a power of its square times itself: one rounding and one wait fewer.
    const bool odd_power_of_root = nodes_[base].op == Op::sqrt && count % 4 == 2;
    NodeId result = odd_power_of_root ? multiply(whole_power(*this, nodes_[base].args[0], count / 4), base)
                                      : whole_power(*this, base, count / 2);
    if (count % 2 == 1)
        result = multiply(result, apply(Op::sqrt, base));
    return nodes_[exponent].value < 0 ? divide(constant(1), result) : result;
}

NodeId Graph::sign(NodeId a) {
    const NodeId zero = constant(0);
    const NodeId positive = less(zero, a);
    const NodeId negative = less(a, zero);
    const NodeId zero_or_nan = subtract(a, a);
    const NodeId otherwise = select(negative, constant(-1), zero_or_nan);
    return select(positive, constant(1), otherwise);
}

NodeId Graph::minimum(NodeId a, NodeId b) {
    const NodeId otherwise = select(apply(Op::equal, a, a), b, a);
    return select(less(a, b), a, otherwise);
}

NodeId Graph::maximum(NodeId a, NodeId b) {
    const NodeId otherwise = select(apply(Op::equal, a, a), b, a);
    return select(less(b, a), a, otherwise);
}

/// Kleene's logic: one side of `and` or `or` may settle it whatever the other is.
NodeId Graph::undecided(NodeId condition) {
    if (!traits_[condition].partial)
        return constant(0);
    const auto either = [&](NodeId a, NodeId b) { return apply(Op::logical_or, a, b); };
    const auto both = [&](NodeId a, NodeId b) { return apply(Op::logical_and, a, b); };
    const auto is_nan = [&](NodeId id) {
        return traits_[id].partial ? apply(Op::logical_not, apply(Op::equal, id, id)) : constant(0);
    };
    const auto is_logic = [&](NodeId id) {
        return nodes_[id].op >= Op::logical_not && nodes_[id].op <= Op::select;
    };
    std::map<NodeId, NodeId> open;
    for (const NodeId id : reachable(*this, {&condition, 1}, is_logic)) {
        const Op op = nodes_[id].op;
        const auto [a, b, c] = nodes_[id].args;
        const auto leaves_open = [&](NodeId side) {
            return either(open[side], op == Op::logical_and ? side : apply(Op::logical_not, side));
        };
        if (op == Op::logical_not) {
            open[id] = open[a];
        } else if (op == Op::select) {
            open[id] = either(open[a], select(a, open[b], open[c]));
        } else if (is_logic(id)) {
            const NodeId first = leaves_open(a);
            const NodeId unsettled = both(first, leaves_open(b));
            open[id] = both(either(open[a], open[b]), unsettled);
        } else if (operation(op).course == Operation::Course::compares && a != b) {
            const NodeId first = is_nan(a);
            open[id] = either(first, is_nan(b));
        } else {
            open[id] = constant(0);
        }
    }
    return open[condition];
}

NodeId Graph::if_decided(NodeId condition, NodeId value) {
    const NodeId open = undecided(condition);
    return select(open, constant(std::numeric_limits<double>::quiet_NaN()), value);
}

/// Negative where the condition holds, but for its very edge.
NodeId Graph::margin_of(NodeId condition) {
    const Node node = nodes_[condition];
    switch (node.op) {
    case Op::less:
    case Op::less_equal: return subtract(node.args[0], node.args[1]);
    case Op::logical_not: return negate(margin_of(node.args[0]));
    case Op::logical_and: return maximum(margin_of(node.args[0]), margin_of(node.args[1]));
    case Op::logical_or: return minimum(margin_of(node.args[0]), margin_of(node.args[1]));
    default: return select(condition, constant(-1), constant(1));
    }
}

NodeId Graph::level_of(NodeId condition, NodeId matters) {
    const NodeId margin = margin_of(condition);
    const NodeId barely = constant(-std::numeric_limits<float>::min());
    const NodeId when_true = select(less(margin, constant(0)), margin, barely);
    const NodeId when_false = select(apply(Op::equal, margin, margin), apply(Op::abs, margin), constant(1));
    const NodeId level = select(condition, when_true, when_false);
    const NodeId open = apply(Op::logical_and, undecided(condition), matters);
    return select(open, constant(std::numeric_limits<double>::quiet_NaN()), level);
}

NodeId Graph::dot(std::span<const NodeId> a, std::span<const NodeId> b) {
    NodeId sum = multiply(a[0], b[0]);
    for (std::size_t i = 1; i < a.size(); ++i)
        sum = add(sum, multiply(a[i], b[i]));
    return sum;
}

NodeId Graph::look_up(std::size_t table, NodeId x) {
    const auto index = static_cast<std::uint32_t>(table);
    const NodeId segment = make({.op = Op::table_segment, .index = index, .args = {x, 0, 0}});
    return make({.op = Op::table_value, .index = index, .args = {x, segment, 0}});
}

NodeId Graph::axis(std::size_t depth, std::size_t count) {
    return intern(
        {.op = Op::index, .index = static_cast<std::uint32_t>(depth), .value = static_cast<double>(count)});
}

NodeId Graph::element(NodeId array, std::size_t size, NodeId place) {
    return make({.op = Op::element, .index = static_cast<std::uint32_t>(size), .args = {array, place}});
}

std::optional<NodeId> Graph::simplify_element(const Node& node) {
    const Node array = nodes_[node.args[0]];
    if (!is_constant(node.args[1]) || reduces(array.op))
        return std::nullopt;
    const std::size_t place = clamped_place(nodes_[node.args[1]].value, node.index);
    return array.op == Op::data ? constant((*data(array.index))[place])
                                : input(array.op, array.index + place);
}

NodeId Graph::reduce(Op op, NodeId term, NodeId place, const Loop& loop) {
    const auto [entry, added] = loop_numbers_.try_emplace(loop, static_cast<std::uint32_t>(loops_.size()));
    if (added)
        loops_.push_back(loop);
    return make({.op = op, .index = entry->second, .args = {term, place}});
}

NodeId Graph::add_data(std::vector<double> values) {
    Traits traits{.whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x); })};
    if (std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) {
        traits.low = std::ranges::min(values);
        traits.high = std::ranges::max(values);
    }
    data_.push_back({std::make_shared<const std::vector<double>>(std::move(values)), traits});
    return input(Op::data, data_.size() - 1);
}

NodeId Graph::share_data(const Graph& owner, std::size_t index) {
    data_.push_back(owner.data_[index]);
    return input(Op::data, data_.size() - 1);
}

std::size_t Graph::add_table(LookupTable table) {
    return add_table(std::make_shared<const LookupTable>(std::move(table)));
}

std::size_t Graph::add_table(std::shared_ptr<const LookupTable> table) {
    tables_.push_back(std::move(table));
    return tables_.size() - 1;
}

} // namespace stepwell::model
