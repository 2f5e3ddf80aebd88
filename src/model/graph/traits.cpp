// What a node reads, and interval arithmetic on indices.
#include "model/graph/graph.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

/// Between the least and the greatest of these.
Traits spanning(std::initializer_list<double> ends, bool whole) {
    if (!std::ranges::all_of(ends, [](double end) { return std::isfinite(end); }))
        return {};
    return {.low = std::min(ends), .high = std::max(ends), .whole = whole};
}

Traits truth(bool always, bool never) {
    return {.low = always ? 1.0 : 0.0, .high = never ? 0.0 : 1.0, .whole = true};
}

Traits bounds_of(Op op, const Traits& a, const Traits& b, const Traits& c) {
    const bool whole = a.whole && b.whole;
    const bool known = std::isfinite(a.low) && std::isfinite(b.low);
    switch (op) {
    case Op::negate: return spanning({-a.low, -a.high}, a.whole);
    case Op::add: return spanning({a.low + b.low, a.high + b.high}, whole);
    case Op::subtract: return spanning({a.low - b.high, a.high - b.low}, whole);
    case Op::multiply:
        return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}, whole);
    case Op::divide:
        return b.low * b.high > 0
                   ? spanning({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high}, false)
                   : Traits{};
    case Op::floor: return spanning({std::floor(a.low), std::floor(a.high)}, true);
    case Op::less: return truth(known && a.high < b.low, known && a.low >= b.high);
    case Op::less_equal: return truth(known && a.high <= b.low, known && a.low > b.high);
    case Op::equal: return truth(false, known && (a.high < b.low || b.high < a.low));
    case Op::select: return spanning({b.low, b.high, c.low, c.high}, b.whole && c.whole);
    case Op::element: return a.changes ? Traits{} : spanning({a.low, a.high}, a.whole);
    default: return {};
    }
}

bool is_never_negative(const Graph& graph, const Node& node) {
    const auto [a, b, unused] = node.args;
    switch (node.op) {
    case Op::constant: return node.value >= 0;
    case Op::abs:
    case Op::sqrt: return true;
    case Op::add:
    case Op::multiply:
        return (node.op == Op::multiply && a == b) ||
               (graph.traits(a).never_negative && graph.traits(b).never_negative);
    default: return false;
    }
}

/// Whether the operation itself may make a NaN of finite numbers, or an infinity that soon becomes one.
bool is_partial(const Graph& graph, const Node& node) {
    switch (node.op) {
    case Op::constant: return !std::isfinite(node.value);
    case Op::divide: return !graph.is_constant(node.args[1]) || graph.is_constant(node.args[1], 0);
    case Op::sqrt: return !graph.traits(node.args[0]).never_negative;
    case Op::table_value: return graph.table(node.index).outside == LookupTable::Outside::error;
    case Op::log:
    case Op::asin:
    case Op::acos:
    case Op::acosh:
    case Op::atanh:
    case Op::pow: return true;
    default: return operation(node.op).course == Operation::Course::explodes;
    }
}

} // namespace

Traits Graph::traits_of(const Node& node) const {
    Traits own;
    if (node.op == Op::constant) {
        own = spanning({node.value}, node.value == std::floor(node.value));
        own.affine = std::isfinite(node.value);
    } else if (node.op == Op::index) {
        own = {.low = 0, .high = node.value - 1, .whole = true, .affine = true};
        own.depths = static_cast<std::uint8_t>(1U << node.index);
    } else if (node.op == Op::data) {
        own = data_[node.index].traits;
    } else if (arity(node.op) == 0) {
        own.moves = node.op == Op::time || node.op == Op::state;
        own.changes = node.op != Op::parameter;
        own.known = false;
    } else {
        const auto [a, b, c] = node.args;
        if (traits_[a].loops || traits_[b].loops || node.op == Op::element)
            own = bounds_of(node.op, traits_[a], traits_[b], traits_[c]);
        own.affine = node.op == Op::negate || node.op == Op::add || node.op == Op::subtract ||
                     (node.op == Op::multiply && (is_constant(a) || is_constant(b)));
    }
    own.loops = node.op >= Op::index && node.op <= Op::least;
    own.never_negative = is_never_negative(*this, node);
    own.partial = is_partial(*this, node);
    for (const NodeId argument : node.arguments()) {
        const Traits& from = traits_[argument];
        own.partial = own.partial || from.partial;
        own.affine = own.affine && from.affine;
        own.known = own.known && from.known;
        own.moves = own.moves || from.moves;
        own.changes = own.changes || from.changes;
        own.loops = own.loops || from.loops;
        own.depths = reduces(node.op) ? 0 : own.depths | from.depths;
    }
    return own;
}

} // namespace stepwell::model
