// The method and the tolerance that a job leaves open.
#pragma once

#include "analysis/sweep/confirm.hpp"
#include "api/job.hpp"

namespace stepwell::api {

/// The job's members, reported by these columns.
analysis::Sweep sweep_of(const Job& job, std::vector<std::size_t> columns);

/// If the job leaves its tolerance open, sets it. Gives the run's confirmation, if that came with it.
std::optional<analysis::Confirmation> choose_tolerance(Job& job, const Host& host);

/// The method that an automatic run ends on, or has after `most_steps`: a stiff model gets an implicit one.
const MethodInfo& automatic_method(const Job& job, const Host& host, std::uint64_t most_steps = UINT64_MAX);

} // namespace stepwell::api
