// stepwell advise: the cheapest method and step that keep within a budget of errors.
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/shell_line.hpp"
#include "report/files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::cli {
namespace {

int advise_on_scenario(const Arguments& arguments) {
    const api::Request request = arguments.request();
    const Outputs outputs = checked_outputs(arguments, *request.model);
    const api::Host host = console_host();
    const std::optional<std::string> folder = arguments.value("out");
    if (folder)
        report::check_advice_folder(*folder, *request.model, host);
    const api::AdviseResult found = api::advise(request, host);

    const std::string export_line = shell_line("export", arguments.operands.front(), found.best);
    report::Page page;
    page.say(report::heading(found.job));
    report::write_advice(page, found, export_line);
    if (outputs.plot)
        report::write_figure(*outputs.plot, report::work_precision_figure(found));
    if (folder)
        page.say(fmt::format("Wrote to {}: {}", *folder,
                             fmt::join(report::write_advice_files(*folder, found, export_line), ", ")));
    print(outputs.json ? report::json(found) : page.text() + outputs.written());
    std::ranges::for_each(found.advice.truth.notes, warn);
    const bool met = found.advice.best || found.question.budget.empty();
    if (!met && outputs.json)
        complain(found.advice.why_none);
    return met ? exit_done : exit_failed;
}

} // namespace

Command advise_command() {
    return {
        .name = "advise",
        .summary = "find the cheapest method and step that keep the errors within your bounds",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"settings", "vary", "members", "threads", "json"},
            {{"within", "NAME=BOUND", "an error to keep within: x=1px, energy=0.1%, landing.t=1ms", true},
             {"plot", "FILE", "draw error against work, as .png or .svg"},
             {"out", "DIR", "write a Markdown report with its plots"}}),
        .examples = {{"stepwell advise spring --within x=1px", "any method, at any step"},
                     {"stepwell advise spring --within x=1px --step \"60 Hz\" --precision float",
                      "which method will do at a game's tick"},
                     {"stepwell advise projectile --within landing.r.x=1cm --vary drag=0..0.5:11",
                      "over a range of a parameter"},
                     {"stepwell advise spring --within x=1px --method rk4 --step 0.05",
                      "a check: exit status 0 if the budget holds, 1 if not"}},
        .action = advise_on_scenario,
    };
}

} // namespace stepwell::cli
