// Finds the first crossing of any trigger or guard within a step.
//
// The step is covered by windows, left to right. A window is halved until `judge_window` trusts it for every
// trigger, and the next may then be wider. That memory is what keeps a quick oscillation from being mistaken,
// at some large width, for a slow one.
#pragma once

#include <stepwell/control/root.hpp>
#include <stepwell/control/watch.hpp>
#include <stepwell/outcome.hpp>

namespace stepwell::detail {

/// `Watches` is a range of Watch<Time>. `read(t)` must fill in each `value` and `noise` for time t.
template <std::floating_point Time, std::floating_point Real>
class Search {
public:
    struct Result {
        Time t;
        Status status = Status::ok;
        std::size_t index = 0; ///< the watch that failed
    };

    /// All that carries over from one step to the next.
    struct Memory {
        Time width = huge<Time>;
        bool proven = false; ///< whether any window has been trusted yet
    };
    Memory memory;

    /// Starts on a new step. Each `samples[0]` must be the value at its start.
    template <class Watches>
    void begin(Watches& watches, Time t, Time length) {
        origin_ = t;
        unresolved_left_ = unresolved_budget;
        windows_left_ = window_budget;
        // Narrower than about eps^(2/3) of a step, a window sees only the rounding noise of a graze.
        narrowest_ = larger(length * (epsilon<Real> > Real(1e-10) ? Time(0x1p-15) : Time(0x1p-35)),
                            4096 * epsilon<Time> * (std::abs(t) + length));
        for (Watch<Time>& watch : watches) {
            watch.scale = 0;
            watch.unsearchable = 0;
        }
    }

    /// Searches (from, to], and gives the time to stop at: a crossing, or else `to`. Marks what is due there.
    template <class Watches, class Read>
    Result find(Watches& watches, Time from, Time to, const Read& read) {
        end_ = to;
        while (from != to) {
            const Time length = std::abs(to - from);
            const Time width = smaller(larger(memory.width, narrowest_), length);
            const Time end = width == length ? to : from + std::copysign(width, to - from);
            Times times{};
            for (std::size_t n = 0; n < window_samples; ++n)
                times[n] = n + 1 == window_samples ? end : from + Time(window_nodes[n]) * (end - from);
            sample(watches, times, read);
            const auto [verdict, worst] = judge(watches, width <= narrowest_);
            const bool unresolved = verdict == Verdict::split && width <= narrowest_;
            if (--windows_left_ == 0 || (unresolved && --unresolved_left_ == 0))
                return {from, Status::bad_trigger, worst};
            const bool trusted =
                verdict == Verdict::smooth || (verdict == Verdict::resolved && memory.proven);
            if (!trusted && width > narrowest_) {
                memory.width = width / 2;
                continue;
            }
            const Time allowed = width * (verdict == Verdict::smooth ? 16 : 2);
            memory.width = memory.proven ? larger(memory.width, allowed) : allowed;
            memory.proven = true;
            if (Result result{end}; stops_within(watches, times, read, result))
                return result;
            from = end;
        }
        return stop_at(watches, to, 0);
    }

private:
    using Times = std::array<Time, window_samples>;
    static constexpr std::size_t window_budget = 1'000'000;   ///< between crossings
    static constexpr std::size_t unresolved_budget = 100'000; ///< in a step: a jump takes one, noise no end

    /// How far rounding may have moved a crossing near `t`.
    [[nodiscard]] Time blur_at(Time t) const {
        return 64 * epsilon<Time> * std::abs(t) + 16 * Time(epsilon<Real>) * std::abs(t - origin_);
    }

    /// Keeps an infinite value out of the sums.
    static Time bounded(Time g) { return is_finite(g) || is_nan(g) ? g : std::copysign(Time(1e300), g); }

    template <class Watches, class Read>
    static void sample(Watches& watches, const Times& times, const Read& read) {
        for (std::size_t n = 1; n < window_samples; ++n) {
            read(times[n]);
            for (Watch<Time>& watch : watches)
                watch.samples[n] = watch.value;
        }
    }

    template <class Watches>
    static std::pair<Verdict, std::size_t> judge(Watches& watches, bool is_narrowest) {
        std::pair<Verdict, std::size_t> worst{Verdict::smooth, 0};
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            // One that is mere rounding noise is given up for the rest of the step.
            if (watch.kind == WatchKind::narrow && watch.unsearchable < 4096 &&
                narrowness(watch.samples, watch.noise) > 1) {
                worst = {Verdict::split, i};
                watch.unsearchable += is_narrowest ? 1 : 0;
            }
            if (!watch.has_value())
                continue;
            for (Time& g : watch.samples) {
                g = bounded(g);
                watch.scale = larger(watch.scale, std::abs(g));
            }
            if (const Verdict verdict = judge_window(watch.samples, watch.noise); verdict < worst.first)
                worst = {verdict, i};
        }
        return worst;
    }

    /// Walks a trusted window's samples. If the search ends in it, fills in `result`.
    template <class Watches, class Read>
    bool stops_within(Watches& watches, const Times& times, const Read& read, Result& result) {
        for (std::size_t n = 1; n < window_samples; ++n) {
            bool any = false;
            for (Watch<Time>& watch : watches) {
                if (times[n] != times[n - 1]) {
                    watch.slope =
                        (watch.samples[n] - watch.samples[n - 1]) / std::abs(times[n] - times[n - 1]);
                }
                any = any || (watch.has_value() && watch.crossed(watch.samples[n]));
            }
            if (any) {
                result = locate(watches, times, n, read);
                return true;
            }
            for (std::size_t i = 0; i < watches.size(); ++i) {
                if (watches[i].has_value())
                    watches[i].follow(watches[i].samples[n]);
                if (watches[i].sinks_through()) {
                    result = {times[0], Status::events_pile_up, i};
                    return true;
                }
            }
        }
        for (Watch<Time>& watch : watches)
            watch.samples[0] = watch.samples.back();
        return false;
    }

    /// The earliest root between samples n - 1 and n.
    template <class Watches, class Read>
    Result locate(Watches& watches, const Times& times, std::size_t n, const Read& read) {
        const auto offset = [&](Time t) { return std::abs(t - times[n - 1]); };
        RootBracket<Time> best;
        std::size_t first = watches.size();
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            if (!watch.has_value() || !watch.crossed(watch.samples[n]))
                continue;
            RootBracket<Time> bracket({times[n - 1], watch.excess(watch.samples[n - 1])},
                                      {times[n], watch.excess(watch.samples[n])}, origin_, epsilon<Real>);
            while (!bracket.done()) {
                read(bracket.probe());
                bracket.update(watch.excess(bounded(watch.value)), watch.crossed(watch.value));
            }
            if (first == watches.size() || offset(bracket.after().t) < offset(best.after().t)) {
                best = bracket;
                first = i;
            }
        }
        if (is_nan(best.after().value))
            return {best.before().t, Status::bad_trigger, first};
        Time t = watches[first].kind == WatchKind::near_guard ? best.before().t : best.after().t;
        // Within rounding of the search's end, a crossing is simultaneous with whatever is due there.
        t = watches[first].is_trigger() && std::abs(end_ - t) <= blur_at(t) ? end_ : t;
        read(t);
        for (Watch<Time>& watch : watches)
            watch.samples[0] = bounded(watch.value);
        watches[first].due = true;
        windows_left_ = window_budget;
        return stop_at(watches, t, std::abs(best.after().value - best.before().value), first);
    }

    /// At a stop, with `samples[0]` the values there. A trigger that is at zero to within rounding has
    /// reached it, so crossings that are simultaneous in exact arithmetic fire together. It then has no side
    /// until it leaves the band of its own rounding noise, so it can't fire twice. `quantum` is the least
    /// change that watch `located` was seen to make.
    template <class Watches>
    Result stop_at(Watches& watches, Time t, Time quantum,
                   std::size_t located = static_cast<std::size_t>(-1)) {
        const Time blur = blur_at(t);
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            const Time g = watch.samples[0];
            if (!watch.is_trigger()) {
                watch.due = watch.due || (watch.has_value() && watch.crossed(g));
                continue;
            }
            // Anything larger is a jump in the trigger, not noise.
            const Time noise_limit = std::sqrt(Time(epsilon<Real>)) * watch.scale;
            const Time nearness = smaller(std::abs(watch.slope) * blur, noise_limit);
            const bool arrives = std::abs(g) <= nearness && watch.slope * Time(watch.side) < 0;
            if (!arrives && !watch.due && !watch.crossed(g)) {
                watch.follow(g);
                continue;
            }
            watch.due = watch.armed();
            watch.fired_from = watch.due ? watch.side : 0;
            watch.side = 0;
            watch.band =
                2 * nearness + watch.noise + (i == located && quantum <= noise_limit ? 4 * quantum : 0);
            watch.follow(g);
        }
        return {t};
    }

    Time origin_ = 0;
    Time end_ = 0;
    Time narrowest_ = 0;
    std::size_t windows_left_ = 0;
    std::size_t unresolved_left_ = 0;
};

} // namespace stepwell::detail
