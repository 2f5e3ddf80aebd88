// stepwell stability: each method's largest stable step.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int stability_of_scenario(const Arguments& arguments) {
    const api::StabilityResult result = api::stability(arguments.request(), console_host());
    print(arguments.has("json") ? report::json(result) : report::text(result));
    return exit_done;
}

} // namespace

Command stability_command() {
    return {
        .name = "stability",
        .summary = "find each method's largest stable step, and the variable that sets it",
        .operands = {scenario_operand()},
        .options = shared_options({"method", "step", "duration", "start", "set", "json"}),
        .examples = {{"stepwell stability spring --method euler,verlet,rk4,backward-euler", "exact limits"},
                     {"stepwell stability orbit --method rk4", "an estimate, beside what real runs do"}},
        .action = stability_of_scenario,
    };
}

} // namespace stepwell::cli
