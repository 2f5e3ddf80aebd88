// How the implicit methods solve with a model's Jacobian, and what that costs.
#pragma once

#include <stepwell/control/sparse/pattern.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::engine {

/// The forces of contacts and constraints aren't in the graph, so they have no pattern, and their Jacobian is
/// dense.
inline constexpr std::size_t most_implicit_scalars_with_contacts = 2000;

struct SolverPlan {
    std::shared_ptr<const detail::SparsePlan> sparse; ///< null: dense
    /// Where each partial derivative goes in the sparse pattern; past its end for those by time.
    std::vector<std::uint32_t> places;
    /// Why no implicit method can run, to follow "rodas5p is implicit, and".
    std::optional<std::string> obstacle;
    /// Roughly how many explicit steps could be made in the time of an implicit one; 1 for a small model.
    double step_cost = 1;
};

} // namespace stepwell::engine
