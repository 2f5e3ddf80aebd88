// The user's names, functions and tables.
#include "model/expression/lowering.hpp"
#include "model/expression/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace stepwell::model {

const Name* Lowering::find(const Syntax& syntax) const {
    const auto found = names.find(syntax.text);
    return found == names.end() ? nullptr : &found->second;
}

Value Lowering::named(Syntax& syntax) {
    if (syntax.symbol.kind == Symbol::Kind::argument) {
        if (!syntax.children.empty())
            throw Mistake(syntax.begin,
                          fmt::format("the argument {} is one value, so it has no indices", syntax.text));
        return arguments_[syntax.symbol.index];
    }
    if (syntax.symbol.kind == Symbol::Kind::index) {
        const auto is_it = [&](const Surroundings::Index& index) { return index.name == syntax.text; };
        return {.nodes = {std::find_if(around.indices.rbegin(), around.indices.rend(), is_it)->value}};
    }
    if (const auto found = names.find(syntax.text); found != names.end()) {
        Name* name = &found->second;
        if (name->read)
            name->value = std::exchange(name->read, nullptr)();
        const Symbol::Kind kind = name->symbol.kind;
        if (kind != Symbol::Kind::parameter && kind != Symbol::Kind::definition &&
            kind != Symbol::Kind::state && kind != Symbol::Kind::column) {
            const bool callable = kind == Symbol::Kind::function || kind == Symbol::Kind::table;
            throw Mistake(syntax.begin, fmt::format("{} is {}, not a value{}", in_quotes(syntax.text),
                                                    kind_of(name->symbol),
                                                    callable ? ": write " + syntax.text + "(...)" : ""));
        }
        expect_readable(syntax, name->reads);
        syntax.symbol = name->symbol;
        return element(syntax, *name, name->value);
    }
    if (!syntax.children.empty())
        refuse_unknown(syntax);
    if (syntax.text == "t") {
        expect_readable(syntax, reads::time);
        syntax.symbol = {Symbol::Kind::time};
        return {.nodes = {graph_.input(Op::time)}, .dimension = time_dimension()};
    }
    if (!is_pi(syntax.text))
        refuse_unknown(syntax);
    syntax.symbol = {Symbol::Kind::pi};
    return {.nodes = {graph_.constant(std::numbers::pi)}};
}

Value Lowering::velocity(Syntax& syntax) {
    if (syntax.symbol.kind == Symbol::Kind::argument) {
        throw Mistake(
            syntax.begin,
            fmt::format("the argument {} has no velocity: pass that as another argument", syntax.text));
    }
    const Name* name = find(syntax);
    if (name == nullptr)
        refuse_unknown(syntax);
    expect_readable(syntax, name->reads);
    if (!name->velocity) {
        throw Mistake(syntax.begin,
                      fmt::format("{} has no velocity: only a state with an acceleration has one",
                                  in_quotes(syntax.text)));
    }
    syntax.symbol = name->symbol;
    return element(syntax, *name, *name->velocity);
}

Value Lowering::call(Syntax& syntax) {
    count(std::max<std::size_t>(1, syntax.children.size() / 2), syntax);
    const Name* name = syntax.symbol.kind == Symbol::Kind::argument ? nullptr : find(syntax);
    const Symbol symbol = name != nullptr ? name->symbol : syntax.symbol;
    switch (symbol.kind) {
    case Symbol::Kind::function: return call_function(syntax, *name);
    case Symbol::Kind::table: return call_table(syntax, *name);
    case Symbol::Kind::none:
    case Symbol::Kind::builtin: return call_builtin(syntax);
    default:
        throw Mistake(syntax.begin, fmt::format("{} is {}, not a function: to multiply, write {} * (...)",
                                                in_quotes(syntax.text), kind_of(symbol), syntax.text));
    }
}

Value Lowering::call_function(Syntax& syntax, const Name& function) {
    expect_arguments(syntax, function.arguments.size());
    expect_readable(syntax, function.reads);
    std::vector<Value> arguments;
    std::vector<Shape> shapes;
    for (Syntax& child : syntax.children) {
        Value& argument = arguments.emplace_back(visit(child));
        if (std::exchange(argument.zero, false) && has_units_)
            argument.dimension = inference.fresh();
        shapes.push_back(argument.shape);
    }
    if (++calls_ > nesting_limit) {
        throw Mistake(syntax.begin,
                      fmt::format("functions call each other more than {} deep", nesting_limit));
    }
    const auto [instance, added] = instances_.try_emplace({&function, shapes}, functions.size());
    if (added)
        functions.push_back({syntax.text, function.arguments, shapes, function.body, function.text});
    syntax.symbol = {Symbol::Kind::function, instance->second};

    const std::span<const Value> outer = std::exchange(arguments_, arguments);
    try {
        Value result = visit(functions[instance->second].body);
        arguments_ = outer;
        --calls_;
        result.zero = false;
        return result;
    } catch (const Mistake& mistake) {
        if (--calls_ > 0)
            throw;
        throw Mistake(mistake.offset(),
                      fmt::format("{} (where {} calls {})", mistake.what(), use_->what, syntax.text));
    }
}

Value Lowering::call_table(Syntax& syntax, const Name& table) {
    expect_arguments(syntax, 1);
    const std::string what = "the argument of " + syntax.text;
    const Value at = scalar_operand(syntax.children[0], what);
    expect_dimension(at, {table.table_x}, syntax.children[0], what);
    syntax.symbol = table.symbol;
    const std::size_t first = graph_.size();
    const NodeId node = graph_.look_up(table.symbol.index, at.nodes[0]);
    note_switches(first, syntax);
    return {.nodes = {node}, .dimension = table.value.dimension};
}

} // namespace stepwell::model
