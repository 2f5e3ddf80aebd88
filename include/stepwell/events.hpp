// Events and observers, to pass to `integrate` after its options.
//
// A trigger, guard or action takes the time and then the run's variables: (t, y), (t, x, v) or (t, x, v, w).
// An action may change the variables that it takes by reference, and anything else that the rates read. One
// that changes nothing, and takes them by value or const reference, never alters the steps.
#pragma once

#include <stepwell/control/watch.hpp>
#include <stepwell/state/system.hpp>

namespace stepwell {

/// An action may return one of these. `stop` is also an action by itself: `falls(height, stop)`.
enum class Next : unsigned char { go_on, stop };
inline constexpr Next stop = Next::stop;

namespace detail {

struct Restart {
    constexpr void operator()(const auto& /*t*/, auto&... /*variables*/) const {}
};

struct Unconditional {
    constexpr bool operator()(const auto&... /*arguments*/) const { return true; }
};

/// Whether a guard's answer is yes. A NaN is neither yes nor no, and calls `fail`.
template <class Answer, class Fail>
bool holds(const Answer& answer, [[maybe_unused]] const Fail& fail) {
    if constexpr (std::floating_point<Answer>) {
        if (detail::is_nan(answer)) {
            fail();
            return false;
        }
    }
    return static_cast<bool>(answer);
}

/// `Cause` is a trigger function or a schedule.
template <WatchKind Kind, class Cause, class Action, class Guard = Unconditional>
struct Event {
    static constexpr WatchKind kind = Kind;
    Cause cause;
    Action action;
    Guard guard{};
    bool only_once = false;
    bool spent = false;

    /// Fires only while `condition(t, variables...)` holds.
    template <class Condition>
        requires std::same_as<Guard, Unconditional>
    [[nodiscard]] constexpr Event<Kind, Cause, Action, Condition> when(Condition condition) const {
        return {cause, action, std::move(condition), only_once};
    }

    /// Fires at most once.
    [[nodiscard]] constexpr Event once() const { return {cause, action, guard, true}; }
};

template <std::floating_point Number>
struct Periodic {
    Number interval;

    template <std::floating_point Time>
    [[nodiscard]] bool valid(Time from, Time to) const {
        return is_finite(interval) && Time(interval) > 4 * instant_width(to, from);
    }
    template <std::floating_point Time>
    [[nodiscard]] Time next(Time from, Time after, bool backward) const {
        return next_multiple(from, Time(backward ? -interval : interval), after);
    }
};

/// The first of `times` beyond `after`, in the run's direction; one that never comes if there is none.
template <class Times, std::floating_point Time>
Time first_beyond(const Times& times, Time after, bool backward) {
    const Time way = backward ? -1 : 1;
    Time first = way * huge<Time>;
    for (const auto listed : times) {
        const auto t = static_cast<Time>(listed);
        first = !is_nan(t) && way * t > way * after && way * t < way * first ? t : first;
    }
    return first;
}

template <class Times>
struct Listed {
    Times times;

    template <std::floating_point Time>
    [[nodiscard]] bool valid(Time /*from*/, Time /*to*/) const {
        bool numbers = true;
        for (const auto t : times)
            numbers = numbers && !is_nan(static_cast<Time>(t));
        return numbers;
    }
    template <std::floating_point Time>
    [[nodiscard]] Time next(Time /*from*/, Time after, bool backward) const {
        return detail::first_beyond(times, after, backward);
    }
};

template <class Function>
struct TimeFrom {
    Function function;
};

template <class N>
concept Number = std::is_arithmetic_v<N>;
template <Number N>
using AsTime = std::conditional_t<std::is_same_v<N, long double>, long double, double>;

template <class Quantity>
struct Narrow {
    static constexpr WatchKind kind = WatchKind::none; ///< its watches come after the handlers'
    Quantity quantity;
    double width;
};

template <class... Parts>
struct AbsoluteTolerance {
    static constexpr WatchKind kind = WatchKind::none;
    Bundle<Parts...> atol;
};

} // namespace detail

/// An action that marks a jump or bend in the rates, which no step then straddles: `crosses(gap, restart)`.
/// Its trigger may return a std::array of gaps.
inline constexpr detail::Restart restart;

/// When `trigger` passes zero going down, going up, or either way, as the run goes.
template <class Trigger, class Action>
constexpr detail::Event<detail::WatchKind::falls, Trigger, Action> falls(Trigger trigger, Action action) {
    return {std::move(trigger), std::move(action)};
}
template <class Trigger, class Action>
constexpr detail::Event<detail::WatchKind::rises, Trigger, Action> rises(Trigger trigger, Action action) {
    return {std::move(trigger), std::move(action)};
}
template <class Trigger, class Action>
constexpr detail::Event<detail::WatchKind::crosses, Trigger, Action> crosses(Trigger trigger, Action action) {
    return {std::move(trigger), std::move(action)};
}

/// When `level` turns negative: by motion, by an action, or at the start.
template <class Level, class Action>
constexpr detail::Event<detail::WatchKind::becomes, Level, Action> becomes_negative(Level level,
                                                                                    Action action) {
    return {std::move(level), std::move(action)};
}

/// Declares that the rates or a trigger have a narrow feature where `quantity` is within about `width` of
/// zero, such as z and 1 for exp(-z * z). Steps then close in on it. `quantity` may return a std::array of
/// them.
template <class Quantity>
constexpr detail::Narrow<Quantity> narrow(Quantity quantity, double width) {
    return {std::move(quantity), width};
}

/// At from + n * interval, n = 0, 1, ..., whatever the step.
template <detail::Number N, class Action>
constexpr auto every(N interval, Action action) {
    using Schedule = detail::Periodic<detail::AsTime<N>>;
    return detail::Event<detail::WatchKind::timed, Schedule, Action>{
        {static_cast<detail::AsTime<N>>(interval)}, std::move(action)};
}

/// At a time, at each of a container of times, or at the time that a function of (t, variables...) gives.
/// That is asked at the start and after each event. The run's start and end count.
template <class When, class Action>
constexpr auto at(When when, Action action) {
    constexpr detail::WatchKind timed = detail::WatchKind::timed;
    if constexpr (detail::Number<When>) {
        using Schedule = detail::Listed<std::array<When, 1>>;
        return detail::Event<timed, Schedule, Action>{{{when}}, std::move(action)};
    } else if constexpr (requires { when.begin(); }) {
        return detail::Event<timed, detail::Listed<When>, Action>{{std::move(when)}, std::move(action)};
    } else {
        return detail::Event<timed, detail::TimeFrom<When>, Action>{{std::move(when)}, std::move(action)};
    }
}

template <detail::Number N, std::size_t Count, class Action>
constexpr auto at(const N (&times)[Count], Action action) { // NOLINT(*-avoid-c-arrays): for at({1, 2}, ...)
    return stepwell::at(std::to_array(times), std::move(action));
}

/// After each step.
template <class Action>
constexpr detail::Event<detail::WatchKind::each_step, detail::Unconditional, Action>
each_step(Action action) {
    return {{}, std::move(action)};
}

/// An `atol` for each scalar, given as values of the run's variables: (y), (x, v) or (x, v, w).
template <detail::State... Parts>
constexpr detail::AbsoluteTolerance<Parts...> absolute_tolerance(const Parts&... parts) {
    detail::AbsoluteTolerance<Parts...> result{};
    detail::copy_whole(result.atol, detail::bundle(parts...));
    return result;
}

} // namespace stepwell
