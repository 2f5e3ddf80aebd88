// The time at which a step starts, and its length.
#pragma once

#include <concepts>

namespace stepwell {

template <std::floating_point Time>
struct BasicTick {
    Time t;
    Time dt;

    /// Lets a clock's ticks drive a `long double` state.
    template <std::same_as<long double> Wider>
    constexpr operator BasicTick<Wider>() const {
        return {t, dt};
    }
};

using Tick = BasicTick<double>;

} // namespace stepwell
