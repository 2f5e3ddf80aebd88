// Recognises crossings that keep changing the state while the time stands still.
#pragma once

#include <stepwell/control/tolerance.hpp>
#include <stepwell/control/watch.hpp>

namespace stepwell::detail {

template <std::floating_point Time, std::floating_point Real>
class StallCheck {
public:
    struct Finding {
        Status status = Status::running;
        std::size_t index = 0;
    };

    /// The watches that are due have changed the state at `t`, within a step and a run of these lengths.
    template <class Watches>
    Finding note_change(Watches& watches, Time t, Time step, Time span) {
        const Time gap = std::abs(t - std::exchange(last_change_, t));
        const Time no_time = 10'000 * (epsilon<Time> * std::abs(t) + Time(epsilon<Real>) * step);
        std::size_t stalled = no_index;
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            if (!watch.due || !watch.has_value())
                continue;
            watch.note_firing(t);
            if (watch.piles_up())
                return {Status::events_pile_up, i};
            const bool never_left = watch.kind == WatchKind::far_guard && watch.never_left();
            stalled = gap <= no_time || (never_left && gap < Time(1e-6) * span) ? i : stalled;
        }
        stalls_ = stalled == no_index ? 0 : stalls_ + 1;
        // Contacts end their own series of bounces.
        const bool contact = stalls_ != 0 && watches[stalled].kind == WatchKind::near_guard;
        if (stalls_ > (contact ? 100 * most_stalls : most_stalls))
            return {watches[stalled].is_event() ? Status::events_pile_up : Status::chatter, stalled};
        return {};
    }

private:
    static constexpr int most_stalls = 1000;

    Time last_change_ = huge<Time>;
    int stalls_ = 0;
};

} // namespace stepwell::detail
