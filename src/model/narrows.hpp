// The quantities in a model's expressions that can hide a narrow feature between the stages of a step.
#pragma once

#include "model/graph.hpp"

#include <span>
#include <vector>

namespace stepwell::model {

/// The argument of an exp or a tanh does all that it does within this of zero, or of its own peak.
inline constexpr double argument_width = 2;

/// As `stepwell::narrow` takes them.
struct Narrow {
    NodeId node = 0;
    double width = 0; ///< `argument_width`, or 0 for a divisor

    bool operator==(const Narrow&) const = default;
};

/// Those that `roots` read: the arguments of exp, of the hyperbolic functions and of atan, the bases of high
/// powers, and the divisors that can come near zero without reaching it, such as 1 + z^2. A plain distance is
/// none: its pull reaches far enough for error control to see it coming. It may add nodes to the graph.
std::vector<Narrow> find_narrows(Graph& graph, std::span<const NodeId> roots);

} // namespace stepwell::model
