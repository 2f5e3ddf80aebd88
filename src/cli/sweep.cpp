// stepwell sweep: an ensemble over parameter values.
#include "cli/cluster.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "model/load/values.hpp"
#include "model/random.hpp"
#include "platform/files.hpp"
#include "report/files.hpp"
#include "report/format.hpp"
#include "report/json.hpp"
#include "report/run_columns.hpp"
#include "report/sweep_rows.hpp"
#include "report/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace stepwell::cli {
namespace {

/// The file's `columns` are a run's, so only the command line's count here.
std::vector<std::size_t> swept_columns(const Arguments& arguments, const model::Model& model) {
    using Kind = report::RunColumns::Kind;
    const auto named = arguments.value("columns");
    const report::RunColumns picked(model, named ? model::split_list(*named, "--columns")
                                                 : std::vector<std::string>());
    if (picked.need_reference())
        throw model::InputError(
            "--columns: a sweep has no reference; for errors use stepwell compare --vary");
    std::vector<std::size_t> columns;
    for (const report::RunColumns::Pick& pick : picked.picks())
        for (std::size_t i = 0; pick.kind == Kind::value && i < pick.width; ++i)
            columns.push_back(pick.first + i);
    for (const model::Peak& peak : model.peaks) { // an output brings those of its peaks that aren't named
        for (const std::size_t extreme : {peak.min_column(), peak.max_column()}) {
            const auto output = std::ranges::find(columns, peak.column);
            if (output != columns.end() && std::ranges::count(columns, extreme) == 0)
                columns.insert(output + 1, extreme);
        }
    }
    return columns;
}

int report_sweep(const api::SweepResult& result, const Outputs& outputs, int ranks) {
    const analysis::SweepTally& tally = result.tally;
    if (!result.complete) {
        note(fmt::format("interrupted after {} of {}{}", report::count(tally.members),
                         report::counted(result.sweep.plan.members(), "member"),
                         outputs.csv && !platform::is_stream(*outputs.csv)
                             ? "; their rows are kept, and --resume does the rest"
                             : ""));
        return exit_interrupted;
    }
    if (!outputs.csv_on_standard_output())
        print(outputs.json ? report::json(result)
                           : report::page_of(result, ranks).text() + outputs.written());
    if (result.job.settings.method == nullptr && (outputs.json || outputs.csv_on_standard_output()))
        note(report::method_line(result));
    std::ranges::for_each(result.warnings, warn);
    const bool all_failed = tally.failed == tally.members;
    std::ranges::for_each(report::odd_members(result), all_failed ? complain : warn);
    return all_failed ? exit_failed : exit_done;
}

int take_part(const Arguments& arguments, Cluster& cluster) {
    if (cluster.ranks() > 1 && arguments.operands.front() == "-")
        throw model::InputError("only one rank gets standard input, so give the scenario as a file");
    const api::Request request = arguments.request();
    const bool leads = cluster.rank() == 0;
    const Outputs outputs = leads ? checked_outputs(arguments, *request.model) : Outputs{};
    const std::optional<std::string> after = arguments.value("after");
    if (after && !arguments.has("plot"))
        throw model::InputError("--after chooses what --plot draws, so add --plot FILE.png");
    api::Host host = console_host();
    host.cores = cluster.share_of(host.cores);

    api::SweepOutputs sweep_outputs{
        .columns = [&](const model::Model& model) { return swept_columns(arguments, model); },
        .rows = arguments.has("output") ? report::sweep_rows : nullptr,
        .confirm_statistics = !outputs.csv_on_standard_output()};
    sweep_outputs.recorders = [&](const analysis::Sweep& sweep) {
        api::SweepRecorders all;
        if (outputs.csv)
            all.push_back(report::sweep_csv(sweep, *outputs.csv, arguments.has("resume"), host));
        if (outputs.plot && after)
            all.push_back(report::bifurcation_plot(
                sweep, *outputs.plot, outputs.which,
                model::parse_time(*request.model, *after, "--after", sweep.problem.overrides), host));
        else if (outputs.plot)
            all.push_back(report::sweep_plot(sweep, *outputs.plot, outputs.which));
        return all;
    };
    if (cluster.ranks() > 1)
        sweep_outputs.share = [&](const analysis::Sweep& sweep, api::Workers workers) {
            const std::uint64_t identity = model::hash_text(fmt::format(
                "{} {} {}", report::inputs_hash(sweep), report::build_identity(), arguments.has("output")));
            if (leads)
                return cluster.lead(std::move(workers), identity);
            cluster.serve(*workers, identity);
            return api::Workers();
        };
    const api::SweepResult result = api::sweep(request, host, sweep_outputs);
    return leads ? report_sweep(result, outputs, cluster.ranks()) : exit_done;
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
            {"vary", "members", "settings", "confirm", "columns", "threads", "json"},
            {{"output", "FILE", "write a row for each member as CSV; - is standard output, with no summary",
              false, 'o'},
             {"resume", "", "finish the -o FILE of a sweep that was killed or interrupted"},
             {"plot", "FILE", "draw a result against what is varied, as .png or .svg"},
             {"which", "COLUMN", "the result to draw, such as landing.t (default: the first column)"},
             {"after", "TIME",
              "draw an event's column at every firing after this settling time: a bifurcation diagram"}}),
        .examples =
            {{"stepwell sweep projectile --method rk4 --set drag=0.2 --vary angle=20deg..60deg:41",
              "the angle of greatest range is beside the largest landing.r.x"},
             {"stepwell sweep projectile --vary \"speed=normal(25,2)\" --members 1000 -o shots.csv",
              "a thousand random launches, a row each"},
             {"stepwell sweep projectile --vary angle=10deg..80deg:71 --plot range.png --which landing.r.x",
              "range against angle"},
             {"stepwell sweep duffing --vary drive=0.2..0.65:300 --duration 1000 --after 500 --plot "
              "doubling.png",
              "a bifurcation diagram"}},
        .action = sweep_scenario,
    };
}

} // namespace stepwell::cli
