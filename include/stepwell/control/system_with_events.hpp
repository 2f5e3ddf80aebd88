// The driver's Model for `integrate`: the caller's system with its events and observers.
#pragma once

#include <stepwell/control/driver.hpp>
#include <stepwell/control/walls.hpp>
#include <stepwell/events.hpp>

namespace stepwell::detail {

template <class H>
concept Handler = std::same_as<decltype(H::kind), const WatchKind>;

/// A non-const reference doesn't bind a temporary, so such an action fails this test without being compiled.
template <class Action, class Time, class... Parts>
concept OnlyLooks = std::same_as<Action, Next> || std::is_invocable_v<Action&, const Time&, Parts&&...>;

template <class H>
concept Marker = std::same_as<decltype(H::action), Restart>;
template <class H>
concept Wall = Marker<H> && H::kind <= WatchKind::crosses;

// several.hpp has these two, so that a run without them needs no <vector>.
template <class H>
struct Several;
template <class T>
struct GrowingList;

template <class H>
inline constexpr bool is_several = false;
template <class H>
inline constexpr bool is_several<Several<H>> = true;

/// How many handlers one stands for, and the kth of them.
template <class H>
constexpr std::size_t handler_count([[maybe_unused]] const H& handler) {
    if constexpr (is_several<H>)
        return handler.elements.size();
    else
        return 1;
}
template <class H>
constexpr auto& handler_at(H& handler, [[maybe_unused]] std::size_t k) {
    if constexpr (is_several<std::remove_const_t<H>>)
        return handler.elements[k];
    else
        return handler;
}

/// Calls `use` with a number, or with each of an array of them.
template <class Values, class Use>
void each_value(const Values& values, const Use& use) {
    if constexpr (Number<Values>) {
        static_assert(!std::same_as<Values, bool>,
                      "stepwell: a trigger returns a number that passes zero, not a condition");
        use(values);
    } else {
        for (const auto value : values)
            use(value);
    }
}

/// How many numbers a function of the time and the state gives.
template <class Function, class S>
consteval std::size_t value_count() {
    using Values = std::remove_cvref_t<decltype(detail::call_with_parts(
        std::declval<Function&>(), std::declval<const TimeOf<S>&>(), std::declval<const S&>()))>;
    if constexpr (TupleLike<Values>)
        return std::tuple_size_v<Values>;
    else
        return 1;
}

template <class H, class S>
inline constexpr std::size_t wall_count = 0;
template <Wall H, class S>
inline constexpr std::size_t wall_count<H, S> = value_count<decltype(H::cause), S>();
template <class H, class S>
inline constexpr std::size_t narrow_count = 0;
template <class Quantity, class S>
inline constexpr std::size_t narrow_count<Narrow<Quantity>, S> = value_count<Quantity, S>();

/// contact/integrate_model.hpp has the form for handlers that include contacts.
template <class System, class Variables, class... Handlers>
class SystemWithEvents;

template <class System, class... Parts, class... Handlers>
class SystemWithEvents<System, std::tuple<Parts...>, Handlers...> : public System {
public:
    using S = Bundle<Parts...>;
    using Time = TimeOf<S>;
    static constexpr bool has_several = (is_several<Handlers> || ...);
    static constexpr std::size_t narrows = (std::size_t{0} + ... + narrow_count<Handlers, S>);
    /// One for each handler, then one for each narrow quantity.
    using Watches = std::conditional_t<has_several, GrowingList<Watch<Time>>,
                                       std::array<Watch<Time>, sizeof...(Handlers) + narrows>>;
    static constexpr bool marks_jumps = (Marker<Handlers> || ...);

    SystemWithEvents(System system, const BasicOptions<Time>& options, Handlers... handlers)
        : System(std::move(system)), handlers_(std::move(handlers)...), from_(options.from), to_(options.to) {
        if constexpr (has_several)
            asked_.resize(count());
    }

    /// Whether the schedules and tolerances make sense for a run from `y`.
    bool valid(const S& y) {
        bool good = detail::parts_agree(y);
        visit([&](auto& handler, std::size_t /*i*/) {
            if constexpr (requires { handler.cause.valid(from_, to_); }) {
                good = good && handler.cause.valid(from_, to_);
            } else if constexpr (requires { handler.atol; }) {
                good = good && detail::same_shape(handler.atol, y);
                detail::each([&](auto atol) { good = good && atol >= 0 && is_finite(atol); }, handler.atol);
            }
        });
        return good;
    }

    /// Takes over what the system that this replaces knew of the past. Walls that forgot their quick
    /// crossings would never be let down.
    void carry_on_from(const SystemWithEvents& earlier) {
        walls_ = earlier.walls_;
        last_mark_ = earlier.last_mark_;
        detail::repeat(Index<0>{}, Index<sizeof...(Handlers)>{}, [&](auto i) {
            auto& now = std::get<decltype(i)::value>(handlers_);
            const auto& was = std::get<decltype(i)::value>(earlier.handlers_);
            if constexpr (requires { detail::handler_at(now, 0).spent; })
                for (std::size_t k = 0; k < smaller(detail::handler_count(now), detail::handler_count(was));
                     ++k)
                    detail::handler_at(now, k).spent = detail::handler_at(was, k).spent;
        });
    }

    Watches watches() {
        Watches list{};
        std::size_t next_narrow = count();
        if constexpr (has_several)
            list.resize(next_narrow + narrows);
        visit([&]<class H>(H& handler, std::size_t i) {
            list[i].kind = Wall<H> ? WatchKind::none : H::kind;
            if constexpr (H::kind == WatchKind::timed) {
                list[i].interrupts = !OnlyLooks<decltype(H::action), Time, Parts...>;
            } else if constexpr (narrow_count<H, S> != 0) {
                for (std::size_t n = 0; n < narrow_count<H, S>; ++n) {
                    list[next_narrow++] = {
                        .kind = WatchKind::narrow, .interrupts = true, .noise = std::abs(handler.width)};
                }
            }
        });
        return list;
    }

    void read(Time t, const S& y, Watches& list) {
        std::size_t next_narrow = count();
        visit([&]<class H>(H& handler, auto i) {
            if constexpr ((H::kind <= WatchKind::crosses || H::kind == WatchKind::becomes) && !Wall<H>) {
                list[i].value = value_of(handler.cause, i, t, y, handler.spent);
            } else if constexpr (narrow_count<H, S> != 0) {
                detail::each_value(detail::call_with_parts(handler.quantity, t, y),
                                   [&](auto value) { list[next_narrow++].value = static_cast<Time>(value); });
            }
        });
    }

    template <class Y, class Out>
    STEPWELL_DETAIL_INLINE void rates(const Time& t, const Y& y, Out& out) {
        if (const Time t_inside = on_near_side(t); admits(t_inside, y, out))
            System::rates(t_inside, y, out);
    }

    template <class Y, class Out>
    STEPWELL_DETAIL_INLINE void force(const Time& t, const Y& y, Out& out) {
        const Time t_inside = on_near_side(t);
        if constexpr (walls != 0 && !System::reads_velocity) {
            if (walls_.standing() && !admits(t_inside, walls_.filled_in(y), out))
                return;
        } else if (!admits(t_inside, y, out)) {
            return;
        }
        System::force(t_inside, y, out);
    }

    [[nodiscard]] bool met_wall() const
        requires marks_jumps
    {
        return walls_.met();
    }

    /// After points that only probe, and aren't on the path.
    void forget_wall()
        requires marks_jumps
    {
        walls_.forget();
    }

    /// Has `step_to` make the driver's next step, and make it again while it meets a wall.
    template <class Driver, class StepTo>
        requires marks_jumps
    Status step_within_walls(Driver& driver, Time limit, const StepTo& step_to) {
        auto& pacer = driver.pacer();
        const Time t = driver.time();
        const auto gaps_at = [this](Time at, const S& y) { return gaps(on_near_side(at), y); };
        keep_clear_of_marks(driver.watches());
        for (Time end = between_marks(pacer.table(), pacer.options().step, t, limit);;) {
            walls_.begin(t, pacer.start(), gaps_at(t, pacer.start()));
            const Status status = step_to(end);
            const auto detour =
                walls_.review(pacer.tick(), pacer.start(), status == Status::ok, std::abs(to_ - from_),
                              gaps_at, [&](Time at) -> const S& { return driver.state_at(at); });
            if (!detour)
                return status;
            pacer.retake();
            if (detour->across != nullptr) {
                pacer.leap_to(t, detour->end, *detour->across);
                return Status::ok;
            }
            end = detour->end;
        }
    }

    /// Whether an action is due that can't change the variables, but may change what the rates have captured.
    template <class List>
        requires(sizeof...(Handlers) != 0)
    bool acts_unseen(const List& list) {
        bool any = false;
        visit([&]<class H>(H& /*handler*/, std::size_t i) {
            if constexpr (requires { H::action; }) {
                using Action = decltype(H::action);
                any =
                    any || (list[i].due && !std::same_as<Action, Next> && OnlyLooks<Action, Time, Parts...>);
            }
        });
        return any;
    }

    Time next_time(std::size_t index, Time after) {
        Time next = to_ < from_ ? -huge<Time> : huge<Time>;
        visit(
            [&]<class H>(H& handler, std::size_t i) {
                if constexpr (H::kind == WatchKind::timed) {
                    if (i != index || handler.spent)
                        return;
                    if constexpr (requires { handler.cause.function; })
                        next = detail::first_beyond(std::array{asked_[i]}, after, to_ < from_);
                    else
                        next = handler.cause.next(from_, after, to_ < from_);
                }
            },
            index);
        return next;
    }

    /// Asks each `at(function)` for its time.
    void ask_times(Time t, const S& y) {
        visit([&](auto& handler, auto i) {
            if constexpr (requires { handler.cause.function; })
                asked_[i] = value_of(handler.cause.function, i, t, y, false);
        });
    }

    Reaction react(Instant<Time> instant, const Watches& list, S& y) {
        Reaction reaction;
        visit([&]<class H>(H& handler, std::size_t i) {
            if constexpr (H::kind != WatchKind::none) {
                if (list[i].due && !handler.spent &&
                    detail::holds(detail::call_with_parts(handler.guard, instant.t, std::as_const(y)),
                                  [&] { reaction.end(Status::bad_trigger, i); })) {
                    handler.spent = handler.only_once;
                    if constexpr (Marker<H>) {
                        last_mark_ = instant.t;
                        latest_ = huge<Time>;
                    }
                    if (act(handler.action, instant.t, y, reaction) == stop)
                        reaction.end(Status::stopped, i);
                }
            }
        });
        ask_times(instant.t, y);
        return reaction;
    }

    template <class Driver>
    void passing(Driver& driver, Time until) {
        visit([&](auto& handler, std::size_t /*i*/) {
            if constexpr (requires { handler.passing(driver, until); })
                handler.passing(driver, until);
        });
    }

private:
    static constexpr std::size_t walls = (std::size_t{0} + ... + wall_count<Handlers, S>);
    struct NoWalls {};

    template <class Y>
    std::array<Time, walls> gaps(Time t, const Y& y) {
        std::array<Time, walls> all{};
        std::size_t next = 0;
        visit([&]<class H>(H& handler, std::size_t /*i*/) {
            if constexpr (Wall<H>) {
                const auto stands = static_cast<bool>(detail::call_with_parts(handler.guard, t, y));
                detail::each_value(detail::call_with_parts(handler.cause, t, y), [&](auto gap) {
                    all[next++] = stands ? static_cast<Time>(gap) : Time(not_a_number);
                });
            }
        });
        return all;
    }

    /// False, with NaN for the rates, beyond a wall.
    template <class Y, class Out>
    STEPWELL_DETAIL_INLINE bool admits([[maybe_unused]] Time t, [[maybe_unused]] const Y& y,
                                       [[maybe_unused]] Out& out) {
        if constexpr (walls != 0) {
            if (walls_.block(t, y, gaps(t, y))) {
                detail::fill_with_nan(out);
                return false;
            }
        }
        return true;
    }

    /// At a marked time itself, the caller's test may take either side. So stages keep a rounding from it.
    template <class List>
    void keep_clear_of_marks(const List& list) {
        const Time way = to_ < from_ ? -1 : 1;
        const auto rounding = [&](Time t) {
            return larger(Time(epsilon<RealOf<S>>) * std::abs(t) + instant_width(t, from_),
                          Time((std::numeric_limits<RealOf<S>>::min)()));
        };
        earliest_ = last_mark_ == huge<Time> ? -huge<Time> : (way * last_mark_) + rounding(last_mark_);
        latest_ = huge<Time>;
        visit([&]<class H>(H& /*handler*/, std::size_t i) {
            if (const Time mark = list[i].appointment;
                Marker<H> && H::kind == WatchKind::timed && std::abs(mark) != huge<Time>) {
                latest_ = smaller(latest_, (way * mark) - rounding(mark));
            }
        });
    }

    /// Where a step from `t` must end if its stages lie outside it. Steps then shrink towards a marked time
    /// and grow from it, down to a length at which moving a stage's time costs only a rounding.
    [[nodiscard]] Time between_marks(const Table& table, Time step, Time t, Time limit) const {
        const auto overhang =
            static_cast<Time>(table.family == Family::splitting ? stage_overhang(table) : 0);
        if (overhang == 0)
            return limit;
        const Time way = to_ < from_ ? -1 : 1;
        const Time room = smaller(((way * t) - earliest_) / overhang, (latest_ - (way * t)) / (1 + overhang));
        const Time least = larger(std::sqrt(Time(epsilon<RealOf<S>>)) * step, leap_length<RealOf<S>>(t));
        return way * smaller(way * limit, (way * t) + larger(room, least));
    }

    [[nodiscard]] STEPWELL_DETAIL_INLINE Time on_near_side(Time t) const {
        if constexpr (marks_jumps) {
            const Time way = to_ < from_ ? -1 : 1;
            return way * larger(smaller(way * t, latest_), earliest_);
        } else {
            return t;
        }
    }

    /// Where one of several is among all the handlers, and among its own.
    struct Place {
        std::size_t index;
        std::size_t element;
        operator std::size_t() const { return index; } // NOLINT(*-explicit-*): it stands for the index
    };

    [[nodiscard]] std::size_t count() const {
        return std::apply(
            [](const auto&... each) { return (std::size_t{0} + ... + detail::handler_count(each)); },
            handlers_);
    }

    static constexpr auto all_places = static_cast<std::size_t>(-1);

    /// With `only`, it may leave out the handlers at other places.
    template <class Visit>
    void visit(const Visit& visitor, [[maybe_unused]] std::size_t only = all_places) {
        [[maybe_unused]] std::size_t first = 0;
        detail::repeat(Index<0>{}, Index<sizeof...(Handlers)>{}, [&](auto i) {
            auto& handler = std::get<decltype(i)::value>(handlers_);
            if constexpr (!has_several) {
                visitor(handler, i);
            } else if constexpr (!is_several<std::remove_cvref_t<decltype(handler)>>) {
                visitor(handler, first++);
            } else {
                const std::size_t size = handler.elements.size();
                for (std::size_t k = only == all_places ? 0 : only - first; k < size;
                     k = only == all_places ? k + 1 : size)
                    visitor(handler.elements[k], Place{first + k, k});
                first += size;
            }
        });
    }

    /// A trigger's value, or 1 if it is spent. One of several that a range has no number for gets NaN.
    template <class Trigger, class Where>
    STEPWELL_DETAIL_INLINE Time value_of(Trigger& trigger, [[maybe_unused]] Where where, Time t, const S& y,
                                         bool spent) {
        using Value = decltype(detail::call_with_parts(trigger, t, y));
        if constexpr (std::same_as<Where, Place> && !Number<std::remove_cvref_t<Value>>) {
            if (where.element == 0) {
                shared_.clear();
                detail::each_value(detail::call_with_parts(trigger, t, y),
                                   [&](auto value) { shared_.push_back(static_cast<Time>(value)); });
            }
            return spent ? 1 : where.element < shared_.size() ? shared_[where.element] : Time(not_a_number);
        } else {
            static_assert(Number<std::remove_cvref_t<Value>> && !std::same_as<Value, bool>,
                          "stepwell: a trigger returns a number that passes zero, not a condition");
            return spent ? 1 : static_cast<Time>(detail::call_with_parts(trigger, t, y));
        }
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
    std::conditional_t<has_several, GrowingList<Time>, std::array<Time, sizeof...(Handlers)>> asked_{};
    /// What the first of several has read for them all.
    std::conditional_t<has_several, GrowingList<Time>, std::array<Time, 0>> shared_{};
    Time from_;
    Time to_;
    std::conditional_t<marks_jumps, Walls<S, walls>, NoWalls> walls_;
    Time last_mark_ = huge<Time>; ///< the last marked time that the run has passed
    Time earliest_ =
        -huge<Time>; ///< with `latest_`, what a stage's time is kept within; negated going backward
    Time latest_ = huge<Time>;
};

} // namespace stepwell::detail
