#include "model/method/update.hpp"

namespace stepwell::model {

void Update::compute_factors(double t, double h, std::span<double> values) const {
    for (const NodeId id : order) {
        const Node& node = graph[id];
        const auto [a, b, c] = node.args;
        switch (node.op) {
        case Op::parameter: break;
        case Op::time: values[id] = t; break;
        case Op::state: values[id] = h; break;
        case Op::constant: values[id] = node.value; break;
        default: values[id] = compute(graph, node, values[a], values[b], values[c]);
        }
    }
}

} // namespace stepwell::model
