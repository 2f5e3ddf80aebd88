// Contacts for `integrate` and `integrator`: several bodies, together with events.
#pragma once

#include <stepwell/contact/obstacle.hpp>
#include <stepwell/several.hpp>

#include <array>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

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

template <class Bodies>
struct OtherBodies {
    Bodies bodies;
    Material material;
};

template <class Bodies, class Against, class Action, class Guard = Unconditional, class Flag = std::nullptr_t,
          class Track = std::nullptr_t>
struct Contact {
    static constexpr WatchKind kind = WatchKind::none;
    Bodies bodies;   ///< an array or a vector of `BodyIn`
    Against against; ///< an Obstacle, OtherBodies, or the Material of the bodies against each other
    Action action;
    Guard guard{};
    Flag flag{};
    Track track{};
    bool always_crowded = false;

    /// The contact is there only while `condition(t, variables...)` holds.
    template <class Condition>
        requires std::same_as<Guard, Unconditional>
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Condition, Flag, Track>
    when(Condition condition) const {
        return {bodies, against, action, std::move(condition), flag, track, always_crowded};
    }

    /// Keeps a member of the positions' struct true while the contact holds, for forces and events to read. A
    /// function `(positions, bool)` may set it instead.
    template <class Member>
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Guard, Member, Track>
    touching(Member member) const {
        return {bodies, against, action, guard, std::move(member), track, always_crowded};
    }

    /// Moves the obstacle: `path(t)` gives three vectors, its displacement, velocity and acceleration.
    template <std::invocable<double> Path>
        requires requires(Against obstacle) { obstacle.velocity; }
    [[nodiscard]] constexpr Contact<Bodies, Against, Action, Guard, Flag, Path> along(Path path) const {
        return {bodies, against, action, guard, flag, std::move(path), always_crowded};
    }

    /// Makes every fixed step of the run a crowded one, which is far quicker for hundreds of bodies.
    [[nodiscard]] Contact crowded() const
        requires requires(Bodies list) { list.capacity(); }
    {
        return {bodies, against, action, guard, flag, track, true};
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
template <class H>
inline constexpr bool is_contact<Several<H>> = is_contact<H>;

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
    if constexpr (!is_contact<H>) {
        return handler;
    } else if constexpr (is_several<H>) {
        return several(handler.elements.size(),
                       [&](std::size_t k) { return contact::as_event(handler.elements[k]); });
    } else {
        return Event<WatchKind::timed, Never, decltype(H::action)>{{}, handler.action};
    }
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
    return detail::contact::contact_of(
        std::array{std::move(moving)},
        detail::contact::OtherBodies<std::array<detail::contact::BodyIn<OtherSelect>, 1>>{{std::move(other)},
                                                                                          material},
        std::move(action));
}

/// Keeps every two of some bodies apart.
template <class Select, std::size_t Count, class Action = Next>
    requires(Count > 1)
[[nodiscard]] auto contact(const std::array<detail::contact::BodyIn<Select>, Count>& bodies,
                           Material material, Action action = Next::go_on) {
    return detail::contact::contact_of(bodies, material, std::move(action));
}

/// For any number of bodies: each against an obstacle, or with a Material, every two apart.
template <class Select, class Against = Material, class Action = Next>
    requires std::same_as<Against, Material> || requires(Against obstacle) { obstacle.detail_surface; }
[[nodiscard]] auto contact(std::vector<detail::contact::BodyIn<Select>> bodies, const Against& against,
                           Action action = Next::go_on) {
    return detail::contact::contact_of(std::move(bodies), against, std::move(action));
}

/// Keeps each of some bodies apart from each of some others.
template <class Select, class Action = Next>
[[nodiscard]] auto contact(std::vector<detail::contact::BodyIn<Select>> bodies,
                           std::vector<detail::contact::BodyIn<Select>> others, Material material,
                           Action action = Next::go_on) {
    return detail::contact::contact_of(
        std::move(bodies), detail::contact::OtherBodies<decltype(others)>{std::move(others), material},
        std::move(action));
}

} // namespace stepwell
