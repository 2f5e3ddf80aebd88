// stepwell converge: halves the step, and sets the observed order beside the claimed one.
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "report/files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

#include <algorithm>

namespace stepwell::cli {
namespace {

int converge_scenario(const Arguments& arguments) {
    const api::Request request = arguments.request();
    const Outputs outputs = checked_outputs(arguments, *request.model);
    const api::ConvergeResult result = api::converge(request, console_host());
    if (outputs.plot)
        report::write_figure(*outputs.plot, report::convergence_figure(result));
    print(outputs.json ? report::json(result) : report::page_of(result).text() + outputs.written());
    std::ranges::for_each(result.truth.notes, warn);
    std::ranges::for_each(result.notes, note);
    return exit_done;
}

} // namespace

Command converge_command() {
    return {
        .name = "converge",
        .summary = "halve the step again and again, and find the order at which the error falls",
        .operands = {scenario_operand()},
        .options =
            shared_options({"settings", "json"},
                           {{"levels", "N", "how many steps to try (default: until the order is clear)"},
                            {"plot", "FILE", "draw error against step, as .png or .svg"}}),
        .examples = {{"stepwell converge spring --plot order.png",
                      "the file's methods, from the file's step"},
                     {"stepwell converge orbit --method verlet,dopri5 --step 60",
                      "an error-controlled method tightens its tolerance instead"}},
        .action = converge_scenario,
    };
}

} // namespace stepwell::cli
