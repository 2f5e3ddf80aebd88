// Fixed steps for members in packs: a block stays in registers for all its steps.
#pragma once

#include <stepwell/control/tolerance.hpp>
#include <stepwell/ensemble/lanes.hpp>
#include <stepwell/ensemble/outcome.hpp>
#include <stepwell/ensemble/stops.hpp>
#include <stepwell/step.hpp>

#include <numeric>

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

template <class Method, class F, class Ensemble, class Handlers>
class FixedLanes {
    using L = Lanes<Method, F, Ensemble>;
    using State = typename L::State;
    using Real = typename L::Real;
    using System = typename L::template System<double>;
    using Weights = typename Method::template Weights<System>;
    using Work = Scratch<State, Weights::last + 1>;

public:
    FixedLanes(F& f, const Ensemble& members, const Options& options, const Handlers& handlers)
        : function_{f}, members_(members), grid_(options.from, options.to, options.step),
          stops_(members, handlers, options) {}

    void run(EnsembleOutcome& all) {
        const std::size_t last = MemberAccess::last(members_);
        for (std::size_t first = MemberAccess::first(members_); first < last; first += L::size) {
            const std::size_t count = smaller(L::size, last - first);
            State y;
            L::load(members_, first, count, y, function_.parameters);
            if constexpr (any_stop_event<Handlers>) {
                std::vector<std::size_t> lanes(count);
                std::iota(lanes.begin(), lanes.end(), std::size_t{0});
                follow(first, count, std::move(lanes), y, all);
            } else if (auto failed = run_unwatched(first, count, y, all); !failed.empty()) [[unlikely]] {
                follow(first, count, std::move(failed), y, all);
            }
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

    /// Calls `after(n, step)` after each `PackStep`, until it returns false.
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
                if (!after(n, PackStep<System, decltype(tick), State, Work>{system, tick, y, next.y, work}))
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

    /// Gives the lanes that failed, and records the rest.
    std::vector<std::size_t> run_unwatched(std::size_t first, std::size_t count, State& y,
                                           EnsembleOutcome& all) {
        march(y);
        // A scalar that isn't finite stays so, and one look at the end is enough.
        const Pack<Real> poison = detail::nan_unless_finite(y);
        std::vector<std::size_t> failed;
        for (std::size_t lane = 0; lane < count; ++lane)
            if (is_nan(lane_of(poison, lane)))
                failed.push_back(lane);
            else
                detail::record(all, first + lane, outcome_after(grid_.count(), Status::ok));
        return failed;
    }

    /// Runs the block from its start, looking after each step for the end of each lane that is `open`. It
    /// records them, and puts their last good states in `end`.
    void follow(std::size_t first, std::size_t count, std::vector<std::size_t> open, State& end,
                EnsembleOutcome& all) {
        State y;
        L::load(members_, first, count, y, function_.parameters);
        const auto close = [&](std::size_t lane, std::uint64_t steps, const Halt& halt) {
            if (halt.status == Status::running)
                return false;
            Outcome outcome = outcome_after(steps, halt.status);
            outcome.steps -= halt.t == outcome.t ? 0 : 1; // one that was cut short isn't complete
            outcome.t = halt.t;
            outcome.index = halt.index;
            detail::record(all, first + lane, outcome);
            return true;
        };
        const auto leave = [&](std::size_t lane, std::uint64_t steps, Status status, std::size_t index) {
            detail::copy_lane<Real>(end, lane, y, lane);
            return close(lane, steps, {status, grid_.time(steps), index});
        };
        std::erase_if(open, [&](std::size_t lane) {
            const std::size_t culprit = detail::first_non_finite(detail::scalars_of(y, lane));
            if constexpr (any_stop_event<Handlers>) {
                if (culprit == no_index)
                    return close(lane, 0, stops_.admit(lane, first + lane, y, lane));
            }
            return culprit != no_index && leave(lane, 0, Status::non_finite, culprit);
        });
        run_steps(y, [&](std::uint64_t n, const auto& step) {
            const Pack<Real> now = detail::nan_unless_finite(step.to);
            std::erase_if(open, [&](std::size_t lane) {
                return is_nan(lane_of(now, lane)) &&
                       leave(lane, n, Status::non_finite, detail::culprit_in(lane, step.work, step.to));
            });
            if constexpr (any_stop_event<Handlers>) {
                stops_.open(step);
                std::erase_if(open, [&](std::size_t lane) {
                    return close(lane, n + 1, stops_.search(step, lane, step.tick.t, step.tick.end, end));
                });
            }
            return !open.empty();
        });
        // Even a lane that failed once: the compiler may round two runs differently.
        for (const std::size_t lane : open)
            leave(lane, grid_.count(), Status::ok, no_index);
    }

    typename L::template Function<double> function_;
    const Ensemble& members_;
    Grid<double> grid_;
    LaneStops<L, Weights, Handlers> stops_;
};

} // namespace stepwell::detail
