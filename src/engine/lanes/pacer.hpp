// detail::Pacer for a block: each lane has its own time and step, and makes one trial a round.
#pragma once

#include "engine/lanes/probe.hpp"
#include "engine/run/flight.hpp"

#include <stepwell/control/floors.hpp>

namespace stepwell::engine {

/// What became of the active lanes' trials. The rest were rejected, and will try again.
struct Round {
    LaneMask accepted = 0;
    LaneMask at_end = 0;  ///< of the accepted
    LaneMask partial = 0; ///< of the accepted: a fixed step that ends at an appointment, short of the grid
    LaneMask retaken = 0; ///< accepted at first
    LaneMask trouble = 0; ///< the member may be failing, or need floors
};

template <std::floating_point T>
class LanePacer {
public:
    LanePacer(const LanePlan& plan, LaneStepper<T>& stepper)
        : options_(plan.options), stiffness_(plan.stiffness), stepper_(&stepper),
          table_(&stepper.weights().source()), all_(~LaneMask{0} >> (most_lanes - stepper.lanes())),
          every_atol_given_(std::ranges::find(plan.atol, 0) == plan.atol.end()) {
        if (options_.fixed)
            grid_ = detail::Grid<double>(options_.from, options_.to, options_.step);
        control_.to = options_.to;
        control_.largest_step = options_.largest_step;
        control_.patience = plan.stiffness.patience;
        control_.scalars = static_cast<double>(plan.atol.size());
        control_.error_power = table_->error_power;
        control_.has_low = stepper.weights().has_low_estimate;
    }

    [[nodiscard]] LaneMask all() const { return all_; }

    /// The stepper has adopted the `fresh` lanes; the `others` go on.
    void start(LaneMask fresh, LaneMask others) {
        in_step_ = others == 0;
        oldest_ = round_;
        for_each_lane(others,
                      [&](std::size_t lane) { oldest_ = std::min(oldest_, tallies_[lane].first_round); });
        for_each_lane(fresh, [&](std::size_t lane) {
            tallies_[lane] = {.first_round = round_};
            stepper_->strides().t[lane] = options_.from;
        });
        if (!options_.fixed && fresh != 0)
            choose_first_steps(fresh);
    }

    /// After `start`, for a lane that goes on from a Simulation instead.
    void board(std::size_t lane, const Flight<T>& flight) {
        const Outcome& so_far = flight.so_far;
        Tally& tally = tallies_[lane];
        tally = {.first_round = round_ - so_far.steps - so_far.rejected, .rejected = so_far.rejected};
        tally.extra_evaluations = so_far.evaluations - evaluations(lane);
        oldest_ = std::min(oldest_, tally.first_round);
        in_step_ = false;
        stepper_->strides().t[lane] = so_far.t;
        stepper_->set_carry(lane, flight.carry);
        control_.planned[lane] = flight.planned_step;
        set_controller(lane, flight.controller);
    }

    /// The stepper has adopted new states in these lanes.
    void resume(LaneMask changed, LaneMask distrusted) {
        for_each_lane(changed, [&](std::size_t lane) { ++tallies_[lane].restarts; });
        in_step_ = in_step_ && changed == 0;
        if (options_.fixed || distrusted == 0)
            return;
        const LaneRow<double> lengths = stepper_->first_step_lengths(distrusted, options_.to);
        for_each_lane(distrusted, [&](std::size_t lane) {
            plan_step(lane, detail::smaller(lengths[lane], std::abs(control_.planned[lane])));
            tallies_[lane].extra_evaluations += detail::first_step_evaluations;
        });
    }

    /// This round's trials in these lanes were accepted, but complete no step.
    void discount(LaneMask lanes) {
        for_each_lane(lanes, [&](std::size_t lane) { ++tallies_[lane].unfinished; });
    }

    void cap_step(std::size_t lane, double length) {
        double& planned = control_.planned[lane];
        planned = std::copysign(detail::smaller(std::abs(planned), length), planned);
    }

    /// Drops the lane's accepted trial, which counts as rejected.
    void retake(std::size_t lane, Round& round) {
        ++tallies_[lane].rejected;
        ++tallies_[lane].retakes;
        round.accepted &= ~lane_bit(lane);
        round.at_end &= ~lane_bit(lane);
        round.retaken |= lane_bit(lane);
        far_off_ |= lane_bit(lane);
    }

    /// No lane passes its limit, if there are any.
    Round attempt(LaneMask active, const LaneRow<double>* limits) {
        return options_.fixed ? fixed_step(active, limits) : trial_step(active, limits);
    }

    /// After a round that nothing watches: up to `most` more, if they are ordinary fixed steps of the whole
    /// block.
    std::uint64_t march(LaneMask active, std::uint64_t most) {
        const std::uint64_t n = round_ - oldest_;
        if (!options_.fixed || !in_step_ || active == 0)
            return 0;
        const std::uint64_t made = stepper_->march(grid_, n, std::min(most, grid_.count() - n - 1), active);
        round_ += made;
        return made;
    }

    /// After the round's commit: those of `lanes` that have proved stiff.
    LaneMask stiff(LaneMask lanes, LaneProbe<T>& probe) {
        const LaneStrides<T>& strides = stepper_->strides();
        detail::StiffnessCheck check = stiffness_;
        const LaneMask due = lanes_where(lanes & far_off_, [&](std::size_t lane) {
            check.strikes = tallies_[lane].strikes;
            return check.due(*table_, steps(lane), detail::huge<double>) &&
                   (options_.to - strides.t[lane]) / strides.dt[lane] > check.patience;
        });
        return lanes_where(due, [&](std::size_t lane) {
            Tally& tally = tallies_[lane];
            check.strikes = tally.strikes;
            probe.select(lane);
            const bool found = probe.confirms(check);
            tally.strikes = check.strikes;
            tally.extra_evaluations += detail::StiffnessCheck::evaluations;
            return found;
        });
    }

    /// This round's included.
    [[nodiscard]] std::uint64_t steps(std::size_t lane) const {
        return trials(lane) - rejected(lane) - tallies_[lane].unfinished;
    }
    [[nodiscard]] std::uint64_t rejected(std::size_t lane) const { return tallies_[lane].rejected; }

    /// As a Simulation counts them.
    [[nodiscard]] std::uint64_t evaluations(std::size_t lane) const {
        if (const LaneUpdate<T>* update = stepper_->update())
            return update->program().start_evaluations + (trials(lane) * update->program().evaluations);
        const auto& weights = stepper_->weights();
        const Tally& tally = tallies_[lane];
        const std::uint64_t at_starts =
            tally.retakes + (weights.last_is_first ? 1 + tally.restarts : trials(lane) - tally.rejected);
        return (trials(lane) * cost_) + (weights.starts_at_start ? at_starts : 0) + tally.extra_evaluations;
    }

private:
    struct Tally {
        std::uint64_t first_round = 0;
        std::uint64_t rejected = 0;
        std::uint64_t retakes = 0;
        std::uint64_t unfinished = 0;
        std::uint64_t restarts = 0;
        std::uint64_t extra_evaluations = 0;
        int strikes = 0;
        detail::RejectionStreak streak;
    };

    [[nodiscard]] std::uint64_t trials(std::size_t lane) const { return round_ - tallies_[lane].first_round; }

    void plan_step(std::size_t lane, double length) {
        const double least = 8 * detail::smallest_step<T>(stepper_->strides().t[lane]);
        control_.planned[lane] = std::copysign(detail::larger(length, least), options_.to - options_.from);
    }

    void set_controller(std::size_t lane, const detail::Controller& controller) {
        control_.previous[lane] = controller.previous;
        control_.trend[lane] = controller.trend;
        control_.ceiling[lane] = controller.ceiling;
    }

    void put_stride(std::size_t lane, const detail::Stride<double, T>& stride) {
        LaneStrides<T>& all = stepper_->strides();
        std::tie(all.t[lane], all.dt[lane], all.end[lane], all.h[lane]) =
            std::tie(stride.t, stride.dt, stride.end, stride.h);
    }

    void choose_first_steps(LaneMask fresh) {
        const bool given = options_.first_step != 0;
        const LaneRow<double> lengths =
            given ? LaneRow<double>{} : stepper_->first_step_lengths(fresh, options_.to);
        for_each_lane(fresh, [&](std::size_t lane) {
            plan_step(lane, given ? options_.first_step : lengths[lane]);
            set_controller(lane, {});
            tallies_[lane].extra_evaluations = given ? 0 : detail::first_step_evaluations;
        });
    }

    /// Plans the lane's stride as detail::Pacer::fixed_step does. True if `limit` cuts it short.
    bool plan_fixed_step(std::size_t lane, double limit) {
        const double t = stepper_->strides().t[lane];
        const detail::Stride<double, T> whole = grid_.template stride<T>(steps(lane));
        const bool cut = std::abs(limit - t) < std::abs(whole.end - t) &&
                         !detail::same_instant(limit, whole.end, options_.from);
        put_stride(lane, cut || t != whole.t ? detail::stride_between<T>(t, cut ? limit : whole.end) : whole);
        return cut;
    }

    Round fixed_step(LaneMask active, const LaneRow<double>* limits) {
        LaneStrides<T>& strides = stepper_->strides();
        LaneMask last = 0;
        LaneMask partial = 0;
        if (in_step_ && limits == nullptr) {
            const std::uint64_t n = round_ - oldest_;
            stepper_->kernels().fill_strides(strides, grid_.template stride<T>(n), stepper_->lanes());
            last = n + 1 == grid_.count() ? active : 0;
        } else {
            partial = lanes_where(active, [&](std::size_t lane) {
                return plan_fixed_step(lane, limits != nullptr ? (*limits)[lane] : options_.to);
            });
            last = lanes_where(active, [&](std::size_t lane) { return strides.end[lane] == options_.to; });
        }
        ++round_;
        const LaneMask spoiled = stepper_->attempt(active);
        return {.accepted = active & ~spoiled,
                .at_end = last & ~spoiled,
                .partial = partial & ~spoiled,
                .trouble = spoiled};
    }

    Round trial_step(LaneMask active, const LaneRow<double>* limits) {
        const BlockKernels<T>& kernels = stepper_->kernels();
        for_each_lane(all_ & ~active, [&](std::size_t lane) { control_.planned[lane] = 0; });
        kernels.plan_trials(stepper_->strides(), control_, stepper_->lanes());
        LaneRow<double> wished;
        const LaneMask limited = lanes_where(limits != nullptr ? active : 0, [&](std::size_t lane) {
            wished[lane] = control_.planned[lane];
            put_stride(lane, detail::trial_stride<T>(stepper_->strides().t[lane], wished[lane],
                                                     (*limits)[lane], options_.largest_step));
            return stepper_->strides().end[lane] == (*limits)[lane];
        });
        ++round_;
        const LaneMask spoiled = stepper_->attempt(active);
        stepper_->measure_error(control_);
        for_each_lane(spoiled,
                      [&](std::size_t lane) { control_.squares[lane] = std::numeric_limits<T>::infinity(); });
        const TrialOutcome outcome = kernels.judge_trials(stepper_->strides(), control_, stepper_->lanes());
        far_off_ = outcome.far_off;
        // A step that was cut short says nothing against the longer one that was planned.
        for_each_lane(limited & outcome.accepted, [&](std::size_t lane) {
            double& planned = control_.planned[lane];
            planned = std::abs(planned) < std::abs(wished[lane]) ? wished[lane] : planned;
        });

        LaneMask trouble = active & outcome.hopeless;
        for_each_lane(active & ~outcome.accepted, [&](std::size_t lane) {
            Tally& tally = tallies_[lane];
            ++tally.rejected;
            const bool needs_floors = tally.streak.needs_floors(steps(lane), stepper_->strides().dt[lane],
                                                                options_, every_atol_given_);
            trouble |= needs_floors ? lane_bit(lane) : 0;
        });
        if (round_ - oldest_ > options_.max_steps) {
            for_each_lane(active, [&](std::size_t lane) {
                trouble |= trials(lane) > options_.max_steps ? lane_bit(lane) : 0;
            });
        }
        const LaneMask accepted = active & outcome.accepted & ~trouble;
        return {.accepted = accepted, .at_end = accepted & outcome.at_end, .trouble = trouble};
    }

    LaneControl<T> control_;
    std::array<Tally, most_lanes> tallies_{};
    Options options_;
    detail::StiffnessCheck stiffness_;
    detail::Grid<double> grid_;
    LaneStepper<T>* stepper_;
    const detail::Table* table_;
    std::uint64_t cost_ = detail::chained_evaluations(*table_);
    LaneMask all_;
    bool every_atol_given_;
    LaneMask far_off_ = 0;
    std::uint64_t round_ = std::uint64_t{1} << 62U; ///< a member may come with trials behind it
    std::uint64_t oldest_ = 0;                      ///< no active lane started before this round
    bool in_step_ = false;                          ///< they all started in it, and none has been changed
};

} // namespace stepwell::engine
