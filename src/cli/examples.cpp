// stepwell examples: the built-in scenarios.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int list_examples(const Arguments& arguments) {
    print(arguments.has("json") ? report::examples_json()
                                : report::examples_table().text() +
                                      "\nRun one: stepwell run NAME    Read it: stepwell new NAME -o -\n");
    return exit_done;
}

} // namespace

Command examples_command() {
    return {.name = "examples",
            .summary = "list the built-in scenarios",
            .options = shared_options({"json"}),
            .examples = {{"stepwell examples", "their names and titles"}},
            .action = list_examples};
}

} // namespace stepwell::cli
