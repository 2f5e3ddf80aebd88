// Nodes of the model's graph as C++: loops, and the triggers and paths that Stepwell derives.
#pragma once

#include "export/printer.hpp"

#include <span>
#include <string>
#include <vector>

namespace stepwell::exporter {

/// A term of the result: a node, or a call of `function` with it. If it reads indices, one for each element.
struct GraphValue {
    model::NodeId node = 0;
    std::string function{};
};

/// Statements that work out some nodes, and an expression for each of those.
struct GraphCode {
    std::string lines;
    std::vector<std::string> results;
    Reads reads;
};
/// `state`, if given, is the text of the graph's one state, which is then not the model's.
GraphCode graph_code(Printer& printer, const model::Graph& graph, std::span<const model::NodeId> roots,
                     const std::string& state = {}, std::size_t indent = 3);

/// The body of a function that gives the nodes as a `type`, or a vector of those for each element of the
/// axes.
std::pair<std::string, Reads> loop_body(Printer& printer, const model::Batch& batch, const std::string& type,
                                        Scope scope);

/// A function of the run's variables, as `reading` makes one. It gives the value, or an array of several.
std::string graph_reader(Printer& printer, const model::Graph& graph, std::span<const GraphValue> values);

} // namespace stepwell::exporter
