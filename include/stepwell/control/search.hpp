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

/// `Watches` is a range of Watch<Time>. `read(t)` must fill in each `value` and `noise` for time t. If there
/// is a `read(t, i)`, that need fill in only those of watch i.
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

    /// Two neighbouring samples with a crossing between them, and the earliest root found there.
    struct Gap {
        std::size_t sample = 0; ///< the later one's; 0 if there is no gap
        Time before = 0;
        Time after = 0;
        RootBracket<Time> best;
        std::size_t first = no_watch; ///< whose root that is

        [[nodiscard]] bool is_crossed_by(const Watch<Time>& watch) const {
            return watch.stops_at(watch.samples[sample]);
        }
        void offer(const RootBracket<Time>& root, std::size_t watch) {
            const Time lead = std::abs(best.after().t - before) - std::abs(root.after().t - before);
            if (first == no_watch || lead > 0 || (lead == 0 && watch < first)) {
                best = root;
                first = watch;
            }
        }
    };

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
        Gap gap;
        const Result result = approach(watches, from, to, gap, read);
        return gap.sample == 0 ? result : locate(watches, gap, read);
    }

    // The parts of `find`, so that SIMD lanes can locate their roots side by side.

    /// All of it, unless it fills in `gap`. The rest is then as in `locate`.
    template <class Watches, class Read>
    Result approach(Watches& watches, Time from, Time to, Gap& gap, const Read& read) {
        end_ = to;
        Result result{to};
        return stops_between(watches, from, to, gap, result, read) ? result : stop_at(watches, to, 0);
    }

    [[nodiscard]] RootBracket<Time> bracket_of(const Watch<Time>& watch, const Gap& gap) const {
        return {{gap.before, watch.excess(watch.samples[gap.sample - 1])},
                {gap.after, watch.excess(watch.samples[gap.sample])},
                origin_,
                epsilon<Real>};
    }

    /// Keeps an infinite value out of the sums.
    static Time bounded(Time g) { return is_finite(g) || is_nan(g) ? g : std::copysign(Time(1e300), g); }

    /// `value` is the watch's at the bracket's probe.
    static void narrow(RootBracket<Time>& bracket, const Watch<Time>& watch, Time value) {
        bracket.update(watch.excess(bounded(value)), watch.crossed(value));
    }

    /// Where to stop, once every root has been offered.
    template <class Watches>
    [[nodiscard]] Result root_in(const Watches& watches, const Gap& gap) const {
        if (is_nan(gap.best.after().value))
            return {gap.best.before().t, Status::bad_trigger, gap.first};
        const Watch<Time>& watch = watches[gap.first];
        const Time t = watch.kind == WatchKind::near_guard ? gap.best.before().t : gap.best.after().t;
        // Within rounding of the search's end, a crossing is simultaneous with whatever is due there.
        return {watch.is_trigger() && std::abs(end_ - t) <= blur_at(t) ? end_ : t};
    }

    /// The watches have been read at `t`.
    template <class Watches>
    Result stop_at_root(Watches& watches, const Gap& gap, Time t) {
        for (Watch<Time>& watch : watches)
            watch.samples[0] = bounded(watch.value);
        watches[gap.first].due = true;
        windows_left_ = window_budget;
        return stop_at(watches, t, std::abs(gap.best.after().value - gap.best.before().value), gap.first);
    }

private:
    static constexpr std::size_t no_watch = static_cast<std::size_t>(-1);
    using Times = std::array<Time, window_samples>;
    static constexpr std::size_t window_budget = 1'000'000;   ///< between crossings
    static constexpr std::size_t unresolved_budget = 100'000; ///< in a step: a jump takes one, noise no end

    /// How far rounding may have moved a crossing near `t`.
    [[nodiscard]] Time blur_at(Time t) const {
        return 64 * epsilon<Time> * std::abs(t) + 16 * Time(epsilon<Real>) * std::abs(t - origin_);
    }

    /// Covers (from, to] with windows. If the search ends there, fills in `gap` or `result`.
    /// Within a `doubtful_start`, a slope under `rounding` times a watch's scale is the dense output's noise.
    template <class Watches, class Read>
    bool stops_between(Watches& watches, Time from, Time to, Gap& gap, Result& result, const Read& read,
                       Time rounding = 0) {
        while (from != to) {
            const Time length = std::abs(to - from);
            const Time width = smaller(larger(memory.width, narrowest_), length);
            const Time end = width == length ? to : from + std::copysign(width, to - from);
            Times times = sample(watches, from, end, read);
            const auto [verdict, worst, doubtful] = judge(watches, width, rounding * width);
            const bool unresolved = verdict == Verdict::split && width <= narrowest_;
            if (--windows_left_ == 0 || (unresolved && --unresolved_left_ == 0)) {
                result = {from, Status::bad_trigger, worst};
                return true;
            }
            if (!trusts(verdict, width))
                continue;
            if (doubtful != 0) {
                const Memory outer = memory;
                const Time rest = from + std::copysign(larger(doubtful * width, narrowest_), to - from);
                const Time inner = rounding != 0 ? rounding : 1024 * Time(epsilon<Real>) / width;
                if (stops_between(watches, from, rest, gap, result, read, inner))
                    return true;
                memory = outer;
                times = sample(watches, rest, end, read);
            }
            if (stops_within(watches, times, gap, result))
                return true;
            from = end;
        }
        return false;
    }

    /// Also chooses the next window's width.
    bool trusts(Verdict verdict, Time width) {
        const bool trusted = verdict == Verdict::smooth || (verdict == Verdict::resolved && memory.proven);
        if (!trusted && width > narrowest_) {
            memory.width = width / 2;
            return false;
        }
        const Time allowed = width * (verdict == Verdict::smooth ? 16 : 2);
        memory = {memory.proven ? larger(memory.width, allowed) : allowed, true};
        return true;
    }

    template <class Watches, class Read>
    static Times sample(Watches& watches, Time from, Time end, const Read& read) {
        Times times{from};
        for (std::size_t n = 1; n < window_samples; ++n) {
            times[n] = n + 1 == window_samples ? end : from + Time(window_nodes[n]) * (end - from);
            read(times[n]);
            for (Watch<Time>& watch : watches)
                watch.samples[n] = watch.has_value() ? bounded(watch.value) : watch.value;
        }
        return times;
    }

    struct Judgement {
        Verdict verdict = Verdict::smooth;
        std::size_t worst = 0; ///< the watch
        Time doubtful = 0;     ///< the fraction at the window's start that the verdict leaves out
    };

    template <class Watches>
    Judgement judge(Watches& watches, Time width, Time rounding) const {
        Judgement found;
        for (std::size_t i = 0; i < watches.size(); ++i) {
            Watch<Time>& watch = watches[i];
            // One that is mere rounding noise is given up for the rest of the step.
            if (watch.kind == WatchKind::narrow && watch.unsearchable < 4096 &&
                narrowness(watch.samples, watch.noise) > 1) {
                found = {Verdict::split, i};
                watch.unsearchable += width <= narrowest_ ? 1 : 0;
            }
            if (!watch.has_value())
                continue;
            watch.samples[0] = bounded(watch.samples[0]);
            for (const Time g : watch.samples)
                watch.scale = larger(watch.scale, std::abs(g));
            const Verdict verdict = judge_window(watch.samples, watch.noise + (rounding * watch.scale));
            const Time doubtful =
                verdict == Verdict::split && width > 4 * narrowest_ ? doubtful_start(watch.samples) : 1;
            if (doubtful < 1)
                found.doubtful = larger(found.doubtful, doubtful);
            else if (verdict < found.verdict)
                found = {verdict, i, found.doubtful};
        }
        return found;
    }

    /// Walks a trusted window's samples. If the search ends in it, fills in `gap` or `result`.
    template <class Watches>
    bool stops_within(Watches& watches, const Times& times, Gap& gap, Result& result) {
        bool passed = false; // an onlooker's root
        for (std::size_t n = 1; n < window_samples; ++n) {
            bool any = false;
            for (Watch<Time>& watch : watches) {
                if (times[n] != times[n - 1]) {
                    watch.slope =
                        (watch.samples[n] - watch.samples[n - 1]) / std::abs(times[n] - times[n - 1]);
                }
                any = any || watch.stops_at(watch.samples[n]);
                passed = (watch.onlooker && watch.passes(n, times[n - 1])) || passed;
            }
            if (any) {
                gap.sample = n;
                gap.before = times[n - 1];
                gap.after = times[n];
                return true;
            }
            for (std::size_t i = 0; i < watches.size(); ++i) {
                if (watches[i].has_value() && !(passed && watches[i].crossed(watches[i].samples[n])))
                    watches[i].follow(watches[i].samples[n]);
                if (watches[i].sinks_through()) {
                    result = {times[0], Status::events_pile_up, i};
                    return true;
                }
            }
        }
        for (Watch<Time>& watch : watches)
            watch.samples[0] = watch.samples.back();
        if (passed)
            result = stop_at(watches, times.back(), 0);
        return passed;
    }

    /// The contender whose chord reaches zero first, and how many there are.
    template <class Watches>
    static std::pair<std::size_t, std::size_t> likeliest(const Watches& watches, const Gap& gap) {
        std::pair<std::size_t, std::size_t> found{no_watch, 0};
        Time least = 0;
        for (std::size_t i = 0; i < watches.size(); ++i) {
            if (!watches[i].contends)
                continue;
            const Time before = watches[i].excess(watches[i].samples[gap.sample - 1]);
            const Time share = before / (before - watches[i].excess(watches[i].samples[gap.sample]));
            if (found.second++ == 0 || share < least) {
                found.first = i;
                least = share;
            }
        }
        return found;
    }

    /// One reading rules out those that cross later than the best root, by more than rounding could reorder
    /// them, and those that are copies of its trigger.
    template <class Watches, class Read>
    static void thin_out(Watches& watches, const Gap& gap, const Read& read) {
        const Time t = gap.best.after().t + (Time(0x1p-20) * (gap.after - gap.before));
        read(std::abs(t - gap.before) < std::abs(gap.after - gap.before) ? t : gap.after);
        const Watch<Time>& best = watches[gap.first];
        for (Watch<Time>& watch : watches) {
            watch.contends = watch.contends && watch.crossed(watch.value) &&
                             !(watch.kind == best.kind && watch.value == best.value &&
                               watch.band == best.band && watch.samples == best.samples);
        }
    }

    template <class Watches, class Read>
    Result locate(Watches& watches, Gap& gap, const Read& read) {
        for (Watch<Time>& watch : watches)
            watch.contends = gap.is_crossed_by(watch);
        while (true) {
            const auto [i, contenders] = likeliest(watches, gap);
            if (contenders == 0)
                break;
            RootBracket<Time> bracket = bracket_of(watches[i], gap);
            while (!bracket.done()) {
                if constexpr (std::invocable<Read, Time, std::size_t>)
                    read(bracket.probe(), i);
                else
                    read(bracket.probe());
                narrow(bracket, watches[i], watches[i].value);
            }
            gap.offer(bracket, i);
            watches[i].contends = false;
            if (gap.first == i && contenders > 1)
                thin_out(watches, gap, read);
        }
        const Result root = root_in(watches, gap);
        if (root.status != Status::ok)
            return root;
        read(root.t);
        return stop_at_root(watches, gap, root.t);
    }

    /// At a stop, with `samples[0]` the values there. A trigger that is at zero to within rounding has
    /// reached it, so crossings that are simultaneous in exact arithmetic fire together. It then has no side
    /// until it leaves the band of its own rounding noise, so it can't fire twice. `quantum` is the least
    /// change that watch `located` was seen to make.
    template <class Watches>
    Result stop_at(Watches& watches, Time t, Time quantum, std::size_t located = no_watch) {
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
