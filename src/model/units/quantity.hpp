// A whole value made of a number and a unit.
#pragma once

#include "model/expression/syntax.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

namespace stepwell::model {

/// Nothing if the text isn't shaped like a quantity; a Mistake if it is, but its unit is wrong.
std::optional<Syntax> parse_quantity(std::string_view text);

/// Gives a number its unit, and converts it to SI. A Mistake is at `offset`.
void attach_unit(Syntax& number, std::string_view unit, std::size_t offset);

} // namespace stepwell::model
