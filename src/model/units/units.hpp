// Dimensions and units.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace stepwell::model {

/// In lowest terms, with a positive denominator.
struct Rational {
    std::int32_t numerator = 0;
    std::int32_t denominator = 1;

    bool operator==(const Rational&) const = default;
};

/// Powers of kg, m, px, s, A, K, mol and cd.
struct Dimension {
    std::array<Rational, 8> powers{};

    bool operator==(const Dimension&) const = default;
    [[nodiscard]] bool none() const { return *this == Dimension{}; }
    static Dimension time();
};

// These throw InputError if a power becomes absurdly large.
Rational operator+(Rational a, Rational b);
Rational operator*(Rational a, Rational b);
Rational reciprocal(Rational a);
Dimension operator*(const Dimension& a, const Dimension& b);
Dimension operator/(const Dimension& a, const Dimension& b);
Dimension power(const Dimension& base, Rational exponent);

/// What a value is shown in. A plain number has no text.
struct Unit {
    std::string text;
    double factor = 1; ///< SI units in one. A difference, such as an error or a rate, is shown as SI / factor
    Dimension dimension;
    double offset = 0; ///< how far its zero is above SI's, in its own degrees: for degC and degF

    /// A value, as opposed to a difference.
    [[nodiscard]] double shown(double si) const { return offset == 0 ? si / factor : shown_with_offset(si); }
    [[nodiscard]] double in_si(double value) const {
        return offset == 0 ? value * factor : (value + offset) * factor;
    }
    [[nodiscard]] bool is_si() const { return factor == 1 && offset == 0; }

private:
    [[nodiscard]] double shown_with_offset(double si) const;
};

/// "5 degC" is 278.15 K as a value, and 5 K as a difference: a tolerance, a bound or a spread.
enum class Measure : std::uint8_t { value, difference };

/// "kg m/s^2", "1/s", "deg". Throws InputError.
Unit parse_unit(std::string_view text);
/// Numbers of the unit `text` into SI, rounded once where the unit is a power of ten: 16.7 ms is 0.0167 s.
void convert_to_si(std::span<double> numbers, std::string_view text);
/// The SI unit (with px) of a dimension: "m/s^2", "J", "" for none.
Unit si_unit(const Dimension& dimension);

} // namespace stepwell::model
