// Round numbers along an axis.
#pragma once

#include "draw/figure.hpp"

#include <string>
#include <vector>

namespace stepwell::draw {

struct TickMark {
    double value = 0;
    std::string label;
};

struct Ticks {
    std::vector<TickMark> marks;
    int exponent = 0; ///< the labels are in units of 10^exponent
};

/// The smallest of 1, 2 and 5 times a power of ten that is at least `value`.
double round_up(double value);

/// At most about `most` marks inside the range.
Ticks linear_ticks(Range range, int most);
Ticks log_ticks(Range range, int most);

/// "x (m)", "x (10⁶ m)".
std::string axis_title(const Axis& axis, int exponent);

} // namespace stepwell::draw
