#include "api/commands.hpp"

#include "analysis/rows.hpp"
#include "analysis/sampling.hpp"
#include "analysis/stability/stability.hpp"
#include "analysis/words.hpp"
#include "api/automatic.hpp"
#include "api/choice_warnings.hpp"
#include "platform/threads.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::api {
namespace {

using engine::RunStatus;

void check_run(const Job& job) {
    if (!job.whole_sweep && job.choices.has("vary"))
        throw InputError(worded("run does one member of a sweep: add <member 0>, or use <command sweep>"));
    const double most_rows = std::max(1e9, static_cast<double>(job.settings.max_steps));
    if (job.every && std::abs(job.settings.duration) / *job.every > most_rows)
        throw InputError(worded("a row every {} makes more than {:g} rows; raise <every> or <max-steps>",
                                analysis::interval(*job.every), most_rows));
    job.require_a_start({&job.settings, 1});
    job.require_whole_steps();
}

/// Returns the firings to report.
std::vector<engine::Firing> record(const Job& job, engine::Simulation& run, const RunRecorders& recorders,
                                   bool all_firings, const Host& host) {
    const bool can_fire = !run.firing_counts().empty();
    std::vector<engine::Firing> kept;
    const auto take_firings = [&] {
        std::vector<engine::Firing> fresh = run.take_firings();
        for (const auto& recorder : recorders)
            recorder->mark(fresh);
        for (engine::Firing& firing : fresh)
            if (all_firings || kept.size() <= analysis::confirmed_firings)
                kept.push_back(std::move(firing));
    };
    const auto keep = [&](bool at_row) {
        if (can_fire)
            take_firings();
        for (std::size_t i = 0; at_row && i < recorders.size(); ++i)
            recorders[i]->add(run);
    };
    const analysis::SaveAt save =
        recorders.empty() ? analysis::SaveAt{} : analysis::SaveAt{!job.every, job.every};
    analysis::sample(run, job.settings, save, keep,
                     [&](double fraction) { return host.go_on("running", fraction); });
    return kept;
}

double largest_state(const model::Model& model, std::span<const double> row) {
    double largest = 0;
    for (const model::ScalarStrip& strip : model.integrated.strips())
        for (const double end : analysis::extremes(row, {strip.column, strip.size(), 1}))
            largest = std::max(largest, std::abs(end));
    return largest;
}

/// Says why a fixed-step run failed or grew a hundredfold, if its step is to blame.
void explain_instability(RunResult& result) {
    const Job& job = result.job;
    const bool failed = result.run.status() == RunStatus::failed;
    const double at_start = largest_state(*job.model, result.first_row);
    const bool grew = largest_state(*job.model, result.run.row()) > 100 * (at_start > 0 ? at_start : 1);
    const auto why = grew || failed ? analysis::explain_blow_up(job, job.settings) : std::nullopt;
    if (why && failed)
        result.message += "; " + *why;
    else if (why)
        result.warnings.push_back("the run grew without bound: " + *why);
}

void confirm(RunResult& result, std::optional<analysis::Confirmation> known, const Host& host) {
    const analysis::RunToConfirm run{result.job, result.job.settings};
    const analysis::Confirmation& found = result.confirmation.emplace(
        known ? std::move(*known)
              : analysis::confirm({&run, 1}, host.threads(std::min(result.job.threads, 2U)),
                                  host.pulse("confirming"))
                    .front());
    std::ranges::copy(found.warnings, std::back_inserter(result.warnings));
    if (result.run.status() == RunStatus::failed && found.check_got_past && !found.out_of_steps)
        result.message += ". But a tighter run passes that point, so the cause may be this run's own error";
}

} // namespace

RunResult run(const Request& request, const Host& host, const RunOutputs& outputs) {
    Job job = resolve(request, Takes::first, host);
    check_run(job);
    const std::shared_ptr<void> limit =
        job.choices.has("threads") ? platform::limit_threads(job.threads) : nullptr;
    const RunRecorders recorders = outputs.recorders ? outputs.recorders(job) : RunRecorders();
    std::optional<analysis::Confirmation> known = choose_tolerance(job, host);

    RunResult result{job, job.start(job.settings)};
    const std::span<const double> start = result.run.row();
    result.first_row.assign(start.begin(), start.end());
    result.firings = record(job, result.run, recorders, outputs.all_firings, host);
    const bool unfinished = result.run.status() == RunStatus::running;
    const bool cancelled = unfinished || !host.go_on("running", 1);
    for (const auto& recorder : recorders)
        recorder->finish(result.run, cancelled);

    result.warnings = result.run.warnings();
    result.message = unfinished ? "interrupted at " + analysis::moment(*job.model, result.run.time(), 10)
                                : result.run.message();
    if (job.confirms && !unfinished)
        confirm(result, std::move(known), host);
    if (const auto loose = loose_tolerance_warning(job))
        result.warnings.push_back(*loose);
    if (!job.settings.error_controlled() && !cancelled)
        explain_instability(result);
    return result;
}

} // namespace stepwell::api
