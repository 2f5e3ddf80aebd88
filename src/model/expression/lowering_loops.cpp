// Ranges, elements and reductions.
#include "model/expression/lowering.hpp"
#include "model/graph/filters.hpp"
#include "model/random.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

/// Far beyond any size, and small enough for exact arithmetic on places.
constexpr double largest_index = 1e9;

std::pair<double, double> extremes_of(const Graph& graph, NodeId node) {
    const Traits& traits = graph.traits(node);
    const Batch all{{node}, axes_of(graph, {&node, 1})};
    if (traits.affine || count_of(graph, all.axes) > scalar_limit)
        return {traits.low, traits.high};
    const auto [low, high] = std::ranges::minmax(evaluate(graph, all, {}));
    return {low, high};
}

/// The same value, in a form whose bounds are tight: (i + 1) - (i - 1) is 2.
NodeId collected(Graph& graph, NodeId node) {
    if (!graph.traits(node).affine)
        return node;
    const Affine affine = affine_of(graph, node);
    NodeId sum = graph.constant(affine.constant);
    for (const NodeId axis : axes_of(graph, {&node, 1}))
        if (const double slope = affine.slopes.at(graph[axis].index); slope != 0)
            sum = graph.add(sum, graph.multiply(graph.constant(slope), axis));
    return sum;
}

NodeId wrapped(Graph& graph, NodeId place, double count) {
    const NodeId size = graph.constant(count);
    if (!(graph.traits(place).low >= -count && graph.traits(place).high < 2 * count))
        return graph.subtract(place, graph.multiply(size, graph.apply(Op::floor, graph.divide(place, size))));
    const NodeId below = graph.less(place, graph.constant(0));
    const NodeId within = graph.less(place, size);
    const NodeId upper = graph.select(within, place, graph.subtract(place, size));
    return graph.select(below, graph.add(place, size), upper);
}

NodeId held_within(Graph& graph, NodeId place, double count) {
    const NodeId zero = graph.constant(0);
    const NodeId last = graph.constant(count - 1);
    const NodeId upper = graph.select(graph.less(last, place), last, place);
    return graph.select(graph.less(place, zero), zero, upper);
}

NodeId is_within(Graph& graph, NodeId place, double count) {
    const NodeId from_first = graph.apply(Op::less_equal, graph.constant(0), place);
    return graph.apply(Op::logical_and, from_first, graph.less(place, graph.constant(count)));
}

void expect_indices(const Syntax& syntax, const Domain& domain) {
    if (syntax.children.size() == domain.indices.size())
        return;
    if (domain.indices.empty()) {
        throw Mistake(
            syntax.begin,
            fmt::format("{} has no indices, as it has no `for`: write .x, .y or .z for a component, and a "
                        "unit only after a number",
                        in_quotes(syntax.text)));
    }
    std::vector<std::string_view> words(domain.indices.size());
    std::ranges::transform(domain.indices, words.begin(), &Domain::Index::name);
    throw Mistake(syntax.begin,
                  fmt::format("{0} has {1} {2}: write {0}{3}[{4}]{5}", syntax.text, words.size(),
                              words.size() == 1 ? "index" : "indices",
                              syntax.kind == Syntax::Kind::velocity ? "'" : "", fmt::join(words, ", "),
                              syntax.children.empty() ? ", or take a sum(... for ...)" : ""));
}

} // namespace

NodeId Lowering::settled(NodeId node) {
    return rewrite({&node, 1}, graph_, reachable(graph_, {&node, 1}),
                   [&](NodeId id, const Node& made) {
                       if (made.op == Op::parameter)
                           return graph_.constant(fix(made.index));
                       if (!reduces(made.op))
                           return arity(made.op) == 0 ? id : graph_.make(made);
                       const std::size_t size = graph_.loop(made.index).size;
                       const NodeId entries = graph_.axis(0, size);
                       const NodeId entry = graph_.element(graph_.make(made), size, entries);
                       return graph_.add_data(evaluate(graph_, Batch{{entry}, {entries}}, {}));
                   })
        .front();
}

NodeId Lowering::exact_in_float(NodeId node) {
    const auto is_large = [&](NodeId id) {
        const Traits& traits = graph_.traits(id);
        return traits.whole && traits.depths != 0 && std::max(-traits.low, traits.high) > 0x1p24;
    };
    if (!graph_.traits(node).known || graph_.traits(node).depths == 0)
        return node;
    const Batch all{{node}, axes_of(graph_, {&node, 1})};
    const std::size_t size = count_of(graph_, all.axes);
    if (size > scalar_limit || std::ranges::none_of(within_loop(graph_, all.nodes), is_large))
        return node;
    return graph_.element(graph_.add_data(evaluate(graph_, all, {})), size, place_in(graph_, all.axes));
}

std::optional<Lowering::Example> Lowering::example_of(NodeId condition, std::vector<NodeId> shown) {
    const auto first_where = [&](NodeId holds) -> std::optional<std::pair<Axes, std::size_t>> {
        if (graph_.is_constant(holds, 0))
            return std::nullopt;
        const Axes axes = axes_of(graph_, {&holds, 1});
        const std::vector<std::size_t> found = elements_where(graph_, holds, axes, 1);
        return found.empty() ? std::nullopt : std::optional(std::pair(axes, found.front()));
    };
    // Only if it needs them, as their parameters become fixed.
    if (graph_.is_constant(condition, 0) ||
        (count_of(graph_, axes_of(graph_, {&condition, 1})) <= scalar_limit && !first_where(condition))) {
        return std::nullopt;
    }
    for (const auto& [node, so] : around.conditions) {
        const NodeId needed = so ? node : graph_.apply(Op::logical_not, node);
        const NodeId known = may_hold(graph_, needed, [&](NodeId id) { return !graph_.traits(id).changes; });
        condition = graph_.apply(Op::logical_and, condition, settled(known));
    }
    const auto found = first_where(condition);
    if (!found)
        return std::nullopt;
    const auto value_of = [&](NodeId node) {
        const NodeId there = at_element(graph_, node, found->first, found->second);
        return evaluate(graph_, {&there, 1}, {}).front();
    };
    Example example{std::vector<double>(shown.size()), ""};
    std::ranges::transform(shown, example.values.begin(), value_of);
    for (const auto& [name, value] : around.indices)
        example.where +=
            fmt::format("{} {} = {}", example.where.empty() ? " where" : ",", name, value_of(value));
    return example;
}

NodeId Lowering::whole_number(Syntax& syntax, std::string_view what) {
    const Value value = scalar_operand(syntax, what);
    expect_dimension(value, {}, syntax, what);
    if (graph_.traits(value.nodes[0]).changes) {
        throw Mistake(syntax.begin,
                      fmt::format("{} may read only other indices, parameters and data, but this "
                                  "changes during the run",
                                  what));
    }
    NodeId node = collected(graph_, exact_in_float(settled(value.nodes[0])));
    if (const double given = graph_[node].value; // 0.3 / 0.1 is just under 3
        graph_.is_constant(node) && std::abs(given - std::round(given)) <= 1e-14 * std::abs(given))
        node = graph_.constant(std::round(given));
    if (const Traits& known = graph_.traits(node);
        known.whole && std::max(-known.low, known.high) <= largest_index)
        return node;
    const NodeId whole = graph_.apply(Op::equal, node, graph_.apply(Op::floor, node));
    const NodeId modest =
        graph_.apply(Op::less_equal, graph_.apply(Op::abs, node), graph_.constant(largest_index));
    const NodeId usable = graph_.apply(Op::logical_and, whole, modest);
    if (const auto example = example_of(graph_.apply(Op::logical_not, usable), {node})) {
        throw Mistake(syntax.begin, fmt::format("{} is {}{}, expected a whole number{}", what,
                                                example->values[0], example->where,
                                                std::abs(example->values[0]) < largest_index
                                                    ? ": round it, as floor(... + 0.5) does"
                                                    : " of at most 1,000,000,000"));
    }
    return node;
}

std::pair<NodeId, NodeId> Lowering::ends_of(Syntax& range) {
    if (!fix)
        throw Mistake(range.begin, "a range can stand only in a scenario's own expressions");
    if (range.text == "t" || is_pi(range.text))
        throw Mistake(range.begin, fmt::format("an index can't be called {}", range.text));
    if (range.children.size() == 2) {
        const NodeId first = whole_number(range.children[0], "the end of a range");
        return {first, whole_number(range.children[1], "the end of a range")};
    }
    const Syntax& word = range.children[0];
    const Name* rows = find(word);
    if (rows == nullptr)
        refuse_unknown(word);
    if (rows->symbol.kind != Symbol::Kind::data) {
        throw Mistake(word.begin,
                      fmt::format("{} is {}, not a [data.NAME]: write a range with both ends, as in 1..N",
                                  in_quotes(word.text), kind_of(rows->symbol)));
    }
    const NodeId first = graph_.constant(1);
    return {first, graph_.constant(static_cast<double>(rows->domain.count()))};
}

NodeId Lowering::add_axis(const Syntax& range, NodeId first, double count) {
    if (around.axes.size() == most_axes)
        throw Mistake(range.begin, fmt::format("ranges are nested more than {} deep", most_axes));
    if (!(count <= static_cast<double>(scalar_limit)))
        throw Mistake(range.begin,
                      fmt::format("this range has {:.0f} values, and the limit is 10,000,000", count));
    const NodeId axis = graph_.axis(around.axes.size(), static_cast<std::size_t>(std::max(count, 1.0)));
    around.axes.push_back(axis);
    around.indices.push_back({range.text, graph_.add(first, axis)});
    return axis;
}

Domain Lowering::enter(std::span<Syntax> ranges) try {
    const Use use{"a range", reads::parameters};
    use_ = &use;
    Domain domain;
    for (Syntax& range : ranges) {
        const auto [first, last] = ends_of(range);
        if (!graph_.is_constant(first) || !graph_.is_constant(last))
            throw Mistake(range.begin,
                          "here a range can't depend on another index: list the pairs in a [data.NAME]");
        const double from = graph_[first].value;
        const double count = graph_[last].value - from + 1;
        if (count < 1)
            throw Mistake(range.begin, fmt::format("the range {}..{} is empty", from, graph_[last].value));
        domain.axes.push_back(add_axis(range, first, count));
        domain.indices.push_back(
            {range.text, static_cast<std::int64_t>(from), static_cast<std::size_t>(count)});
        if (count_of(graph_, domain.axes) > scalar_limit)
            throw Mistake(range.begin, "these ranges have more than 10,000,000 elements");
    }
    use_ = nullptr;
    return domain;
} catch (const InputError& error) {
    throw Mistake(ranges.front().begin, error.what());
}

NodeId Lowering::open_range(Syntax& range) {
    const auto [first, last] = ends_of(range);
    const NodeId span = collected(graph_, graph_.subtract(last, first));
    // An index that doesn't depend on the outer ones reads its arrays in order.
    const bool in_order = !graph_.is_constant(span) && graph_.traits(span).affine;
    const NodeId from = in_order ? graph_.constant(extremes_of(graph_, first).first) : first;
    const double steps = extremes_of(graph_, in_order ? graph_.subtract(last, from) : span).second;
    const NodeId axis = add_axis(range, from, steps + 1);
    if (!in_order)
        return graph_.apply(Op::less_equal, axis, span);
    const NodeId index = around.indices.back().value;
    const NodeId from_first = graph_.apply(Op::less_equal, first, index);
    return graph_.apply(Op::logical_and, from_first, graph_.apply(Op::less_equal, index, last));
}

Value Lowering::reduction(Syntax& syntax) {
    count(1, syntax);
    const Surroundings outer = around;
    Reduction made{.op = syntax.text == "min" || syntax.text == "max" ? Op::least : Op::sum};
    NodeId passes = graph_.constant(1);
    for (Syntax& part : std::span(syntax.children).subspan(1)) {
        const NodeId needed = part.kind == Syntax::Kind::range
                                  ? open_range(part)
                                  : condition_operand(part, "the filter").nodes[0];
        around.conditions.emplace_back(needed, true);
        passes = graph_.apply(Op::logical_and, passes, needed);
    }
    const Value term = made.op == Op::sum ? number_operand(syntax.children[0])
                                          : scalar_operand(syntax.children[0], "the term of " + syntax.text);
    made.axes.assign(around.axes.begin() + std::ssize(outer.axes), around.axes.end());
    around = outer;

    const NodeId known = may_hold(graph_, passes, [&](NodeId id) {
        return !graph_.traits(id).changes && (graph_.traits(id).depths != 0 || graph_.is_constant(id));
    });
    // A term whose filter compares a NaN is kept, to pass that on.
    const NodeId undecided = graph_.undecided(settled(known));
    made.filter = exact_in_float(graph_.apply(Op::logical_or, settled(known), undecided));
    made.terms.assign(term.components().begin(), term.components().end());
    if (syntax.text == "max")
        made.terms[0] = graph_.negate(made.terms[0]);
    const bool counts = syntax.text == "mean" && !graph_.is_constant(passes, 1);
    if (counts)
        made.terms.push_back(graph_.constant(1));
    for (NodeId& each : made.terms)
        if (known != passes)
            each = graph_.if_decided(passes, masked(graph_, made.op, passes, each));
        else
            each = graph_.select(exact_in_float(undecided), graph_.constant(NAN), each);

    const auto terms = static_cast<double>(count_of(graph_, made.axes));
    const std::size_t first = graph_.size();
    const std::vector<NodeId> results = reduce(graph_, std::move(made));
    note_switches(first, syntax);
    Value result{.shape = term.shape, .dimension = term.dimension};
    for (std::size_t i = 0; i < result.shape.width; ++i) {
        result.nodes[i] = syntax.text == "max" ? graph_.negate(results[i])
                          : syntax.text == "mean"
                              ? graph_.divide(results[i], counts ? results.back() : graph_.constant(terms))
                              : results[i];
    }
    return result;
}

/// Index `which`, counted from 0, as the name's `outside` brings it in.
NodeId Lowering::place_within(const Syntax& syntax, const Name& name, std::span<const NodeId> indices,
                              std::size_t which) {
    const Domain::Index& own = name.domain.indices[which];
    const auto size = static_cast<double>(own.count);
    const NodeId place =
        collected(graph_, graph_.subtract(indices[which], graph_.constant(static_cast<double>(own.first))));
    const auto example_beyond = [&] {
        const NodeId beyond = graph_.apply(Op::logical_not, is_within(graph_, place, size));
        return example_of(beyond, {indices.begin(), indices.end()});
    };
    if (use_->is_set && name.outside == Name::Outside::hold && example_beyond())
        throw Mistake(syntax.begin, "this element is past an end, so it can't be set");
    if (name.outside == Name::Outside::wrap || name.outside == Name::Outside::hold)
        return (name.outside == Name::Outside::wrap ? wrapped : held_within)(graph_, place, size);
    if (name.outside == Name::Outside::value)
        return place;
    if (const auto example = example_beyond()) {
        const std::string stem = syntax.text + (syntax.kind == Syntax::Kind::velocity ? "'" : "");
        throw Mistake(syntax.begin,
                      fmt::format("{} reads {}[{}]{}, but there is only {}{}: {}rule it out with an `if`",
                                  use_->what, stem, fmt::join(example->values, ","), example->where, stem,
                                  name.domain.ranges(),
                                  name.symbol.kind == Symbol::Kind::state
                                      ? R"(give it an `outside` (a value, "hold" or "wrap"), or )"
                                      : "mend the index (rows count from 1), or "));
    }
    return place;
}

Value Lowering::outside_value(const Syntax& syntax, const Name& name, std::span<const NodeId> indices,
                              NodeId inside) {
    const Surroundings outer = around;
    around.indices.clear();
    for (std::size_t k = 0; k < indices.size(); ++k)
        around.indices.push_back({name.domain.indices[k].name, indices[k]});
    around.conditions.emplace_back(inside, false);
    Syntax body = name.body;
    Value value = visit(body);
    around = outer;
    if (value.shape.width == 1) // a bare 0 stands for a vector too
        value.nodes.fill(value.nodes[0]);
    if (syntax.kind == Syntax::Kind::velocity) {
        const std::array places = value.nodes;
        value.nodes.fill(graph_.constant(0));
        for (const Partial& slope : differentiate(graph_, std::span(places).first(name.value.shape.width),
                                                  std::array{graph_.input(Op::time)}))
            value.nodes.at(slope.row) = slope.node;
    }
    return value;
}

Value Lowering::element(Syntax& syntax, const Name& name, const Value& whole) {
    expect_indices(syntax, name.domain);
    if (syntax.children.empty())
        return whole;
    const std::size_t first = graph_.size();
    std::vector<NodeId> indices;
    indices.reserve(syntax.children.size());
    for (Syntax& child : syntax.children)
        indices.push_back(whole_number(child, "an index"));
    std::vector<NodeId> places;
    NodeId place = graph_.constant(0);
    NodeId inside = graph_.constant(1);
    for (std::size_t k = 0; k < indices.size(); ++k) {
        const auto size = static_cast<double>(name.domain.indices[k].count);
        places.push_back(place_within(syntax, name, indices, k));
        place = graph_.add(graph_.multiply(place, graph_.constant(size)), places.back());
        if (name.outside == Name::Outside::value)
            inside = graph_.apply(Op::logical_and, inside, is_within(graph_, places.back(), size));
    }
    const std::size_t width = whole.shape.width;
    count(width, syntax);
    Value result{.shape = whole.shape, .dimension = whole.dimension};
    if (name.symbol.kind == Symbol::Kind::definition) {
        std::ranges::copy(substitute(graph_, whole.components(), name.domain.axes, places),
                          result.nodes.begin());
        count(graph_.size() - first, syntax);
        note_switches(first, syntax);
        return result;
    }
    place = graph_.multiply(place, graph_.constant(static_cast<double>(width)));
    const Value beyond =
        graph_.is_constant(inside, 1) ? Value{} : outside_value(syntax, name, indices, inside);
    for (std::size_t i = 0; i < width; ++i) {
        const NodeId own = graph_.element(whole.nodes[i], ((name.domain.count() - 1) * width) + 1, place);
        result.nodes[i] = graph_.select(inside, own, beyond.nodes[i]);
    }
    return result;
}

NodeId Lowering::draw(const Syntax& call, double (*sample)(std::uint64_t, std::uint64_t)) {
    if (!use_->draws || around.axes.empty()) {
        throw Mistake(
            call.begin,
            fmt::format("{} can stand only in the start, velocity, mass or radius of a state that has "
                        "a `for`; to draw a parameter, vary it in a sweep",
                        call.text));
    }
    const std::size_t size = count_of(graph_, around.axes);
    drawn_ += std::min(size, 4 * scalar_limit + 1);
    if (drawn_ > 4 * scalar_limit)
        throw Mistake(call.begin, "the scenario draws more than 40,000,000 random numbers");
    drew = true;
    const std::uint64_t stream = stream_of(seed, fmt::format("{} {}", use_->what, draws_++));
    std::vector<double> values(size);
    for (std::size_t i = 0; i < size; ++i)
        values[i] = sample(stream, i);
    const NodeId samples = graph_.add_data(std::move(values));
    return graph_.element(samples, size, place_in(graph_, around.axes));
}

} // namespace stepwell::model
