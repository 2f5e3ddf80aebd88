// stepwell run: one method, from start to end.
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "report/files.hpp"
#include "report/json.hpp"
#include "report/run_columns.hpp"
#include "report/text.hpp"

#include <algorithm>

namespace stepwell::cli {
namespace {

int report_run(api::RunResult& result, const Outputs& outputs) {
    const bool failed = result.run.status() == engine::RunStatus::failed;
    const bool cut_short = result.run.status() == engine::RunStatus::running;
    if (outputs.json) {
        print(report::json(result));
    } else if (!outputs.csv_on_standard_output()) {
        print(report::page_of(result).text() + outputs.written());
    } else {
        if (result.job.settings.method == nullptr)
            note(report::method_line(result));
        if (result.confirmation && result.confirmation->trusted_until && !failed)
            warn(report::confirmation_text(*result.job.model, *result.confirmation));
    }
    std::ranges::for_each(result.warnings, warn);
    if (failed)
        complain(result.message);
    if (cut_short)
        note(result.message + (outputs.csv ? "; the rows so far are kept" : ""));
    return cut_short ? exit_interrupted : failed ? exit_failed : exit_done;
}

int run_scenario(const Arguments& arguments) {
    const api::Request request = arguments.request();
    const Outputs outputs = checked_outputs(arguments, *request.model);
    const api::Host host = console_host();
    const auto recorders = [&](const api::Job& job) {
        const report::RunColumns checked(*job.model, job.columns);
        if (arguments.has("columns") && !outputs.csv)
            warn("--columns has no effect without -o FILE or -o -");
        if (arguments.has("every") && !outputs.csv && !outputs.plot)
            warn("--every has no effect without -o or --plot");
        api::RunRecorders all;
        if (outputs.csv)
            all.push_back(report::run_csv(job, *outputs.csv, host));
        if (outputs.plot)
            all.push_back(report::run_plot(job, *outputs.plot, outputs.which, host));
        return all;
    };
    api::RunResult result = api::run(request, host, {.recorders = recorders, .all_firings = outputs.json});
    return report_run(result, outputs);
}

} // namespace

Command run_command() {
    return {
        .name = "run",
        .summary = "run one method, and print a summary or write CSV or a plot",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"settings", "confirm", "every", "columns", "json", "vary", "members", "threads"},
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
