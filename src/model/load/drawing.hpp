// What plots and scenes share: colours and ranges.
#pragma once

#include "model/load/loader.hpp"

namespace stepwell::model {

/// Drawing sees rows, which don't say which contacts hold.
constexpr Reads drawable = reads::anything & ~reads::touching;

bool is_whole_in(const Item& item, double low, double high);
Color read_color(const Item& item);
std::optional<Color> read_color(const Fields& fields, std::string_view key);
std::optional<Range> read_range(Loader& loader, const Fields& fields, const std::string& key,
                                const Unit& unit, Measure measure = Measure::value);

} // namespace stepwell::model
