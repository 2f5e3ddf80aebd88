// Confirmed numbers, for people and for scripts.
#pragma once

#include "analysis/reference/confirmation.hpp"
#include "report/json.hpp"

#include <string>

namespace stepwell::report {

/// Only the right digits, up to `most`: "6.93346", "2.0e3", "0.000" for next to nothing, or "unknown".
std::string right_digits_text(const analysis::Bounded& number, int most);

/// Adds `error` and `trusted_until` to a run's JSON.
void add_confirmation(Json& json, const model::Model& model, const analysis::Confirmation& confirmation);

} // namespace stepwell::report
