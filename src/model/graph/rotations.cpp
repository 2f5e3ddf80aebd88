#include "model/graph/rotations.hpp"

namespace stepwell::model {
namespace {

std::array<NodeId, 3> by_axis(const auto& make) {
    return {make(0U), make(1U), make(2U)};
}

std::array<NodeId, 3> crossed(Graph& graph, Nodes a, Nodes b) {
    return by_axis([&](std::size_t i) {
        const NodeId forward = graph.multiply(a[(i + 1) % 3], b[(i + 2) % 3]);
        return graph.subtract(forward, graph.multiply(a[(i + 2) % 3], b[(i + 1) % 3]));
    });
}

} // namespace

std::array<NodeId, 4> rotation_about(Graph& graph, Nodes axis, NodeId angle) {
    const NodeId half = graph.multiply(graph.constant(0.5), angle);
    const NodeId length = graph.apply(Op::sqrt, graph.dot(axis, axis));
    const NodeId scale = graph.divide(graph.apply(Op::sin, half), length);
    const auto [x, y, z] = by_axis([&](std::size_t i) { return graph.multiply(scale, axis[i]); });
    return {graph.apply(Op::cos, half), x, y, z};
}

std::array<NodeId, 3> rotated(Graph& graph, Nodes q, Nodes vector, bool backward) {
    // v + w t + u x t with t = 2 u x v; -w gives the inverse rotation.
    const NodeId w = backward ? graph.negate(q[0]) : q[0];
    const std::array once = crossed(graph, q.subspan(1), vector);
    const std::array twice = by_axis([&](std::size_t i) { return graph.add(once[i], once[i]); });
    const std::array again = crossed(graph, q.subspan(1), twice);
    return by_axis([&](std::size_t i) {
        return graph.add(vector[i], graph.add(graph.multiply(w, twice[i]), again[i]));
    });
}

std::vector<Edge> box_edges(Graph& graph, Nodes centre, Nodes size, Nodes q) {
    const auto corner = [&](unsigned bits) {
        const std::array own = by_axis(
            [&](std::size_t i) { return graph.multiply(graph.constant(((bits >> i) & 1U) - 0.5), size[i]); });
        const std::array turned = rotated(graph, q, own, false);
        return by_axis([&](std::size_t i) { return graph.add(centre[i], turned[i]); });
    };
    std::vector<Edge> edges{{corner(4), corner(7)}, {corner(5), corner(6)}};
    for (unsigned bits = 0; bits < 8; ++bits)
        for (const unsigned axis : {1U, 2U, 4U})
            if ((bits & axis) == 0)
                edges.push_back({corner(bits), corner(bits | axis)});
    return edges;
}

std::vector<NodeId> turning_rate(Graph& graph, Nodes q, Nodes omega) {
    const std::array half =
        by_axis([&](std::size_t i) { return graph.multiply(graph.constant(0.5), omega[i]); });
    const std::array across = crossed(graph, q.subspan(1), half);
    const auto [x, y, z] =
        by_axis([&](std::size_t i) { return graph.add(graph.multiply(q[0], half[i]), across[i]); });
    return {graph.negate(graph.dot(q.subspan(1), half)), x, y, z};
}

std::vector<NodeId> angular_acceleration(Graph& graph, Nodes omega, Nodes inertia, Nodes torque) {
    const std::array momentum = by_axis([&](std::size_t i) { return graph.multiply(inertia[i], omega[i]); });
    const std::array gyroscopic = crossed(graph, omega, momentum);
    const auto [x, y, z] = by_axis(
        [&](std::size_t i) { return graph.divide(graph.subtract(torque[i], gyroscopic[i]), inertia[i]); });
    return {x, y, z};
}

} // namespace stepwell::model
