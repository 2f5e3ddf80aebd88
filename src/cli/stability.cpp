// stepwell stability: each method's largest stable step.
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "report/files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int stability_of_scenario(const Arguments& arguments) {
    const api::Request request = arguments.request();
    const Outputs outputs = checked_outputs(arguments, *request.model);
    const api::Host host = console_host();
    const api::StabilityResult result = api::stability(request, host);
    if (outputs.plot)
        report::write_figure(*outputs.plot, report::stability_figure(result, host));
    print(outputs.json ? report::json(result) : report::page_of(result).text() + outputs.written());
    return exit_done;
}

} // namespace

Command stability_command() {
    return {
        .name = "stability",
        .summary = "find each method's largest stable step, and the variable that sets it",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"method", "step", "duration", "start", "set", "seed", "json"},
            {{"plot", "FILE", "draw each method's region with the model's modes on it, as .png or .svg"}}),
        .examples = {{"stepwell stability spring --method euler,verlet,rk4,backward-euler", "exact limits"},
                     {"stepwell stability orbit --method rk4", "an estimate, beside what real runs do"},
                     {"stepwell stability damped --method euler,heun,rk4 --plot regions.png",
                      "the regions of stability"}},
        .action = stability_of_scenario,
    };
}

} // namespace stepwell::cli
