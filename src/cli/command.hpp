// How a command declares itself. Each has one file, and is listed in commands.cpp.
#pragma once

#include "api/request.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::cli {

/// Exit statuses. For bad input throw `model::InputError`, which is printed and gives `exit_bad_input`.
inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_interrupted = 130;

struct Option {
    std::string name;  ///< without its dashes
    std::string value; ///< what the help calls its value; empty for a flag
    std::string help;
    bool repeatable = false; ///< otherwise a second use is refused
    char letter = 0;         ///< the short form, as in -o
};

/// What was typed. Options go by their long names.
struct Arguments : api::Choices {
    std::vector<std::string> operands; ///< the words that aren't options

    /// Loads the scenario, which is the first operand.
    [[nodiscard]] api::Request request() const;
};

/// The shared options of these names, then the command's `own`. List only those that the command obeys:
///   method step duration start every columns precision playback rtol atol first-step largest-step fixed
///   set max-steps threads confirm json vary members seed
/// "settings" stands for method, step, duration, start, precision, rtol, atol, first-step, largest-step,
/// fixed, set and max-steps.
std::vector<Option> shared_options(std::initializer_list<std::string_view> names,
                                   std::vector<Option> own = {});

struct Operand {
    std::string name;
    std::string help;
    bool required = true;
    bool repeatable = false; ///< only the last can be
};

/// The SCENARIO that most commands start with.
Operand scenario_operand();

struct Example {
    std::string line; ///< a whole command line, starting with `stepwell`; the tests run it
    std::string about;
};

struct Command {
    std::string name;
    std::string summary; ///< one line
    std::vector<Operand> operands;
    std::vector<Option> options; ///< any other is refused
    std::vector<Example> examples;
    std::function<int(const Arguments&)> action; ///< returns the exit status
};

/// Throws `model::InputError`. `all` are searched for an option that was given to the wrong command.
Arguments parse_arguments(const Command& command, std::vector<std::string> words,
                          std::span<const Command> all);

/// For `stepwell` alone: what to try first.
std::string welcome_text();
std::string help_text(std::span<const Command> commands);
std::string help_text(const Command& command);
std::string version_text();

/// In the order of the help.
std::vector<Command> all_commands();

} // namespace stepwell::cli
