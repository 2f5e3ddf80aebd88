#include "cli/command.hpp"

namespace stepwell::cli {

std::vector<Command> all_commands() {
    return {run_command(),       compare_command(), sweep_command(),    converge_command(),
            stability_command(), advise_command(),  export_command(),   view_command(),
            check_command(),     new_command(),     examples_command(), methods_command()};
}

} // namespace stepwell::cli
