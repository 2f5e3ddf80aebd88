// Noise to probe with, the same in every run.
#pragma once

#include <cstdint>

namespace stepwell::detail {

/// A linear congruential generator, whose top bits are its best.
struct Dice {
    std::uint32_t seed = 0;

    /// A whole number of so many bits.
    constexpr int roll(unsigned bits) {
        seed = (seed * 1664525U) + 1013904223U;
        return static_cast<int>(seed >> (32U - bits));
    }
};

} // namespace stepwell::detail
