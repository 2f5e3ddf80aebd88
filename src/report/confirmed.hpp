// Confirmed numbers, for people.
#pragma once

#include "analysis/reference/digits.hpp"

#include <string>

namespace stepwell::report {

/// Only the right digits, up to `most`: "6.93346", "2.0e3", "0.000" for next to nothing, or "unknown".
std::string right_digits_text(const analysis::Bounded& number, int most);

} // namespace stepwell::report
