// Tests for NaN and infinity that hold under -ffast-math, where the standard ones are folded away.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

namespace stepwell::detail {

#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
inline constexpr bool compiler_ignores_nan = true;
#else
inline constexpr bool compiler_ignores_nan = false;
#endif

/// By its bits, as Clang warns of the standard constant under -ffast-math.
inline constexpr double not_a_number = std::bit_cast<double>(0x7ff8000000000000U);

/// Beyond every length, time and error. Under -ffast-math an infinity may compare as anything.
template <std::floating_point Real>
inline constexpr Real huge = (std::numeric_limits<Real>::max)();

/// The bits of |x| as a double, read where the optimiser can't reason about them.
template <std::floating_point Real>
std::uint64_t magnitude_bits(Real x) {
    const volatile auto stored = static_cast<double>(x);
    const volatile auto bits = std::bit_cast<std::uint64_t>(double{stored});
    return bits & 0x7fffffffffffffffU;
}
inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000U;

template <std::floating_point Real>
bool is_finite(Real x) {
    if constexpr (compiler_ignores_nan)
        return detail::magnitude_bits(x) < infinity_bits;
    else
        return std::isfinite(x);
}

template <std::floating_point Real>
bool is_nan(Real x) {
    if constexpr (compiler_ignores_nan)
        return detail::magnitude_bits(x) > infinity_bits;
    else
        return std::isnan(x);
}

} // namespace stepwell::detail
