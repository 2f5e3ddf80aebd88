// The times at which a run is sampled.
#pragma once

#include "engine/run/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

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

} // namespace stepwell::analysis
