// Settings and requests as a shell takes them. The viewer's window uses it too.
#pragma once

#include "api/request.hpp"

#include <string>
#include <string_view>

namespace stepwell::cli {

/// A `model::Speller`.
inline std::string flag(std::string_view name, std::string_view value) {
    if (name == "command")
        return "stepwell " + std::string(value);
    std::string option = name == "output" ? "-o" : "--" + std::string(name);
    if (value.empty() || value == "true")
        return option;
    return option + (value == "false" || value.starts_with('-') ? '=' : ' ') + std::string(value);
}

inline std::string shell_word(std::string_view word) {
    constexpr std::string_view safe =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+.,/:@%";
    if (!word.empty() && word.find_first_not_of(safe) == std::string_view::npos)
        return std::string(word);
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter == '\n' ? ' ' : letter);
    return quoted + "'";
}

inline std::string shell_line(std::string_view command, std::string_view scenario,
                              const api::Choices& choices) {
    std::string line = flag("command", command) + " " + shell_word(scenario);
    for (const auto& [name, value] : choices.entries)
        line += " " + flag(name, shell_word(value));
    return line;
}

} // namespace stepwell::cli
