#include "export/printer.hpp"

#include "export/graph_code.hpp"
#include "export/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace stepwell::exporter {
namespace {

using model::Symbol;
using model::Syntax;

/// `callee(arguments)`, or with other brackets.
Code applied(std::string_view callee, std::span<const Code> arguments, std::string_view brackets = "()") {
    Code result{std::string(callee) + brackets.front()};
    for (const Code& argument : arguments) {
        result.text += (&argument == arguments.data() ? "" : ", ") + argument.text;
        result.reads |= argument.reads;
    }
    result.text += brackets.back();
    return result;
}

bool reads_argument(const Syntax& syntax, std::size_t index) {
    return (syntax.symbol.kind == Symbol::Kind::argument && syntax.symbol.index == index) ||
           std::ranges::any_of(syntax.children,
                               [&](const Syntax& child) { return reads_argument(child, index); });
}

/// In it, or in a function that it calls.
bool has_part(const model::Model& model, const Syntax& syntax, bool (*wanted)(const Syntax&)) {
    return wanted(syntax) ||
           (syntax.symbol.kind == Symbol::Kind::function &&
            has_part(model, model.functions[syntax.symbol.index].body, wanted)) ||
           std::ranges::any_of(syntax.children,
                               [&](const Syntax& child) { return has_part(model, child, wanted); });
}

bool is_loop(const Syntax& syntax) {
    return syntax.kind == Syntax::Kind::element || syntax.kind == Syntax::Kind::reduction ||
           syntax.symbol.kind == Symbol::Kind::index ||
           (syntax.kind == Syntax::Kind::velocity && !syntax.children.empty());
}

bool is_if(const Syntax& syntax) {
    return syntax.kind == Syntax::Kind::call && syntax.text == "if";
}

model::Shape shape_of(const model::Expression& expression) {
    return {expression.nodes.size(), expression.syntax.shape.condition};
}

Code returning(Code code) {
    code.text = "    return " + code.text + ";\n";
    return code;
}

} // namespace

std::string lambda_head(Reads reads, std::string_view state_type) {
    return fmt::format("[{}](Real{}, {}{})",
                       reads.element      ? "="
                       : reads.parameters ? "p"
                                          : "",
                       reads.time ? " t" : "", state_type, reads.state ? " s" : "");
}

Printer::Printer(const model::Model& model, bool single)
    : model_(&model), single_(single), names_(model), definitions_(model.definitions.size()),
      user_functions_(model.functions.size()), flags_(model.contacts.size()) {}

std::string Printer::type(model::Shape shape, const model::Domain& domain) {
    if (!domain.axes.empty())
        return "std::vector<" + type(shape) + ">";
    if (shape.width == 1)
        return shape.condition ? "bool" : "Real";
    helpers_.widths.insert(shape.width);
    return shape.width == model::Shape::orientation ? "Quaternion" : fmt::format("Vec{}", shape.width);
}

std::pair<std::string, std::size_t> Printer::element_flags(std::size_t input) {
    std::size_t contact = 0;
    for (input -= flags_.size(); input >= model_->contacts[contact].domain.count(); ++contact)
        input -= model_->contacts[contact].domain.count();
    return {"s." +
                flags_[contact].each.emplace(names_.derived(model_->contacts[contact].name, "each_touching")),
            input};
}

std::string Printer::number(double value) const {
    return number_literal(value, single_);
}

std::string Printer::numbers(std::span<const double> values) {
    std::vector<Code> parts;
    for (const double value : values)
        parts.push_back({number(value)});
    return parts.size() == 1 ? parts[0].text : applied(type({parts.size()}), parts, "{}").text;
}

Code Printer::helper(std::string_view definition, std::span<const Code> arguments) {
    helpers_.functions.insert(definition);
    const std::string_view head = definition.substr(0, definition.find('('));
    return applied(fmt::format("math::{}", head.substr(head.rfind(' ') + 1)), arguments);
}

bool Printer::needs_graph(const model::Expression& expression) const {
    if (has_part(*model_, expression.syntax, is_loop))
        return true;
    const model::Graph& graph = model_->graph;
    const auto is_nan = [&](model::NodeId id) {
        return graph.is_constant(id) && std::isnan(graph[id].value);
    };
    return has_part(*model_, expression.syntax, is_if) &&
           std::ranges::any_of(model::reachable(graph, expression.nodes), is_nan);
}

Code Printer::code(const model::Expression& expression, Scope scope, const model::Domain& domain) {
    if (!domain.axes.empty() || needs_graph(expression)) {
        const auto [body, reads] =
            loop_body(*this, {expression.nodes, domain.axes}, type(shape_of(expression)), scope);
        return {"[&] {\n" + body + "    }()", Binding::primary, reads};
    }
    if (expression.nodes.size() > expression.syntax.shape.width)
        return {type({expression.nodes.size()}) + "{}"}; // a 0 that stands for a vector
    return code(expression.syntax, scope);
}

Code Printer::code(const Syntax& syntax, Scope scope) {
    const auto around = [&](std::string_view before, std::string_view after, Binding binding) {
        const Code operand = code(syntax.children[0], scope);
        return Code{fmt::format("{}{}{}", before, operand.as(Binding::primary), after), binding,
                    operand.reads};
    };
    switch (syntax.kind) {
    case Syntax::Kind::number:
        return {number(syntax.value), std::signbit(syntax.value) ? Binding::unary : Binding::primary};
    case Syntax::Kind::name: return named(syntax, scope);
    case Syntax::Kind::velocity:
        return {"s." + names_.derived(model_->states[syntax.symbol.index].name, "velocity"),
                Binding::primary,
                {.state = true}};
    case Syntax::Kind::component: return around("", "." + syntax.text, Binding::primary);
    case Syntax::Kind::negate: return around("-", "", Binding::unary);
    case Syntax::Kind::logical_not: return around("!", "", Binding::unary);
    case Syntax::Kind::power:
    case Syntax::Kind::vector:
    case Syntax::Kind::call: return call(syntax, scope);
    default: return chain(syntax, scope);
    }
}

Code Printer::named(const Syntax& syntax, Scope scope) {
    const std::size_t index = syntax.symbol.index;
    switch (syntax.symbol.kind) {
    case Symbol::Kind::time: return {"t", Binding::primary, {.time = true}};
    case Symbol::Kind::pi: helpers_.pi = true; return {"math::pi"};
    case Symbol::Kind::argument: return scope.arguments[index];
    case Symbol::Kind::definition: return definition(index, scope);
    case Symbol::Kind::parameter:
        return {(scope.in_parameters ? "" : "p.") + names_.member(model_->parameters[index].name),
                Binding::primary,
                {.parameters = true}};
    case Symbol::Kind::contact:
        return {"s." + flags_[index].any.emplace(names_.derived(model_->contacts[index].name, "touching")),
                Binding::primary,
                {.state = true}};
    default: return {"s." + names_.member(model_->states[index].name), Binding::primary, {.state = true}};
    }
}

/// Operands keep their grouping, and so the order in which they round.
Code Printer::chain(const Syntax& syntax, Scope scope) {
    struct Operator {
        Binding binding;
        Binding operands;
        std::string_view sign;
        std::string_view inverse{};
    };
    const Operator chosen = [&]() -> Operator {
        switch (syntax.kind) {
        case Syntax::Kind::sum: return {Binding::sum, Binding::product, "+", "-"};
        case Syntax::Kind::product: return {Binding::product, Binding::unary, "*", "/"};
        case Syntax::Kind::logical_and: return {Binding::both, Binding::comparison, "&&"};
        case Syntax::Kind::logical_or: return {Binding::either, Binding::comparison, "||"};
        default: return {Binding::comparison, Binding::sum, syntax.text};
        }
    }();
    Code result{{}, chosen.binding};
    for (const Syntax& child : syntax.children) {
        const Code operand = code(child, scope);
        if (!result.text.empty())
            result.text += fmt::format(" {} ", child.inverse ? chosen.inverse : chosen.sign);
        result.text += operand.as(chosen.operands);
        result.reads |= operand.reads;
    }
    return result;
}

Code Printer::call(const Syntax& syntax, Scope scope) {
    std::vector<Code> arguments;
    arguments.reserve(syntax.children.size());
    for (const Syntax& child : syntax.children)
        arguments.push_back(code(child, scope));
    if (syntax.kind == Syntax::Kind::vector)
        return applied(type({arguments.size()}), arguments, "{}");
    if (syntax.kind == Syntax::Kind::power)
        return helper(model::power_in_cpp, arguments);
    switch (syntax.symbol.kind) {
    case Symbol::Kind::function: return invoke(function(syntax.symbol.index), arguments, scope);
    case Symbol::Kind::table:
        return applied(names_.free(model_->graph.table(syntax.symbol.index).name), arguments);
    default: return builtin(syntax, arguments);
    }
}

Code Printer::builtin(const Syntax& syntax, std::span<const Code> arguments) {
    const std::string& name = syntax.text;
    const Reads reads = applied("", arguments).reads;
    if (name == "touching")
        return arguments[0];
    if (name == "if") {
        return {fmt::format("{} ? {} : {}", arguments[0].as(Binding::either),
                            arguments[1].as(Binding::either), arguments[2].text),
                Binding::choice, reads};
    }
    type(syntax.shape); // the header then has it
    const std::string_view definition = model::builtin_in_cpp(name, syntax.children[0].shape.width);
    if (definition.empty()) {
        const std::string_view pattern =
            std::ranges::find(model::all_operations, name, &model::Operation::name)->cpp;
        return applied(pattern.substr(0, pattern.find('(')), arguments);
    }
    if (name != "min" && name != "max")
        return helper(definition, arguments);
    Code result = arguments[0];
    for (const Code& next : arguments.subspan(1))
        result = helper(definition, std::array{result, next});
    return result;
}

Code Printer::invoke(const Signature& signature, std::span<const Code> arguments, Scope scope) {
    std::vector<Code> all;
    for (const auto& [read, name] :
         {std::pair{signature.reads.parameters, scope.in_parameters ? "*this" : "p"},
          std::pair{signature.reads.time, "t"}, std::pair{signature.reads.state, "s"}}) {
        if (read)
            all.push_back({name, Binding::primary, signature.reads});
    }
    all.insert(all.end(), arguments.begin(), arguments.end());
    return applied(signature.name, all);
}

Printer::Signature Printer::write(const std::string& name, const Code& body, const std::string& result,
                                  const std::string& comment, std::vector<std::string> arguments) {
    for (const auto& [read, declaration] :
         {std::pair{body.reads.state, "const State& s"}, std::pair{body.reads.time, "Real t"},
          std::pair{body.reads.parameters, "const Parameters& p"}}) {
        if (read)
            arguments.insert(arguments.begin(), declaration);
    }
    const std::string head = fmt::format("inline {} {}({})", result, name, fmt::join(arguments, ", "));
    prototypes_ += head + ";\n";
    functions_ += fmt::format("{}{} {{\n{}}}\n\n",
                              comment.empty() ? "" : "/// " + comment_text(comment) + "\n", head, body.text);
    return {name, body.reads};
}

Printer::Signature Printer::write(const std::string& name, const model::Expression& expression,
                                  const std::string& comment, const model::Domain& domain) {
    const model::Shape shape = shape_of(expression);
    if (domain.axes.empty() && !needs_graph(expression))
        return write(name, returning(code(expression)), type(shape), comment, {});
    const auto [body, reads] = loop_body(*this, {expression.nodes, domain.axes}, type(shape), {});
    return write(name, {body, Binding::primary, reads}, type(shape, domain), comment, {});
}

Code Printer::define(const std::string& name, const model::Expression& expression, const std::string& unit,
                     const model::Domain& domain) {
    return invoke(write(name, expression, unit, domain), {}, {});
}

Code Printer::definition(std::size_t index, Scope scope) {
    if (!definitions_[index]) {
        const model::Definition& entry = model_->definitions[index];
        definitions_[index] = write(names_.free(entry.name), entry.value,
                                    model::si_unit(entry.unit.dimension).text, entry.domain);
    }
    return invoke(*definitions_[index], {}, scope);
}

const Printer::Signature& Printer::function(std::size_t index) {
    if (!user_functions_[index]) {
        const model::Function& entry = model_->functions[index];
        std::vector<Code> arguments;
        std::vector<std::string> declarations;
        for (std::size_t i = 0; i < entry.arguments.size(); ++i) {
            arguments.push_back({names_.free(entry.arguments[i])});
            declarations.push_back(fmt::format("{}{} {}",
                                               reads_argument(entry.body, i) ? "" : "[[maybe_unused]] ",
                                               type(entry.argument_shapes[i]), arguments.back().text));
        }
        user_functions_[index] = write(names_.free(entry.name), returning(code(entry.body, {arguments})),
                                       type(entry.body.shape), "", std::move(declarations));
    }
    return *user_functions_[index];
}

} // namespace stepwell::exporter
