#include "analysis/reference/digits.hpp"

#include <fmt/format.h>

namespace stepwell::analysis {

Bounded Bounded::shown_in(const model::Unit& unit) const {
    return {unit.shown(value), error / unit.factor, negligible || (unit.offset != 0 && error < 0.1)};
}

int right_digits(const Bounded& number, int most) {
    if (!number.is_bounded() || !std::isfinite(number.error))
        return 0;
    const auto rounded = [](double value, int digits) { return fmt::format("{:.{}e}", value, digits - 1); };
    int digits = most;
    while (digits > 0 &&
           rounded(number.value - number.error, digits) != rounded(number.value + number.error, digits)) {
        --digits;
    }
    return digits;
}

} // namespace stepwell::analysis
