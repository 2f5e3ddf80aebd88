// stepwell identify: which method a program really implements, from its CSV.
#include "report/identify.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "model/file_text.hpp"
#include "platform/files.hpp"
#include "report/files.hpp"

#include <algorithm>
#include <iostream>

namespace stepwell::cli {
namespace {

using Status = analysis::Identified::Status;

constexpr std::size_t file_limit_mib = 64;

std::vector<api::ProgramOutput> program_outputs(const Arguments& arguments, const Outputs& outputs) {
    if (std::ranges::count(arguments.operands, "-") > 1)
        throw model::InputError("only one file can be standard input");
    std::vector<api::ProgramOutput> files;
    for (const std::string& name : std::span(arguments.operands).subspan(1)) {
        for (const auto& written : {outputs.csv, outputs.plot})
            if (std::error_code missing; written && std::filesystem::equivalent(*written, name, missing))
                throw model::InputError(model::in_quotes(*written) +
                                        " is one of the files to identify, so it won't be overwritten");
        files.push_back({name, [name] {
                             return name == "-"
                                        ? model::read_stream(std::cin, "standard input", file_limit_mib)
                                        : model::read_file(name, file_limit_mib);
                         }});
    }
    return files;
}

int identify_files(const Arguments& arguments) {
    const api::Request request = arguments.request();
    Outputs outputs = checked_outputs(arguments, *request.model);
    const api::Host host = console_host();
    const api::IdentifyResult result = api::identify(request, program_outputs(arguments, outputs), host);
    const bool bad_input =
        result.count(Status::unreadable) == result.files.size() && result.expected == nullptr;
    if (bad_input)
        outputs = {.json = outputs.json};
    if (outputs.plot)
        report::write_figure(*outputs.plot, report::identify_figure(result, outputs.which, host));
    if (outputs.csv)
        platform::write_file(*outputs.csv, report::grades_csv(result));
    if (!outputs.csv_on_standard_output() && (outputs.json || !bad_input))
        print(outputs.json ? report::json(result) : report::page_of(result).text() + outputs.written());
    for (std::size_t i = 0; bad_input && i < result.files.size(); ++i)
        complain(result.names[i] + ": " + result.files[i].message());
    if (bad_input)
        return exit_bad_input;
    return result.expected == nullptr || result.count(Status::ok) == result.files.size() ? exit_done
                                                                                         : exit_failed;
}

} // namespace

Command identify_command() {
    return {
        .name = "identify",
        .summary = "say which method your own program really implements, from the rows that it prints",
        .operands = {scenario_operand(),
                     {.name = "FILE",
                      .help = "what a program printed for the scenario; - is standard input",
                      .repeatable = true}},
        .options = shared_options(
            {"start", "set", "seed", "threads", "json"},
            {{"expect", "METHOD",
              "exit with 1 unless every file matches this method, or that of a FILE.toml"},
             {"columns", "A,B", "name the files' columns by position, such as \"t,x,_,x'\"; _ skips one"},
             {"step", "TIME", "the program's step, for files with no times or a row every nth step"},
             {"output", "FILE", "write a row for each file as CSV; - is standard output, with no summary",
              false, 'o'},
             {"plot", "FILE", "draw the files beside the true motion, as .png or .svg"},
             {"which", "COLUMN", "the column to draw (default: the first)"}}),
        .examples = {{"stepwell run spring --method heun -o - | stepwell identify spring -",
                      "one program's rows"},
                     {"stepwell run spring --method verlet -o ada.csv && stepwell identify spring *.csv "
                      "--expect verlet",
                      "grading"}},
        .action = identify_files,
    };
}

} // namespace stepwell::cli
