// Error control for members in packs. Each lane has its own time and step, and a finished lane takes the next
// member. The rules are those of the driver's Pacer, and no lane reads another. A member whose steps keep
// being rejected is run again from its start, alone, by the driver.
#pragma once

#include <stepwell/ensemble/lone_member.hpp>
#include <stepwell/ensemble/outcome.hpp>
#include <stepwell/ensemble/stops.hpp>

#include <algorithm>
#include <array>

namespace stepwell::detail {

template <class Method, class F, class Ensemble, class Handlers>
class ControlledLanes {
    using L = Lanes<Method, F, Ensemble>;
    using State = typename L::State;
    using Real = typename L::Real;
    using P = Pack<Real>;
    using Doubles = Pack<double>;
    using Controllers = BasicController<Doubles>;
    using Function = typename L::template Function<P>;
    using System = typename L::template System<P>;
    using Weights = typename Method::template Weights<System>;
    using Scalars = ScalarsOf<State>;
    template <class T>
    using PerLane = std::array<T, L::size>;
    static constexpr const Table& table = Weights::source();

public:
    /// `options` must be complete.
    ControlledLanes(F& f, const Ensemble& members, const Options& options, const Handlers& handlers)
        : function_{f}, waiting_{.function = {f}}, members_(members), options_(options), handlers_(handlers),
          stops_(members, handlers, options), next_member_(MemberAccess::first(members)) {
        tolerance_.atol.fill(static_cast<Real>(options.atol));
        [[maybe_unused]] const auto take = [&](const auto& handler) {
            if constexpr (requires { handler.atol; })
                detail::copy_in_order(tolerance_.atol, handler.atol);
        };
        std::apply([&](const auto&... each) { (take(each), ...); }, handlers);
        tolerance_.rtol = static_cast<Real>(options.rtol);
    }

    /// There must be a member, and a span to cover.
    void run(EnsembleOutcome& all) {
        prepare_waiting();
        function_.parameters = waiting_.function.parameters;
        now_.y = now_.carry = next_.y = work_.stage = waiting_.y;
        for (std::size_t lane = 0; lane < L::size; ++lane)
            admit(lane, all);
        while (busy_ > 0) {
            plan_trials();
            make_trials();
            bool any_notable = false;
            if constexpr (any_stop_event<Handlers>) {
                const PerLane<double> begins = t_;
                judge_trials();
                search_accepted(begins);
                any_notable = true;
            } else {
                any_notable = judge_trials();
            }
            keep_accepted();
            for (std::size_t lane = 0; any_notable && lane < L::size; ++lane)
                if (notable_[lane] != 0) [[unlikely]]
                    attend(lane, all);
        }
    }

private:
    /// What a lane needs only now and then.
    struct Tenant {
        std::size_t member = no_index; ///< `no_index` in an idle lane
        Outcome outcome;
        StiffnessCheck stiffness;
        RejectionStreak streak;
        Halt halt;
    };

    /// The next block of members, with their first evaluation and step.
    struct Waiting {
        Function function;
        State y;
        State rates;
        PerLane<double> step;
        std::size_t first = 0;
    };

    void prepare_waiting() {
        waiting_.first = next_member_;
        L::load(members_, next_member_, smaller(L::size, MemberAccess::last(members_) - next_member_),
                waiting_.y, waiting_.function.parameters);
        waiting_.rates = waiting_.y;
        System{{}, waiting_.function}.rates(P(options_.from), waiting_.y, waiting_.rates);
        waiting_.step.fill(options_.first_step);
        if (options_.first_step == 0)
            choose_first_steps();
    }

    /// `first_step_length` for a whole block.
    void choose_first_steps() {
        const double end = first_probe_end<Real>(options_.from, options_.to);
        const double probe = end - options_.from;
        State moved = waiting_.y;
        State change = waiting_.y;
        detail::each([step = P(static_cast<Real>(probe))](P& y, const P& rate) { y += step * rate; }, moved,
                     waiting_.rates);
        System{{}, waiting_.function}.rates(P(static_cast<Real>(end)), moved, change);
        detail::each([](P& later, const P& earlier) { later -= earlier; }, change, waiting_.rates);
        for (std::size_t lane = 0; lane < L::size; ++lane) {
            const double quickest = detail::quickest_bend(
                detail::scalars_of(waiting_.y, lane), detail::scalars_of(waiting_.rates, lane),
                detail::scalars_of(change, lane), probe, tolerance_);
            waiting_.step[lane] =
                first_length(quickest, std::abs(options_.to - options_.from),
                             smallest_step<Real>(options_.from), options_.rtol, table.error_power);
        }
    }

    /// Gives the lane the next member whose start is finite, or else leaves it idle, making steps of no
    /// length.
    void admit(std::size_t lane, EnsembleOutcome& all) {
        tenants_[lane] = {};
        t_[lane] = options_.to;
        while (next_member_ < MemberAccess::last(members_)) {
            if (next_member_ == waiting_.first + L::size)
                prepare_waiting();
            const std::size_t member = next_member_++;
            const std::size_t seat = member - waiting_.first;
            const std::size_t culprit = detail::first_non_finite(detail::scalars_of(waiting_.y, seat));
            Halt halt = culprit == no_index ? Halt{} : Halt{Status::non_finite, options_.from, culprit};
            if constexpr (any_stop_event<Handlers>)
                halt = culprit == no_index ? stops_.admit(lane, member, waiting_.y, seat) : halt;
            if (halt.status == Status::running) {
                start(lane, seat);
                tenants_[lane].member = member;
                ++busy_;
                return;
            }
            detail::record(all, member, Outcome{.status = halt.status, .t = halt.t, .index = halt.index});
        }
    }

    void start(std::size_t lane, std::size_t seat) {
        for (State* state : {&now_.y, &next_.y, &work_.stage})
            detail::copy_lane<Real>(*state, lane, waiting_.y, seat);
        detail::copy_lane<Real>(work_.k[0], lane, waiting_.rates, seat);
        detail::copy_lane<Real>(function_.parameters, lane, waiting_.function.parameters, seat);
        detail::each([lane](P& carry) { set_lane(carry, lane, Real{0}); }, now_.carry);
        t_[lane] = options_.from;
        h_[lane] = std::copysign(larger(waiting_.step[seat], 8 * smallest_step<Real>(options_.from)),
                                 options_.to - options_.from);
        Controllers& controller = controllers_[lane / Doubles::size];
        set_lane(controller.previous, lane % Doubles::size, Controller{}.previous);
        set_lane(controller.trend, lane % Doubles::size, Controller{}.trend);
        set_lane(controller.ceiling, lane % Doubles::size, Controller{}.ceiling);
        steps_[lane] = 0;
        book_look(lane);
    }

    void plan_trials() {
        const double to = options_.to;
        const double largest = options_.largest_step;
        PerLane<Real> t;
        PerLane<Real> h;
        PerLane<Real> end;
        for (std::size_t lane = 0; lane < L::size; ++lane) {
            const auto trial = trial_stride<Real>(t_[lane], h_[lane], to, largest);
            end_[lane] = trial.end;
            t[lane] = static_cast<Real>(trial.t);
            h[lane] = trial.h;
            end[lane] = static_cast<Real>(trial.end);
        }
        tick_ = {P::load(t.data()), P::load(h.data()), P::load(end.data()), P::load(h.data())};
    }

    STEPWELL_DETAIL_PACK_KERNEL void make_trials() {
        System system{{}, function_};
        const auto tick = tick_;
        if constexpr (!Weights::last_is_first)
            detail::evaluate_start(Weights{}, system, tick.t, now_.y, work_.k[0]);
        detail::chained_step(Weights{}, system, tick, now_, next_, work_);
        detail::estimate_error(Weights{}, system, tick, work_, error_);

        const Real* atol = tolerance_.atol.data();
        P sum = detail::nan_unless_finite(next_.y);
        P low_sum = 0;
        const auto add = [&](const P& error, const P& low, const P& before, const P& after) {
            const Real floor = larger(*atol++, (std::numeric_limits<Real>::min)());
            const P size = select(abs(before) < abs(after), abs(after), abs(before));
            const P weight = 1 / (floor + (tolerance_.rtol * size));
            sum += (error * weight) * (error * weight);
            if constexpr (Weights::has_low_estimate)
                low_sum += (low * weight) * (low * weight);
        };
        detail::each(add, error_, work_.stage, now_.y, next_.y);
        sum.store(squares_.data());
        low_sum.store(low_squares_.data());
        if constexpr (compiler_ignores_nan) {
            for (std::size_t lane = 0; lane < L::size; ++lane)
                if (!is_finite(squares_[lane]) || !is_finite(low_squares_[lane]))
                    squares_[lane] = low_squares_[lane] = Real(1e30);
        }
    }

    /// True if some lane needs attention.
    STEPWELL_DETAIL_HINT(flatten) bool judge_trials() {
        bool any = false;
        for (std::size_t i = 0; i < controllers_.size(); ++i) {
            const std::size_t first = i * Doubles::size;
            const Doubles error = mean_squared_error(widened(&squares_[first]), widened(&low_squares_[first]),
                                                     Weights::has_low_estimate, std::tuple_size_v<Scalars>);
            const Doubles t = Doubles::load(&t_[first]);
            const Doubles end = Doubles::load(&end_[first]);
            const auto [controller, next, accepted, hopeless] =
                decide<Real>(controllers_[i], error, t, end, table.error_power);
            controllers_[i] = controller;
            const Doubles count = select(accepted, 1, 0);
            const Doubles steps = Doubles::load(&steps_[first]) + count;
            const Mask<double> notable =
                !accepted || end == options_.to || steps >= Doubles::load(&next_look_[first]);
            next.store(&h_[first]);
            select(accepted, end, t).store(&t_[first]);
            select(hopeless, -1, count).store(&verdicts_[first]);
            steps.store(&steps_[first]);
            select(notable, 1, 0).store(&notable_[first]);
            any = any || any_lane(notable);
        }
        return any;
    }

    /// A lane whose run ends within its step is left there.
    void search_accepted(const PerLane<double>& begins) {
        System system{{}, function_};
        const PackStep<System, decltype(tick_), State, decltype(work_)> step{system, tick_, now_.y, next_.y,
                                                                             work_};
        stops_.open(step);
        for (std::size_t lane = 0; lane < L::size; ++lane) {
            Tenant& tenant = tenants_[lane];
            if (tenant.member == no_index || verdicts_[lane] <= 0)
                continue;
            if constexpr (can_go_wild(table)) {
                const double squares =
                    tolerance_.squares(detail::scalars_of(stops_.interior().last_term(), lane),
                                       detail::scalars_of(now_.y, lane), detail::scalars_of(next_.y, lane));
                if (may_be_wild(squares, std::tuple_size_v<Scalars>)) {
                    verdicts_[lane] = -1;
                    notable_[lane] = 1;
                    continue;
                }
            }
            tenant.halt = stops_.search(step, lane, begins[lane], end_[lane], next_.y);
            if (tenant.halt.status != Status::running) {
                t_[lane] = tenant.halt.t;
                notable_[lane] = 1;
            }
        }
    }

    static Doubles widened(const Real* values) {
        std::array<double, Doubles::size> wide;
        std::copy_n(values, wide.size(), wide.begin());
        return Doubles::load(wide.data());
    }

    STEPWELL_DETAIL_HINT(flatten) void keep_accepted() {
        PerLane<Real> flags;
        std::ranges::transform(verdicts_, flags.begin(), [](double flag) { return static_cast<Real>(flag); });
        const Mask<Real> accepted = P::load(flags.data()) > 0;
        const auto keep = [&](P& old, const P& fresh) { old = select(accepted, fresh, old); };
        detail::each(keep, now_.y, next_.y);
        detail::each(keep, now_.carry, next_.carry);
        if constexpr (Weights::last_is_first)
            detail::each(keep, work_.k[0], work_.k[Weights::last]);
    }

    [[nodiscard]] std::uint64_t steps(std::size_t lane) const {
        return static_cast<std::uint64_t>(steps_[lane]);
    }

    /// The next count of steps at which the lane may be stiff, or at its limit.
    void book_look(std::size_t lane) {
        constexpr std::uint64_t interval = StiffnessCheck::interval;
        const std::uint64_t check = ((steps(lane) + 1) / interval * interval) + interval - 1;
        next_look_[lane] = static_cast<double>(smaller(check, options_.max_steps));
    }

    void attend(std::size_t lane, EnsembleOutcome& all) {
        Tenant& tenant = tenants_[lane];
        if (tenant.member == no_index)
            return;
        if (verdicts_[lane] <= 0) {
            ++tenant.outcome.rejected;
            const bool every_atol_given = std::ranges::count(tolerance_.atol, Real{0}) == 0;
            if (verdicts_[lane] == 0 &&
                !tenant.streak.needs_floors(steps(lane), end_[lane] - t_[lane], options_, every_atol_given)) {
                return;
            }
            detail::record(all, tenant.member,
                           detail::integrate_alone<Method, L>(function_, members_, tenant.member, options_,
                                                              tolerance_.atol, handlers_));
        } else {
            Outcome& outcome = tenant.outcome;
            outcome.status = after_step(lane);
            if (outcome.status == Status::running)
                return;
            constexpr std::uint64_t cost = chained_evaluations(table) + (Weights::last_is_first ? 0 : 1);
            outcome.t = t_[lane];
            outcome.steps = steps(lane);
            outcome.evaluations +=
                (options_.first_step == 0 ? 2 : 1) + ((outcome.steps + outcome.rejected) * cost);
            outcome.steps -= t_[lane] == end_[lane] ? 0 : 1; // one that was cut short isn't complete
            detail::record(all, tenant.member, outcome);
            L::store_one(members_, tenant.member, lane, now_.y);
        }
        --busy_;
        admit(lane, all);
    }

    Status after_step(std::size_t lane) {
        if (const Halt& halt = tenants_[lane].halt; halt.status != Status::running) {
            tenants_[lane].outcome.index = halt.index;
            return halt.status;
        }
        if (t_[lane] == options_.to)
            return Status::ok;
        if (steps(lane) >= options_.max_steps)
            return Status::too_many_steps;
        book_look(lane);
        const double dt = lane_of(tick_.h, lane);
        const bool due = tenants_[lane].stiffness.due(table, steps(lane), (options_.to - t_[lane]) / dt);
        return due && proves_stiff(lane, dt) ? Status::stiff : Status::running;
    }

    /// One lane as a system of plain numbers.
    struct OneLane {
        System system;
        State y;
        std::size_t lane;

        void rates(double t, const Scalars& at, Scalars& out) {
            std::size_t i = 0;
            detail::each([&](P& pack) { set_lane(pack, lane, at[i++]); }, y);
            State packed = y;
            system.rates(P(t), y, packed);
            out = detail::scalars_of(packed, lane);
        }
    };

    bool proves_stiff(std::size_t lane, double dt) {
        Tenant& tenant = tenants_[lane];
        OneLane system{{{}, function_}, now_.y, lane};
        const Scalars y = detail::scalars_of(now_.y, lane);
        Scalars rates;
        Scalars moved;
        Scalars mode = detail::scalars_of(error_, lane);
        const bool stiff =
            tenant.stiffness.confirms(table, system, t_[lane], dt, y, tolerance_, {rates, moved, mode});
        tenant.outcome.evaluations += StiffnessCheck::evaluations;
        tenant.outcome.index = tolerance_.worst(mode, y).second;
        return stiff;
    }

    Function function_;
    Waiting waiting_;
    CarriedPoint<State> now_{};
    CarriedPoint<State> next_{};
    Scratch<State, Weights::last + 1> work_{};
    State error_{};
    Stride<P, P> tick_{};

    PerLane<double> t_{};
    PerLane<double> h_{};   ///< the next trial's signed length
    PerLane<double> end_{}; ///< where the trial ends
    PerLane<Real> squares_{};
    PerLane<Real> low_squares_{};
    PerLane<double> verdicts_{}; ///< 1: accepted; 0: rejected; -1: the member must run alone
    PerLane<double> notable_{};  ///< 1 if it was rejected, has ended, or is due a look
    PerLane<double> steps_{};
    PerLane<double> next_look_{};
    std::array<Controllers, L::size / Doubles::size> controllers_{};
    PerLane<Tenant> tenants_{};

    const Ensemble& members_;
    Options options_;
    const Handlers& handlers_;
    LaneStops<L, Weights, Handlers> stops_;
    Tolerance<Scalars> tolerance_{};
    std::size_t next_member_;
    std::size_t busy_ = 0;
};

} // namespace stepwell::detail
