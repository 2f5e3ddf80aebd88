// Keeps error-controlled steps short enough to see the narrow features of the rates.
#pragma once

#include <stepwell/control/watch.hpp>

namespace stepwell::detail {

template <std::floating_point Time>
class NarrowCheck {
public:
    struct Finding {
        bool retake = false;
        Time longest = huge<Time>; ///< of the next trial
    };

    /// `narrowness_of(i)` is that of watch i over a step of this `length`. None shorter than `shortest` is
    /// asked for: a divisor may pass through zero, and one that is mere rounding noise is given up.
    template <class Watches, class Narrowness>
    Finding judge(Watches&& watches, const Narrowness& narrowness_of, Time length, Time shortest) {
        Time load = 0;
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            if (watch.kind != WatchKind::narrow || !watch.interrupts)
                continue;
            const Time own = narrowness_of(i);
            if (own > 1 && length <= 2 * shortest) {
                watch.interrupts = ++watch.unresolved < 64;
            } else {
                watch.unresolved = length > Time(1e6) * shortest && own <= 1 ? 0 : watch.unresolved;
                load = larger(load, own);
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
