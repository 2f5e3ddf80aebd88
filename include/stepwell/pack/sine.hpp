// Sine and cosine of a pack. xsimd's pick their reduction by looking at all lanes, so a member's last bits
// would depend on its neighbours.
#pragma once

#include <stepwell/pack/math.hpp>

#include <cmath>
#include <concepts>
#include <numbers>

namespace stepwell {

namespace detail {

/// x - n pi/2, with pi/2 in parts short enough that each product is exact for |x| <= `reducible<T>`
/// (Cody and Waite). What the first inexact subtraction loses is put back.
template <class T>
[[nodiscard]] Pack<T> less_quarter_turns(const Pack<T>& x, const Pack<T>& n) {
    const auto less = [](const Pack<T>& head, const Pack<T>& part, const Pack<T>& tail) {
        const Pack<T> rounded = head - part;
        return rounded + (((head - rounded) - part) - tail);
    };
    if constexpr (std::same_as<T, double>) {
        return less(x - (n * 0x1.921fb544p+0), n * 0x1.0b4611a6p-34, n * 0x1.3198a2ep-69) -
               (n * 0x1.b839a252049c1p-104);
    } else {
        return less((x - (n * 0x1.92p+0)) - (n * 0x1.fb4p-12), n * 0x1.444p-24, n * 0x1.68c234p-39);
    }
}

template <class T>
inline constexpr T reducible = std::same_as<T, double> ? T{1e6} : T{6000};

/// 1/first! - z/(first + 2)! + z^2/(first + 4)! ... to 1/last!: the tail of a Taylor series, by Horner's
/// rule.
template <int First, int Last, class T>
[[nodiscard]] Pack<T> alternating_series(const Pack<T>& z) {
    constexpr double coefficient = [] {
        double factorial = 1;
        for (int i = 2; i <= First; ++i)
            factorial *= i;
        return 1 / factorial;
    }();
    if constexpr (First == Last)
        return coefficient;
    else
        return coefficient - (z * alternating_series<First + 2, Last>(z));
}

/// sin(x + Shift pi/2).
template <int Shift, class T>
[[nodiscard]] Pack<T> shifted_sine(const Pack<T>& x) {
    constexpr int last = std::same_as<T, double> ? 16 : 10; // the next term is below rounding at pi/4
    const Pack<T> n = floor((x * (2 / std::numbers::pi)) + 0.5);
    const Pack<T> r = less_quarter_turns(x, n);
    const Pack<T> z = r * r;
    const Pack<T> sine = r - (r * z * alternating_series<3, last + 1>(z));
    const Pack<T> cosine = 1 - (z * alternating_series<2, last>(z));
    const Pack<T> quadrant = (n + Shift) - (4 * floor((n + Shift) * 0.25));
    const Pack<T> value = select(quadrant == 1 || quadrant == 3, cosine, sine);
    return except_where(
        abs(x) > reducible<T>, select(quadrant >= 2, -value, value),
        [](T a) { return Shift == 0 ? std::sin(a) : std::cos(a); }, x);
}

} // namespace detail

template <class T>
[[nodiscard]] Pack<T> sin(const Pack<T>& x) {
    return detail::shifted_sine<0>(x);
}

template <class T>
[[nodiscard]] Pack<T> cos(const Pack<T>& x) {
    return detail::shifted_sine<1>(x);
}

} // namespace stepwell
