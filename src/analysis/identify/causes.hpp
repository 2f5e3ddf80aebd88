// Why no method explains a file.
#pragma once

#include "analysis/identify/fit.hpp"

namespace stepwell::analysis {

/// One change that would make one of `guesses` fit, as a sentence: another parameter, start or step, damping
/// at each tick, or rows printed a step late. Of several, those with the roundest value.
std::optional<std::string> likely_cause(std::span<const Guess> guesses, const Evidence& evidence,
                                        const Pulse& pulse);

} // namespace stepwell::analysis
