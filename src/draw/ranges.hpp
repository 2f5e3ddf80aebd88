// What part of the plane a figure shows.
#pragma once

#include "draw/figure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace stepwell::draw {

/// The smallest range that holds the finite values given to it.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(double value) {
        if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    void include(const Extent& other) {
        include(other.low);
        include(other.high);
    }
    [[nodiscard]] bool empty() const { return low > high; }
    [[nodiscard]] double span() const { return empty() ? 0 : high - low; }
    [[nodiscard]] double middle() const { return empty() ? 0 : low / 2 + high / 2; }
    [[nodiscard]] double magnitude() const { return empty() ? 0 : std::max(std::abs(low), std::abs(high)); }
};

/// Finite and not empty, with this fraction of room at each end.
Range with_margin(Extent extent, bool log, double margin);
/// What cells with these centres cover. There must be some.
Extent extent_of_cells(std::span<const double> centres);

struct Ranges {
    Range x;
    Range y;
};

/// The axes' own ranges, or else ones that fit the data with a margin. A series that explodes is followed
/// only a little beyond the others of its quantity. Both ranges are finite and not empty.
Ranges ranges_of(const Figure& figure);

} // namespace stepwell::draw
