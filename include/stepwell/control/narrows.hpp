// Keeps error-controlled steps short enough to see the narrow features of the rates.
#pragma once

#include <stepwell/control/watch.hpp>

namespace stepwell::detail {

/// After this many recent steps that couldn't be made short enough, a quantity is mere rounding noise.
inline constexpr int most_unresolved = 64;

/// What a quantity of this narrowness asks of a step of this `length`. None shorter than `shortest` is asked
/// for: a divisor may pass through zero.
template <std::floating_point Time>
Time narrow_load(Time own, int& unresolved, Time length, Time shortest) {
    if (unresolved >= most_unresolved)
        return 0;
    if (own > 1 && length <= 2 * shortest) {
        ++unresolved;
        return 0;
    }
    unresolved = length > Time(1e6) * shortest && own <= 1 ? 0 : unresolved;
    return own;
}

template <std::floating_point Time>
class NarrowCheck {
public:
    struct Finding {
        bool retake = false;
        Time longest = huge<Time>; ///< of the next trial
    };

    /// `narrowness_of(i)` is that of watch i over the step. `load` is that of the quantities with no watch.
    template <class Watches, class Narrowness>
    Finding judge(Watches&& watches, const Narrowness& narrowness_of, Time length, Time shortest,
                  Time load = 0) {
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            if (watch.kind == WatchKind::narrow && watch.interrupts) {
                load = larger(load, narrow_load<Time>(narrowness_of(i), watch.unresolved, length, shortest));
                watch.interrupts = watch.unresolved < most_unresolved;
            }
        }
        wary_ = wary_ || load > Time(negligible_narrowness);
        if (!wary_)
            return {};
        // Slow growth is what keeps a periodic feature from being mistaken for a smooth one.
        const Time factor =
            load > 1 ? larger(Time(0.6) / load, Time(0.1)) : Time(0.8) / larger(load, Time(0.25));
        return {.retake = load > 1, .longest = larger(factor * length, shortest)};
    }

private:
    bool wary_ = false; ///< some feature has come into sight
};

} // namespace stepwell::detail
