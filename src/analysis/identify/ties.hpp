// What would tell apart methods that explain the same file.
#pragma once

#include "analysis/identify/fit.hpp"

namespace stepwell::analysis {

/// A sentence on which larger step, or else which built-in example, would set `guess` apart from each of
/// `others`.
std::string tie_breakers(const Guess& guess, std::span<const MethodInfo* const> others,
                         const Evidence& evidence);

} // namespace stepwell::analysis
