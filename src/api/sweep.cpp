#include "api/commands.hpp"

#include "api/automatic.hpp"
#include "api/choice_warnings.hpp"

namespace stepwell::api {
namespace {

/// A member that is refused for its own values merely fails. Settings that suit none are bad input.
void refuse_if_none_can_run(const Job& job) {
    const auto refusal_of = [&job](std::uint64_t member) {
        return engine::refusal(*job.compiled, job.settings, job.member(member).overrides);
    };
    const auto plain = engine::refusal(*job.compiled, job.settings, job.overrides);
    if (plain && refusal_of(0) == plain && refusal_of(job.plan.members() - 1) == plain)
        throw InputError(*plain);
}

/// Members carry no warnings, such as that of a trigger leaving zero the wrong way. Those arise in the first
/// step, so the two outermost members are asked.
void warn_as_run_would(const Job& job, std::vector<std::string>& warnings) {
    if (const auto loose = loose_tolerance_warning(job))
        warnings.push_back(*loose);
    for (const std::uint64_t member : {std::uint64_t{0}, job.plan.members() - 1}) {
        engine::Simulation run = job.member(member).start(job.settings);
        run.step();
        for (const std::string& warning : run.warnings())
            warnings.push_back(fmt::format("member {} ({}): {}", member, job.plan.describe(member), warning));
        if (!run.warnings().empty())
            return;
    }
}

void run_members(SweepResult& result, Workers workers, const SweepRecorders& recorders, const Host& host) {
    analysis::SweepTally& tally = result.tally;
    const auto keep = [&, width = result.sweep.layout.width()](std::span<const double> records) {
        tally.add(records);
        for (const auto& recorder : recorders)
            for (std::size_t i = 0; i < records.size(); i += width)
                recorder->add_record(records.subspan(i, width));
    };
    for (const auto& recorder : recorders)
        recorder->open(keep);
    const std::uint64_t first = tally.members;
    if (first > 0)
        host.note(fmt::format("resuming after {} member{}", first, first == 1 ? "" : "s"));

    const auto fold = [&](const analysis::Chunk& chunk) {
        if (tally.failed == 0)
            result.first_failure = chunk.first_failure;
        keep(chunk.records);
        for (const auto& recorder : recorders)
            recorder->add_rows(chunk.text);
    };
    const auto left = static_cast<double>(result.sweep.plan.members() - first);
    result.complete = analysis::run_chunks(result.sweep, *workers, first, fold, [&] {
        return host.go_on("sweeping", static_cast<double>(tally.members - first) / left);
    });
    result.threads = workers->threads();
    workers.reset();
    for (const auto& recorder : recorders)
        recorder->finish(result.complete);
}

} // namespace

SweepResult sweep(const Request& request, const Host& host, const SweepOutputs& outputs) {
    const Job job = resolve(request, Takes::first, host);
    if (job.plan.varied().empty())
        throw InputError(worded("sweep needs something to vary, such as <vary NAME=1..2:11> "
                                "(`<command check>` lists a scenario's parameters)"));
    refuse_if_none_can_run(job);
    job.require_whole_steps();
    SweepResult result{job, sweep_of(job, outputs.columns(*job.model))};
    analysis::Sweep& sweep = result.sweep;
    const SweepRecorders recorders = outputs.recorders ? outputs.recorders(sweep) : SweepRecorders();

    const unsigned threads = host.threads(job.threads);
    analysis::ConfirmedMembers sample; // alike in every process
    if (job.chooses_rtol)
        sample = analysis::choose_tolerance(sweep, threads, host.pulse("choosing a tolerance"));
    result.job.settings.rtol = sweep.settings.rtol;
    Workers workers = analysis::thread_workers(sweep, threads, [&](analysis::Chunk& chunk) {
        chunk.text = outputs.rows ? outputs.rows(sweep.layout, chunk) : "";
    });
    if (outputs.share)
        workers = outputs.share(sweep, std::move(workers));
    if (workers)
        run_members(result, std::move(workers), recorders, host);
    if (!result.complete)
        return result;
    if (job.confirms && outputs.confirm_statistics)
        result.bounds = analysis::bound_statistics(sweep, result.tally, std::move(sample), threads,
                                                   host.pulse("confirming"));
    warn_as_run_would(result.job, result.warnings);
    return result;
}

} // namespace stepwell::api
