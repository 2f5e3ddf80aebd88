#include "export/switches.hpp"

#include "engine/switches.hpp"
#include "export/graph_code.hpp"
#include "model/graph/narrows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace stepwell::exporter {
namespace {

using model::NodeId;
using model::Op;

/// What changes sign at a switch.
GraphValue gap_of(Printer& printer, model::Graph& graph, NodeId origin) {
    const model::Node node = graph[origin];
    const NodeId a = node.args[0];
    switch (node.op) {
    case Op::abs: return {a};
    case Op::floor: return {graph.apply(Op::sin, graph.multiply(graph.constant(std::numbers::pi), a))};
    case Op::table_segment: return {a, printer.names().free(graph.table(node.index).name) + ".between_knots"};
    default: return {graph.subtract(a, node.args[1])};
    }
}

/// The nodes whose jumps and narrow features bear on the motion.
std::vector<NodeId> motion_roots(const model::Model& model) {
    std::vector<NodeId> roots;
    roots.reserve(model.integrated.size());
    for (const model::Scalar& scalar : model.integrated) {
        roots.push_back(scalar.rate);
    }
    for (const model::Contact& contact : model.contacts) {
        if (contact.when) {
            roots.push_back(contact.when->node());
        }
        if (!contact.path.empty()) {
            roots.insert(roots.end(), contact.first.nodes.begin(), contact.first.nodes.end());
        }
    }
    return roots;
}

} // namespace

std::vector<std::string> feature_handlers(Printer& printer, bool error_controlled) {
    const model::Model& model = printer.model();
    model::Graph graph = model.graph;
    std::vector<std::string> handlers;
    const std::vector<NodeId> roots = error_controlled ? motion_roots(model) : std::vector<NodeId>{};
    std::vector<GraphValue> gaps;
    for (const engine::Switch& each : engine::lock_switches(graph, roots).switches) {
        gaps.push_back(gap_of(printer, graph, each.origin));
    }
    if (!gaps.empty()) {
        handlers.push_back(
            fmt::format("stepwell::crosses({}, stepwell::restart)", graph_reader(printer, graph, gaps)));
    }
    std::vector<NodeId> triggers;
    for (const model::Event& event : model.events) {
        if (event.trigger <= model::Event::Trigger::becomes) {
            triggers.push_back(event.values.front().node());
        }
    }
    std::vector<model::Narrow> narrows = model::find_narrows(graph, roots);
    std::ranges::copy(model::find_trigger_narrows(graph, triggers), std::back_inserter(narrows));
    for (const double width : {model::argument_width, 0.0}) {
        std::vector<GraphValue> quantities;
        for (const model::Narrow& narrow : narrows) {
            if (std::max(narrow.width, 0.0) == width) {
                quantities.push_back(narrow.width == model::any_change ? gap_of(printer, graph, narrow.node)
                                                                       : GraphValue{narrow.node});
            }
        }
        if (!quantities.empty()) {
            handlers.push_back(
                fmt::format("stepwell::narrow({}, {})", graph_reader(printer, graph, quantities), width));
        }
    }
    return handlers;
}

} // namespace stepwell::exporter
