// Bounds on a sweep's statistics, from confirming some of its members.
#pragma once

#include "analysis/reference/confirm.hpp"
#include "analysis/sweep/sweep.hpp"
#include "analysis/sweep/tally.hpp"

#include <map>

namespace stepwell::analysis {

/// By member.
using ConfirmedMembers = std::map<std::uint64_t, Confirmation>;

/// Tightens the sweep's tolerance for a sample of its members, which is all of a small sweep.
ConfirmedMembers choose_tolerance(Sweep& sweep, unsigned threads, const Pulse& pulse);

/// The statistics of one field, in its own unit.
struct BoundedStatistics {
    Bounded mean;
    Bounded sd;
    Bounded min;
    Bounded max;
    Percentiles percentiles;
};

/// One for each field. It confirms the sample and the least and greatest members, but for those already
/// `known`. The other statistics are given the largest error among them.
std::vector<BoundedStatistics> bound_statistics(const Sweep& sweep, const SweepTally& tally,
                                                ConfirmedMembers known, unsigned threads, const Pulse& pulse);

} // namespace stepwell::analysis
