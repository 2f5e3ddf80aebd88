// What the command says about itself.
#pragma once

#include "cli/command.hpp"

#include <span>
#include <string>

namespace stepwell::cli {

/// For `stepwell` alone: what to try first.
std::string welcome_text();
std::string help_text(std::span<const Command> commands);
std::string help_text(const Command& command);
std::string version_text();

} // namespace stepwell::cli
