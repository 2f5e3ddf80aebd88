// Operators and literals.
#include "model/expression/lowering.hpp"
#include "model/expression/parser.hpp"
#include "model/graph/switches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

/// A level of nesting is up to eight levels of a tree.
constexpr std::size_t tree_depth_limit = 1700;

std::optional<Rational> as_rational(double value) {
    for (std::int32_t denominator = 1; denominator <= 100 && std::abs(value) <= 100; ++denominator) {
        const double numerator = std::floor((value * denominator) + 0.5);
        if (std::abs(numerator - (value * denominator)) < 1e-12)
            return Rational{static_cast<std::int32_t>(numerator), denominator};
    }
    return std::nullopt;
}

/// Whether a product is written like `angle * pi / 180`.
bool converts_degrees(const Syntax& product) {
    const auto has = [&](auto test) { return std::ranges::any_of(product.children, test); };
    return has([](const Syntax& s) { return s.symbol.kind == Symbol::Kind::pi && !s.inverse; }) &&
           has([](const Syntax& s) { return s.value == 180 && s.inverse; });
}

/// Whether a product is written like `2 * pi * f` or `f * pi / 30`.
bool converts_turns(const Syntax& product) {
    const auto has = [&](auto test) { return std::ranges::any_of(product.children, test); };
    return has([](const Syntax& s) { return s.symbol.kind == Symbol::Kind::pi && !s.inverse; }) &&
           has([](const Syntax& s) { return s.inverse ? s.value == 30 || s.value == 60 : s.value == 2; });
}

} // namespace

Value Lowering::lower(Syntax& syntax, const Use& use) {
    use_ = &use;
    draws_ = 0;
    return visit(syntax);
}

Value Lowering::lower_time(Syntax& syntax, Use use, bool interval) {
    use.time_setting = true;
    const Dimension per_second = power(Dimension::time(), {-1, 1});
    const bool quantity = syntax.kind == Syntax::Kind::number && !syntax.text.empty();
    const bool is_frequency = quantity && parse_unit(syntax.text).dimension == per_second;
    const auto mentions = [&](std::string_view word) { return syntax.text.find(word) != std::string::npos; };
    if (is_frequency && (!interval || mentions("rpm") || mentions("rad") || mentions("deg"))) {
        throw Mistake(syntax.begin, fmt::format("{} is in {}, expected a time{}", use.what, syntax.text,
                                                interval ? " or a frequency in Hz" : ""));
    }
    Value value = is_frequency ? Value{.nodes = {graph_.constant(syntax.value)}} : lower(syntax, use);
    expect_shape(value, {}, syntax, use.what);
    const Dimension dimension = inference.resolve(value.dimension).known;
    if (is_frequency || (interval && dimension == per_second)) {
        Syntax period{.kind = Syntax::Kind::product,
                      .children = {{.value = 1}, syntax},
                      .begin = syntax.begin,
                      .end = syntax.end};
        period.children[1].inverse = true;
        syntax = std::move(period);
        return {.nodes = {graph_.divide(graph_.constant(1), value.nodes[0])}};
    }
    if (quantity && parse_unit(syntax.text).dimension.none())
        throw Mistake(syntax.begin, fmt::format("{} is in {}, expected a time", use.what, syntax.text));
    if (!dimension.none() || !graph_.is_constant(value.nodes[0]))
        expect_dimension(value, time_dimension(), syntax, use.what);
    return value;
}

Value Lowering::visit(Syntax& syntax) {
    if (++depth_ > tree_depth_limit) {
        throw Mistake(syntax.begin,
                      "the expression is nested more than 200 deep once functions are expanded");
    }
    try {
        Value value = dispatch(syntax);
        syntax.shape = value.shape;
        --depth_;
        return value;
    } catch (const InputError& error) { // from dimensions or limits, unless it has a place in a file of data
        if (error.place() != Place{})
            throw;
        throw Mistake(syntax.begin, error.what());
    }
}

Value Lowering::dispatch(Syntax& syntax) {
    using Kind = Syntax::Kind;
    switch (syntax.kind) {
    case Kind::number: return literal(syntax);
    case Kind::reduction: return reduction(syntax);
    case Kind::element:
    case Kind::name: return named(syntax);
    case Kind::velocity: return velocity(syntax);
    case Kind::component: return component(syntax);
    case Kind::vector: return vector(syntax);
    case Kind::negate: return negation(syntax);
    case Kind::sum: return sum(syntax);
    case Kind::product: return product(syntax);
    case Kind::power: return exponentiation(syntax);
    case Kind::comparison: return comparison(syntax);
    case Kind::call: return call(syntax);
    default: return logic(syntax);
    }
}

void Lowering::count(std::size_t operations, const Syntax& syntax) {
    operations_ += operations;
    if (operations_ > operation_limit) {
        throw Mistake(syntax.begin,
                      "the model has more than a million operations once functions are expanded");
    }
}

void Lowering::note_switches(std::size_t first, const Syntax& syntax) {
    for (auto id = static_cast<NodeId>(first); id < graph_.size(); ++id)
        if (is_switch(graph_[id]))
            switches.push_back({id, syntax.begin, syntax.end});
}

Value Lowering::number_operand(Syntax& syntax) {
    Value value = visit(syntax);
    if (value.shape.condition)
        throw Mistake(syntax.begin, "this is a condition, expected a number: write if(condition, 1, 0)");
    if (value.shape.width == Shape::orientation)
        throw Mistake(syntax.begin,
                      "this is an orientation, which has no arithmetic: write rotate(q, v) or q.w");
    return value;
}

Value Lowering::scalar_operand(Syntax& syntax, std::string_view what) {
    Value value = number_operand(syntax);
    expect_shape(value, {}, syntax, what);
    return value;
}

Value Lowering::condition_operand(Syntax& syntax, std::string_view what) {
    Value value = visit(syntax);
    expect_shape(value, {.condition = true}, syntax, what);
    return value;
}

Value Lowering::literal(const Syntax& syntax) {
    Value value{.nodes = {graph_.constant(syntax.value)}};
    if (syntax.text.empty()) {
        value.zero = syntax.value == 0;
        value.bare = syntax.value;
        return value;
    }
    const auto [entry, added] = units_.try_emplace(syntax.text);
    if (added)
        entry->second = parse_unit(syntax.text);
    const Unit& unit = entry->second;
    if (!use_->time_setting || unit.dimension != Dimension::time())
        expect_allowed(unit, syntax.begin);
    value.dimension.known = has_units_ ? unit.dimension : Dimension{};
    value.in_degrees = unit.text == "deg";
    value.in_rpm = unit.text == "rpm";
    return value;
}

Value Lowering::component(Syntax& syntax) {
    count(1, syntax);
    const Value whole = visit(syntax.children[0]);
    const std::size_t index = component_letters(whole.shape.width).find(syntax.text[0]);
    if (whole.shape.width == 1)
        throw Mistake(syntax.begin,
                      fmt::format("this is {}, so it has no .{}",
                                  whole.shape.condition ? "a condition" : "a scalar", syntax.text));
    if (index >= whole.shape.width)
        throw Mistake(syntax.begin, fmt::format("this is a vector of {}, so it has no .{}", whole.shape.width,
                                                syntax.text));
    return {.nodes = {whole.nodes[index]}, .dimension = whole.dimension};
}

Value Lowering::vector(Syntax& syntax) {
    const std::size_t width = syntax.children.size();
    if (width < 2 || width > 3) {
        throw Mistake(syntax.begin,
                      fmt::format("a vector has 2 or 3 components, not {}{}", width,
                                  width < 2 ? ": group with parentheses" : " (is there a decimal comma?)"));
    }
    count(1, syntax);
    Value result{.shape = {width}, .zero = true};
    for (std::size_t i = 0; i < width; ++i) {
        const Value entry = scalar_operand(syntax.children[i], "a vector's component");
        join(result, entry, syntax.children[i], "this component");
        result.nodes[i] = entry.nodes[0];
    }
    return result;
}

Value Lowering::negation(Syntax& syntax) {
    Value value = number_operand(syntax.children[0]);
    count(value.shape.width, syntax);
    for (std::size_t i = 0; i < value.shape.width && !value.zero; ++i)
        value.nodes[i] = graph_.negate(value.nodes[i]);
    if (value.bare)
        value.bare = -*value.bare;
    return value;
}

Value Lowering::sum(Syntax& syntax) {
    Value result = number_operand(syntax.children[0]);
    for (Syntax& child : std::span(syntax.children).subspan(1)) {
        const Value term = number_operand(child);
        expect_shape(term, result.shape, child, "this term");
        join(result, term, child, "this term");
        count(result.shape.width, child);
        for (std::size_t i = 0; i < result.shape.width; ++i) {
            result.nodes[i] =
                graph_.apply(child.inverse ? Op::subtract : Op::add, result.nodes[i], term.nodes[i]);
        }
    }
    return {result.nodes, result.shape, std::move(result.dimension)};
}

Value Lowering::product(Syntax& syntax) {
    Value result = number_operand(syntax.children[0]);
    for (Syntax& child : std::span(syntax.children).subspan(1)) {
        const Value factor = number_operand(child);
        if (factor.shape.width > 1 && child.inverse)
            throw Mistake(child.begin, "can't divide by a vector: use its norm(...) or a component");
        if (factor.shape.width > 1 && result.shape.width > 1)
            throw Mistake(child.begin, "can't multiply two vectors: write dot(a, b) or cross(a, b)");
        const auto left = result.nodes;
        const std::size_t left_width = result.shape.width;
        result.shape.width = std::max(left_width, factor.shape.width);
        count(result.shape.width, child);
        for (std::size_t i = 0; i < result.shape.width; ++i) {
            result.nodes[i] = graph_.apply(child.inverse ? Op::divide : Op::multiply, left[i % left_width],
                                           factor.nodes[i % factor.shape.width]);
        }
        result.dimension = inference.resolve(child.inverse ? result.dimension / factor.dimension
                                                           : result.dimension * factor.dimension);
        result.in_degrees = result.in_degrees || factor.in_degrees;
        result.in_rpm = result.in_rpm || (factor.in_rpm && !child.inverse);
    }
    if (result.in_rpm && converts_turns(syntax)) {
        warn(syntax.begin, "a speed written in rpm is already held in rad/s (60 rpm is 2 pi/s): leave out "
                           "the factor with pi, or write it in Hz");
    }
    if (result.in_degrees && converts_degrees(syntax))
        warn(syntax.begin, "an angle written in deg is already held in radians: leave out pi/180");
    return {result.nodes, result.shape, std::move(result.dimension)};
}

Value Lowering::exponentiation(Syntax& syntax) {
    const Value base = number_operand(syntax.children[0]);
    if (base.shape.width > 1)
        throw Mistake(syntax.begin, "can't raise a vector to a power: write dot(v, v) or norm(v)^n");
    const Value exponent = scalar_operand(syntax.children[1], "the exponent");
    expect_dimension(exponent, {}, syntax.children[1], "the exponent");
    count(1, syntax);
    Value result{.nodes = {graph_.power(base.nodes[0], exponent.nodes[0])}};
    const std::optional<Rational> rational =
        graph_.is_constant(exponent.nodes[0]) ? as_rational(graph_[exponent.nodes[0]].value) : std::nullopt;
    if (rational) {
        result.dimension = power(inference.resolve(base.dimension), *rational);
    } else if (!inference.unify(base.dimension, {})) {
        throw Mistake(
            syntax.children[1].begin,
            fmt::format("the base {}, so the exponent must be a constant fraction such as 2 or (3/2); "
                        "or divide the base by a value in the same unit",
                        describe(base.dimension)));
    }
    return result;
}

Value Lowering::comparison(Syntax& syntax) {
    Value left = scalar_operand(syntax.children[0], "the left side");
    const Value right = scalar_operand(syntax.children[1], "the right side");
    const bool with_zero = left.zero || right.zero;
    join(left, right, syntax.children[1], "the right side");
    count(1, syntax);
    const std::size_t first = graph_.size();
    const NodeId a = left.nodes[0];
    const NodeId b = right.nodes[0];
    if (syntax.text == "==" && (graph_[a].op == Op::time || graph_[b].op == Op::time) && !with_zero) {
        warn(syntax.begin,
             "a step seldom lands on one exact time: use an [[event]] with at = ..., or compare with >=");
    }
    const Op order = syntax.text.size() == 1 ? Op::less : Op::less_equal;
    NodeId node = 0;
    switch (syntax.text[0]) {
    case '<': node = graph_.apply(order, a, b); break;
    case '>': node = graph_.apply(order, b, a); break;
    case '=': node = graph_.apply(Op::equal, a, b); break;
    default: node = graph_.apply(Op::logical_not, graph_.apply(Op::equal, a, b));
    }
    note_switches(first, syntax);
    return {.nodes = {node}, .shape = {.condition = true}};
}

Value Lowering::logic(Syntax& syntax) {
    Value result = condition_operand(syntax.children[0], "this");
    count(std::max<std::size_t>(1, syntax.children.size() - 1), syntax);
    if (syntax.kind == Syntax::Kind::logical_not)
        result.nodes[0] = graph_.apply(Op::logical_not, result.nodes[0]);
    const Op op = syntax.kind == Syntax::Kind::logical_and ? Op::logical_and : Op::logical_or;
    for (Syntax& child : std::span(syntax.children).subspan(1)) {
        const NodeId so_far = result.nodes[0];
        around.conditions.emplace_back(so_far, op == Op::logical_and);
        result.nodes[0] = graph_.apply(op, so_far, condition_operand(child, "this").nodes[0]);
        around.conditions.pop_back();
    }
    return result;
}

} // namespace stepwell::model
