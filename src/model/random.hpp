// Random numbers that depend only on a stream and their place in it, on every platform.
#pragma once

#include <cstdint>
#include <string_view>

namespace stepwell::model {

std::uint64_t hash_text(std::string_view text);
std::uint64_t stream_of(std::uint64_t seed, std::string_view name);
/// Strictly between 0 and 1.
double unit_sample(std::uint64_t stream, std::uint64_t place);
/// Of mean 0 and standard deviation 1.
double normal_sample(std::uint64_t stream, std::uint64_t place);
/// The same, given that it lies between these two.
double truncated_sample(std::uint64_t stream, std::uint64_t place, double low, double high);

} // namespace stepwell::model
