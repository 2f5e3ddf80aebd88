// stepwell export: the scenario as a C++ header for the library.
#include "cli/confirming.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "cli/run_recorders.hpp"
#include "export/header.hpp"
#include "report/format.hpp"
#include "report/output.hpp"

#include <fmt/format.h>

namespace stepwell::cli {
namespace {

int export_header(const Arguments& arguments) {
    Job job = load_job(arguments, Takes::first);
    const std::string file = arguments.value("output").value_or("-");
    report::check_output(file, job.inputs);
    if (const auto refusal = engine::refusal(*job.compiled, job.settings, job.overrides)) {
        throw model::InputError(*refusal);
    }
    choose_tolerance(job);
    engine::Settings settings = job.settings;
    if (settings.method == nullptr) {
        settings.method = &settled_method(job, 100'000);
        settings.fixed = false;
        note(fmt::format("no method is named, so this is for {}; choose another with --method",
                         settings.method->name));
    }
    const exporter::Header header = exporter::write_header(*job.model, settings, job.overrides);
    report::write_file(file, header.text);
    if (!report::is_stream(file)) {
        print(fmt::format("{}\nwrote {}: namespace {}, for {}\n", heading(job), report::one_line(file),
                          header.scope, describe_settings(job, *settings.method)));
    }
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
