#include "analysis/sweep/draws.hpp"

#include "model/graph/elementary.hpp"

#include <algorithm>
#include <numbers>

namespace stepwell::analysis {
namespace {

std::uint64_t random_bits(std::uint64_t stream, std::uint64_t counter) {
    return mix_bits(stream + ((counter + 1) * 0x9E3779B97F4A7C15U));
}

double exponential_sample(std::uint64_t stream, std::uint64_t counter) {
    return -model::elementary(model::Op::log, unit_sample(stream, counter));
}

} // namespace

std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
}

double unit_sample(std::uint64_t stream, std::uint64_t member) {
    return (static_cast<double>(random_bits(stream, member) >> 12U) + 0.5) * 0x1p-52;
}

/// Box and Muller's transform.
double normal_sample(std::uint64_t stream, std::uint64_t member) {
    const double radius = std::sqrt(2 * exponential_sample(stream, 2 * member));
    const double angle = 2 * std::numbers::pi * unit_sample(stream, (2 * member) + 1);
    return radius * model::elementary(model::Op::cos, angle);
}

/// By rejection, from a flat, normal or exponential proposal (Robert 1995), which takes a few tries on
/// average however narrow or far out the range is.
double truncated_sample(std::uint64_t stream, std::uint64_t member, double low, double high) {
    if (-low > high)
        return -truncated_sample(stream, member, -high, -low);
    const std::uint64_t own = random_bits(stream, member);
    const double nearest = std::max(low, 0.0);
    for (std::uint64_t n = 0;; ++n) {
        double z = 0;
        double excess = 0; // it is accepted with probability exp(-excess / 2)
        if ((high - low) * high <= 2) {
            z = low + ((high - low) * unit_sample(own, 2 * n));
            excess = (z - nearest) * (z + nearest);
        } else if (low < 0) {
            z = normal_sample(own, n);
        } else {
            const double rate = (low + std::sqrt((low * low) + 4)) / 2;
            z = low + (exponential_sample(own, 2 * n) / rate);
            excess = (z - rate) * (z - rate);
        }
        if (low <= z && z <= high && excess <= 2 * exponential_sample(own, (2 * n) + 1))
            return z;
    }
}

} // namespace stepwell::analysis
