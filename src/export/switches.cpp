#include "export/switches.hpp"

#include "export/graph_code.hpp"
#include "model/graph/narrows.hpp"
#include "model/graph/switches.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

using model::NodeId;

/// What changes sign at a switch.
GraphValue gap_value(Printer& printer, model::Graph& graph, NodeId origin) {
    const model::Node node = graph[origin];
    return {model::gap_of(graph, origin),
            model::reads_table(node.op)
                ? printer.names().free(graph.table(node.index).name) + ".between_knots"
                : ""};
}

} // namespace

std::vector<std::string> feature_handlers(Printer& printer, bool error_controlled) {
    const model::Model& model = printer.model();
    model::Graph graph = model.graph;
    std::vector<std::string> handlers;
    std::vector<NodeId> roots;
    if (error_controlled) {
        roots = model::nodes_of(model.rates());
        std::ranges::copy(model.contact_roots(), std::back_inserter(roots));
    }
    std::vector<GraphValue> gaps;
    for (const model::Switch& each : model::lock_switches(graph, roots).switches)
        if (!model::reduces(graph[each.origin].op)) // a min over a range only bends
            gaps.push_back(gap_value(printer, graph, each.origin));
    if (!gaps.empty()) {
        handlers.push_back(
            fmt::format("stepwell::crosses({}, stepwell::restart)", graph_reader(printer, graph, gaps)));
    }
    std::vector<NodeId> triggers;
    for (const model::Event& event : model.events)
        if (event.trigger <= model::Event::Trigger::becomes)
            triggers.push_back(event.values.front().node());
    std::vector<model::Narrow> narrows = model::find_narrows(graph, roots);
    std::ranges::copy(model::find_trigger_narrows(graph, triggers), std::back_inserter(narrows));
    for (const double width : {model::argument_width, 0.0}) {
        std::vector<GraphValue> quantities;
        for (const model::Narrow& narrow : narrows) {
            if (std::max(narrow.width, 0.0) == width) {
                quantities.push_back(narrow.width == model::any_change
                                         ? gap_value(printer, graph, narrow.node)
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
