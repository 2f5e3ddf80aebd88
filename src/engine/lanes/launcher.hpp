// Gives lanes their members' parameters and starting states, as make_launch does for one.
#pragma once

#include "engine/lanes/system.hpp"

#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
class LaneLauncher {
public:
    LaneLauncher(const LanePlan& plan, std::size_t lanes, const InstructionSet& set)
        : plan_(&plan), set_(&set), parameters_(plan.parameters.size(), lanes),
          starts_(plan.compiled().starts->outputs.size(), lanes),
          starter_(plan.compiled().starts, lanes, set),
          inputs_{LaneRows<T>(parameters_.rows(), lanes), LaneRows<T>(plan.scenario().held.size(), lanes),
                  LaneRows<T>(2 * plan.dynamics->switches.size(), lanes)},
          held_(inputs_.held.rows(), lanes), state_(plan.atol.size(), lanes) {
        for (std::size_t i = 0; i < parameters_.rows(); ++i)
            std::fill_n(parameters_[i], lanes, plan.parameters[i]);
        for (const LanePlan::Derived& derived : plan.derived)
            derivers_.emplace_back(derived.program, lanes, set);
    }

    void assign(std::size_t lane, const double* values) {
        for (const std::size_t parameter : plan_->members.varied)
            parameters_[parameter][lane] = *values++;
    }

    /// Works everything out again, which changes only the `fresh` lanes. Gives the lanes that hold a value
    /// that isn't finite.
    LaneMask prepare(LaneMask fresh) {
        for (std::size_t i = 0; i < derivers_.size(); ++i) {
            derivers_[i].set_parameters(parameters_);
            derivers_[i].evaluate(no_time_.data(), nullptr, parameters_[plan_->derived[i].parameter]);
        }
        starter_.set_parameters(parameters_);
        starter_.evaluate(no_time_.data(), nullptr, starts_.data());
        const LaneMask unfit = round_into(inputs_.parameters, parameters_.data()) |
                               round_into(state_, starts_.data()) | round_into(held_, starts_[state_.rows()]);
        for_each_lane(fresh, [&](std::size_t lane) {
            copy_lane(held_, inputs_.held, lane);
            for (std::size_t row = 0; row < inputs_.modes.rows(); ++row)
                inputs_.modes[row][lane] = 0;
        });
        return unfit;
    }

    LaneInputs<T>& inputs() { return inputs_; }
    [[nodiscard]] const LaneRows<double>& parameters() const { return parameters_; }
    [[nodiscard]] const LaneRows<T>& state() const { return state_; }

private:
    LaneMask round_into(LaneRows<T>& block, const double* values) const {
        std::transform(values, values + block.size(), block.data(),
                       [](double x) { return static_cast<T>(x); });
        return kernels_of<T>(*set_).non_finite(block.data(), block.size(), block.lanes());
    }

    LaneRow<double> no_time_{};
    const LanePlan* plan_;
    const InstructionSet* set_;
    LaneRows<double> parameters_;
    LaneRows<double> starts_; ///< the integrated scalars, then the held
    std::vector<BlockInterpreter<double>> derivers_;
    BlockInterpreter<double> starter_;
    LaneInputs<T> inputs_;
    LaneRows<T> held_; ///< at the start
    LaneRows<T> state_;
};

} // namespace stepwell::engine
