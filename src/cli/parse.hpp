// From the words after a command's name to its arguments. Only parse.cpp sees CLI11, which is slow to
// compile.
#pragma once

#include "cli/command.hpp"

#include <span>
#include <string>
#include <vector>

namespace stepwell::cli {

/// Throws `model::InputError`. `all` are searched for an option that was given to the wrong command.
Arguments parse_arguments(const Command& command, std::vector<std::string> words,
                          std::span<const Command> all);

} // namespace stepwell::cli
