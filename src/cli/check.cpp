// stepwell check: whether a scenario is sound, without running it.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int check_scenario(const Arguments& arguments) {
    const api::CheckResult result = api::check(arguments.request(), console_host());
    print(arguments.has("json") ? report::json(result) : report::text(result));
    return exit_done;
}

} // namespace

Command check_command() {
    return {.name = "check",
            .summary = "validate a scenario and list what it holds",
            .operands = {scenario_operand()},
            .options = shared_options({"set", "json"}),
            .examples = {{"stepwell check projectile", "its parameters, columns, events and plots"}},
            .action = check_scenario};
}

} // namespace stepwell::cli
