// Random numbers as functions of a stream and a member's number, with the same bits on every CPU.
#pragma once

#include <cstdint>

namespace stepwell::analysis {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014, with Stafford's constants).
std::uint64_t mix_bits(std::uint64_t z);

/// Strictly between 0 and 1.
double unit_sample(std::uint64_t stream, std::uint64_t member);
/// Of mean 0 and standard deviation 1.
double normal_sample(std::uint64_t stream, std::uint64_t member);
/// The same, given that it lies between these two.
double truncated_sample(std::uint64_t stream, std::uint64_t member, double low, double high);

} // namespace stepwell::analysis
