// How a file's rows may lie on a program's steps.
#pragma once

#include "analysis/identify/printout.hpp"

namespace stepwell::analysis {

struct StepGrid {
    double step = 0;
    double doubt = 0;         ///< of the step, as a share of it
    std::uint64_t lead = 0;   ///< steps before the first row
    std::uint64_t stride = 1; ///< steps in each interval
};

struct Timeline {
    /// For each row, the intervals since the first. It leaves out a last row that is off the grid, and is
    /// empty if the rows are uneven.
    std::vector<std::uint64_t> intervals;
    std::vector<StepGrid> likely;   ///< what the file, the options and the scenario suggest
    std::vector<StepGrid> possible; ///< other numbers of steps a row
    std::vector<std::string> notes;

    [[nodiscard]] std::uint64_t steps(const StepGrid& grid, std::size_t row) const {
        return grid.lead + (grid.stride * intervals[row]);
    }
};

struct StepHints {
    double start = 0;
    double direction = 1;      ///< -1 backward
    std::vector<double> steps; ///< the scenario's, unless `given`
    bool given = false;
};

/// Throws `model::InputError` if the rows' times can't be told.
Timeline timeline_of(const Printout& printout, const StepHints& hints);

} // namespace stepwell::analysis
