// Options that are valid, but likely not what was meant.
#pragma once

#include "cli/command.hpp"
#include "cli/job.hpp"

#include <optional>
#include <string>

namespace stepwell::cli {

/// Such as --rtol with rk4. Throws `model::InputError` for --fixed with no method.
void warn_of_unused_settings(const Arguments& arguments, const Job& job);
void warn_of_long_step(const Arguments& arguments, const Job& job);
/// As in --vary drag=0,1,0,2.
void warn_of_decimal_commas(const Arguments& arguments, const Job& job);

/// For `run` and `sweep`, which have no reference to show what so loose a tolerance does.
std::optional<std::string> loose_tolerance_warning(const Job& job);

} // namespace stepwell::cli
