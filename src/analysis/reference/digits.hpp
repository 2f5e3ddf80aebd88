// A number with a bound on its error, and the digits of it that are right.
#pragma once

#include "analysis/rows.hpp"

namespace stepwell::analysis {

struct Bounded {
    double value = unknown;
    double error = unknown;
    bool negligible = false; ///< even if it has no right digit, it is known to be next to nothing

    [[nodiscard]] bool is_bounded() const { return !std::isnan(error); }
    /// From SI units.
    [[nodiscard]] Bounded shown_in(const model::Unit& unit) const;
};

/// The most significant digits, up to `most`, to which every number within the error rounds alike.
int right_digits(const Bounded& number, int most);

} // namespace stepwell::analysis
