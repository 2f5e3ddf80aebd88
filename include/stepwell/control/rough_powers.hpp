// Powers of two to three digits, which is all that a step controller needs. They are quick, and unlike the C
// library's they give the same bits on every CPU.
#pragma once

#include <bit>
#include <cstdint>

namespace stepwell::detail {

/// A conversion that every instruction set can vectorise.
inline double small_whole_number(std::uint64_t n) {
    return static_cast<double>(static_cast<std::int32_t>(n));
}

/// For x >= 0. Infinity and NaN give about 1024.
inline double rough_log2(double x) {
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const double exponent = small_whole_number((bits >> 52U) & 0x7ffU);
    const double m = std::bit_cast<double>((bits & 0xfffffffffffffU) | 0x3ff0000000000000U) - 1;
    return (exponent - 1023) + m * (1.4228 + m * (-0.5824 + m * 0.1596));
}

/// For |x| < 1000.
inline double rough_exp2(double x) {
    const double shifted = x + (0x1.8p52 + 1023);
    const std::uint64_t exponent = std::bit_cast<std::uint64_t>(shifted) & 0x7ffU;
    // Through the bits, as -ffast-math would cancel a plain subtraction of the shift.
    const double f = x - (small_whole_number(exponent) - 1023);
    return std::bit_cast<double>(exponent << 52U) * (1 + f * (0.6931 + f * (0.2426 + f * 0.0559)));
}

} // namespace stepwell::detail
