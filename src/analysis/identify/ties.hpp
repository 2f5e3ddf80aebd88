// What would tell apart methods that explain the same file.
#pragma once

#include "analysis/identify/fit.hpp"

namespace stepwell::analysis {

/// "a, b or c", or of many "a, b, c, d, e or 7 more".
std::string some_names(std::span<const MethodInfo* const> methods, std::string_view conjunction);

/// A sentence on which larger step, or else which built-in example, would set `guess` apart from each of
/// `others`.
std::string tie_breakers(const Guess& guess, std::span<const Guess> others, const Evidence& evidence);

} // namespace stepwell::analysis
