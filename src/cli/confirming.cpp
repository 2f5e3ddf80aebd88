#include "cli/confirming.hpp"

#include "cli/console.hpp"
#include "cli/run_recorders.hpp"
#include "cli/thread_limit.hpp"

#include <algorithm>

namespace stepwell::cli {
namespace {

auto with_progress(const char* label, const auto& work) {
    Progress progress(label);
    return work([&progress](double fraction) { progress.update_or_throw(fraction); });
}

/// One for the run and one for its check.
unsigned threads_of_a_run(const Job& job) {
    return threads_within_limits(std::min(job.threads, 2U));
}

} // namespace

analysis::Sweep sweep_of(const Job& job, std::vector<std::size_t> columns) {
    return {.problem = problem_for(job),
            .settings = job.settings,
            .plan = job.plan,
            .layout = analysis::SweepLayout(*job.model, job.plan, std::move(columns)),
            .member_settings = job.member_settings};
}

std::optional<analysis::Confirmation> choose_tolerance(Job& job) {
    if (!job.chooses_rtol)
        return std::nullopt;
    if (job.whole_sweep) {
        analysis::Sweep sweep = sweep_of(*job.whole_sweep, {});
        choose_tolerance(job, sweep, threads_within_limits(job.threads));
        return std::nullopt;
    }
    const analysis::RunToConfirm run{problem_for(job), job.settings};
    analysis::Confirmed chosen = with_progress("choosing a tolerance", [&](const analysis::Pulse& pulse) {
        return analysis::choose_tolerance({&run, 1}, threads_of_a_run(job), pulse);
    });
    job.settings.rtol = chosen.rtol;
    return std::move(chosen.runs.front());
}

analysis::ConfirmedMembers choose_tolerance(Job& job, analysis::Sweep& sweep, unsigned threads) {
    if (!job.chooses_rtol)
        return {};
    analysis::ConfirmedMembers known =
        with_progress("choosing a tolerance", [&](const analysis::Pulse& pulse) {
            return analysis::choose_tolerance(sweep, threads, pulse);
        });
    job.settings.rtol = sweep.settings.rtol;
    return known;
}

analysis::Confirmation confirm_run(const Job& job) {
    const analysis::RunToConfirm run{problem_for(job), job.settings};
    return with_progress("confirming", [&](const analysis::Pulse& pulse) {
        return std::move(analysis::confirm({&run, 1}, threads_of_a_run(job), pulse).front());
    });
}

std::vector<analysis::BoundedStatistics> confirm_sweep(const analysis::Sweep& sweep,
                                                       const analysis::SweepTally& tally,
                                                       analysis::ConfirmedMembers known, unsigned threads) {
    return with_progress("confirming", [&](const analysis::Pulse& pulse) {
        return analysis::bound_statistics(sweep, tally, std::move(known), threads, pulse);
    });
}

} // namespace stepwell::cli
