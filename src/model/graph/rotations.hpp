// Quaternions (w, x, y, z) and rigid bodies, as nodes.
#pragma once

#include "model/graph/graph.hpp"

#include <array>
#include <span>

namespace stepwell::model {

using Nodes = std::span<const NodeId>;

/// The axis may have any length.
std::array<NodeId, 4> rotation_about(Graph& graph, Nodes axis, NodeId angle);
std::array<NodeId, 3> rotated(Graph& graph, Nodes q, Nodes vector, bool backward);
using Edge = std::array<std::array<NodeId, 3>, 2>;
/// Its twelve edges, and a cross on its top, which shows which way up it is.
std::vector<Edge> box_edges(Graph& graph, Nodes centre, Nodes size, Nodes q);
/// q omega / 2
std::vector<NodeId> turning_rate(Graph& graph, Nodes q, Nodes omega);
/// Euler's equations: (torque - omega x inertia omega) / inertia.
std::vector<NodeId> angular_acceleration(Graph& graph, Nodes omega, Nodes inertia, Nodes torque);

} // namespace stepwell::model
