#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/shell_line.hpp"
#include "engine/interpreter/simd.hpp"
#include "model/error.hpp"
#include "model/suggestions.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

#include <algorithm>
#include <new>

namespace stepwell::cli {
namespace {

bool asks_for_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    if (found != commands.end())
        return *found;
    std::vector<std::string_view> names(commands.size());
    std::ranges::transform(commands, names.begin(), &Command::name);
    const std::string hint = model::did_you_mean(name, names);
    throw model::InputError("there is no command " + model::in_quotes(name) +
                            (hint.empty() ? "; the command comes first, as in: stepwell run spring" : hint) +
                            "\nSee: stepwell --help");
}

int answer(const std::string& text) {
    print(text);
    return exit_done;
}

int dispatch(const std::vector<std::string>& words) {
    if (words.empty())
        return answer(welcome_text());
    if (words[0] == "--version")
        return answer(version_text());
    const std::vector<Command> commands = all_commands();
    if (words[0] == "help" || asks_for_help(words[0]))
        return answer(words.size() > 1 ? help_text(find_command(commands, words[1])) : help_text(commands));

    const Command& command = find_command(commands, words[0]);
    if (std::ranges::any_of(words, asks_for_help))
        return answer(help_text(command));
    const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()}, commands);
    engine::instruction_set(); // a bad STEPWELL_SIMD is refused before any file is touched
    return command.action(arguments);
}

int exit_status_of(const std::vector<std::string>& words) {
    try {
        return dispatch(words);
    } catch (const model::InputError& error) {
        if (error.place().line > 0)
            note(error.what()); // it starts FILE:LINE:COLUMN:, for editors
        else
            complain(error.what());
        return exit_bad_input;
    } catch (const api::Cancelled&) {
        note("interrupted");
        return exit_interrupted;
    } catch (const platform::ClosedPipe&) {
        return exit_done;
    } catch (const std::bad_alloc&) {
        complain("out of memory");
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return exit_failed;
}

} // namespace
} // namespace stepwell::cli

int main(int argc, char** argv) {
    stepwell::platform::guard_writes();
    stepwell::model::spell_with(stepwell::cli::flag);
    const int status = stepwell::cli::exit_status_of({argv + std::min(argc, 1), argv + argc});
    stepwell::cli::erase_progress();
    stepwell::platform::end_if_interrupted();
    return status;
}
