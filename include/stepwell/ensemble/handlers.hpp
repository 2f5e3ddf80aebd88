// The handlers that `integrate_all` takes, and each as one member's run sees it.
#pragma once

#include <stepwell/control/scalars.hpp>
#include <stepwell/ensemble/members.hpp>
#include <stepwell/events.hpp>

namespace stepwell::detail {

template <class H>
concept StopEvent = H::kind <= WatchKind::crosses && std::same_as<decltype(H::action), Next>;

template <class H, class... Parts>
concept EnsembleHandler = StopEvent<H> || std::same_as<H, AbsoluteTolerance<Parts...>>;

/// Of a tuple of handlers.
template <class Handlers>
inline constexpr bool any_stop_event = false;
template <class... H>
inline constexpr bool any_stop_event<std::tuple<H...>> = (StopEvent<H> || ...);

template <class H>
bool has_valid_tolerances([[maybe_unused]] const H& handler) {
    bool valid = true;
    if constexpr (requires { handler.atol; })
        detail::each([&](auto atol) { valid = valid && atol >= 0 && is_finite(atol); }, handler.atol);
    return valid;
}

/// Calls a trigger or guard for one member. It may leave out the parameters.
template <class F, class Ensemble, class Time, class... Parts>
auto call_for_member(const F& f, [[maybe_unused]] const Ensemble& members,
                     [[maybe_unused]] std::size_t member, Time t, const Parts&... parts) {
    if constexpr (std::is_invocable_v<const F&, Time, const Parts&...>)
        return f(t, parts...);
    else
        return f(t, parts..., *MemberAccess::parameters(members, member));
}

/// `handler` with `call(f, t, parts...)` in place of its trigger and its guard `f`. It refers to both
/// arguments.
template <class H, class Call>
auto called_through(const H& handler, [[maybe_unused]] const Call& call) {
    if constexpr (StopEvent<H>) {
        const auto wrap = [&call](const auto& f) {
            return [&call, &f](const auto& t, const auto&... parts) { return call(f, t, parts...); };
        };
        using Wrapped = Event<H::kind, decltype(wrap(handler.cause)), Next, decltype(wrap(handler.guard))>;
        return Wrapped{wrap(handler.cause), handler.action, wrap(handler.guard)};
    } else {
        return handler;
    }
}

} // namespace stepwell::detail
