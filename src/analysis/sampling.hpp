// The rows of a run: at its steps, on a grid of times, or both. Sampling never changes the steps.
#pragma once

#include "engine/run/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

namespace stepwell::analysis {

/// The times start + k * interval, and then the end. One within rounding of the end is the end.
class TimeGrid {
public:
    TimeGrid(const engine::Settings& span, double interval)
        : start_(span.start), duration_(span.duration), interval_(interval) {}

    [[nodiscard]] std::uint64_t index() const { return index_; }
    void advance() { ++index_; }
    [[nodiscard]] bool at_end() const {
        const double rounding = 4 * std::numeric_limits<double>::epsilon() *
                                std::max(std::abs(start_), std::abs(start_ + duration_));
        return offset() >= std::abs(duration_) - rounding;
    }
    [[nodiscard]] double time() const {
        return start_ + (at_end() ? duration_ : std::copysign(offset(), duration_));
    }

private:
    [[nodiscard]] double offset() const { return static_cast<double>(index_) * interval_; }

    double start_;
    double duration_;
    double interval_;
    std::uint64_t index_ = 0;
};

/// The start and the end are always saved.
struct SaveAt {
    bool steps = false;
    std::optional<double> every;
};

/// Takes a run, which is at its first row, from each row to the next.
class Sampler {
public:
    Sampler(const engine::Settings& span, SaveAt save);

    /// Goes on for at most `budget` steps. True if that reaches a row.
    bool advance(engine::Simulation& run, std::uint64_t budget = UINT64_MAX);
    /// Makes where the run is a row. False if it was one already.
    bool take_row(const engine::Simulation& run);

private:
    SaveAt save_;
    TimeGrid grid_;
    std::pair<std::uint64_t, double> last_row_; ///< its step and time
};

/// Gives `keep` each row, and between rows lets it take the firings. `go_on` is asked every
/// millisecond, or less often if steps are slow, with the fraction done; if it says no, the last row is where
/// the run has got to.
void sample(engine::Simulation& run, const engine::Settings& span, SaveAt save,
            const std::function<void(bool at_row)>& keep, const std::function<bool(double)>& go_on);

} // namespace stepwell::analysis
