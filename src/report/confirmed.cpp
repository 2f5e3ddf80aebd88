#include "report/confirmed.hpp"

#include "report/format.hpp"

#include <fmt/format.h>

#include <cmath>

namespace stepwell::report {
namespace {

/// Zero, to the last decimal place at which that is right, or with its bound if no such place is.
std::string zero_text(double largest) {
    const double place = std::floor(std::log10(2 * largest)) + 1;
    if (place < -6)
        return "0";
    return place > 0 ? fmt::format("0±1e{}", static_cast<int>(std::ceil(std::log10(largest))))
                     : fmt::format("{:.{}f}", 0.0, static_cast<int>(-place));
}

} // namespace

std::string right_digits_text(const analysis::Bounded& number, int most) {
    if (!std::isfinite(number.value) || number.error == 0)
        return report::number(number.value, most);
    const int digits = analysis::right_digits(number, most);
    if (digits == 0)
        return number.negligible && number.is_bounded() ? zero_text(std::abs(number.value) + number.error)
                                                        : "unknown";
    const std::string scientific = fmt::format("{:.{}e}", number.value, digits - 1);
    const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
    // Zeros at the end show how far a number is known, unless that is as far as is ever asked.
    if (digits == most && exponent < digits)
        return report::number(number.value, digits);
    if (exponent >= -4 && exponent < digits)
        return fmt::format("{:.{}f}", number.value, digits - 1 - exponent);
    return fmt::format("{}e{}", scientific.substr(0, scientific.find('e')), exponent);
}

} // namespace stepwell::report
