#include "api/automatic.hpp"

#include <algorithm>

namespace stepwell::api {

analysis::Sweep sweep_of(const Job& job, std::vector<std::size_t> columns) {
    return {.problem = job,
            .settings = job.settings,
            .plan = job.plan,
            .layout = analysis::SweepLayout(*job.model, job.plan, std::move(columns)),
            .member_settings = job.member_settings};
}

std::optional<analysis::Confirmation> choose_tolerance(Job& job, const Host& host) {
    if (!job.chooses_rtol)
        return std::nullopt;
    const analysis::Pulse pulse = host.pulse("choosing a tolerance");
    if (job.whole_sweep) {
        analysis::Sweep sweep = sweep_of(*job.whole_sweep, {});
        analysis::choose_tolerance(sweep, host.threads(job.threads), pulse);
        job.settings.rtol = sweep.settings.rtol;
        return std::nullopt;
    }
    const analysis::RunToConfirm run{job, job.settings};
    analysis::Confirmed chosen =
        analysis::choose_tolerance({&run, 1}, host.threads(std::min(job.threads, 2U)), pulse);
    job.settings.rtol = chosen.rtol;
    return std::move(chosen.runs.front());
}

const MethodInfo& automatic_method(const Job& job, const Host& host, std::uint64_t most_steps) {
    engine::Simulation trial(job.compiled, job.settings, job.overrides);
    const analysis::Pulse pulse = host.pulse("choosing a method");
    while (trial.steps() < most_steps && !trial.switched_at() &&
           trial.status() == engine::RunStatus::running) {
        trial.step(16);
        trial.take_firings();
        pulse(-1);
    }
    return trial.method();
}

} // namespace stepwell::api
