#include "model/random.hpp"

#include "model/graph/elementary.hpp"

#include <algorithm>
#include <numbers>

namespace stepwell::model {
namespace {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014, with Stafford's constants).
std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
}

std::uint64_t random_bits(std::uint64_t stream, std::uint64_t counter) {
    return mix_bits(stream + ((counter + 1) * 0x9E3779B97F4A7C15U));
}

double exponential_sample(std::uint64_t stream, std::uint64_t counter) {
    return -elementary(Op::log, unit_sample(stream, counter));
}

} // namespace

std::uint64_t hash_text(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char c : text)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    return hash;
}

std::uint64_t stream_of(std::uint64_t seed, std::string_view name) {
    return mix_bits(mix_bits(seed) ^ hash_text(name));
}

double unit_sample(std::uint64_t stream, std::uint64_t place) {
    return (static_cast<double>(random_bits(stream, place) >> 12U) + 0.5) * 0x1p-52;
}

/// Box and Muller's transform.
double normal_sample(std::uint64_t stream, std::uint64_t place) {
    const double radius = std::sqrt(2 * exponential_sample(stream, 2 * place));
    const double angle = 2 * std::numbers::pi * unit_sample(stream, (2 * place) + 1);
    return radius * elementary(Op::cos, angle);
}

/// By rejection, from a flat, normal or exponential proposal (Robert 1995), which takes a few tries on
/// average however narrow or far out the range is.
double truncated_sample(std::uint64_t stream, std::uint64_t place, double low, double high) {
    if (-low > high)
        return -truncated_sample(stream, place, -high, -low);
    const std::uint64_t own = random_bits(stream, place);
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

} // namespace stepwell::model
