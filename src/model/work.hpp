// What a model costs, for those who ration their work.
#pragma once

#include "model/model.hpp"

namespace stepwell::model {

/// About the operations of one evaluation.
inline double work_of(const Model& model) {
    const Graph& graph = model.graph;
    auto terms = static_cast<double>(graph.has_loops() ? model.columns.size() : 0);
    for (const Node& node : graph.nodes())
        terms += reduces(node.op) ? static_cast<double>(count_of(graph, graph.loop(node.index).axes)) : 0;
    return static_cast<double>(graph.size()) + (4 * terms);
}

} // namespace stepwell::model
