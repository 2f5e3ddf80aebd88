// Units as people misspell them.
#pragma once

#include "model/units/units.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace stepwell::model {

/// Nothing if the text isn't a unit.
std::optional<Unit> unit_if_any(std::string_view text);
/// The symbol for "seconds" or "KN"; "" for a word that stands for none.
std::string_view symbol_meant(std::string_view word);
/// The text with the slips that leave no doubt mended: "KN", "metres/sec", "m/s2".
std::string respelled_unit(std::string_view text);

} // namespace stepwell::model
