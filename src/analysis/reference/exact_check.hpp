// Whether a scenario's `exact` is really the solution of its equations.
#pragma once

#include "analysis/problem.hpp"

#include <optional>
#include <string>

namespace stepwell::analysis {

/// What is wrong with the model's `exact` solutions from `settings.start` to `end`, if anything: they miss
/// the start, don't satisfy the equations, or stray from an accurate run (as a jump between two formulas
/// does). Every integrated state must have one, the problem no stops, and nothing may change the state before
/// `end`.
std::optional<std::string> fault_in_exact(const Problem& problem, const engine::Settings& settings,
                                          double end);

} // namespace stepwell::analysis
