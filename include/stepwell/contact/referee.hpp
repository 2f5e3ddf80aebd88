// Bounds the work of a run's contacts. The driver locates each impact while there is work left for that.
// Then, at a fixed step, it is left to step as if there were no contacts and `CrowdedSteps` puts each step
// right; under error control the run fails.
#pragma once

#include <stepwell/contact/crowded_steps.hpp>
#include <stepwell/contact/resolver.hpp>
#include <stepwell/control/watch.hpp>
#include <stepwell/outcome.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

namespace stepwell::detail::contact {

inline constexpr std::size_t watches_per_pair = 4;

/// What it costs to read the guards, besides a visit to each pair.
inline constexpr Work cost_of_a_reading = 16;

/// What the action that follows an impact did.
enum class Effect : std::uint8_t { nothing, stop, edit };

// GCC bug 80635: a false alarm on moving an empty std::optional.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// A `Capacity` other than `unbounded` is the most pairs, and nothing is then allocated.
template <class S, std::size_t Capacity>
class Referee {
public:
    /// For `world.work`.
    Work* work() { return &work_; }
    /// The most work that one fixed step may take.
    void limit_work(Work most) { most_at_a_fixed_step_ = most; }

    [[nodiscard]] bool crowded() const { return crowded_; }
    /// The steps that fell back: for want of work, by solving some group all at once, or by a late action.
    [[nodiscard]] std::uint64_t crowded_steps() const { return crowded_steps_; }
    /// `running`, or why the run can't go on.
    [[nodiscard]] Status status() const { return status_; }
    /// Whether there are contact forces within a step.
    [[nodiscard]] bool holding() const { return holding_; }

    /// `apply_forces` for an evaluation of the rates. At a fixed step those are few, and take no work, or
    /// else sampling a run could alter its steps.
    void apply_to_rates(const World<S>& world) {
        Work uncounted = 0;
        apply_forces(world, now_.fixed ? uncounted : work_);
    }

    /// The bodies need accelerations only while `holding`.
    template <class Time>
    void read(const World<S>& world, std::span<Watch<Time>> watches) {
        if (crowded_ || work_ < 0) {
            // With no work left, the search is to end at the last time that it has cleared.
            for (Watch<Time>& watch : watches) {
                const bool suspect = &watch == watches.data() || *std::ranges::min_element(watch.samples) < 0;
                watch.value = !crowded_ && suspect ? Time(-never) : 1;
            }
            return;
        }
        work_ -= cost_of_a_reading + std::ssize(world.pairs);
        sliding_.observe(world);
        const S residual = holding_ ? apply_forces(world, work_) : 0;
        std::size_t next = 0;
        for (const Pair<S>& pair : world.pairs) {
            const Guards<S> guards = guards_of(world, pair, residual);
            for (const Guard<S>& guard : {guards.gap, guards.press, guards.grip, guards.edge}) {
                watches[next].value = guard.value;
                watches[next++].noise = guard.noise;
            }
        }
    }

    /// Changes the bodies and holds, and sets each pair's `struck`. `accelerate()` is as for `Resolver`.
    /// True if the step must start afresh even though no body has changed.
    template <std::invocable Accelerate>
    bool react(const World<S>& world, const StopContext& now, Accelerate accelerate) {
        const bool spent = started_ && work_ < 0;
        if (!started_) {
            origin_ = now.t;
            if (!world.amongs.empty())
                give_up(now);
        }
        if (now.cause != Cause::edited && std::exchange(step_ended_, now.cause == Cause::step_end))
            counted_ = false;
        now_ = now;
        earn(world, now);
        followed_ = crowded_ && now.fixed;
        bool changed = false;
        bool ended = !spent;
        if (followed_) {
            changed = crowd_->follow(world, now);
            count_step_if(now.cause != Cause::edited && (world.amongs.empty() || crowd_->simplified()));
            crowded_ = !world.amongs.empty() || now.cause != Cause::step_end || crowd_->simplified() ||
                       work_ < most_work(now);
            ended = crowded_ || resume(world, now, accelerate);
            for (Pair<S>& pair : world.pairs) // of the swept ones, the step has had its say
                pair.struck = !pair.swept && pair.blow.speed > 0;
        } else {
            ended =
                Resolver<S, Accelerate>{world, now, history_, accelerate}.run(sliding_) && ended && !crowded_;
            changed =
                std::ranges::any_of(world.pairs, [](const Pair<S>& pair) { return forces_changed(pair); });
        }
        if (!ended || work_ < 0) {
            give_up(now);
            changed = true;
        }
        const bool held = std::exchange(holding_, !crowded_ && world.holding());
        return changed || held != holding_;
    }

    /// Calls `visit(source, hit)` for each impact of the last `react`, in order of time. The source is as for
    /// `CrowdedSteps`, and the hit's time is the run's.
    template <std::invocable<std::uint32_t, const Hit&> Visit>
    void for_impacts(const World<S>& world, Visit visit) const {
        for (Hit hit : followed_ ? crowd_->hits() : std::span<const Hit>{}) {
            hit.time = crowd_->time_of(hit);
            visit(crowd_->links()[hit.link].source, hit);
        }
        for (std::uint32_t index = 0; index < world.pairs.size(); ++index) {
            if (const Pair<S>& pair = world.pairs[index]; pair.struck) {
                visit(index, Hit{.time = now_.t,
                                 .position = converted<double>(world.bodies[pair.body].position),
                                 .normal = converted<double>(pair.frame.normal),
                                 .speed = static_cast<double>(pair.blow.speed)});
            }
        }
    }

    /// The order of things at a stop. `react(cause)` calls this class's, and then `act(source, hit)` follows
    /// each impact and gives its `Effect`. An edit may bring on more. Gives `running`, or a failure.
    template <std::invocable<Cause> React, std::invocable<std::uint32_t, const Hit&> Act>
    Status handle_stop(const World<S>& world, Cause cause, React react, Act act) {
        for (int round = 0; round < 1000; ++round, cause = Cause::edited) {
            react(cause);
            bool edited = false;
            for_impacts(world, [&](std::uint32_t source, const Hit& hit) {
                const Effect effect = act(source, hit);
                edited = edited || effect == Effect::edit;
                count_step_if(effect != Effect::nothing && hit.time < now_.t);
            });
            if (!edited || status_ != Status::running)
                return status_;
        }
        return Status::events_pile_up;
    }

    /// Those of the last crowded step.
    [[nodiscard]] std::span<const Link> links() const {
        return crowd_ ? crowd_->links() : std::span<const Link>{};
    }

    /// Where the next step must end; NaN if anywhere will do. This and the rest are as in `CrowdedSteps`.
    template <std::invocable<double> Move>
    [[nodiscard]] double next_corner(const World<S>& world, Move move) const {
        const double corner = crowded_ ? crowd_->next_corner(world, now_, move) : never;
        return corner == never ? std::numeric_limits<double>::quiet_NaN() : corner;
    }

    void wake_all() {
        if (crowd_)
            crowd_->wake_all();
    }

    void begin_step(const World<S>& world, double start) { crowd_->begin_step(world, start); }

    template <std::invocable<double> Move, std::invocable<double> Accelerate>
    void finish_step(const World<S>& world, double end, Move move, Accelerate accelerate,
                     double limit = never) {
        if (!crowd_->finish_step(world, now_, end, move, accelerate, limit))
            status_ = Status::too_many_contacts;
    }

    void blend(const World<S>& world, double t) const { crowd_->blend(world, t); }

private:
    [[nodiscard]] Work most_work(const StopContext& now) const {
        return now.fixed ? most_at_a_fixed_step_ : Work{1} << 23;
    }

    /// Each fixed step earns some work. Under error control each stop does, as far as the bodies moved before
    /// it; but a step's end always pays for bodies at rest.
    void earn(const World<S>& world, const StopContext& now) {
        const Work pairs = std::ssize(world.pairs);
        if (!std::exchange(started_, true)) {
            most_at_a_fixed_step_ *= rattle(world);
            work_ = most_work(now);
        } else if (now.fixed) {
            work_ += now.cause == Cause::step_end ? 8192 + (32 * pairs) : 0;
        } else if (now.cause != Cause::edited) {
            const double part =
                larger(headway(world, now.t - history_.t), now.cause == Cause::step_end ? 0.125 : 0);
            work_ += static_cast<Work>(part * static_cast<double>(8192 + (256 * pairs)));
        }
        work_ = smaller(work_, most_work(now));
    }

    /// How many times the usual work to allow. An elastic body rattles pi sqrt(M / m) times between heavy
    /// ones.
    static Work rattle(const World<S>& world) {
        S lightest = 0;
        S heaviest = huge<S>;
        for (const Body<S>& body : world.bodies) {
            lightest = larger(lightest, body.weight);
            heaviest = body.weight > 0 ? smaller(heaviest, body.weight) : heaviest;
        }
        const bool elastic =
            std::ranges::all_of(world.pairs, [](const Pair<S>& pair) { return pair.restitution == 1; });
        const S more = std::sqrt(lightest / heaviest) / 1024;
        return elastic && more < 128 ? 1 + static_cast<Work>(more) : 1;
    }

    /// 1 if the bodies go a tenth of their radius between them in this time.
    static double headway(const World<S>& world, double time) {
        double total = 0;
        for (const Body<S>& body : world.bodies) {
            if (body.weight > 0) {
                total += body.radius > 0
                             ? 10 * time * static_cast<double>(length(body.velocity) / body.radius)
                             : 1;
            }
        }
        return smaller(total, 1.0);
    }

    void give_up(const StopContext& now) {
        crowded_ = now.fixed;
        status_ = now.fixed ? Status::running : Status::crowded;
        work_ = 0;
        if (!crowd_)
            crowd_.emplace(origin_);
        crowd_->restart();
    }

    void count_step_if(bool fell_back) {
        if (fell_back && !std::exchange(counted_, true))
            ++crowded_steps_;
    }

    /// Goes back to locating impacts.
    template <class Accelerate>
    bool resume(const World<S>& world, StopContext now, Accelerate& accelerate) {
        now.cause = Cause::edited;
        return Resolver<S, Accelerate>{world, now, history_, accelerate}.run(sliding_);
    }

    StopContext now_; ///< of the last `react`
    History history_;
    SlidingWork<S, Capacity> sliding_;
    Work work_ = 0;
    Work most_at_a_fixed_step_ = Work{1} << 21;
    Status status_ = Status::running;
    bool started_ = false;
    bool holding_ = false;
    bool crowded_ = false;
    bool followed_ = false; ///< the last `react` was within a crowded step, or at its end
    bool step_ended_ = false;
    bool counted_ = false; ///< this step is among the `crowded_steps_`
    std::uint64_t crowded_steps_ = 0;
    double origin_ = 0;
    std::optional<CrowdedSteps<S, Capacity>> crowd_;
};

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

} // namespace stepwell::detail::contact
