// What a CSV file says of a column's unit, held against the scenario's `unit`.
#pragma once

#include "model/units/units.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace stepwell::model {

struct UnitDoubt {
    std::string message; ///< to follow "column NAME "
    bool refused = true; ///< or else a warning
};

/// Of "F (kN)", "F, kN" or "F_kN", which the scenario calls `name`; that is empty if it gives a number.
std::optional<UnitDoubt> doubt_of_heading(std::string_view heading, std::string_view name,
                                          const Unit& wanted);

/// Whether the cell belongs to a row of units: "kN", "[kN]", "-".
bool is_unit_cell(std::string_view cell);
/// Of the first cell under the heading.
std::optional<UnitDoubt> doubt_of_unit_cell(std::string_view cell, const Unit& wanted);
/// The cell above a heading may be its unit, or just a title.
std::optional<UnitDoubt> doubt_of_cell_above(std::string_view cell, const Unit& wanted);

} // namespace stepwell::model
