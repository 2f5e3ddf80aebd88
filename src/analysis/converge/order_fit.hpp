// Reading an order of convergence from a series of levels.
#pragma once

#include "analysis/converge/converge.hpp"

#include <optional>
#include <span>

namespace stepwell::analysis {

/// The levels [first, first + count) lie on a line of this slope in log error against log step.
struct OrderFit {
    std::size_t first = 0;
    std::size_t count = 0;
    double order = 0;
};

/// The slope between two levels; NaN unless both are above their floors.
double local_order(const Level& coarse, const Level& fine);

/// The finest stretch of three levels or more whose local orders agree, at or next to the last usable level.
std::optional<OrderFit> steady_order(std::span<const Level> levels);

/// The least-squares line through the `most` finest usable levels, if there are three.
std::optional<OrderFit> overall_order(std::span<const Level> levels, std::size_t most);

} // namespace stepwell::analysis
