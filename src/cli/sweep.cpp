// stepwell sweep: an ensemble over parameter values.
#include "analysis/sweep/sweep.hpp"
#include "cli/cluster.hpp"
#include "cli/confirming.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "cli/outputs.hpp"
#include "cli/run_recorders.hpp"
#include "cli/sweep_file.hpp"
#include "cli/sweep_warnings.hpp"
#include "cli/thread_limit.hpp"
#include "draw/sweep_plot.hpp"
#include "engine/interpreter/simd.hpp"
#include "model/model.hpp"
#include "model/suggestions.hpp"
#include "report/format.hpp"
#include "report/sweep_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace stepwell::cli {
namespace {

using analysis::Sweep;
using analysis::SweepLayout;
using analysis::SweepTally;

/// The file's `columns` are a run's, so only the command line's count here.
std::vector<std::size_t> swept_columns(const Arguments& arguments, const Job& job) {
    using Kind = report::RunColumns::Kind;
    const report::RunColumns picked(*job.model,
                                    arguments.has("columns") ? job.columns : std::vector<std::string>());
    if (picked.need_reference())
        throw model::InputError(
            "--columns: a sweep has no reference; for errors use stepwell compare --vary");
    std::vector<std::size_t> columns;
    for (const report::RunColumns::Pick& pick : picked.picks())
        if (pick.kind == Kind::value)
            columns.push_back(pick.first);
    return columns;
}

/// A member that is refused for its own values merely fails. Settings that suit none are bad input.
void refuse_if_none_can_run(const Job& job) {
    const auto refusal_of = [&job](std::uint64_t member) {
        return engine::refusal(*job.compiled, job.settings, job.overrides_for(member));
    };
    const auto plain = engine::refusal(*job.compiled, job.settings, job.overrides);
    if (plain && refusal_of(0) == plain && refusal_of(job.plan.members() - 1) == plain)
        throw model::InputError(*plain);
}

Sweep sweep_for(const Arguments& arguments, const Job& job) {
    if (job.plan.varied().empty())
        throw model::InputError("sweep needs something to vary, such as --vary NAME=1..2:11 "
                                "(`stepwell check` lists a scenario's parameters)");
    refuse_if_none_can_run(job);
    return sweep_of(job, swept_columns(arguments, job));
}

/// One field against what is varied.
class OutcomePlot {
public:
    OutcomePlot(const Sweep& sweep, const std::string& which)
        : field_(find_field(sweep.layout, which)), varied_(sweep.plan.varied().size()),
          plot_(outcome_axis(sweep.layout), varied_axes(sweep.plan),
                std::ranges::any_of(sweep.plan.varied(), &analysis::Varied::sampled)) {}

    void add(std::span<const double> record) {
        const bool failed = SweepLayout::status(record) == engine::RunStatus::failed;
        plot_.add(record.subspan(SweepLayout::first_varied, varied_),
                  failed ? std::numeric_limits<double>::quiet_NaN() : record[field_]);
    }
    [[nodiscard]] draw::Figure figure(const std::string& title) const { return plot_.figure(title); }

private:
    static std::size_t find_field(const SweepLayout& layout, const std::string& which) {
        const analysis::SweepBlock& end = layout.blocks().front();
        if (which.empty())
            return end.width > 1 ? end.first + 1 : end.first;
        std::vector<std::string_view> names;
        for (std::size_t i = end.first; i < layout.width(); ++i)
            if (names.emplace_back(layout.fields()[i].name) == which)
                return i;
        throw model::InputError(fmt::format("--which: the sweep has no result called {}{}",
                                            model::in_quotes(which), model::did_you_mean(which, names)));
    }

    [[nodiscard]] draw::Axis outcome_axis(const SweepLayout& layout) const {
        const analysis::SweepField& field = layout.fields()[field_];
        return {.name = field.name == field.key ? "final " + field.name : field.name, .unit = field.unit};
    }

    static std::vector<draw::Axis> varied_axes(const analysis::SweepPlan& plan) {
        std::vector<draw::Axis> axes;
        axes.reserve(plan.varied().size());
        for (const analysis::Varied& varied : plan.varied())
            axes.push_back({.name = varied.name, .unit = varied.unit});
        return axes;
    }

    std::size_t field_;
    std::size_t varied_;
    draw::SweepPlot plot_;
};

/// Where the members go, in order: the statistics, the rows and the plot.
class SweepResults {
public:
    /// Refuses bad input, and touches nothing.
    SweepResults(const Sweep& sweep, const Job& job, const Outputs& outputs, bool resume)
        : sweep_(sweep), outputs_(outputs), tally_(sweep.layout) {
        if (outputs.plot)
            plot_.emplace(sweep, outputs.which);
        if (outputs.csv && !report::is_stream(*outputs.csv))
            file_.emplace(*outputs.csv, sweep, resume, job.inputs);
        else if (resume)
            throw model::InputError("--resume finishes a file, so it needs -o FILE");
    }

    void open() {
        if (file_) {
            file_->open([this](std::span<const double> record) { add_member(record); });
        } else if (outputs_.csv) {
            stream_.emplace(*outputs_.csv);
            stream_->write(report::sweep_header(sweep_.layout));
        }
    }

    void add(const analysis::Chunk& chunk) {
        if (tally_.failed == 0)
            first_failure_ = chunk.first_failure;
        const std::size_t width = sweep_.layout.width();
        for (std::size_t i = 0; i < chunk.members.count; ++i)
            add_member(std::span(chunk.records).subspan(i * width, width));
        if (file_)
            file_->append(chunk.text);
        if (stream_)
            stream_->write(chunk.text);
    }

    void finish(bool complete) {
        if (file_)
            file_->commit(complete);
        if (stream_)
            stream_->commit();
        if (plot_ && complete)
            outputs_.write_plot(plot_->figure(sweep_.problem.model->title));
    }

    [[nodiscard]] const SweepTally& tally() const { return tally_; }
    [[nodiscard]] bool resumable() const { return file_.has_value(); }
    /// Empty if that member's row was kept from before.
    [[nodiscard]] const std::string& first_failure() const { return first_failure_; }

private:
    void add_member(std::span<const double> record) {
        tally_.add(record);
        if (plot_)
            plot_->add(record);
    }

    const Sweep& sweep_;
    const Outputs& outputs_;
    SweepTally tally_;
    std::string first_failure_;
    std::optional<OutcomePlot> plot_;
    std::optional<SweepFile> file_;
    std::optional<report::OutputFile> stream_;
};

std::string sweep_method(const Job& job) {
    if (job.settings.method == nullptr)
        return fmt::format(
            "method chosen automatically ({}, then rodas5p for a member that proves stiff), rtol {}",
            engine::Simulation(job.compiled, job.settings, job.overrides).method().name,
            report::number(job.settings.rtol));
    return describe_settings(job, *job.settings.method);
}

std::string sweep_text(const Job& job, const Sweep& sweep, const SweepTally& tally,
                       report::SweepBounds bounds, const std::string& workers) {
    const std::string how = analysis::runs_in_lanes(sweep)
                                ? fmt::format("in {} lanes", engine::instruction_set())
                                : "member by member";
    return fmt::format("{}\n{}{}; {} on {}\n{} (seed {}): {} ran to the end, {} stopped, {} failed\n\n{}",
                       heading(job), sweep_method(job),
                       sweep.member_settings ? ", with each member's own times" : "", how, workers,
                       report::counted(tally.members, "member"), sweep.plan.seed(),
                       report::count(tally.members - tally.stopped - tally.failed),
                       report::count(tally.stopped), report::count(tally.failed),
                       tally.failed < tally.members ? report::sweep_summary(sweep, tally, bounds) : "");
}

int lead_sweep(const Arguments& arguments, const Job& job, const Sweep& sweep,
               std::unique_ptr<analysis::ChunkWorkers> workers, int ranks,
               const std::function<std::vector<analysis::BoundedStatistics>(const SweepTally&)>& confirm) {
    const Outputs outputs = checked_outputs(arguments, job);
    SweepResults results(sweep, job, outputs, arguments.has("resume"));
    const SweepTally& tally = results.tally();
    results.open();
    if (tally.members > 0)
        note(fmt::format("resuming after {}", report::counted(tally.members, "member")));

    const std::uint64_t first = tally.members;
    const auto left = static_cast<double>(sweep.plan.members() - first);
    Progress progress("sweeping");
    const bool complete = analysis::run_chunks(
        sweep, *workers, first, [&](const analysis::Chunk& chunk) { results.add(chunk); },
        [&] { return progress.update(static_cast<double>(tally.members - first) / left); });
    const std::string used =
        report::counted(workers->threads(), "thread") + (ranks > 1 ? fmt::format(" in {} ranks", ranks) : "");
    workers.reset();
    results.finish(complete);
    if (!complete) {
        note(fmt::format("interrupted after {} of {}{}", report::count(tally.members),
                         report::counted(sweep.plan.members(), "member"),
                         results.resumable() ? "; their rows are kept, and --resume does the rest" : ""));
        return exit_interrupted;
    }

    const bool shows_statistics = job.json || !outputs.csv_on_standard_output();
    const auto bounds =
        job.confirms && shows_statistics ? confirm(tally) : std::vector<analysis::BoundedStatistics>();
    if (job.json)
        print(report::sweep_json(sweep, tally, bounds));
    else if (shows_statistics)
        print(sweep_text(job, sweep, tally, bounds, used) + outputs.written());
    if (job.settings.method == nullptr && (job.json || outputs.csv_on_standard_output()))
        note(sweep_method(job));
    warn_as_run_would(job);
    report_odd_members(sweep, tally, results.first_failure());
    return tally.failed == tally.members ? exit_failed : exit_done;
}

int take_part(const Arguments& arguments, Cluster& cluster) {
    if (cluster.ranks() > 1 && arguments.operands().front() == "-")
        throw model::InputError("only one rank gets standard input, so give the scenario as a file");
    Job job = load_job(arguments, Takes::first);
    Sweep sweep = sweep_for(arguments, job);

    std::function<void(analysis::Chunk&)> write_rows;
    if (arguments.has("output"))
        write_rows = [&sweep](analysis::Chunk& chunk) {
            chunk.text = report::sweep_rows(sweep.layout, chunk);
        };
    const unsigned threads =
        threads_within_limits(arguments.has("threads") ? job.threads : cluster.share_of(job.threads));
    const analysis::ConfirmedMembers sample = choose_tolerance(job, sweep, threads); // alike on every rank
    auto workers = analysis::thread_workers(sweep, threads, write_rows);
    const std::uint64_t identity =
        cluster.ranks() == 1 ? 0
                             : analysis::hash_text(fmt::format("{} {} {}", inputs_hash(sweep),
                                                               build_identity(), arguments.has("output")));
    if (cluster.rank() == 0)
        return lead_sweep(
            arguments, job, sweep, cluster.lead(std::move(workers), identity), cluster.ranks(),
            [&](const SweepTally& tally) { return confirm_sweep(sweep, tally, sample, threads); });
    cluster.serve(*workers, identity);
    return exit_done;
}

int sweep_scenario(const Arguments& arguments) {
    Cluster cluster;
    if (cluster.rank() == 0)
        return take_part(arguments, cluster);
    mute_messages();
    try {
        return take_part(arguments, cluster);
    } catch (const model::InputError&) {
        return exit_done; // rank 0 reports it; another status would have mpirun end rank 0 before it could
    }
}

} // namespace

Command sweep_command() {
    return {
        .name = "sweep",
        .summary = "run an ensemble over parameter values, and print statistics",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"vary", "members", "seed", "settings", "confirm", "columns", "threads", "json"},
            {{"output", "FILE", "write a row for each member as CSV; - is standard output, with no summary",
              false, 'o'},
             {"resume", "", "finish the -o FILE of a sweep that was killed or interrupted"},
             {"plot", "FILE", "draw a result against what is varied, as .png or .svg"},
             {"which", "COLUMN", "the result to draw, such as landing.t (default: the first column)"}}),
        .examples =
            {{"stepwell sweep projectile --method rk4 --set drag=0.2 --vary angle=20deg..60deg:41",
              "the angle of greatest range is beside the largest landing.r.x"},
             {"stepwell sweep projectile --vary \"speed=normal(25,2)\" --members 1000 -o shots.csv",
              "a thousand random launches, a row each"},
             {"stepwell sweep projectile --vary angle=10deg..80deg:71 --plot range.png --which landing.r.x",
              "range against angle"}},
        .action = sweep_scenario,
    };
}

} // namespace stepwell::cli
