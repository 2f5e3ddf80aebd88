// Seeded random numbers that are the same with every standard library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

namespace stepwell::test {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}
    double between(double low, double high) {
        return low + ((high - low) * std::ldexp(static_cast<double>(engine_() >> 11U), -53));
    }
    double scale(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
    std::size_t below(std::size_t count) { return engine_() % count; }
    /// The ends of a range are where contacts go wrong, so they come up often.
    double fraction() { return std::clamp(between(-0.2, 1.2), 0.0, 1.0); }

private:
    std::mt19937_64 engine_;
};

} // namespace stepwell::test
