// A small system that has the extreme modes of a large one.
#pragma once

#include "analysis/stability/modes.hpp"
#include "analysis/stability/sparse_matrix.hpp"

namespace stepwell::analysis {

/// Replaces the block's scalars by a few patterns of motion, and fills in its Jacobian and margin. `jacobian`
/// is over the block's scalars. Positions and velocities get the same patterns, so that x' = v still holds.
void project_on_extreme_modes(CoupledBlock& block, const SparseMatrix& jacobian, const Pulse& pulse);

} // namespace stepwell::analysis
