// The quantities in a model's expressions that can hide a narrow feature between the stages of a step.
#pragma once

#include "model/graph/graph.hpp"

#include <span>
#include <vector>

namespace stepwell::model {

/// The argument of an exp or a tanh does all that it does within this of zero, or of its own peak.
inline constexpr double argument_width = 2;

/// The width of a floor or of a table's segment, which may not change at all within a window.
inline constexpr double any_change = -1;

/// As `stepwell::narrow` takes them.
struct Narrow {
    NodeId node = 0;
    double width = 0;      ///< `argument_width`, `any_change`, or 0 for a divisor or the gap of a switch
    std::size_t count = 1; ///< of the elements of the axes that it reads

    bool operator==(const Narrow&) const = default;
};

/// Those that `roots` read: the arguments of exp, of the hyperbolic functions and of atan, the bases of high
/// powers, and the divisors that can come near zero unannounced, such as 1 + z^2 or r^6. The distance in an
/// inverse-square force is none: its pull reaches far enough for error control to see it coming. It may add
/// nodes to the graph.
std::vector<Narrow> find_narrows(Graph& graph, std::span<const NodeId> roots);
/// The same for triggers, whose switches count too: nothing else shows the search what lies between two.
std::vector<Narrow> find_trigger_narrows(Graph& graph, std::span<const NodeId> triggers);

} // namespace stepwell::model
