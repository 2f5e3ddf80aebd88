// Whether a guess predicts each row of a file from those before it.
#pragma once

#include "analysis/identify/guess.hpp"

namespace stepwell::analysis {

/// A file, and where its rows may lie.
struct Evidence {
    Printout printout;
    Timeline timeline;
};

struct Fit {
    std::size_t rows = 0; ///< how many it explains, from the first
    bool whole = false;
    bool rounding_shows = false; ///< the arithmetic's rounding would reach the printed digits
    double misfit = 0;           ///< the sum of the squared misses, each as a share of its column's peak
};

/// `precision` is that of the program's arithmetic.
Fit fit_of(const Guess& guess, const Evidence& evidence, engine::Precision precision, const Pulse& pulse);

} // namespace stepwell::analysis
