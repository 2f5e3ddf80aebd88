// When the ticks of a run fall.
#pragma once

#include "viewer/core/setup.hpp"

#include <cstdint>

namespace stepwell::viewer {

/// A tick is the shortest step in use. If every method chooses its own steps, it is a little less than a
/// frame at the file's playback; and if the run would then have over a million (a reaction followed over
/// decades of time), ticks double in length at every 256th, which makes the timeline logarithmic.
///
/// An age is the time since the start, whichever way the run goes.
class TickGrid {
public:
    explicit TickGrid(const Setup& setup);

    /// The length of the first ticks. All are whole multiples of it.
    [[nodiscard]] double unit() const { return unit_; }
    [[nodiscard]] std::int64_t last() const { return last_; }
    [[nodiscard]] bool growing() const { return growing_; }

    /// The units that have passed at a tick.
    [[nodiscard]] double units_at(std::int64_t tick) const;
    /// The inverse, with a fraction.
    [[nodiscard]] double ticks_in(double units) const;
    [[nodiscard]] double ticks_until(double age) const { return ticks_in(age / unit_); }
    /// Of the tick that ends at this one; the run's last may be cut short.
    [[nodiscard]] double length_of(std::int64_t tick) const;

private:
    double unit_ = 1;
    bool growing_ = false;
    std::int64_t last_ = 1;
};

} // namespace stepwell::viewer
