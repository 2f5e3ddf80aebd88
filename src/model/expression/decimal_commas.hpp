// Commas in lists that look like decimal commas: max(-9,81, -20) is valid, and is 81.
#pragma once

#include "model/load/document.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

struct DoubtfulComma {
    std::size_t offset = 0;
    std::string message;
};

/// The first in an expression, or in a list of them.
std::optional<DoubtfulComma> doubtful_comma(std::string_view text);
/// The first in each of a file's arrays and expressions.
std::vector<DoubtfulComma> doubtful_commas(const Source& source, const Item& root);

} // namespace stepwell::model
