#include "cli/command.hpp"

namespace stepwell::cli {

Command run_command();
Command compare_command();
Command sweep_command();
Command converge_command();
Command stability_command();
Command advise_command();
Command identify_command();
Command export_command();
Command view_command();
Command check_command();
Command new_command();
Command examples_command();
Command methods_command();

std::vector<Command> all_commands() {
    return {run_command(),    compare_command(),  sweep_command(),  converge_command(), stability_command(),
            advise_command(), identify_command(), export_command(), view_command(),     check_command(),
            new_command(),    examples_command(), methods_command()};
}

} // namespace stepwell::cli
