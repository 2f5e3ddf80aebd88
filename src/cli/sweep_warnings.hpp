// What a finished sweep says on standard error.
#pragma once

#include "analysis/sweep/sweep.hpp"
#include "analysis/sweep/tally.hpp"
#include "cli/job.hpp"

#include <string>

namespace stepwell::cli {

/// Members that failed, that stopped when others didn't, or whose results aren't finite.
void report_odd_members(const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                        const std::string& first_failure);
void warn_as_run_would(const Job& job);

} // namespace stepwell::cli
