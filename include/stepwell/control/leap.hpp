// Ways past a point where no step that moves the time can meet the tolerance, though the solution goes on.
//
// Each makes one leap, so short that what it gets wrong is of the order of the time's own rounding.
#pragma once

#include <stepwell/control/tolerance.hpp>

namespace stepwell::detail {

template <std::floating_point Real, std::floating_point Time>
Time leap_length(Time t) {
    return 512 * smallest_step<Real>(t);
}

template <class S>
RealOf<S> scalar_at(const S& state, std::size_t index) {
    RealOf<S> found = 0;
    std::size_t i = 0;
    detail::each([&](RealOf<S> scalar) { found = i++ == index ? scalar : found; }, state);
    return found;
}

/// An Euler step into `spare.moved`, across a jump in the rate of scalar `culprit`, or onto a zero at which
/// the motion ends, as in an empty tank. False if neither is there: towards a singularity the rate is
/// already changing fast. `behind` is a time that the run has passed.
template <class System, class Time, class S>
bool leap_by_euler(System& system, const Stride<Time, RealOf<S>>& tick, Time behind, const S& y,
                   std::size_t culprit, Spare<S> spare) {
    const auto lands = [&] {
        system.rates(tick.end, spare.moved, spare.change);
        return detail::all_finite(spare.moved) && detail::all_finite(spare.change);
    };
    system.rates(tick.t, y, spare.rates);
    const auto rate_at = [&](Time t) {
        detail::add_scaled(spare.moved, y, t - tick.t, spare.rates);
        system.rates(t, spare.moved, spare.change);
        return detail::scalar_at(spare.change, culprit);
    };
    const RealOf<S> earlier = rate_at(behind);
    const RealOf<S> later = rate_at(tick.t + ((behind - tick.t) / 16));
    const bool steady = is_finite(later - earlier) && 2 * std::abs(later - earlier) <= std::abs(later);
    detail::add_scaled(spare.moved, y, tick.h, spare.rates);
    if (steady && lands())
        return true;
    bool emptied = false;
    const auto stop_at_zero = [&]<class L>(L& moved, L value) {
        if (value != 0 && (value < 0) != (moved < 0)) {
            moved = 0;
            emptied = true;
        }
    };
    detail::each(stop_at_zero, spare.moved, y);
    return emptied && lands() &&
           std::abs(detail::scalar_at(spare.change, culprit)) <=
               std::abs(detail::scalar_at(spare.rates, culprit));
}

} // namespace stepwell::detail
