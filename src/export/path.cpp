#include "export/path.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

namespace stepwell::exporter {
namespace {

using model::Op;

constexpr auto operation_patterns = std::to_array<std::pair<Op, std::string_view>>({
    {Op::time, "t"},
    {Op::negate, "-n{}"},
    {Op::abs, "std::abs(n{})"},
    {Op::floor, "std::floor(n{})"},
    {Op::sqrt, "std::sqrt(n{})"},
    {Op::cbrt, "std::cbrt(n{})"},
    {Op::exp, "std::exp(n{})"},
    {Op::log, "std::log(n{})"},
    {Op::sin, "std::sin(n{})"},
    {Op::cos, "std::cos(n{})"},
    {Op::tan, "std::tan(n{})"},
    {Op::asin, "std::asin(n{})"},
    {Op::acos, "std::acos(n{})"},
    {Op::atan, "std::atan(n{})"},
    {Op::sinh, "std::sinh(n{})"},
    {Op::cosh, "std::cosh(n{})"},
    {Op::tanh, "std::tanh(n{})"},
    {Op::asinh, "std::asinh(n{})"},
    {Op::acosh, "std::acosh(n{})"},
    {Op::atanh, "std::atanh(n{})"},
    {Op::logical_not, "n{} == 0"},
    {Op::add, "n{} + n{}"},
    {Op::subtract, "n{} - n{}"},
    {Op::multiply, "n{} * n{}"},
    {Op::divide, "n{} / n{}"},
    {Op::pow, "std::pow(n{}, n{})"},
    {Op::atan2, "std::atan2(n{}, n{})"},
    {Op::less, "n{} < n{}"},
    {Op::less_equal, "n{} <= n{}"},
    {Op::equal, "n{} - n{} == 0"},
    {Op::logical_and, "n{} != 0 && n{} != 0"},
    {Op::logical_or, "n{} != 0 || n{} != 0"},
    {Op::select, "n{} != 0 ? n{} : n{}"},
});

std::string node_text(Printer& printer, const model::Contact& contact, const model::Node& node) {
    const model::Model& model = printer.model();
    if (node.op == Op::constant) {
        return printer.number(node.value);
    }
    if (node.op == Op::parameter) {
        const model::Parameter& owner = model.parameters[model.parameter_scalars[node.index].owner];
        return fmt::format("p.{}{}", printer.names().member(owner.name),
                           owner.width == 1 ? "" : std::array{".x", ".y", ".z"}.at(node.index - owner.first));
    }
    const auto* found =
        std::ranges::find(operation_patterns, node.op, &std::pair<Op, std::string_view>::first);
    if (found == operation_patterns.end()) {
        throw model::InputError(
            fmt::format("{} can't be exported, as a table moves its obstacle: write the path as a formula",
                        contact.name));
    }
    return fmt::format(fmt::runtime(found->second), node.args[0], node.args[1], node.args[2]);
}

} // namespace

std::string path_function(Printer& printer, const model::Contact& contact) {
    const model::Graph& graph = printer.model().graph;
    std::string lines;
    for (const model::NodeId id : model::reachable(graph, contact.path)) {
        lines += fmt::format("                    const Real n{} = {};\n", id,
                             node_text(printer, contact, graph[id]));
    }
    const std::size_t width = contact.first.nodes.size();
    const auto part = [&](std::size_t which) {
        return fmt::format("{}{{n{}}}", printer.type(contact.first.syntax.shape),
                           fmt::join(std::span(contact.path).subspan(which * width, width), ", n"));
    };
    return fmt::format("[=](double time) {{\n"
                       "                const auto at = [&](Real t) {{\n{}"
                       "                    return std::array{{{}, {}, {}}};\n"
                       "                }};\n"
                       "                const auto now = at(Real(time));\n"
                       "                return std::array{{now[0] - at(0)[0], now[1], now[2]}};\n"
                       "            }}",
                       lines, part(0), part(1), part(2));
}

} // namespace stepwell::exporter
