// Finds the lanes whose step comes within sight of a narrow feature. A Simulation closes in on those.
#pragma once

#include "engine/lanes/stepper.hpp"

#include <stepwell/control/watch.hpp>

namespace stepwell::engine {

template <std::floating_point T>
class LaneNarrows {
public:
    LaneNarrows(const LanePlan& plan, LaneStepper<T>& stepper, const InstructionSet& set)
        : narrows_(plan.dynamics->narrows), stepper_(&stepper),
          function_(plan.compiled().programs[plan.dynamics->narrow_values], stepper.lanes(), set),
          state_(plan.atol.size(), stepper.lanes()) {
        for (LaneRows<T>& sample : samples_)
            sample = LaneRows<T>(narrows_.size(), stepper.lanes());
    }

    void set_inputs(const LaneInputs<T>& inputs) { inputs.give_to(function_); }

    /// Of these lanes, before their steps are committed.
    LaneMask in_sight(LaneMask accepted) {
        sample();
        LaneMask found = 0;
        for (std::size_t i = 0; i < narrows_.size(); ++i) {
            for_each_lane(accepted, [&](std::size_t lane) {
                std::array<double, detail::window_samples> values{};
                std::ranges::transform(samples_, values.begin(),
                                       [&](const LaneRows<T>& all) { return all[i][lane]; });
                // With a margin, as the driver's samples round otherwise.
                const bool near =
                    detail::narrowness(values, narrows_[i].width) > 0.9 * detail::negligible_narrowness;
                found |= near ? lane_bit(lane) : 0;
            });
        }
        return found;
    }

private:
    void sample() {
        const LaneStrides<T>& strides = stepper_->strides();
        function_(&strides.t[0], stepper_->start().data(), samples_.front().data());
        function_(&strides.end[0], stepper_->end().data(), samples_.back().data());
        for (std::size_t n = 1; n + 1 < samples_.size(); ++n) {
            stepper_->kernels().shorten(part_, fractions_.data(), strides, detail::window_nodes[n],
                                        stepper_->lanes());
            stepper_->interpolate(part_, fractions_.data(), {.first = 0, .count = state_.rows()}, state_);
            function_(&part_.end[0], state_.data(), samples_[n].data());
        }
    }

    LaneStrides<T> part_;
    LaneRow<T> fractions_{};
    std::span<const model::Narrow> narrows_;
    LaneStepper<T>* stepper_;
    LaneFunction<T> function_;
    LaneRows<T> state_;
    std::array<LaneRows<T>, detail::window_samples> samples_;
};

} // namespace stepwell::engine
