// The -o, --plot and --json of a command.
#pragma once

#include "cli/command.hpp"

#include <optional>
#include <string>

namespace stepwell::cli {

struct Outputs {
    std::optional<std::string> csv;
    std::optional<std::string> plot;
    std::string which; ///< empty: the first
    bool json = false;

    /// Standard output then holds nothing else.
    [[nodiscard]] bool csv_on_standard_output() const { return csv == "-" || csv == "/dev/stdout"; }
    /// "wrote a.csv and b.png\n", or nothing.
    [[nodiscard]] std::string written() const;
};

/// Throws `model::InputError` for any that couldn't be written, and touches nothing.
Outputs checked_outputs(const Arguments& arguments, const model::Model& model);

} // namespace stepwell::cli
