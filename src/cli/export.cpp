// stepwell export: the scenario as a C++ header for the library.
#include "api/commands.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "export/header.hpp"
#include "platform/files.hpp"
#include "report/format.hpp"
#include "report/output_checks.hpp"
#include "report/text.hpp"

#include <fmt/format.h>

namespace stepwell::cli {
namespace {

int export_header(const Arguments& arguments) {
    const api::Request request = arguments.request();
    const std::string file = arguments.value("output").value_or("-");
    report::check_output(file, *request.model);
    const auto [job, settings] = api::prepare_export(request, console_host());
    const exporter::Header header = exporter::write_header(*job.model, settings, job.overrides);
    erase_progress();
    platform::write_file(file, header.text);
    if (!platform::is_stream(file))
        print(fmt::format("{}\nwrote {}: namespace {}, for {}\n", report::heading(job),
                          report::one_line(file), header.scope,
                          report::describe_settings(job, *settings.method)));
    return exit_done;
}

} // namespace

Command export_command() {
    return {.name = "export",
            .summary = "write the scenario as a C++ header for the library",
            .operands = {scenario_operand()},
            .options = shared_options(
                {"settings", "confirm"},
                {{"output", "FILE", "where to write it (default: standard output)", false, 'o'}}),
            .examples = {{"stepwell export spring", "prints the header"},
                         {"stepwell export bouncing-ball --precision float -o ball.hpp",
                          "in a game's own arithmetic"}},
            .action = export_header};
}

} // namespace stepwell::cli
