// What the texts of results share.
#pragma once

#include "analysis/words.hpp"
#include "report/format.hpp"
#include "report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::report {

/// "0.1 s", "rtol 1e-8"
std::string pace_text(const engine::Settings& settings, const model::Model& model);
/// "rk4, step 0.1 s"
std::string legend_text(std::string_view method, const engine::Settings& settings, const model::Model& model);
/// "104.109 px"; "< 2e-12 px" if the reference can't tell it from its own error; "unknown".
std::string error_text(double value, double doubt, const model::Unit& unit, int digits = 4);

/// The groups of the states that aren't held.
std::vector<std::size_t> moving_states(const model::Model& model);
/// "Reference: the exact solution.", with its own error if it is numerical.
std::string reference_text(const analysis::Truth& truth, const model::Model& model);

} // namespace stepwell::report
