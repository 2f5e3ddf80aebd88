#include "engine/loops/table_miss.hpp"

#include <cmath>

namespace stepwell::engine {

std::optional<TableMiss> find_table_miss(const model::Model& model, const model::Inputs& inputs) {
    const model::Graph& graph = model.graph;
    std::optional<TableMiss> miss;
    for (const model::NodeId id : model::reachable(graph, model::nodes_of(model.rates()))) {
        if (miss || graph[id].op != model::Op::table_value)
            continue;
        const model::Batch reads{{graph[id].args[0], id}, model::axes_of(graph, {&id, 1})};
        model::Walk(graph, {&reads, 1}).each(graph, inputs, [&](std::size_t, std::span<const double> read) {
            if (std::isnan(read[1]) && !std::isnan(read[0]))
                miss = {.table = &graph.table(graph[id].index), .at = read[0], .t = inputs.time};
            return !miss;
        });
    }
    return miss;
}

} // namespace stepwell::engine
