// A sweep as CSV, JSON and a table.
#pragma once

#include "analysis/sweep/confirm.hpp"
#include "report/json.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace stepwell::report {

std::string sweep_header(const analysis::SweepLayout& layout);
std::string sweep_rows(const analysis::SweepLayout& layout, const analysis::Chunk& chunk);
/// Reads one of those rows, without its line feed, back to the same record. False if it isn't `member`'s.
bool read_sweep_row(std::string_view line, std::uint64_t member, std::span<double> record);

/// Empty for a sweep that isn't confirmed.
using SweepBounds = std::span<const analysis::BoundedStatistics>;

/// {members, failed, stopped, seed, rtol, final, events, units}
Json sweep_json(const analysis::Sweep& sweep, const analysis::SweepTally& tally, SweepBounds bounds);
/// The statistics, with the varied values that give each minimum and maximum.
std::string sweep_summary(const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                          SweepBounds bounds);

} // namespace stepwell::report
