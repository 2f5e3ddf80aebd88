// Which of a model's many states a table of errors should show.
#pragma once

#include "analysis/compare/reference_pass.hpp"

#include <span>
#include <vector>

namespace stepwell::analysis {

/// The `count` of `groups` with the largest errors, in the model's order, and more if a run's error would
/// otherwise look less than half its size. `runs` has each run's error in every group of the model. Errors in
/// different dimensions are compared as fractions of the largest motion in each.
std::vector<std::size_t> worst_groups(const model::Model& model, const Truth& truth,
                                      std::vector<std::size_t> groups,
                                      std::span<const std::vector<double>> runs, std::size_t count);

} // namespace stepwell::analysis
