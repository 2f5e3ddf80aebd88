// Measured data, interpolated linearly.
#pragma once

#include "model/units/units.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stepwell::model {

/// With n knots there are n + 1 segments: 0 is below the first knot, k is [x[k-1], x[k]), and n is above the
/// last knot, which itself belongs to segment n - 1.
struct LookupTable {
    enum class Outside : std::uint8_t { error, hold, zero };

    std::string name;
    /// SI, increasing. A jump is three equal knots, never at an end: `segment` passes over the two empty
    /// segments between them, so even and odd segments still alternate.
    std::vector<double> x;
    std::vector<double> y; ///< SI
    Outside outside = Outside::error;
    Unit x_unit{};
    std::size_t rows = 0;    ///< that were read
    std::size_t missing = 0; ///< rows that were skipped for want of x or y

    /// NaN is in segment 0. With `Outside::error` the end segments reach a few roundings past their knots.
    [[nodiscard]] std::size_t segment(double at) const;
    /// The segment's line at `at`, extended past its ends if need be. NaN for a NaN, and in the two outer
    /// segments with `Outside::error`.
    [[nodiscard]] double value(double at, std::size_t segment) const;
    [[nodiscard]] double slope(std::size_t segment) const;
};

} // namespace stepwell::model
