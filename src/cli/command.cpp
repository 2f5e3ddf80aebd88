#include "cli/command.hpp"

#include <utility>

namespace stepwell::cli {

Arguments::Arguments(std::string command, std::vector<std::string> operands, Values values)
    : command_(std::move(command)), operands_(std::move(operands)), values_(std::move(values)) {}

bool Arguments::has(std::string_view option) const {
    return !values(option).empty();
}

std::optional<std::string> Arguments::value(std::string_view option) const {
    const std::vector<std::string> all = values(option);
    return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::values(std::string_view option) const {
    const auto found = values_.find(option);
    return found == values_.end() ? std::vector<std::string>() : found->second;
}

Operand scenario_operand() {
    return {.name = "SCENARIO",
            .help = "a file, - for standard input, or a NAME: NAME.toml here, else a built-in example"};
}

} // namespace stepwell::cli
