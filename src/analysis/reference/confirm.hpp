// Confirms error-controlled runs, and finds the tolerance at which their results are good to six digits.
#pragma once

#include "analysis/reference/confirmation.hpp"

#include <span>
#include <vector>

namespace stepwell::analysis {

struct RunToConfirm {
    Problem problem;
    engine::Settings settings;
};

struct Confirmed {
    double rtol = 0;
    std::vector<Confirmation> runs; ///< at that tolerance
};

// The runs are of one model. Neither's result depends on `threads`. The pulse may come from any of them, but
// from one at a time.

/// Each at its own tolerance.
std::vector<Confirmation> confirm(std::span<const RunToConfirm> runs, unsigned threads, const Pulse& pulse);

/// Tightens the tolerance that all start with, until each is good to six digits or can get no better.
Confirmed choose_tolerance(std::span<const RunToConfirm> runs, unsigned threads, const Pulse& pulse);

} // namespace stepwell::analysis
