// Confirming a job's results, with progress. Each throws `Interrupted` after Ctrl-C.
#pragma once

#include "analysis/sweep/confirm.hpp"
#include "cli/job.hpp"

#include <optional>

namespace stepwell::cli {

/// The job's members, reported by these columns.
analysis::Sweep sweep_of(const Job& job, std::vector<std::size_t> columns);

/// If the job leaves its tolerance open, sets it. Gives the run's confirmation, if that came with it.
std::optional<analysis::Confirmation> choose_tolerance(Job& job);
/// The same for a sweep, with the confirmations of the members that it was chosen by.
analysis::ConfirmedMembers choose_tolerance(Job& job, analysis::Sweep& sweep, unsigned threads);

analysis::Confirmation confirm_run(const Job& job);
std::vector<analysis::BoundedStatistics> confirm_sweep(const analysis::Sweep& sweep,
                                                       const analysis::SweepTally& tally,
                                                       analysis::ConfirmedMembers known, unsigned threads);

} // namespace stepwell::cli
