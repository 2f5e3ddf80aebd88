// stepwell compare: each method at each step, beside the reference.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::cli {
namespace {

int compare_scenario(const Arguments& arguments) {
    const std::optional<std::string> folder = arguments.value("out");
    for (const std::string_view option : {"every", "columns"})
        if (arguments.has(option) && !folder)
            warn(fmt::format("--{} has no effect without --out", option));
    const api::Host host = console_host();
    const api::CompareOutputs files = [&](const api::Job& job, bool has_reference) {
        return report::compare_files(job, folder, has_reference, host);
    };
    api::CompareResult result = api::compare(arguments.request(), host, folder ? files : nullptr);
    report::Page page;
    report::write_comparison(page, result);
    if (folder)
        page.say(fmt::format("Wrote to {}: {}", *folder, fmt::join(result.recorded, ", ")));
    print(arguments.has("json") ? report::json(result) : page.text());
    std::ranges::for_each(result.warnings, warn);
    return exit_done;
}

} // namespace

Command compare_command() {
    return {
        .name = "compare",
        .summary = "run each method at each step, and measure it against the reference",
        .operands = {scenario_operand()},
        .options =
            shared_options({"settings", "every", "columns", "json", "vary", "members"},
                           {{"out", "DIR", "write each run and the reference as CSV, and each plot as PNG"}}),
        .examples = {{"stepwell compare spring --out results",
                      "the file's methods, with CSV files and plots"},
                     {"stepwell compare orbit --method verlet,rk4 --step 10,60", "two methods at two steps"},
                     {"stepwell compare projectile --vary drag=0,0.2",
                      "a change of model beside the methods' errors"}},
        .action = compare_scenario,
    };
}

} // namespace stepwell::cli
