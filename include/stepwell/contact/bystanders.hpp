// In a crowded step the method has the bodies on paths without contacts. This puts right the scalars that
// belong to no body, whose rates have read them there.
#pragma once

#include <stepwell/control/scalars.hpp>

namespace stepwell::detail::contact {

template <class S>
class Bystanders {
public:
    /// `y` is the step's end without contacts. `write_bodies(state)` overwrites just the bodies' scalars.
    template <std::invocable<S&> Write>
    void begin_step(const S& y, Write write_bodies) {
        if (!std::exchange(known_, true)) {
            mask_ = y;
            detail::each([]<class L>(L& value) { value = huge<L>; }, mask_);
            write_bodies(mask_);
            detail::each([&]<class L>(L value) { any_ = any_ || value == huge<L>; }, mask_);
        }
        if (any_)
            free_ = point_ = shift_ = rates_ = last_ = y;
    }

    /// Adds the integral of what the contacts change in their rates, by Simpson's rule on the cubic that has
    /// the bodies' changes of position and velocity. A method of first order doesn't read that closely.
    template <class System, std::floating_point Time>
    void finish_step(System& system, int order, Time t, const S& start, Time end, S& y) {
        if (!any_ || order < 2)
            return;
        const auto h = static_cast<RealOf<S>>(end - t);
        system.rates(end, y, last_);
        system.rates(end, free_, rates_);
        const auto compare = []<class L>(L& last, L& point, L& shift, L without, L from, L free, L to) {
            last -= without;
            point = (from + free) / 2;
            shift = to - free;
        };
        detail::each(compare, last_, point_, shift_, rates_, start, free_, y);
        const auto to_middle = [h]<class L>(L& x, L& v) {
            const L moved = std::exchange(x, (x / 2) - (static_cast<L>(h) * v / 8));
            v = (3 * moved / (2 * static_cast<L>(h))) - (v / 4);
        };
        auto&& positions = system.position(shift_);
        auto&& velocities = system.velocity(shift_);
        detail::each(to_middle, positions, velocities);
        detail::add_scaled(shift_, point_, RealOf<S>(1), shift_);
        const Time middle = t + ((end - t) / 2);
        system.rates(middle, point_, free_);
        system.rates(middle, shift_, rates_);
        const auto add = [h]<class L>(L& value, L last, L with, L without, L mask) {
            value += mask == huge<L> ? static_cast<L>(h) * (last + (4 * (with - without))) / 6 : 0;
        };
        detail::each(add, y, last_, rates_, free_, mask_);
    }

private:
    S mask_{}; ///< `huge` for a bystander
    S free_{};
    S point_{};
    S shift_{};
    S rates_{};
    S last_{}; ///< the change of the rates at the step's end
    bool known_ = false;
    bool any_ = false;
};

} // namespace stepwell::detail::contact
