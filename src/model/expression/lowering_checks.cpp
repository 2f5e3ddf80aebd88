// What an expression must satisfy, and what is said when it doesn't.
#include "model/expression/lowering.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"
#include "model/units/unit_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

std::string shape_text(Shape shape) {
    if (shape.condition)
        return "a condition";
    if (shape.width == Shape::orientation)
        return "an orientation";
    return shape.width == 1 ? "a scalar" : fmt::format("a vector of {}", shape.width);
}

/// Names from other languages, and what to write.
constexpr auto foreign_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ln", "log(x)"},
    {"log10", "log(x) / log(10)"},
    {"log2", "log(x) / log(2)"},
    {"pow", "a ^ b"},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"fabs", "abs"},
    {"sgn", "sign"},
    {"length", "norm(v)"},
    {"hypot", "norm([a, b])"},
    {"normalize", "v / norm(v)"},
    {"ceil", "-floor(-x)"},
    {"round", "floor(x + 0.5)"},
    {"fmod", "mod"},
    {"e", "exp(x) for e^x"},
    {"time", "t"},
});

std::string_view allowed_text(Reads allowed) {
    switch (allowed) {
    case reads::nothing: return "must be a constant";
    case reads::parameters: return "may read only parameters";
    case reads::parameters | reads::time: return "may read only t and parameters";
    case reads::parameters | reads::held: return "may read only parameters and held states";
    default: return "may read touching(...) only through an output";
    }
}

} // namespace

std::string_view kind_of(Symbol symbol) {
    switch (symbol.kind) {
    case Symbol::Kind::parameter: return "a parameter";
    case Symbol::Kind::definition: return "a definition";
    case Symbol::Kind::function: return "a function";
    case Symbol::Kind::state: return "a state";
    case Symbol::Kind::table: return "a table";
    case Symbol::Kind::event: return "an event";
    case Symbol::Kind::contact: return "a contact";
    case Symbol::Kind::argument: return "an argument";
    case Symbol::Kind::data: return "a set of data";
    case Symbol::Kind::column: return "a column of data";
    default: return "built in";
    }
}

void expect_arguments(const Syntax& call, std::size_t count) {
    if (call.children.size() != count) {
        throw Mistake(call.begin,
                      fmt::format("{} takes {} argument{}, not {}{}", call.text, count, count == 1 ? "" : "s",
                                  call.children.size(),
                                  call.children.size() > count ? " (is there a decimal comma?)" : ""));
    }
}

void Lowering::expect_shape(const Value& value, Shape shape, const Syntax& syntax, std::string_view what) {
    if (value.shape != shape) {
        const bool too_long =
            shape.width > 1 && value.shape.width > shape.width && syntax.kind == Syntax::Kind::vector;
        throw Mistake(syntax.begin, fmt::format("{} is {}, expected {}{}{}", what, shape_text(value.shape),
                                                shape_text(shape), shape.condition ? " such as x > 0" : "",
                                                too_long ? " (is there a decimal comma?)" : ""));
    }
}

std::string Lowering::describe(const Inferred& dimension) {
    const Dimension known = inference.resolve(dimension).known;
    return known.none() ? "has no unit" : "is in " + si_unit(known).text;
}

void Lowering::expect_dimension(const Value& value, const Inferred& dimension, const Syntax& syntax,
                                std::string_view what) {
    if (value.zero || inference.unify(value.dimension, dimension))
        return;
    const std::string expected = si_unit(inference.resolve(dimension).known).text;
    std::string message = fmt::format("{} {}, expected {}", what, describe(value.dimension),
                                      expected.empty() ? "no unit" : expected);
    if (value.bare && (syntax.kind == Syntax::Kind::number || syntax.kind == Syntax::Kind::negate)) {
        message +=
            fmt::format(R"(: give the number its unit, as in "{0} {1}" or, in an expression, {0}[{1}])",
                        *value.bare, expected);
    } else if (syntax.kind == Syntax::Kind::number && names.contains(syntax.text)) {
        message += fmt::format(": here {0} is a unit; to multiply by your {0}, write *", syntax.text);
    }
    if (syntax.kind == Syntax::Kind::number && syntax.text == "g" && expected == "m/s^2")
        message += "; g is grams, and standard gravity is g0";
    throw Mistake(syntax.begin, message);
}

void Lowering::join(Value& first, const Value& second, const Syntax& syntax, std::string_view what) {
    if (first.zero) {
        first.dimension = second.dimension;
        first.zero = second.zero;
    } else {
        expect_dimension(second, first.dimension, syntax, what);
    }
}

void Lowering::expect_allowed(const Unit& unit, std::size_t offset) const {
    if (!has_units_ && !unit.dimension.none()) {
        throw Mistake(
            offset,
            fmt::format(
                "this is in {}, but the scenario is in plain numbers: {}", unit.text,
                names.contains(unit.text)
                    ? "to multiply by your " + unit.text + ", write *"
                    : "leave the unit out, or give units to the parameters and the states' starts too"));
    }
}

void Lowering::expect_readable(const Syntax& syntax, Reads needed) const {
    if ((needed & ~use_->allowed) != 0) {
        throw Mistake(syntax.begin,
                      fmt::format("{} {}, but {} {}", use_->what, allowed_text(use_->allowed),
                                  in_quotes(syntax.text),
                                  needed == reads::parameters ? "can be changed" : "changes during the run"));
    }
}

void Lowering::refuse_unknown(const Syntax& syntax) const {
    const bool called = syntax.kind == Syntax::Kind::call;
    const std::string head =
        fmt::format("unknown {} {}", called ? "function" : "name", in_quotes(syntax.text));
    if (is_builtin_function(syntax.text))
        throw Mistake(syntax.begin, fmt::format("{0} is a function: write {0}(...)", syntax.text));
    const std::size_t dot = syntax.text.find('.');
    if (const auto owner = names.find(syntax.text.substr(0, dot)); owner != names.end()) {
        const std::vector<std::string>& columns = owner->second.arguments;
        throw Mistake(
            syntax.begin,
            owner->second.symbol.kind == Symbol::Kind::data
                ? fmt::format("{} has no column {}: it has {}", owner->first,
                              in_quotes(syntax.text.substr(dot + 1)),
                              list_of({columns.begin(),
                                       columns.begin() + std::min<std::ptrdiff_t>(std::ssize(columns), 20)},
                                      "and"))
                : fmt::format("{}: a component follows the index, as in {}[i].x", head, owner->first));
    }
    for (const auto& [foreign, ours] : foreign_names)
        if (syntax.text == foreign)
            throw Mistake(syntax.begin, fmt::format("{}: write {}", head, ours));
    std::vector<std::string_view> known =
        called ? builtin_functions() : std::vector<std::string_view>{"t", "pi"};
    for (const auto& entry : names)
        known.emplace_back(entry.first);
    std::ranges::sort(known);
    std::string hint = did_you_mean(syntax.text, known);
    for (std::size_t split = 1; hint.empty() && split < std::min<std::size_t>(syntax.text.size(), 64);
         ++split) {
        const std::string_view left = std::string_view(syntax.text).substr(0, split);
        const std::string_view right = std::string_view(syntax.text).substr(split);
        if (std::ranges::binary_search(known, left) && std::ranges::binary_search(known, right))
            hint = fmt::format("; to multiply, write {} * {}", left, right);
    }
    if (hint.empty() && (syntax.text == "dt" || syntax.text == "step")) {
        hint = ": equations give rates, so they don't read the step";
    } else if (hint.empty() && !called && unit_if_any(syntax.text)) {
        hint = fmt::format(
            R"(: define it in [parameters], or if it is a unit write "2 {0}", and in an expression 2[{0}])",
            (syntax.inverse ? "1/" : "") + syntax.text);
    }
    throw Mistake(syntax.begin, head + hint);
}

} // namespace stepwell::model
