// Fixed steps for members in packs: a block stays in registers for all its steps.
#pragma once

#include <stepwell/control/tolerance.hpp>
#include <stepwell/ensemble/lanes.hpp>
#include <stepwell/ensemble/outcome.hpp>
#include <stepwell/step.hpp>

namespace stepwell::detail {

/// One step doesn't repay moving members in and out of lanes for a function that takes plain types.
template <class Method, class F, class Ensemble>
consteval bool steps_in_packs() {
    if constexpr (runs_in_packs<Method, F, Ensemble>)
        return !Lanes<Method, F, Ensemble>::template Function<double>::lane_by_lane;
    return false;
}

template <class Method, class F, class Ensemble, class Time>
STEPWELL_DETAIL_HINT(flatten)
void step_one_by_one(F& f, const Ensemble members, BasicTick<Time> tick) {
    detail::for_each_member(f, members, [tick](std::size_t /*member*/, auto&& own, auto&... parts) {
        stepwell::step(Method{}, own, parts..., tick);
    });
}

template <class Method, class F, class Ensemble>
STEPWELL_DETAIL_PACK_KERNEL void step_in_packs(F& f, const Ensemble members, Tick tick) {
    using L = Lanes<Method, F, Ensemble>;
    const std::size_t last = MemberAccess::last(members);
    for (std::size_t first = MemberAccess::first(members); first < last; first += L::size) {
        const std::size_t count = smaller(L::size, last - first);
        if (constexpr std::size_t ahead = 8 * L::size; first + ahead + L::size <= last)
            L::prefetch(members, first + ahead);
        typename L::State y;
        typename L::template Function<double> function{f};
        L::load(members, first, count, y, function.parameters);
        detail::with_parts(y, [&](auto&... parts) { stepwell::step(Method{}, function, parts..., tick); });
        L::store(members, first, count, y);
    }
}

template <class Method, class F, class Ensemble>
class FixedLanes {
    using L = Lanes<Method, F, Ensemble>;
    using State = typename L::State;
    using Real = typename L::Real;
    using System = typename L::template System<double>;
    using Weights = typename Method::template Weights<System>;
    using Work = Scratch<State, Weights::last + 1>;

public:
    FixedLanes(F& f, const Ensemble& members, const Options& options)
        : function_{f}, members_(members), grid_(options.from, options.to, options.step) {}

    void run(EnsembleOutcome& all) {
        const std::size_t last = MemberAccess::last(members_);
        for (std::size_t first = MemberAccess::first(members_); first < last; first += L::size) {
            const std::size_t count = smaller(L::size, last - first);
            State y;
            L::load(members_, first, count, y, function_.parameters);
            march(y);
            // A scalar that isn't finite stays so, and one look at the end is enough.
            const Pack<Real> poison = detail::nan_unless_finite(y);
            bool any_failed = false;
            for (std::size_t lane = 0; lane < count; ++lane)
                if (is_nan(lane_of(poison, lane)))
                    any_failed = true;
                else
                    detail::record(all, first + lane, outcome_after(grid_.count(), Status::ok));
            if (any_failed) [[unlikely]]
                trace_failures(first, count, poison, y, all);
            L::store(members_, first, count, y);
        }
    }

private:
    [[nodiscard]] Outcome outcome_after(std::uint64_t steps, Status status) const {
        const std::uint64_t starts = Weights::last_is_first ? smaller<std::uint64_t>(steps, 1) : steps;
        constexpr std::uint64_t cost = chained_evaluations(Weights::source());
        return {status, grid_.time(steps), steps, 0,
                (steps * cost) + (Weights::starts_at_start ? starts : 0)};
    }

    /// Unless this is the first step, `work` must be as the one before left it.
    static void step(System& system, const Stride<double, Real>& tick, const State& y,
                     PlainPoint<State>& next, Work& work) {
        if constexpr (Weights::last_is_first)
            work.k[0] = work.k[Weights::last];
        else if constexpr (Weights::starts_at_start)
            detail::evaluate_start(Weights{}, system, tick.t, y, work.k[0]);
        detail::chained_step(Weights{}, system, tick, PlainPoint<const State&>{y}, next, work);
    }

    /// Calls `after(n, next, work)` after each step, until it returns false.
    template <class After>
    void run_steps(State& y, const After& after) const {
        auto function = function_;
        System system{{}, function};
        PlainPoint<State> next{y};
        Work work;
        work.stage = y;
        detail::repeat(Index<0>{}, Index<Weights::last + 1>{}, [&](auto i) { work.k[i] = y; });
        if (Weights::last_is_first && grid_.count() > 0)
            detail::evaluate_start(Weights{}, system, grid_.time(0), y, work.k[Weights::last]);
        // Only the last step can be shorter. With the length fixed, the inner loop scales no weights.
        for (std::uint64_t n = 0; n < grid_.count();) {
            auto tick = grid_.template stride<Real>(n);
            for (const std::uint64_t end = larger(n + 1, grid_.count() - 1); n < end; ++n) {
                tick.t = grid_.time(n);
                tick.end = grid_.time(n + 1);
                step(system, tick, y, next, work);
                if (!after(n, next.y, work))
                    return;
                y = next.y;
            }
        }
    }

    STEPWELL_DETAIL_PACK_KERNEL void march(State& state) const {
        State y = state;
        run_steps(y, [](const auto&... /*step*/) { return true; });
        state = y;
    }

    /// Runs the block again to find when each poisoned lane failed, and puts its last good state in `end`.
    STEPWELL_DETAIL_HINT(cold)
    void trace_failures(std::size_t first, std::size_t count, const Pack<Real>& poison, State& end,
                        EnsembleOutcome& all) {
        State y;
        L::load(members_, first, count, y, function_.parameters);
        std::vector<std::size_t> open;
        for (std::size_t lane = 0; lane < count; ++lane)
            if (is_nan(lane_of(poison, lane)))
                open.push_back(lane);
        const auto close = [&](std::size_t lane, std::uint64_t steps, std::size_t culprit) {
            Outcome outcome = outcome_after(steps, culprit == no_index ? Status::ok : Status::non_finite);
            outcome.index = culprit;
            detail::record(all, first + lane, outcome);
            detail::copy_lane<Real>(end, lane, y, lane);
            return true;
        };
        std::erase_if(open, [&](std::size_t lane) {
            const std::size_t culprit = detail::first_non_finite(detail::scalars_of(y, lane));
            return culprit != no_index && close(lane, 0, culprit);
        });
        run_steps(y, [&](std::uint64_t n, const State& after, const Work& work) {
            const Pack<Real> now = detail::nan_unless_finite(after);
            std::erase_if(open, [&](std::size_t lane) {
                return is_nan(lane_of(now, lane)) && close(lane, n, detail::culprit_in(lane, work, after));
            });
            return !open.empty();
        });
        // The compiler may round the two runs differently, and this one got through.
        for (const std::size_t lane : open)
            close(lane, grid_.count(), no_index);
    }

    typename L::template Function<double> function_;
    const Ensemble& members_;
    Grid<double> grid_;
};

} // namespace stepwell::detail
