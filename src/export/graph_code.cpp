#include "export/graph_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace stepwell::exporter {
namespace {

using model::Op;
using model::Symbol;
using model::Syntax;

/// With its arguments as {0}, {1} and {2}. A condition is 1 or 0, as in the graph.
std::string_view pattern_of(Op op) {
    static const std::map<Op, std::string_view> patterns{
        {Op::negate, "-{0}"},
        {Op::abs, "std::abs({0})"},
        {Op::floor, "std::floor({0})"},
        {Op::sqrt, "std::sqrt({0})"},
        {Op::cbrt, "std::cbrt({0})"},
        {Op::exp, "std::exp({0})"},
        {Op::log, "std::log({0})"},
        {Op::sin, "std::sin({0})"},
        {Op::cos, "std::cos({0})"},
        {Op::tan, "std::tan({0})"},
        {Op::asin, "std::asin({0})"},
        {Op::acos, "std::acos({0})"},
        {Op::atan, "std::atan({0})"},
        {Op::sinh, "std::sinh({0})"},
        {Op::cosh, "std::cosh({0})"},
        {Op::tanh, "std::tanh({0})"},
        {Op::asinh, "std::asinh({0})"},
        {Op::acosh, "std::acosh({0})"},
        {Op::atanh, "std::atanh({0})"},
        {Op::logical_not, "Real({0} == 0)"},
        {Op::add, "{0} + {1}"},
        {Op::subtract, "{0} - {1}"},
        {Op::multiply, "{0} * {1}"},
        {Op::divide, "{0} / {1}"},
        {Op::pow, "std::pow({0}, {1})"},
        {Op::atan2, "std::atan2({0}, {1})"},
        {Op::less, "Real({0} < {1})"},
        {Op::less_equal, "Real({0} <= {1})"},
        {Op::equal, "Real({0} == {1})"},
        {Op::logical_and, "Real({0} != 0 && {1} != 0)"},
        {Op::logical_or, "Real({0} != 0 || {1} != 0)"},
        {Op::select, "{0} != 0 ? {1} : {2}"},
    };
    return patterns.at(op);
}

/// Component `axis` of what a name stands for.
Code component(Printer& printer, Syntax::Kind kind, Symbol symbol, std::size_t width, std::size_t axis) {
    Code code = printer.code(Syntax{.kind = kind, .symbol = symbol});
    code.text += width == 1 ? "" : fmt::format(".{}", "xyz"[axis]);
    return code;
}

Code input_code(Printer& printer, const model::Node& node) {
    const model::Model& model = printer.model();
    if (node.op == Op::constant) {
        return {printer.number(node.value), std::signbit(node.value) ? Binding::unary : Binding::primary};
    }
    if (node.op == Op::time) {
        return {"t", Binding::primary, {.time = true}};
    }
    if (node.op == Op::touching) {
        const Code flag = component(printer, Syntax::Kind::name, {Symbol::Kind::contact, node.index}, 1, 0);
        return {"Real(" + flag.text + ")", Binding::primary, flag.reads};
    }
    if (node.op == Op::parameter) {
        const std::size_t owner = model.parameter_scalars[node.index].owner;
        return component(printer, Syntax::Kind::name, {Symbol::Kind::parameter, owner},
                         model.parameters[owner].width, node.index - model.parameters[owner].first);
    }
    const std::size_t column = (node.op == Op::held ? model.held : model.integrated)[node.index].column;
    const model::Group& group = model.groups[model.columns[column].group];
    return component(printer,
                     group.kind == model::Group::Kind::velocity ? Syntax::Kind::velocity : Syntax::Kind::name,
                     {Symbol::Kind::state, group.owner}, group.width, column - group.first);
}

} // namespace

GraphCode graph_code(Printer& printer, const model::Graph& graph, std::span<const model::NodeId> roots) {
    std::map<model::NodeId, std::string> texts;
    std::string lines;
    Reads reads;
    std::size_t locals = 0;
    for (const model::NodeId id : model::reachable(graph, roots)) {
        const model::Node& node = graph[id];
        const auto [a, b, c] = node.args;
        if (model::arity(node.op) == 0) {
            const Code code = input_code(printer, node);
            reads |= code.reads;
            texts[id] = code.as(Binding::primary);
        } else if (node.op != Op::table_segment) { // the header's tables find their own
            std::string value = fmt::format("Real(!std::isnan({}))", texts[a]);
            if (node.op == Op::table_slope) {
                throw model::InputError(
                    "an obstacle that a table moves can't be exported: write its path as a formula");
            }
            if (node.op == Op::table_value) {
                value = fmt::format("{}({})", printer.names().free(graph.table(node.index).name), texts[a]);
            } else if (node.op != Op::equal || a != b) {
                value = fmt::format(fmt::runtime(pattern_of(node.op)), texts[a], texts[b], texts[c]);
            }
            texts[id] = printer.names().derived("part", std::to_string(++locals));
            lines += fmt::format("            const Real {} = {};\n", texts[id], value);
        }
    }
    std::vector<std::string> results(roots.size());
    std::ranges::transform(roots, results.begin(), [&](model::NodeId id) { return texts[id]; });
    return {lines, results, reads};
}

std::string graph_reader(Printer& printer, const model::Graph& graph, std::span<const GraphValue> values) {
    std::vector<model::NodeId> roots(values.size());
    std::ranges::transform(values, roots.begin(), &GraphValue::node);
    auto [lines, results, reads] = graph_code(printer, graph, roots);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!values[i].function.empty()) {
            results[i] = fmt::format("{}({})", values[i].function, results[i]);
        }
    }
    const std::string result = results.size() == 1 ? results.front()
                                                   : fmt::format("std::array<double, {}>{{{}}}",
                                                                 results.size(), fmt::join(results, ", "));
    return fmt::format("reading({} {{\n{}            return {};\n        }})",
                       lambda_head(reads, "const State&"), lines, result);
}

} // namespace stepwell::exporter
