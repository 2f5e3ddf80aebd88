// Keeps every stage of a step on the near side of the jumps that `restart` marks.
//
// The rates of a point beyond a wall are NaN, and the caller's function isn't asked for them. That fails the
// trial, which is made again up to where the wall seems to be. Each such step ends far nearer to the wall
// than the last, until a straight line across it is right to rounding.
#pragma once

#include <stepwell/control/search.hpp>
#include <stepwell/control/tolerance.hpp>

#include <optional>

namespace stepwell::detail {

/// `Gaps` are the values of the triggers. `gaps_at(t, y)` gives them, with NaN for one that is switched off.
template <class S, std::size_t Count>
class Walls {
    using Time = TimeOf<S>;
    using Real = RealOf<S>;

public:
    using Gaps = std::array<Time, Count>;

    /// How to make again a step that met a wall: up to `end`; or, given a state, as a line to that.
    struct Detour {
        Time end;
        const S* across = nullptr;
    };

    /// The next step starts here. A trigger that is zero is on its wall, and any other value is beyond it.
    void begin(Time t, const S& y, const Gaps& gaps) {
        for (std::size_t i = 0; i < Count; ++i) {
            sides_[i] = side_of(gaps[i]);
            down_[i] = is_nan(gaps[i]) || (quick_crossings_[i] >= most_quick_crossings &&
                                           std::abs(t - last_crossing_[i]) < rest_);
            watches_[i].kind = sides_[i] == 0 || down_[i] ? WatchKind::none : WatchKind::crosses;
            watches_[i].due = false;
            watches_[i].value = gaps[i];
            watches_[i].restart();
        }
        if (t != start_) {
            longest_ = Time(0.99) * longest_;
            retakes_ = 0;
        }
        start_ = t;
        met_ = false;
        beyond_ = y;
        stage_ = y;
        standing_ = true;
    }

    /// Whether the point is beyond a wall, or was made from one that is: the caller's test might swallow NaN.
    template <class Y>
    bool block(Time t, const Y& y, const Gaps& gaps) {
        if (!standing_ || !detail::all_finite(y))
            return standing_;
        const bool beyond = first_passed(gaps) != no_index;
        if (beyond && t != start_) { // an implicit method's differences at the start only probe
            detail::copy_scalars(beyond_, y);
            beyond_time_ = t;
            met_ = true;
        }
        return beyond;
    }

    [[nodiscard]] bool standing() const { return standing_; }

    /// A stage of a force that reads no velocity has only a position. This adds the start's velocity.
    template <class Y>
    const S& filled_in(const Y& y) {
        detail::copy_scalars(stage_.first, y.first);
        coasts_ = true;
        return stage_;
    }

    /// After a trial from `y`, whose states `state_at` gives if it was `completed`. Nothing if it met no
    /// wall.
    template <class GapsAt, class StateAt>
    std::optional<Detour> review(const Stride<Time, Real>& tick, const S& y, bool completed, Time span,
                                 const GapsAt& gaps_at, const StateAt& state_at) {
        standing_ = false;
        longest_ = larger(longest_, std::abs(tick.dt));
        // Some methods' errors don't read the rates at the end, which the next step starts from.
        if (completed && Count != 0 && !(met_ && beyond_time_ == tick.end)) {
            met_ = false;
            // The path between the stages can dip through a wall and back.
            Search<Time, Real> search = search_;
            search.begin(watches_, tick.t, std::abs(tick.dt));
            const auto found = search.find(watches_, tick.t, tick.end, [&](Time t) {
                const Gaps gaps = gaps_at(t, state_at(t));
                for (std::size_t i = 0; i < Count; ++i)
                    watches_[i].value = gaps[i];
            });
            if (found.status != Status::ok || found.t == tick.end) {
                search_.memory = found.status == Status::ok ? search.memory : search_.memory;
                return std::nullopt;
            }
            line_ = state_at(found.t);
            if (a_rounding_away(y, y, line_)) {
                // The states within a step that starts beside a wall may round to its other side.
                if (first_passed(gaps_at(tick.end, state_at(tick.end))) == no_index)
                    return std::nullopt;
            } else if (std::abs(found.t - tick.t) > 4 * margin(tick.t)) {
                return short_of(found.t - tick.t, tick);
            }
            return Detour{found.t, &line_};
        }
        if constexpr (Count != 0) {
            if (met_ && tick.dt != 0)
                return approach(tick, y, span, gaps_at);
        }
        return std::nullopt;
    }

    [[nodiscard]] bool met() const { return met_; }
    void forget() { met_ = false; }

private:
    static int side_of(Time gap) { return is_nan(gap) || gap == 0 ? 0 : gap > 0 ? 1 : -1; }

    /// The caller's own test may round otherwise than the trigger does.
    [[nodiscard]] Time margin(Time t) const { return 4 * epsilon<Time> * (std::abs(t) + longest_); }

    [[nodiscard]] std::size_t first_passed(const Gaps& gaps) const {
        for (std::size_t i = 0; i < Count; ++i)
            if (side_of(gaps[i]) != sides_[i] && !is_nan(gaps[i]) && !down_[i])
                return i;
        return no_index;
    }

    /// Whether a scalar that differs on a wall's two sides is next to its value in `y`. No step gets nearer.
    static bool a_rounding_away(const S& y, const S& before, const S& after) {
        bool found = false;
        const auto visit = [&]<class L>(L start, L short_of_wall, L past) {
            found = found ||
                    (short_of_wall != past && std::abs(past - start) <= 2 * epsilon<L> * std::abs(start));
        };
        detail::each(visit, y, before, after);
        return found;
    }

    /// A step that stops short of `reach`, and more so each time that it has to be made again.
    Detour short_of(Time reach, const Stride<Time, Real>& tick) {
        const Time missed_by = retakes_++ == 0 ? 0 : std::abs(tick.dt) - std::abs(reach);
        const Time caution =
            larger(missed_by, margin(tick.t)) * static_cast<Time>(1U << smaller(2 * retakes_ - 2, 30));
        return {tick.t + std::copysign(larger(std::abs(reach) - caution, std::abs(reach) / 2), reach)};
    }

    /// Finds the wall on the line from `y` to the point that was blocked.
    template <class GapsAt>
    Detour approach(const Stride<Time, Real>& tick, const S& y, Time span, const GapsAt& gaps_at) {
        const Time length = beyond_time_ - tick.t;
        line_ = y;
        const auto gaps_along = [&](Time t) {
            const auto s = static_cast<Real>((t - tick.t) / length);
            detail::each([s]<class L>(L& out, L from,
                                      L to) { out = s == 1 ? to : from + (static_cast<L>(s) * (to - from)); },
                         line_, y, beyond_);
            return gaps_at(t, line_);
        };
        const std::size_t wall = smaller(first_passed(gaps_along(beyond_time_)), Count - 1);
        RootBracket<Time> bracket({tick.t, gaps_along(tick.t)[wall]},
                                  {beyond_time_, gaps_along(beyond_time_)[wall]}, tick.t, epsilon<Time>);
        while (!bracket.done()) {
            const Gaps gaps = gaps_along(bracket.probe());
            bracket.update(gaps[wall], first_passed(gaps) != no_index);
        }
        gaps_along(bracket.before().t);
        stage_ = line_;
        gaps_along(bracket.after().t);
        const Time reach = std::abs(bracket.after().t - tick.t);
        // A splitting method may have stages beyond its step's end, and before its start.
        const Time stage = length / tick.dt;
        const bool outside = stage > Time(1.001) || stage < 0;
        // The line's slope is off by about its length, so its error is about the product of the two.
        const bool straight =
            !coasts_ && reach * std::abs(length) <= 16 * Time(epsilon<Real>) * longest_ * longest_;
        const bool can_leap = stage > 0 && (straight || a_rounding_away(y, stage_, line_));
        if (reach > 4 * margin(tick.t) && !can_leap)
            return short_of(std::copysign(outside ? reach / std::abs(stage) : reach, tick.dt), tick);
        // A wall just behind is left along the same line, and the steps grow from there.
        const Time leap = stage < 0 ? 8 * margin(tick.t) : reach + margin(tick.t);
        const Time end = tick.t + std::copysign(smaller(leap, std::abs(length)), tick.dt);
        gaps_along(end);
        note_crossing(wall, end, span);
        return {end, &line_};
    }

    /// Integration error can carry a trigger back and forth while the time hardly moves, as at a diode. Such
    /// a wall is let down for a while.
    void note_crossing(std::size_t wall, Time t, Time span) {
        rest_ = Time(1e-6) * span;
        const bool quick = std::abs(t - std::exchange(last_crossing_[wall], t)) <= Time(1e-9) * span;
        quick_crossings_[wall] = quick ? quick_crossings_[wall] + 1 : 0;
    }

    static constexpr int most_quick_crossings = 8;

    std::array<int, Count> sides_{};
    std::array<bool, Count> down_{};
    std::array<Watch<Time>, Count> watches_{};
    Search<Time, Real> search_;
    S beyond_{}; ///< the last point that was blocked
    S line_{};
    S stage_{};
    Time beyond_time_ = 0;
    Time start_ = 0;
    Time longest_ = 0; ///< of the recent trials
    int retakes_ = 0;
    bool standing_ = false;
    bool met_ = false;
    bool coasts_ = false; ///< a line to a blocked point leaves the velocity as it is, so must be very short
    std::array<Time, Count> last_crossing_{};
    std::array<int, Count> quick_crossings_{};
    Time rest_ = 0;
};

} // namespace stepwell::detail
