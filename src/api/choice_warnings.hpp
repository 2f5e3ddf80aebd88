// Choices that are valid, but likely not what was meant.
#pragma once

#include "api/job.hpp"

namespace stepwell::api {

/// Such as a tolerance with rk4.
void warn_of_unused_settings(const Job& job, const Host& host);
void warn_of_long_step(const Job& job, const Host& host);
/// As in drag=0,1,0,2.
void warn_of_decimal_commas(const Job& job, const Host& host);

/// For `run` and `sweep`, which have no reference to show what so loose a tolerance does.
std::optional<std::string> loose_tolerance_warning(const Job& job);

} // namespace stepwell::api
