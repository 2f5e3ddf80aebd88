// A twin of a problem that rounds otherwise, to show the digits that its formulas lose to cancellation.
#pragma once

#include "analysis/problem.hpp"

namespace stepwell::analysis {

/// In its rates and outputs, each computed term of a sum is off by a few roundings. Any two runs of the
/// problem itself make the same error in 1 - sqrt(1 - v^2) while v stays put, and so can't show it. What a
/// switch compares is left alone, and so is a model with contacts, whose rests are exact.
Problem with_nudged_terms(const Problem& problem);

} // namespace stepwell::analysis
