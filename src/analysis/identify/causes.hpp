// Why no method explains a file.
#pragma once

#include "analysis/identify/fit.hpp"

namespace stepwell::analysis {

/// One change that would make one of `guesses` fit, as a sentence: another parameter, start or step, damping
/// at each tick, or rows printed a step late. Of several, those with the roundest value.
std::optional<std::string> likely_cause(std::span<const Guess> guesses, const Evidence& evidence,
                                        const Pulse& pulse);

/// The event or contact that changes the state between `row` and the one before, if one does.
std::optional<std::string> jump_before(const Guess& guess, const Evidence& evidence, std::size_t row);

/// A sentence, if the first row should be the start and isn't.
std::optional<std::string> other_start(const Guess& guess, const Evidence& evidence);

} // namespace stepwell::analysis
