// The number that tables are written in. Weights are derived from coefficients and then rounded once, which
// gives the same doubles everywhere only if the coefficients have digits to spare.
#pragma once

#include <cfloat>
#include <concepts>

namespace stepwell::detail {

#if LDBL_MANT_DIG > DBL_MANT_DIG

using Wide = long double;

constexpr Wide operator""_w(long double value) {
    return value;
}

#else // as under MSVC, and on Apple's Arm

/// The unevaluated sum of two doubles (Dekker 1971).
struct Wide {
    double high, low;

    Wide() = default; // trivial, or GCC 12 can't read the zeros that a table leaves out
    constexpr Wide(long double value) : high(static_cast<double>(value)), low(0) {}
    constexpr operator long double() const { return high; }

    static constexpr Wide exact_sum(double a, double b) {
        Wide sum = a + b;
        const double from_b = sum.high - a;
        sum.low = (a - (sum.high - from_b)) + (b - from_b);
        return sum;
    }

    static constexpr Wide exact_product(double a, double b) {
        const auto upper_half = [](double x) {
            const double spread = 134217729 * x; // 2^27 + 1
            return spread - (spread - x);
        };
        const double a1 = upper_half(a);
        const double b1 = upper_half(b);
        const double a2 = a - a1;
        const double b2 = b - b1;
        Wide product = a * b;
        product.low = ((a1 * b1) - product.high) + (a1 * b2) + (a2 * b1) + (a2 * b2);
        return product;
    }

    friend constexpr Wide operator-(Wide a) {
        a.high = -a.high;
        a.low = -a.low;
        return a;
    }
    // Templates, so that with a plain number the operator is that of long double, and not ambiguous.
    template <std::same_as<Wide> W>
    friend constexpr Wide operator+(W a, W b) {
        const W sum = exact_sum(a.high, b.high);
        return exact_sum(sum.high, sum.low + (a.low + b.low));
    }
    template <std::same_as<Wide> W>
    friend constexpr Wide operator*(W a, W b) {
        const W product = exact_product(a.high, b.high);
        return exact_sum(product.high, product.low + ((a.high * b.low) + (a.low * b.high)));
    }
    template <std::same_as<Wide> W>
    friend constexpr Wide operator/(W a, W b) {
        const W rough = a.high / b.high;
        return exact_sum(rough.high, (a + -(rough * b)).high / b.high);
    }
};

/// Reads digits with a point among them, and no exponent.
constexpr Wide operator""_w(const char* text) {
    Wide digits = 0;
    Wide scale = 1;
    for (bool in_fraction = false; *text != 0;) {
        // Up to 15 digits at a time are exact in a double.
        double group = 0;
        double shift = 1;
        double places = 1;
        for (; *text != 0 && shift < 1e15; ++text) {
            if (*text == '.') {
                in_fraction = true;
            } else {
                group = (10 * group) + (*text - '0');
                shift *= 10;
                places *= in_fraction ? 10 : 1;
            }
        }
        digits = (digits * Wide(shift)) + Wide(group);
        scale = scale * Wide(places);
    }
    return digits / scale;
}

#endif

} // namespace stepwell::detail
