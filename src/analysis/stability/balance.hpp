// Takes the units out of a large Jacobian.
#pragma once

#include "analysis/stability/sparse_matrix.hpp"

namespace stepwell::analysis {

/// Scales s for which the entries a(i, j) s[j] / s[i] are as symmetric in size as can be.
std::vector<double> balancing_scales(const SparseMatrix& a);

} // namespace stepwell::analysis
