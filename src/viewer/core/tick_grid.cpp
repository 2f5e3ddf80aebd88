#include "viewer/core/tick_grid.hpp"

#include "draw/ticks.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::int64_t ticks_a_doubling = 256;

} // namespace

TickGrid::TickGrid(const Setup& setup) {
    const double length = std::abs(setup.job.settings.duration);
    if (setup.uses_step()) {
        unit_ = std::ranges::min(setup.job.steps);
    } else if (length > 1e-290) {
        const double frame =
            std::clamp(setup.model().run.playback, slowest_playback, fastest_playback(setup.model())) / 200;
        unit_ = draw::round_up(std::clamp(frame, length / 1e15, length / 1000)); // the clock counts to 2^53
        growing_ = length / unit_ > 1e6;
    }
    constexpr double slack = 1e-9; // 0.9 / 0.3 is a little over 3
    last_ = std::llround(std::clamp(std::ceil(ticks_until(length) - slack), 1.0, 0x1p53));
}

double TickGrid::units_at(std::int64_t tick) const {
    if (!growing_ || tick < ticks_a_doubling)
        return static_cast<double>(tick);
    return std::ldexp(static_cast<double>(ticks_a_doubling + tick % ticks_a_doubling),
                      static_cast<int>(tick / ticks_a_doubling) - 1);
}

double TickGrid::ticks_in(double units) const {
    if (!growing_ || units < ticks_a_doubling)
        return units;
    const int doublings = std::ilogb(units / ticks_a_doubling);
    return static_cast<double>(ticks_a_doubling * doublings) + std::ldexp(units, -doublings);
}

double TickGrid::length_of(std::int64_t tick) const {
    return unit_ * (units_at(tick) - units_at(tick - 1));
}

} // namespace stepwell::viewer
