#include "draw/ticks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace stepwell::draw {
namespace {

std::string power_of_ten(int exponent) {
    constexpr std::array<std::string_view, 10> raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string text = exponent < 0 ? "10⁻" : "10";
    for (const char digit : std::to_string(std::abs(exponent)))
        text += raised.at(static_cast<std::size_t>(digit - '0'));
    return text;
}

int decade_of(double value) {
    return static_cast<int>(std::floor(std::log10(value) + 1e-9));
}

std::string with_decimals(double value, int decimals) {
    return fmt::format("{}{:.{}f}", value < 0 ? "−" : "", std::abs(value), std::max(decimals, 0));
}

std::string log_label(int digit, int decade, bool plain) {
    if (plain)
        return with_decimals(digit * std::pow(10.0, decade), -decade);
    return digit == 1 ? power_of_ten(decade) : fmt::format("{}×{}", digit, power_of_ten(decade));
}

} // namespace

double round_up(double value) {
    const double power = std::pow(10.0, decade_of(value));
    for (const double digit : {1.0, 2.0, 5.0})
        if (digit * power >= value * (1 - 1e-9))
            return digit * power;
    return 10 * power;
}

Ticks linear_ticks(Range range, int most) {
    most = std::max(most, 3);
    const double rough = range.high / most - range.low / most;
    if (!std::isnormal(rough) || rough < 0)
        return {};
    const double spacing = round_up(rough);
    const int decade = decade_of(std::max(std::abs(range.low), std::abs(range.high)));
    Ticks ticks;
    if (decade >= 5 || decade < -3)
        ticks.exponent = 3 * static_cast<int>(std::floor(decade / 3.0));
    const double first = std::ceil(range.low / spacing - 1e-9);
    for (int i = 0; i <= most && first + i <= range.high / spacing + 1e-9; ++i) {
        const double value = (first + i) * spacing;
        ticks.marks.push_back({value, with_decimals(value / std::pow(10.0, ticks.exponent),
                                                    ticks.exponent - decade_of(spacing))});
    }
    return ticks;
}

Ticks log_ticks(Range range, int most) {
    if (range.high < 8 * range.low)
        return linear_ticks(range, most);
    most = std::max(most, 3);
    const int first = decade_of(range.low);
    const int last = decade_of(range.high);
    const double decades = std::log10(range.high) - std::log10(range.low);
    const auto stride = static_cast<int>(round_up(std::max(decades / most, 1.0)));
    const bool subdivide = decades < 2 || 3 * decades < most;
    const bool plain = first >= -4 && last <= 4;
    Ticks ticks;
    for (int decade = first; decade <= last; ++decade) {
        for (const int digit : {1, 2, 5}) {
            const double value = digit * std::pow(10.0, decade);
            const bool inside = value >= range.low * (1 - 1e-9) && value <= range.high * (1 + 1e-9);
            if (inside && decade % stride == 0 && (digit == 1 || subdivide))
                ticks.marks.push_back({value, log_label(digit, decade, plain)});
        }
    }
    return ticks;
}

std::string axis_title(const Axis& axis, int exponent) {
    std::string unit = axis.unit;
    if (exponent != 0)
        unit = unit.empty() ? "×" + power_of_ten(exponent) : power_of_ten(exponent) + " " + unit;
    return unit.empty() ? axis.name : fmt::format("{} ({})", axis.name, unit);
}

} // namespace stepwell::draw
