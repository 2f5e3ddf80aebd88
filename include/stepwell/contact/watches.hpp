// Contacts in the driver's terms: guards as watches, and a stop as an instant.
#pragma once

#include <stepwell/contact/referee.hpp>
#include <stepwell/control/driver.hpp>

#include <span>

namespace stepwell::detail::contact {

/// The watches that follow the guards: one to cut a crowded step short, and one for each step's end.
inline constexpr std::size_t step_watches = 2;

template <class Time>
void declare_watches(std::span<Watch<Time>> watches) {
    const std::size_t guards = watches.size() - step_watches;
    for (std::size_t i = 0; i < guards; ++i)
        watches[i].kind = i % watches_per_pair == 0 ? WatchKind::near_guard : WatchKind::far_guard;
    watches[guards].kind = WatchKind::timed;
    watches[guards].interrupts = true;
    watches[guards + 1].kind = WatchKind::each_step;
}

template <class Time>
Cause cause_of(const detail::Instant<Time>& instant) {
    if (instant.start)
        return Cause::edited;
    return instant.step_end ? Cause::step_end : Cause::guard;
}

constexpr Flight flight_of(const Table& table) {
    if (table.order > 1)
        return Flight::accurate;
    const bool gains =
        table.family == Family::runge_kutta || (table.family == Family::update && !table.symplectic);
    return gains ? Flight::gaining : Flight::coarse;
}

/// The s for which the method keeps v^2 + 2 U - s (h a)^2 on a spring: its shadow energy.
constexpr double shadow_of(const Table& table) {
    if (table.order != 2 || (table.family != Family::nystrom && table.family != Family::splitting))
        return table.shadow;
    return table.family == Family::nystrom && table.c[0] == 0 ? 0.25 : -0.25;
}

} // namespace stepwell::detail::contact
