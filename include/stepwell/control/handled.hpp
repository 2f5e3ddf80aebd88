// The driver's Model for `integrate`: the caller's system with its events and observers.
#pragma once

#include <stepwell/control/driver.hpp>
#include <stepwell/events.hpp>

namespace stepwell::detail {

template <class H>
concept Handler = std::same_as<decltype(H::kind), const WatchKind>;

/// A non-const reference doesn't bind a temporary, so such an action fails this test without being compiled.
template <class Action, class Time, class... Parts>
concept OnlyLooks = std::same_as<Action, Next> || std::is_invocable_v<Action&, const Time&, Parts&&...>;

template <class H>
concept Marker = H::kind <= WatchKind::crosses && std::same_as<decltype(H::action), Restart>;

/// contact/handled.hpp has the form for handlers that include contacts.
template <class System, class Variables, class... Handlers>
class Handled;

template <class System, class... Parts, class... Handlers>
class Handled<System, std::tuple<Parts...>, Handlers...> : public System {
public:
    using S = Bundle<Parts...>;
    using Time = TimeOf<S>;
    using Watches = std::array<Watch<Time>, sizeof...(Handlers)>;

    Handled(System system, const BasicOptions<Time>& options, Handlers... handlers)
        : System(std::move(system)), handlers_(std::move(handlers)...), from_(options.from), to_(options.to) {
    }

    /// Whether the schedules and tolerances make sense for a run from `y`.
    bool valid(const S& y) {
        bool good = detail::parts_agree(y);
        visit([&](auto& handler, std::size_t /*i*/) {
            if constexpr (requires { handler.cause.valid(from_, to_); }) {
                good = good && handler.cause.valid(from_, to_);
            } else if constexpr (requires { handler.atol; }) {
                good = good && detail::same_shape(handler.atol, y);
                detail::each([&](auto atol) { good = good && atol >= 0 && std::isfinite(atol); },
                             handler.atol);
            }
        });
        return good;
    }

    Watches watches() {
        Watches list{};
        visit([&]<class H>(H& /*handler*/, std::size_t i) {
            list[i].kind = H::kind;
            list[i].marks_only = Marker<H>;
            if constexpr (H::kind == WatchKind::timed) {
                list[i].interrupts = !OnlyLooks<decltype(H::action), Time, Parts...>;
            }
        });
        return list;
    }

    void read(Time t, const S& y, Watches& list) {
        visit([&]<class H>(H& handler, std::size_t i) {
            if constexpr (H::kind <= WatchKind::crosses) {
                const auto value = [&] { return detail::call_with_parts(handler.cause, t, y); };
                static_assert(Number<decltype(value())> && !std::same_as<decltype(value()), bool>,
                              "stepwell: a trigger returns a number that passes zero, not a condition");
                list[i].value = handler.spent ? 1 : static_cast<Time>(value());
            }
        });
    }

    Time next_time(std::size_t index, Time after) {
        Time next = std::numeric_limits<Time>::quiet_NaN();
        visit([&]<class H>(H& handler, std::size_t i) {
            if constexpr (H::kind == WatchKind::timed) {
                if (i != index || handler.spent) {
                    return;
                }
                if constexpr (requires { handler.cause.function; }) {
                    next = detail::first_beyond(std::array{asked_[i]}, after, to_ < from_);
                } else {
                    next = handler.cause.next(from_, after, to_ < from_);
                }
            }
        });
        return next;
    }

    /// Asks each `at(function)` for its time.
    void ask_times(Time t, const S& y) {
        visit([&](auto& handler, std::size_t i) {
            if constexpr (requires { handler.cause.function; }) {
                asked_[i] = static_cast<Time>(detail::call_with_parts(handler.cause.function, t, y));
            }
        });
    }

    Reaction react(Instant<Time> instant, const Watches& list, S& y) {
        Reaction reaction;
        visit([&]<class H>(H& handler, std::size_t i) {
            if constexpr (H::kind != WatchKind::none) {
                if (list[i].due && !handler.spent && !(Marker<H> && just_fired(list[i], instant.t)) &&
                    detail::call_with_parts(handler.guard, instant.t, std::as_const(y))) {
                    handler.spent = handler.only_once;
                    if (act(handler.action, instant.t, y, reaction) == stop &&
                        reaction.status == Status::running) {
                        reaction.status = Status::stopped;
                        reaction.index = i;
                    }
                }
            }
        });
        ask_times(instant.t, y);
        return reaction;
    }

    template <class Driver>
    void passing(Driver& driver, Time until) {
        visit([&](auto& handler, std::size_t /*i*/) {
            if constexpr (requires { handler.passing(driver, until); }) {
                handler.passing(driver, until);
            }
        });
    }

private:
    /// Integration error can carry a trigger back and forth while the time hardly moves.
    [[nodiscard]] bool just_fired(const Watch<Time>& watch, Time t) const {
        return std::abs(t - watch.last_firing) <= Time(1e-11) * (std::abs(t) + std::abs(to_ - from_));
    }

    template <class Visit>
    void visit(const Visit& visitor) {
        detail::repeat(Index<0>{}, Index<sizeof...(Handlers)>{},
                       [&](auto i) { visitor(std::get<decltype(i)::value>(handlers_), i); });
    }

    template <class Action>
    static Next act(Action& action, Time t, S& y, Reaction& reaction) {
        if constexpr (std::same_as<Action, Next>) {
            return action;
        } else if constexpr (!OnlyLooks<Action, Time, Parts...> &&
                             !std::is_invocable_v<Action&, const Time&, Parts&...>) {
            static_assert(std::same_as<Action, Next>,
                          "stepwell: an action takes the time and all of the run's "
                          "variables: (t, y), (t, x, v) or (t, x, v, w)");
            return Next::go_on;
        } else {
            constexpr bool looks = OnlyLooks<Action, Time, Parts...>;
            reaction.changed = reaction.changed || !looks;
            std::conditional_t<looks, const S&, S&> given = y;
            if constexpr (std::same_as<decltype(detail::call_with_parts(action, t, given)), Next>) {
                return detail::call_with_parts(action, t, given);
            } else {
                static_assert(!std::same_as<decltype(detail::call_with_parts(action, t, given)), bool>,
                              "stepwell: to end the run, an action returns stepwell::Next::stop, not a bool");
                detail::call_with_parts(action, t, given);
                return Next::go_on;
            }
        }
    }

    std::tuple<Handlers...> handlers_;
    std::array<Time, sizeof...(Handlers)> asked_{};
    Time from_;
    Time to_;
};

} // namespace stepwell::detail
