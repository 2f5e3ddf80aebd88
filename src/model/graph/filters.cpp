#include "model/graph/filters.hpp"

#include "model/error.hpp"
#include "model/graph/walk.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace stepwell::model {
namespace {

/// Of the terms that pass a filter.
constexpr std::size_t list_limit = 4 * scalar_limit;

[[noreturn]] void refuse_terms() {
    throw InputError(
        "this has more than 1,000,000,000 terms to try, or more than 40,000,000 that pass its `if`");
}

/// Two nodes that are equal, one of the last axis alone and one of the others.
struct Join {
    NodeId last = 0;
    NodeId others = 0;
};

/// Equations of which one holds wherever the condition does; none, if there is no such list.
std::vector<Join> joins_of(Graph& graph, NodeId condition, unsigned last, int depth = 8) {
    const auto [a, b, unused] = graph[condition].args;
    const Op op = graph[condition].op;
    if (op == Op::equal) {
        for (const Join join : {Join{a, b}, Join{b, a}})
            if (graph.traits(join.last).depths == last && (graph.traits(join.others).depths & last) == 0)
                return {join};
    }
    if ((op != Op::logical_and && op != Op::logical_or) || depth == 0)
        return {};
    std::vector<Join> first = joins_of(graph, a, last, depth - 1);
    const std::vector<Join> second = joins_of(graph, b, last, depth - 1);
    if (op == Op::logical_or) {
        if (first.empty() || second.empty())
            return {};
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }
    if (first.size() != 1 || second.size() != 1)
        return first.empty() ? second : first;
    const NodeId spread = graph.constant(0x1p24);
    const auto both = [&](NodeId high, NodeId low) { return graph.add(graph.multiply(high, spread), low); };
    return {{both(first[0].last, second[0].last), both(first[0].others, second[0].others)}};
}

/// The elements at which one of the condition's equations holds, if it has any.
std::optional<std::vector<std::size_t>> joined(Graph& graph, NodeId condition, const Axes& axes) {
    if (axes.size() < 2)
        return std::nullopt;
    const Axes others(axes.begin(), axes.end() - 1);
    const std::vector<Join> joins = joins_of(graph, condition, graph.traits(axes.back()).depths);
    if (joins.empty() || count_of(graph, others) > scalar_limit || count_of(graph, axes) == SIZE_MAX)
        return std::nullopt;
    std::vector<std::size_t> found;
    for (const Join& join : joins) {
        const std::vector<double> lasts = evaluate(graph, Batch{{join.last}, {axes.back()}}, {});
        std::vector<std::pair<double, std::size_t>> sorted;
        for (std::size_t k = 0; k < lasts.size(); ++k)
            if (!std::isnan(lasts[k]))
                sorted.emplace_back(lasts[k], k);
        std::ranges::sort(sorted);
        const std::vector<double> wanted = evaluate(graph, Batch{{join.others}, others}, {});
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            auto match = std::ranges::lower_bound(sorted, std::pair(wanted[i], std::size_t{0}));
            for (; match != sorted.end() && match->first == wanted[i]; ++match)
                found.push_back((i * lasts.size()) + match->second);
            if (found.size() > list_limit)
                return std::nullopt;
        }
    }
    if (joins.size() > 1)
        std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::vector<std::size_t> passing(const Graph& graph, const Batch& condition, std::size_t most,
                                 const std::optional<std::vector<std::size_t>>& candidates) {
    if (!candidates && count_of(graph, condition.axes) > term_limit)
        refuse_terms();
    std::vector<std::size_t> found;
    const auto note = [&](std::size_t element, std::span<const double> holds) {
        if (holds[0] != 0)
            found.push_back(element);
        return found.size() < most;
    };
    Walk(graph, {&condition, 1}).each(graph, {}, note, candidates ? &*candidates : nullptr);
    return found;
}

/// Whether so few of a sample pass that a list of them is quicker than a mask.
bool is_sparse(const Graph& graph, const Batch& condition) {
    constexpr std::size_t samples = 1024;
    const auto count = static_cast<double>(count_of(graph, condition.axes));
    std::vector<std::size_t> sample(samples);
    for (std::size_t i = 0; i < samples; ++i)
        sample[i] =
            static_cast<std::size_t>(count * std::fmod(0.6180339887498949 * static_cast<double>(i), 1.0));
    return passing(graph, condition, samples, sample).size() < samples / 32;
}

/// Makes one axis of the listed elements of `loop`. The terms and the place then read that.
void run_over_list(Graph& graph, const std::vector<std::size_t>& list, Loop& loop, std::vector<NodeId>& terms,
                   NodeId& place, std::size_t terms_an_entry) {
    const NodeId axis = graph.axis(0, list.size());
    const auto column = [&](std::size_t stride, std::size_t count) {
        std::vector<double> values(list.size());
        std::ranges::transform(list, values.begin(), [&](std::size_t element) {
            return static_cast<double>((element / stride) % count);
        });
        return graph.element(graph.add_data(std::move(values)), list.size(), axis);
    };
    std::vector<NodeId> indices;
    const Axes read = axes_of(graph, terms);
    for (const NodeId each : read) {
        const auto own = std::ranges::find(loop.axes, each);
        indices.push_back(column(count_of(graph, {own + 1, loop.axes.end()}), count_of(graph, {&each, 1})));
    }
    terms = substitute(graph, terms, read, indices);
    place = loop.size == 1 ? graph.constant(0) : column(terms_an_entry, loop.size);
    loop.axes = {axis};
}

} // namespace

NodeId may_hold(Graph& graph, NodeId condition, const std::function<bool(NodeId)>& known) {
    const auto is_logic = [&](NodeId id) {
        return graph[id].op >= Op::logical_not && graph[id].op <= Op::logical_or;
    };
    std::unordered_map<NodeId, std::pair<NodeId, NodeId>> may; // be true, and be false
    for (const NodeId id : reachable(graph, {&condition, 1}, is_logic)) {
        const Node node = graph[id];
        if (!is_logic(id)) {
            const NodeId yes = graph.constant(1);
            may[id] = known(id) ? std::pair(id, graph.apply(Op::logical_not, id)) : std::pair(yes, yes);
        } else if (const auto [holds, fails] = may[node.args[0]]; node.op == Op::logical_not) {
            may[id] = {fails, holds};
        } else {
            const Op dual = node.op == Op::logical_and ? Op::logical_or : Op::logical_and;
            const auto other = may[node.args[1]];
            may[id] = {graph.apply(node.op, holds, other.first), graph.apply(dual, fails, other.second)};
        }
    }
    return may[condition].first;
}

std::vector<std::size_t> elements_where(Graph& graph, NodeId condition, const Axes& axes, std::size_t most) {
    return passing(graph, {{condition}, axes}, most, joined(graph, condition, axes));
}

NodeId masked(Graph& graph, Op op, NodeId condition, NodeId term) {
    const NodeId neutral = graph.constant(op == Op::sum ? 0 : INFINITY);
    return graph[condition].op == Op::logical_not ? graph.select(graph[condition].args[0], neutral, term)
                                                  : graph.select(condition, term, neutral);
}

std::vector<NodeId> reduce(Graph& graph, Reduction reduction) {
    auto& [op, terms, folded, filter] = reduction;
    std::vector<NodeId> read = terms;
    read.push_back(filter);
    Axes kept = axes_of(graph, read);
    std::erase_if(kept, [&own = reduction.axes](NodeId axis) { return std::ranges::count(own, axis) != 0; });
    Loop loop{kept, count_of(graph, kept)};
    if (loop.size > scalar_limit)
        throw InputError(
            "this has more than 10,000,000 results, one for each value of the outer indices that it reads");
    loop.axes.insert(loop.axes.end(), folded.begin(), folded.end());
    const NodeId entry = place_in(graph, kept);
    NodeId place = entry;

    const Batch condition{{filter}, loop.axes};
    const std::optional<std::vector<std::size_t>> candidates = joined(graph, filter, loop.axes);
    if (!candidates && count_of(graph, loop.axes) > term_limit)
        refuse_terms();
    if (candidates || is_sparse(graph, condition)) {
        const std::vector<std::size_t> list = passing(graph, condition, list_limit + 1, candidates);
        if (list.size() > list_limit)
            refuse_terms();
        if (list.empty())
            return std::vector(terms.size(), masked(graph, op, graph.constant(0), terms[0]));
        run_over_list(graph, list, loop, terms, place, count_of(graph, folded));
        filter = graph.constant(1);
    }
    for (NodeId& term : terms)
        term =
            graph.element(graph.reduce(op, masked(graph, op, filter, term), place, loop), loop.size, entry);
    return terms;
}

} // namespace stepwell::model
