// One column at each firing of an event, across a sweep: a bifurcation diagram.
#pragma once

#include "analysis/sweep/sweep.hpp"

namespace stepwell::analysis {

struct FiringChoice {
    std::size_t source = 0; ///< as in `engine::Firing`
    std::size_t column = 0; ///< of the model
    double after = 0;       ///< how long each member is left to settle
};

struct MemberFirings {
    std::uint64_t member = 0;
    std::vector<double> values; ///< in SI units
};

/// Repeats members one by one, as lanes keep only a first firing. A picture has room for no more than 2,000
/// members, spread evenly, and the last 1,000 firings of each. A member that fails has none.
std::vector<MemberFirings> settled_firings(const Sweep& sweep, const FiringChoice& choice, unsigned threads,
                                           const Pulse& pulse);

} // namespace stepwell::analysis
