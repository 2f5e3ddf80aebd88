// Contacts for `integrate` and `integrator`: several bodies, together with events.
#pragma once

#include <stepwell/contact/obstacle.hpp>
#include <stepwell/events.hpp>

#include <array>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

namespace stepwell {

namespace detail::contact {

template <class Select>
struct BodyIn {
    Select select;
    BodyOptions options;

    /// The body's part of the positions, velocities or accelerations.
    template <class X>
    auto& of(X& x) const {
        // `select` may be written for non-const values only. Nothing is written through a const one.
        auto& part = std::invoke(select, const_cast<std::remove_const_t<X>&>(x));
        if constexpr (std::is_const_v<X>)
            return std::as_const(part);
        else
            return part;
    }
};

template <class Select>
struct OtherBody {
    BodyIn<Select> body;
    Material material;
};

template <class Bodies, class Against, class Action, class Guard = Unconditional, class Flag = std::nullptr_t,
          class Track = std::nullptr_t>
struct Contact {
    static constexpr WatchKind kind = WatchKind::none;
    Bodies bodies;   ///< an array of `BodyIn`
    Against against; ///< an Obstacle, an OtherBody, or the Material of the bodies against each other
    Action action;
    Guard guard{};
    Flag flag{};
    Track track{};

    /// The contact is there only while `condition(t, variables...)` holds.
    template <class Condition>
        requires std::same_as<Guard, Unconditional>
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Condition, Flag, Track>
    when(Condition condition) const {
        return {bodies, against, action, std::move(condition), flag, track};
    }

    /// Keeps a member of the positions' struct true while the contact holds, for forces and events to read.
    template <class X>
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Guard, bool X::*, Track>
    touching(bool X::* member) const {
        return {bodies, against, action, guard, member, track};
    }

    /// Moves the obstacle: `path(t)` gives three vectors, its displacement, velocity and acceleration.
    template <std::invocable<double> Path>
        requires requires(Against obstacle) { obstacle.velocity; }
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Guard, Flag, Path> along(Path path) const {
        return {bodies, against, action, guard, flag, std::move(path)};
    }
};

template <class Bodies, class Against, class Action>
Contact<Bodies, Against, Action> contact_of(Bodies bodies, Against against, Action action) {
    return {std::move(bodies), std::move(against), std::move(action)};
}

template <class H>
inline constexpr bool is_contact = false;
template <class... Types>
inline constexpr bool is_contact<Contact<Types...>> = true;

/// The schedule of the event that stands for a contact's action: only an impact makes it due.
struct Never {
    static bool valid(auto /*from*/, auto /*to*/) { return true; }
    template <std::floating_point Time>
    static Time next(Time /*from*/, Time /*after*/, bool /*backward*/) {
        return std::numeric_limits<Time>::quiet_NaN();
    }
};

template <class H>
auto as_event(const H& handler) {
    if constexpr (is_contact<H>)
        return Event<WatchKind::timed, Never, decltype(H::action)>{{}, handler.action};
    else
        return handler;
}

} // namespace detail::contact

/// The positions as one body, or the part of them that `select` gives a reference to: `body(&Bodies::ball)`.
[[nodiscard]] inline detail::contact::BodyIn<std::identity> body(BodyOptions options = {}) {
    return {{}, options};
}
template <class Select>
    requires(!std::same_as<Select, BodyOptions>)
[[nodiscard]] detail::contact::BodyIn<Select> body(Select select, BodyOptions options = {}) {
    return {std::move(select), options};
}

/// Keeps each of some bodies out of an obstacle. `action` is as for an event, and follows each impact.
template <class Select, std::size_t Count, class V, class Action = Next>
    requires(Count > 0)
[[nodiscard]] auto contact(const std::array<detail::contact::BodyIn<Select>, Count>& bodies,
                           const Obstacle<V>& obstacle, Action action = Next::go_on) {
    return detail::contact::contact_of(bodies, obstacle, std::move(action));
}

/// The same for one body.
template <class Select, class V, class Action = Next>
[[nodiscard]] auto contact(detail::contact::BodyIn<Select> moving, const Obstacle<V>& obstacle,
                           Action action = Next::go_on) {
    return detail::contact::contact_of(std::array{std::move(moving)}, obstacle, std::move(action));
}

/// Keeps two bodies apart.
template <class Select, class OtherSelect, class Action = Next>
[[nodiscard]] auto contact(detail::contact::BodyIn<Select> moving, detail::contact::BodyIn<OtherSelect> other,
                           Material material, Action action = Next::go_on) {
    return detail::contact::contact_of(std::array{std::move(moving)},
                                       detail::contact::OtherBody<OtherSelect>{std::move(other), material},
                                       std::move(action));
}

/// Keeps every two of some bodies apart.
template <class Select, std::size_t Count, class Action = Next>
    requires(Count > 1)
[[nodiscard]] auto contact(const std::array<detail::contact::BodyIn<Select>, Count>& bodies,
                           Material material, Action action = Next::go_on) {
    return detail::contact::contact_of(bodies, material, std::move(action));
}

} // namespace stepwell
