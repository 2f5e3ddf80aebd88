// How a command declares itself. Each has one file, one function below and one line in commands.cpp.
#pragma once

#include <functional>
#include <map>
#include <optional>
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
class Arguments {
public:
    /// Has an entry, empty unless it was typed, for each option of the command.
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    Arguments(std::string command, std::vector<std::string> operands, Values values);

    [[nodiscard]] const std::string& command() const { return command_; }
    /// The words that aren't options; the first is the scenario.
    [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
    [[nodiscard]] bool accepts(std::string_view option) const { return values_.contains(option); }
    [[nodiscard]] bool has(std::string_view option) const;
    [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
    [[nodiscard]] std::vector<std::string> values(std::string_view option) const;

private:
    std::string command_;
    std::vector<std::string> operands_;
    Values values_;
};

struct Operand {
    std::string name;
    std::string help;
    bool required = true;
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
    std::vector<Option> options; ///< any other is refused; see `shared_options` in job.hpp
    std::vector<Example> examples;
    std::function<int(const Arguments&)> action; ///< returns the exit status
};

/// In the order of the help.
std::vector<Command> all_commands();

Command run_command();
Command compare_command();
Command sweep_command();
Command converge_command();
Command stability_command();
Command advise_command();
Command export_command();
Command view_command();
Command check_command();
Command new_command();
Command examples_command();
Command methods_command();

} // namespace stepwell::cli
