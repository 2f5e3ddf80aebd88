// stepwell check: whether a scenario is sound, without running it.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "model/load/load.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int check_scenario(const Arguments& arguments) {
    const auto show = [&](const auto& result) {
        print(arguments.has("json") ? report::json(result) : report::text(result));
    };
    try {
        show(api::check(arguments.request(), console_host()));
    } catch (const model::OnlyMethods&) {
        const std::string& name = arguments.operands.front();
        if (name.find_first_of("/.") == std::string::npos || arguments.has("set") || arguments.has("method"))
            throw;
        show(api::check_method_file(name, console_host()));
    }
    return exit_done;
}

} // namespace

Command check_command() {
    return {.name = "check",
            .summary = "validate a scenario or a file of methods, and list what it holds",
            .operands = {scenario_operand()},
            .options = shared_options({"set", "seed", "method", "json"}),
            .examples = {{"stepwell check projectile", "its parameters, columns, events and plots"}},
            .action = check_scenario};
}

} // namespace stepwell::cli
