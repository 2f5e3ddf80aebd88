// From the words after a command's name to its arguments. Only this file sees CLI11, which is slow to
// compile.
#include "cli/command.hpp"
#include "model/error.hpp"
#include "model/suggestions.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

namespace stepwell::cli {
namespace {

[[noreturn]] void refuse_usage(const Command& command, const std::string& cause) {
    throw model::InputError(cause + "\nSee: stepwell " + command.name + " --help");
}

/// Word processors and web pages turn "--" into one long dash.
void restore_dashes(std::string& word) {
    for (const std::string_view dash : {"\u2013", "\u2014", "\u2212"}) {
        const bool named = word.size() > dash.size() && word[dash.size()] >= 'a' && word[dash.size()] <= 'z';
        if (word.starts_with(dash) && named)
            word.replace(0, dash.size(), word.size() == dash.size() + 1 ? "-" : "--");
    }
}

bool is_spelled(const Option& option, const std::string& word) {
    return word == "--" + option.name || (option.letter != 0 && word == std::string{'-', option.letter});
}

[[noreturn]] void refuse_option(const Command& command, const std::string& word,
                                std::span<const Command> all) {
    std::string owners;
    for (const Command& other : all)
        if (std::ranges::any_of(other.options,
                                [&](const Option& option) { return is_spelled(option, word); }))
            owners += (owners.empty() ? "" : ", ") + other.name;
    if (!owners.empty())
        refuse_usage(command,
                     command.name + " has no use for " + word + ", which is an option of: " + owners);

    std::vector<std::string> spellings;
    spellings.reserve(command.options.size());
    for (const Option& option : command.options)
        spellings.push_back("--" + option.name);
    refuse_usage(command, command.name + " has no option " + model::in_quotes(word) +
                              model::did_you_mean(word, {spellings.begin(), spellings.end()}));
}

void declare(CLI::App& app, const Option& option) {
    const std::string names =
        (option.letter != 0 ? std::string{'-', option.letter, ','} : "") + "--" + option.name;
    if (option.value.empty())
        app.add_flag(names)->disable_flag_override(option.name != "fixed" &&
                                                   option.name != "confirm"); // a file's can be undone
    else
        app.add_option(names)->type_name(option.value)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::vector<std::string> typed_values(const CLI::App& app, const Command& command, const Option& option) {
    const std::vector<std::string>& values = app.get_option("--" + option.name)->results();
    if (values.size() > 1 && !option.repeatable)
        refuse_usage(command, "--" + option.name + " is given more than once");
    if (std::ranges::any_of(values, [](const std::string& value) { return value.starts_with("--"); }))
        refuse_usage(command, "--" + option.name + " needs a value: " + option.value);
    return values;
}

/// `rest` is what no option took.
std::vector<std::string> operands_among(const std::vector<std::string>& rest, const Command& command,
                                        std::span<const Command> all) {
    std::vector<std::string> operands;
    bool options_ended = false;
    for (const std::string& word : rest)
        if (word == "--" && !options_ended)
            options_ended = true;
        else if (word.size() > 1 && word.front() == '-' && !options_ended)
            refuse_option(command, word.substr(0, word.find('=')), all);
        else
            operands.push_back(word);
    if (operands.size() > command.operands.size() &&
        (command.operands.empty() || !command.operands.back().repeatable))
        refuse_usage(command, "unexpected " + model::in_quotes(operands[command.operands.size()]) +
                                  "; put a value with spaces in quotes, and give each value its own option");
    if (operands.size() < command.operands.size() && command.operands[operands.size()].required) {
        const Operand& missing = command.operands[operands.size()];
        refuse_usage(command, command.name + " needs " + missing.name + ": " + missing.help);
    }
    return operands;
}

} // namespace

Arguments parse_arguments(const Command& command, std::vector<std::string> words,
                          std::span<const Command> all) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    for (const Option& option : command.options)
        declare(app, option);

    std::ranges::for_each(words, restore_dashes);
    std::ranges::reverse(words); // as CLI11 wants them
    try {
        app.parse(words);
    } catch (const CLI::Error& error) {
        refuse_usage(command, error.what());
    }

    Arguments arguments;
    for (const Option& option : command.options)
        for (const std::string& value : typed_values(app, command, option))
            arguments.entries.emplace_back(option.name, value);
    arguments.operands = operands_among(app.remaining(), command, all);
    return arguments;
}

} // namespace stepwell::cli
