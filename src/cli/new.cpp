// stepwell new: a scenario of one's own, from an example.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "model/load/load.hpp"
#include "platform/files.hpp"
#include "report/format.hpp"
#include "report/output_checks.hpp"

#include <fmt/format.h>

namespace stepwell::cli {
namespace {

const model::Example& example_to_copy(const std::string& name) {
    try {
        return model::find_example(name);
    } catch (const model::InputError& error) {
        throw model::InputError(fmt::format(
            "{}\nName the example first, then your file: stepwell new spring -o mine.toml", error.what()));
    }
}

int copy_example(const Arguments& arguments) {
    const model::Example& example = example_to_copy(arguments.operands.front());
    const std::string file = arguments.value("output").value_or(std::string(example.name) + ".toml");
    report::check_writable(file);
    const bool to_stream = platform::is_stream(file);
    if (!to_stream && std::filesystem::exists(file))
        throw model::InputError(fmt::format("{} already exists; choose another name with -o FILE", file));
    platform::write_file(file, example.text);
    if (!to_stream) {
        const std::string path = file.find_first_of("./") == std::string::npos ? "./" + file : file;
        print(fmt::format("wrote {0}; edit it, then try: stepwell compare {1}{0}{1}\n",
                          report::one_line(path), path.find(' ') == std::string::npos ? "" : "\""));
    }
    return exit_done;
}

} // namespace

Command new_command() {
    return {.name = "new",
            .summary = "start a scenario file from an example; it never overwrites one",
            .operands = {{"EXAMPLE", "the example to copy (see `stepwell examples`)"}},
            .options = {{"output", "FILE", "where to write it (default EXAMPLE.toml); - is standard output",
                         false, 'o'}},
            .examples = {{"stepwell new spring", "writes spring.toml"},
                         {"stepwell new projectile -o cannon.toml", "under a name of your own"}},
            .action = copy_example};
}

} // namespace stepwell::cli
