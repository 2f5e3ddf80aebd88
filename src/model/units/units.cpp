#include "model/units/units.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace stepwell::model {
namespace {

Rational in_lowest_terms(std::int64_t numerator, std::int64_t denominator) {
    const std::int64_t divisor = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
    numerator /= divisor;
    denominator /= divisor;
    if (std::max(std::abs(numerator), denominator) > 10000)
        throw InputError("a unit is raised to a power that is too large or too fine");
    return {static_cast<std::int32_t>(numerator), static_cast<std::int32_t>(denominator)};
}

std::string with_power(std::string_view symbol, Rational exponent) {
    if (exponent.denominator != 1)
        return fmt::format("{}^({}/{})", symbol, exponent.numerator, exponent.denominator);
    return exponent.numerator == 1 ? std::string(symbol) : fmt::format("{}^{}", symbol, exponent.numerator);
}

std::string in_base_units(const Dimension& dimension) {
    constexpr std::array<std::string_view, 8> symbols{"kg", "m", "px", "s", "A", "K", "mol", "cd"};
    std::string above;
    std::string below;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        const auto [numerator, denominator] = dimension.powers[i];
        if (numerator != 0) {
            std::string& side = numerator > 0 ? above : below;
            side += (side.empty() ? "" : " ") + with_power(symbols[i], {std::abs(numerator), denominator});
        }
    }
    if (below.empty())
        return above;
    const bool product = below.find(' ') != std::string::npos;
    return (above.empty() ? "1" : above) + (product ? "/(" + below + ")" : "/" + below);
}

} // namespace

Rational operator+(Rational a, Rational b) {
    return in_lowest_terms((std::int64_t{a.numerator} * b.denominator) +
                               (std::int64_t{b.numerator} * a.denominator),
                           std::int64_t{a.denominator} * b.denominator);
}

Rational operator*(Rational a, Rational b) {
    return in_lowest_terms(std::int64_t{a.numerator} * b.numerator,
                           std::int64_t{a.denominator} * b.denominator);
}

Rational reciprocal(Rational a) {
    if (a.numerator == 0)
        throw InputError("a unit's power is divided by zero");
    return in_lowest_terms(a.denominator, a.numerator);
}

Dimension Dimension::time() {
    Dimension dimension;
    dimension.powers[3] = {1, 1};
    return dimension;
}

Dimension operator*(const Dimension& a, const Dimension& b) {
    Dimension product = a;
    for (std::size_t i = 0; i < product.powers.size(); ++i)
        if (b.powers[i].numerator != 0)
            product.powers[i] = a.powers[i] + b.powers[i];
    return product;
}

Dimension operator/(const Dimension& a, const Dimension& b) {
    return a * power(b, {-1, 1});
}

Dimension power(const Dimension& base, Rational exponent) {
    Dimension result = base;
    for (Rational& entry : result.powers)
        if (entry.numerator != 0)
            entry = entry * exponent;
    return result;
}

double Unit::shown_with_offset(double si) const {
    // The offset's rounding would show 0.1 degC as 0.10000000000002274.
    const double value = (si / factor) - offset;
    return std::abs(value) < 1000 ? (std::round(value * 1e12) / 1e12) + 0.0 : value;
}

Unit si_unit(const Dimension& dimension) {
    static const std::vector<Unit> named{
        parse_unit("N"), parse_unit("J"), parse_unit("W"), parse_unit("Pa"),  parse_unit("V"),
        parse_unit("C"), parse_unit("F"), parse_unit("H"), parse_unit("ohm"), parse_unit("N/m")};
    const auto found = std::ranges::find(named, dimension, &Unit::dimension);
    return found != named.end() ? *found : Unit{in_base_units(dimension), 1, dimension};
}

} // namespace stepwell::model
