// stepwell methods: the catalogue.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

int list_methods(const Arguments& arguments) {
    if (arguments.has("json"))
        print(report::methods_json());
    else
        print(
            report::methods_table().text() +
            "\nEvaluations are of the equations, for each step. \"No drag\": forces can't read a velocity.\n"
            "To measure which suits your model: stepwell advise SCENARIO --within NAME=BOUND\n");
    return exit_done;
}

} // namespace

Command methods_command() {
    return {.name = "methods",
            .summary = "list the methods",
            .options = shared_options({"json"}),
            .examples = {{"stepwell methods", "each method's order, cost and properties"}},
            .action = list_methods};
}

} // namespace stepwell::cli
