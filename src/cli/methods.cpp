// stepwell methods: the catalogue, or one method to copy.
#include "api/method_words.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "model/method/method_text.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace stepwell::cli {
namespace {

void print_method(const Arguments& arguments) {
    const MethodInfo& method = api::built_in_method(arguments.operands.front());
    if (arguments.has("json"))
        throw model::InputError("a method is printed as TOML, so NAME can't go with --json");
    if (!model::has_method_text(method))
        throw model::InputError(fmt::format("{} is {}, and only an explicit fixed-step method can be printed",
                                            method.name, method.implicit ? "implicit" : "error-controlled"));
    print(model::method_text(method));
}

int list_methods(const Arguments& arguments) {
    if (!arguments.operands.empty())
        print_method(arguments);
    else if (arguments.has("json"))
        print(report::methods_json());
    else
        print(
            report::methods_table().text() +
            "\nEvaluations are of the equations, for each step. \"No drag\": forces can't read a velocity.\n"
            "For constraints there is also xpbd, or xpbd-N with N iterations.\n"
            "To measure which suits your model: stepwell advise SCENARIO --within NAME=BOUND\n"
            "To start your own from one of these: stepwell methods verlet > mine.toml\n");
    return exit_done;
}

} // namespace

Command methods_command() {
    return {
        .name = "methods",
        .summary = "list the methods, or print one to copy",
        .operands = {{"NAME", "an explicit fixed-step method, to print as a [method.NAME] section", false}},
        .options = shared_options({"json"}),
        .examples = {{"stepwell methods", "each method's order, cost and properties"},
                     {"stepwell methods verlet", "its update lines, to change and give to --method"}},
        .action = list_methods};
}

} // namespace stepwell::cli
