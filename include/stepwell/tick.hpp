// The time at which a step starts, and its length.
#pragma once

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

} // namespace stepwell
