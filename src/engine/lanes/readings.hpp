// The states within a block's step, and the values there of the programs that are watched.
#pragma once

#include "engine/lanes/probe.hpp"

#include <stepwell/control/watch.hpp>

namespace stepwell::engine {

/// The rows are the outputs of each of `LanePlan::watched` in turn.
template <std::floating_point T>
class LaneReadings {
public:
    static constexpr std::size_t last_sample = detail::window_samples - 1;

    LaneReadings(const LanePlan& plan, LaneStepper<T>& stepper, LaneProbe<T>& probe,
                 const InstructionSet& set)
        : plan_(&plan), stepper_(&stepper), probe_(&probe), state_(plan.atol.size(), stepper.lanes()),
          values_(plan.readings, stepper.lanes()), lane_values_(plan.readings) {
        for (const ProgramId program : plan.watched)
            functions_.emplace_back(plan.programs[program], stepper.lanes(), set);
        for (LaneRows<T>& sample : samples_)
            sample = LaneRows<T>(plan.readings, stepper.lanes());
    }

    void set_inputs(const LaneInputs<T>& inputs) {
        for (LaneFunction<T>& function : functions_)
            inputs.give_to(function);
    }

    /// Takes every lane's step as one window. Its start is sampled only if the plan asks for that.
    void sample_step() {
        const LaneStrides<T>& strides = stepper_->strides();
        if (plan_->samples_start)
            evaluate(&strides.t[0], stepper_->start(), samples_.front());
        for (std::size_t n = 1; n < last_sample; ++n) {
            stepper_->kernels().shorten(part_, fractions_.data(), strides, detail::window_nodes[n],
                                        stepper_->lanes());
            stepper_->interpolate(part_, fractions_.data(), plan_->watched_rows, state_);
            evaluate(&part_.end[0], state_, samples_[n]);
        }
        evaluate(&strides.end[0], stepper_->end(), samples_.back());
    }
    [[nodiscard]] const LaneRows<T>& sample(std::size_t n) const { return samples_[n]; }

    /// Whether the whole block's work costs less than that of these lanes one by one.
    [[nodiscard]] bool are_many(LaneMask lanes) const {
        return 8 * static_cast<std::size_t>(std::popcount(lanes)) > stepper_->lanes();
    }

    /// Turns to the lane that `at` will be asked about.
    void select(std::size_t lane) { probe_->select(lane); }

    LaneColumn<T> at(std::size_t lane, double t) {
        const LaneRows<T>* known = sample_at(lane, t);
        return known != nullptr ? LaneColumn<T>{known, lane} : read_alone(lane, t);
    }

    /// At a time of its own in each of these lanes.
    const LaneRows<T>& at(LaneMask lanes, const double* t) {
        interpolate(lanes, t, plan_->watched_rows);
        evaluate(t, state_, values_);
        return values_;
    }

    const LaneRows<T>& of(const LaneRow<double>& t, const LaneRows<T>& y) {
        evaluate(t.data(), y, values_);
        return values_;
    }

    /// Writes these lanes' states.
    void states_at(LaneMask lanes, const LaneRow<double>& t, LaneRows<T>& out) {
        interpolate(lanes, t.data(), {.first = 0, .count = state_.rows()});
        for_each_lane(lanes, [&](std::size_t lane) { copy_lane(state_, out, lane); });
    }

private:
    [[gnu::noinline]] LaneColumn<T> read_alone(std::size_t lane, double t) {
        const std::vector<T>& y = probe_->state_at(t, plan_->watched_rows);
        T* out = lane_values_.data();
        for (const ProgramId program : plan_->watched) {
            probe_->evaluate(program, t, y, out);
            out += plan_->programs[program]->outputs.size();
        }
        write_lane(lane_values_, values_, lane);
        return {&values_, lane};
    }

    void evaluate(const double* t, const LaneRows<T>& y, LaneRows<T>& out) {
        std::size_t row = 0;
        for (LaneFunction<T>& function : functions_) {
            function(t, y.data(), out[row]);
            row += function.program().outputs.size();
        }
    }

    /// detail::Driver::state_at, into `state_`.
    void interpolate(LaneMask lanes, const double* t, RowRange wanted) {
        const LaneStrides<T>& whole = stepper_->strides();
        LaneMask inside = 0;
        for_each_lane(lanes, [&](std::size_t lane) {
            inside |= t[lane] != whole.t[lane] && t[lane] != whole.end[lane] ? lane_bit(lane) : 0;
        });
        const LaneMask together = are_many(inside) ? inside : 0;
        for (std::size_t lane = 0, end = std::bit_width(together); lane < end; ++lane) { // vectorised
            part_.t[lane] = whole.t[lane];
            part_.end[lane] = t[lane];
            part_.dt[lane] = t[lane] - whole.t[lane];
            part_.h[lane] = static_cast<T>(part_.dt[lane]);
            fractions_[lane] = static_cast<T>(part_.dt[lane] / whole.dt[lane]);
        }
        if (together != 0)
            stepper_->interpolate(part_, fractions_.data(), wanted, state_);
        for_each_lane(lanes & ~together, [&](std::size_t lane) {
            probe_->select(lane);
            write_lane(probe_->state_at(t[lane], wanted), state_, lane);
        });
    }

    [[nodiscard]] const LaneRows<T>* sample_at(std::size_t lane, double t) const {
        const double from = stepper_->strides().t[lane];
        const double end = stepper_->strides().end[lane];
        if (t == end)
            return &samples_.back();
        if (t == from)
            return plan_->samples_start ? &samples_.front() : nullptr;
        for (std::size_t n = 1; n < last_sample; ++n)
            if (t == from + (detail::window_nodes[n] * (end - from)))
                return &samples_[n];
        return nullptr;
    }

    LaneStrides<T> part_;
    LaneRow<T> fractions_{};
    const LanePlan* plan_;
    LaneStepper<T>* stepper_;
    LaneProbe<T>* probe_;
    std::vector<LaneFunction<T>> functions_;
    LaneRows<T> state_;
    LaneRows<T> values_;
    std::array<LaneRows<T>, detail::window_samples> samples_;
    std::vector<T> lane_values_;
};

} // namespace stepwell::engine
