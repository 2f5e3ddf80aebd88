// The largest stable step of a method, from its own one-step map on the model linearised along the path.
#pragma once

#include "analysis/problem.hpp"
#include "engine/simulation.hpp"

#include <optional>
#include <string>

namespace stepwell::analysis {

/// For a fixed-step run that failed or grew without bound: "a step of 16.7 ms (60 Hz) is above this method's
/// limit of 13.8 ms, set by x". Nothing if the step is within the limit or the limit can't be found. It does
/// bounded work and never throws.
std::optional<std::string> explain_blow_up(const Problem& problem, const engine::Settings& settings);

} // namespace stepwell::analysis
