// What the command says about itself.
#include "cli/command.hpp"
#include "engine/interpreter/simd.hpp"
#include "report/text/text_table.hpp"

#include <fmt/format.h>

namespace stepwell::cli {
namespace {

constexpr std::string_view purpose =
    "Stepwell integrates equations of motion and shows whether the method and step can be trusted.\n";

report::TextTable two_columns() {
    return report::TextTable(std::vector<report::Heading>(2));
}

std::string first_steps() {
    report::TextTable table = two_columns();
    table.add_row({"stepwell compare spring", "two methods beside the exact solution"});
    if (STEPWELL_QT)
        table.add_row({"stepwell view spring", "watch them drift apart"});
    table.add_row(
        {"stepwell advise spring --within x=1px", "the cheapest method and step that are good enough"});
    table.add_row({"stepwell examples", "list the built-in scenarios"});
    table.add_row({"stepwell new spring", "copy one to spring.toml, to edit and run"});
    return table.text(2);
}

std::string spelling(const Option& option) {
    const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    return fmt::format("{}--{} {}", letter, option.name, option.value);
}

} // namespace

std::string welcome_text() {
    return fmt::format("{}\nTry:\n{}\n`stepwell --help` lists every command.\n", purpose, first_steps());
}

std::string help_text(std::span<const Command> commands) {
    report::TextTable table = two_columns();
    for (const Command& command : commands)
        table.add_row({command.name, command.summary});
    return fmt::format(
        "{}\nUsage: stepwell COMMAND SCENARIO [options]\n"
        "       stepwell COMMAND --help\n"
        "       stepwell --version\n\n"
        "SCENARIO is {}.\n\nCommands:\n{}\nExamples:\n{}\n"
        "Exit status: 0 done; 1 the simulation or a write failed, or no choice meets the budget; "
        "2 bad input.\n",
        purpose, scenario_operand().help, table.text(2), first_steps());
}

std::string help_text(const Command& command) {
    std::string usage = "stepwell " + command.name;
    report::TextTable table = two_columns();
    for (const Operand& operand : command.operands) {
        usage += operand.required ? " " + operand.name : " [" + operand.name + "]";
        usage += operand.repeatable ? "..." : "";
        table.add_row({operand.name, operand.help});
    }
    for (const Option& option : command.options)
        table.add_row({spelling(option), option.help + (option.repeatable ? " (repeatable)" : "")});
    table.add_row({"-h, --help", "show this help"});

    std::string text = fmt::format("stepwell {}: {}\n\nUsage: {} [options]\n\n{}\nExamples:\n", command.name,
                                   command.summary, usage, table.text(2));
    for (const Example& example : command.examples)
        text += fmt::format("  {}\n      {}\n", example.line, example.about);
    return text;
}

std::string version_text() {
    return fmt::format("stepwell {}\ninstruction set: {}\nequations run as: {}\n"
                       "plots and viewer (Qt): {}\nclusters (MPI): {}\n",
                       STEPWELL_VERSION, engine::instruction_set(), engine::evaluator_in_use(),
                       STEPWELL_QT ? "yes" : "no", STEPWELL_MPI ? "yes" : "no");
}

} // namespace stepwell::cli
