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

/// Component `axis` of what a name stands for.
Code component(Printer& printer, Syntax::Kind kind, Symbol symbol, std::size_t width, std::size_t axis) {
    Code code = printer.code(Syntax{.kind = kind, .symbol = symbol});
    code.text += width == 1 ? "" : fmt::format(".{}", "xyz"[axis]);
    return code;
}

Code input_code(Printer& printer, const model::Node& node) {
    const model::Model& model = printer.model();
    if (node.op == Op::constant)
        return {printer.number(node.value), std::signbit(node.value) ? Binding::unary : Binding::primary};
    if (node.op == Op::time)
        return {"t", Binding::primary, {.time = true}};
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

GraphCode graph_code(Printer& printer, const model::Graph& graph, std::span<const model::NodeId> roots,
                     const std::string& state) {
    std::map<model::NodeId, std::string> texts;
    std::string lines;
    Reads reads;
    std::size_t locals = 0;
    for (const model::NodeId id : model::reachable(graph, roots)) {
        const model::Node& node = graph[id];
        const auto [a, b, c] = node.args;
        if (model::arity(node.op) == 0) {
            const Code code =
                node.op == Op::state && !state.empty() ? Code{state} : input_code(printer, node);
            reads |= code.reads;
            texts[id] = code.as(Binding::primary);
        } else if (node.op == Op::table_segment) { // the header's tables find their own
            texts[id] = texts[a];
        } else {
            const std::string_view pattern =
                node.op == Op::equal && a == b ? "Real(!std::isnan({0}))" : model::operation(node.op).cpp;
            const std::string table =
                model::reads_table(node.op) ? printer.names().free(graph.table(node.index).name) : "";
            const std::string value = fmt::format(fmt::runtime(pattern), texts[a], texts[b], texts[c], table);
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
    for (std::size_t i = 0; i < values.size(); ++i)
        if (!values[i].function.empty())
            results[i] = fmt::format("{}({})", values[i].function, results[i]);
    const std::string result = results.size() == 1 ? results.front()
                                                   : fmt::format("std::array<double, {}>{{{}}}",
                                                                 results.size(), fmt::join(results, ", "));
    return fmt::format("reading({} {{\n{}            return {};\n        }})",
                       lambda_head(reads, "const State&"), lines, result);
}

} // namespace stepwell::exporter
