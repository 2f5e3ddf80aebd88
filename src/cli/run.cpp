// stepwell run: one method, from start to end.
#include "analysis/stability/stability.hpp"
#include "analysis/time_grid.hpp"
#include "cli/confirming.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "cli/option_warnings.hpp"
#include "cli/outputs.hpp"
#include "cli/run_recorders.hpp"
#include "model/model.hpp"
#include "report/confirmed.hpp"
#include "report/format.hpp"
#include "report/run_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace stepwell::cli {
namespace {

using engine::RunStatus;

/// How many steps or rows to do between looks at Ctrl-C: about a millisecond's worth, whatever each costs.
class Pace {
public:
    [[nodiscard]] std::uint64_t batch() const { return batch_; }

    void end_batch() {
        using namespace std::chrono_literals;
        constexpr std::uint64_t largest = 16384; // bounds the firings that wait to be taken
        const auto now = std::chrono::steady_clock::now();
        batch_ = std::clamp<std::uint64_t>(now - last_ < 1ms ? 2 * batch_ : batch_ / 2, 1, largest);
        last_ = now;
    }

private:
    std::uint64_t batch_ = 1;
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Takes a simulation to its end or to Ctrl-C, and hands its rows to the recorders that there are.
class RunDriver {
public:
    RunDriver(const Job& job, engine::Simulation& run, CsvRecorder* csv, PlotRecorder* plot)
        : job_(job), run_(run), csv_(csv), plot_(plot),
          has_firings_(!job.model->events.empty() || !job.model->contacts.empty()),
          samples_(job.settings, job.every.value_or(0)) {
        samples_.advance();
    }

    /// Returns the firings to report.
    std::vector<engine::Firing> drive() {
        const bool wants_rows = csv_ != nullptr || plot_ != nullptr;
        Progress progress("running");
        record();
        for (Pace pace; running() && progress.update(fraction_done()); pace.end_batch()) {
            if (!wants_rows)
                run_.step(pace.batch());
            else if (job_.every)
                record_samples(pace.batch());
            else
                record_steps(pace.batch());
            collect_firings();
        }
        if (run_.time() != recorded_time_ || run_.steps() != recorded_steps_)
            record();
        return std::move(kept_);
    }

private:
    [[nodiscard]] bool running() const { return run_.status() == RunStatus::running; }
    [[nodiscard]] double fraction_done() const {
        return (run_.time() - job_.settings.start) / job_.settings.duration;
    }

    void collect_firings() {
        if (!has_firings_)
            return;
        std::vector<engine::Firing> fresh = run_.take_firings();
        if (plot_ != nullptr)
            plot_->mark(fresh);
        for (engine::Firing& firing : fresh)
            if (job_.json || kept_.size() <= report::listed_firings)
                kept_.push_back(std::move(firing));
    }

    void record() {
        collect_firings();
        if (csv_ != nullptr)
            csv_->add(run_);
        if (plot_ != nullptr)
            plot_->add(run_);
        recorded_time_ = run_.time();
        recorded_steps_ = run_.steps();
    }

    void record_steps(std::uint64_t count) {
        for (std::uint64_t i = 0; i < count && run_.step(); ++i)
            record();
    }

    /// Does `count` rows or steps. The end is left to the last row.
    void record_samples(std::uint64_t count) {
        for (std::uint64_t done = 0; done < count && running();) {
            const std::uint64_t steps_before = run_.steps();
            if (samples_.at_end())
                run_.step(count);
            else if (run_.advance_to(samples_.time(), count))
                record_sample();
            done += 1 + run_.steps() - steps_before;
        }
    }

    void record_sample() {
        record();
        samples_.advance();
    }

    const Job& job_;
    engine::Simulation& run_;
    CsvRecorder* csv_;
    PlotRecorder* plot_;
    bool has_firings_;
    std::vector<engine::Firing> kept_;
    analysis::TimeGrid samples_;
    double recorded_time_ = 0;
    std::uint64_t recorded_steps_ = 0;
};

void check_run_options(const Arguments& arguments, const Job& job, const Outputs& outputs) {
    if (!arguments.has("member") && arguments.has("vary"))
        throw model::InputError("run does one member of a sweep: add --member 0, or use stepwell sweep");
    if (!arguments.has("member") && arguments.has("threads"))
        throw model::InputError("run chooses its own threads; --threads is for sweep");
    if (arguments.has("columns") && !outputs.csv)
        warn("--columns has no effect without -o FILE or -o -");
    if (arguments.has("every") && !outputs.csv && !outputs.plot)
        warn("--every has no effect without -o or --plot");

    const double most_rows = std::max(1e9, static_cast<double>(job.settings.max_steps));
    if (job.every && std::abs(job.settings.duration) / *job.every > most_rows)
        throw model::InputError(
            fmt::format("a row every {} makes more than {} rows; raise --every or --max-steps",
                        report::seconds(*job.every), report::number(most_rows)));
    if (const auto refusal = engine::refusal(*job.compiled, job.settings, job.overrides))
        throw model::InputError(*refusal);
}

double largest_state(const model::Model& model, std::span<const double> row) {
    double largest = 0;
    for (const model::Scalar& scalar : model.integrated)
        largest = std::max(largest, std::abs(row[scalar.column]));
    return largest;
}

/// Why a fixed-step run failed or grew a hundredfold, if its step is to blame.
std::optional<std::string> instability(const Job& job, engine::Simulation& run,
                                       std::span<const double> first_row) {
    const double at_start = largest_state(*job.model, first_row);
    const bool grew = largest_state(*job.model, run.row()) > 100 * (at_start > 0 ? at_start : 1);
    if (job.settings.error_controlled() || interrupted() || !(grew || run.status() == RunStatus::failed))
        return std::nullopt;
    return analysis::explain_blow_up(problem_for(job), job.settings);
}

std::string method_line(const Job& job, const engine::Simulation& run) {
    std::string line = describe_settings(job, run.method());
    if (const auto switched = run.switched_at())
        line += fmt::format("; it took over at {}, where the model proved stiff",
                            report::time_text(*job.model, *switched));
    return line;
}

struct Finished {
    std::vector<double> first_row;
    std::vector<engine::Firing> firings;
    std::optional<analysis::Confirmation> confirmation;
};

std::string ending_text(const Job& job, const engine::Simulation& run,
                        const analysis::Confirmation* confirmation) {
    if (run.status() == RunStatus::running)
        return "interrupted at " + report::time_text(*job.model, run.time());
    std::string message = run.message();
    if (run.status() == RunStatus::failed && confirmation != nullptr && confirmation->check_got_past &&
        !confirmation->out_of_steps)
        message += ". But a tighter run passes that point, so the cause may be this run's own error";
    return message;
}

int report_run(const Job& job, const Outputs& outputs, engine::Simulation& run, const Finished& finished) {
    const bool failed = run.status() == RunStatus::failed;
    const bool cut_short = run.status() == RunStatus::running;
    std::vector<std::string> warnings = run.warnings();
    const analysis::Confirmation* confirmation = finished.confirmation ? &*finished.confirmation : nullptr;
    if (confirmation != nullptr)
        std::ranges::copy(confirmation->warnings, std::back_inserter(warnings));
    if (const auto loose = loose_tolerance_warning(job))
        warnings.push_back(*loose);
    std::string message = ending_text(job, run, confirmation);
    if (const auto why = instability(job, run, finished.first_row)) {
        if (failed)
            message += "; " + *why;
        else
            warnings.push_back("the run grew without bound: " + *why);
    }

    if (job.json) {
        report::Json json = report::run_json(*job.model, job.settings, run, finished.firings);
        if (confirmation != nullptr)
            report::add_confirmation(json, *job.model, *confirmation);
        json.set("message", message).set("warnings", report::Json::Array(warnings.begin(), warnings.end()));
        print(json.set("units", report::units_json(*job.model)));
    } else if (!outputs.csv_on_standard_output()) {
        print(fmt::format(
            "{}\n{}\n{}{}", heading(job), method_line(job, run),
            report::run_summary(*job.model, run, finished.first_row, finished.firings, confirmation),
            outputs.written()));
    } else {
        if (job.settings.method == nullptr)
            note(method_line(job, run));
        if (confirmation != nullptr && confirmation->trusted_until && !failed)
            warn(report::confirmation_text(*job.model, *confirmation));
    }

    std::ranges::for_each(warnings, warn);
    if (failed)
        complain(message);
    if (cut_short)
        note(message + (outputs.csv ? "; the rows so far are kept" : ""));
    return cut_short ? exit_interrupted : failed ? exit_failed : exit_done;
}

int run_scenario(const Arguments& arguments) {
    Job job = load_job(arguments, Takes::first);
    report::RunColumns columns(*job.model, job.columns);
    const Outputs outputs = checked_outputs(arguments, job);
    check_run_options(arguments, job, outputs);
    std::optional<analysis::Confirmation> confirmation = choose_tolerance(job);

    const auto plot = outputs.plot ? std::make_unique<PlotRecorder>(job, outputs.which) : nullptr;
    const auto csv =
        outputs.csv ? std::make_unique<CsvRecorder>(job, std::move(columns), *outputs.csv) : nullptr;
    engine::Simulation run(job.compiled, job.settings, job.overrides);
    const std::span<const double> start = run.row();
    Finished finished{.first_row = {start.begin(), start.end()}};
    finished.firings = RunDriver(job, run, csv.get(), plot.get()).drive();
    if (csv)
        csv->finish();
    if (plot)
        outputs.write_plot(plot->finish(run.method()));
    if (job.confirms && run.status() != RunStatus::running)
        finished.confirmation = confirmation ? std::move(*confirmation) : confirm_run(job);
    return report_run(job, outputs, run, finished);
}

} // namespace

Command run_command() {
    return {
        .name = "run",
        .summary = "run one method, and print a summary or write CSV or a plot",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"settings", "confirm", "every", "columns", "json", "vary", "members", "seed", "threads"},
            {{"member", "I", "repeat this member of a sweep, given that sweep's options"},
             {"output", "FILE", "write the rows as CSV; - is standard output, with no summary", false, 'o'},
             {"plot", "FILE", "draw the scenario's first plot, as .png or .svg"},
             {"which", "NAME", "the plot to draw instead"}}),
        .examples = {{"stepwell run spring --method rk4 --step \"60 Hz\"", "a summary"},
                     {"stepwell run spring --every 1 --columns t,x,x.error -o -",
                      "x and its error each second"},
                     {"stepwell run projectile --set angle=45deg --plot path.png", "another launch, drawn"},
                     {"stepwell run orbit --method dop853 --rtol 1e-12 --json",
                      "to a tolerance, for a script"}},
        .action = run_scenario,
    };
}

} // namespace stepwell::cli
