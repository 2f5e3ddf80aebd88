#include "cli/command.hpp"

namespace stepwell::cli {

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    commands.push_back(run_command());
    commands.push_back(compare_command());
    commands.push_back(sweep_command());
    commands.push_back(converge_command());
    commands.push_back(stability_command());
    commands.push_back(advise_command());
    commands.push_back(export_command());
    commands.push_back(view_command());
    commands.push_back(check_command());
    commands.push_back(new_command());
    commands.push_back(examples_command());
    commands.push_back(methods_command());
    return commands;
}

} // namespace stepwell::cli
