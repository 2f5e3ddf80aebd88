// Contacts in the driver's terms: guards as watches, and a stop as an instant.
#pragma once

#include <stepwell/contact/instant.hpp>
#include <stepwell/control/driver.hpp>

#include <span>

namespace stepwell::detail::contact {

inline constexpr std::size_t watches_per_pair = 4;

template <class Time>
void declare_watches(std::span<Watch<Time>> watches) {
    for (std::size_t i = 0; i < watches.size(); ++i) {
        watches[i].kind = i % watches_per_pair == 0 ? WatchKind::near_guard : WatchKind::far_guard;
    }
}

/// The bodies need accelerations only if some pair is touching.
template <class S, class Time>
void read_watches(const World<S>& world, bool holding, std::span<Watch<Time>> watches) {
    const S residual = holding ? apply_forces(world) : 0;
    std::size_t next = 0;
    for (const Pair<S>& pair : world.pairs) {
        const Guards<S> guards = guards_of(world, pair, residual);
        for (const Guard<S>& guard : {guards.gap, guards.press, guards.grip, guards.edge}) {
            watches[next].value = guard.value;
            watches[next++].noise = guard.noise;
        }
    }
}

template <class Time>
Cause cause_of(const detail::Instant<Time>& instant) {
    if (instant.start) {
        return Cause::edited;
    }
    return instant.step_end ? Cause::step_end : Cause::guard;
}

constexpr Flight flight_of(const Table& table) {
    if (table.order > 1) {
        return Flight::accurate;
    }
    return table.family == Family::runge_kutta ? Flight::gaining : Flight::coarse;
}

} // namespace stepwell::detail::contact
