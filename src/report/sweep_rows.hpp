// A sweep as CSV.
#pragma once

#include "analysis/sweep/sweep.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace stepwell::report {

std::string sweep_header(const analysis::SweepLayout& layout);
std::string sweep_rows(const analysis::SweepLayout& layout, const analysis::Chunk& chunk);
/// Reads one of those rows, without its line feed, back to the same record. False if it isn't `member`'s.
bool read_sweep_row(std::string_view line, std::uint64_t member, std::span<double> record);

} // namespace stepwell::report
