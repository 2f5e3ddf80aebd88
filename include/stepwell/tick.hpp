// The time at which a step starts, and its length.
#pragma once

#include <cassert>
#include <concepts>

namespace stepwell {

namespace detail {
template <class Time>
constexpr Time missing_step() {
    static_assert(!std::floating_point<Time>, "stepwell: a tick needs both the time and the step: {t, dt}");
    return 0;
}
} // namespace detail

template <std::floating_point Time>
struct BasicTick {
    Time t = 0;
    Time dt = detail::missing_step<Time>();

    /// Lets a clock's ticks drive a `long double` state.
    template <std::same_as<long double> Wider>
    constexpr operator BasicTick<Wider>() const {
        return {t, dt};
    }
};

using Tick = BasicTick<double>;

namespace detail {
/// A loop that swaps the two has a step of zero in its first tick.
template <std::floating_point Time>
constexpr void check_tick([[maybe_unused]] BasicTick<Time> tick) {
    assert(tick.dt != 0 && "stepwell: the step is zero. A tick is {t, dt}, in that order, and 1 / 60 is 0");
}
} // namespace detail

} // namespace stepwell
