// One lane of a block as a scalar system, for the work that only a few lanes need at a time.
#pragma once

#include "engine/lanes/stepper.hpp"
#include "engine/run/sums.hpp"

#include <stepwell/control/stepper.hpp>
#include <stepwell/control/stiffness.hpp>

#include <optional>
#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
class LaneProbe : public FlatSums<T> {
public:
    using State = std::vector<T>;
    bool reads_velocity;

    LaneProbe(const LanePlan& plan, LaneStepper<T>& block, const LaneInputs<T>& inputs)
        : reads_velocity(plan.reads_velocity), block_(&block), inputs_(&inputs), force_(plan.force),
          row_program_(plan.compiled().row), positions_(plan.positions), stepper_(block.weights()),
          programs_(plan.programs.begin(), plan.programs.end()), loaded_(programs_.size()),
          within_(plan.atol.size()),
          tolerance_{State(plan.atol.begin(), plan.atol.end()), static_cast<T>(plan.options.rtol)} {}

    /// Turns to this lane, in the block's present step.
    void select(std::size_t lane) {
        lane_ = lane;
        ++selection_;
        begun_ = false;
    }

    auto position(auto& y) const { return std::span(y.data(), positions_); }
    auto velocity(auto& y) const { return std::span(y.data() + positions_, positions_); }
    auto kicked(auto& y) const { return std::span(y.data() + positions_, y.size() - positions_); }
    void rates(double t, const State& y, State& out) {
        force(t, y, out);
        std::ranges::copy(velocity(y), out.begin());
    }
    void force(double t, const State& y, State& out) { evaluate(force_, t, y, out.data() + positions_); }

    void evaluate(ProgramId id, double t, const State& y, T* out) {
        if (std::exchange(loaded_[id], selection_) != selection_) {
            programs_[id].set_parameters(LaneColumn<T>{&inputs_->parameters, lane_});
            programs_[id].set_held(LaneColumn<T>{&inputs_->held, lane_});
            programs_[id].set_modes(LaneColumn<T>{&inputs_->modes, lane_});
        }
        programs_[id].evaluate(t, y.data(), out);
    }

    void row(double t, const State& y, std::vector<double>& out) {
        out.resize(programs_[row_program_].output_count());
        if constexpr (std::is_same_v<T, double>) {
            evaluate(row_program_, t, y, out.data());
        } else {
            row_.resize(out.size());
            evaluate(row_program_, t, y, row_.data());
            std::ranges::copy(row_, out.begin());
        }
    }

    /// This lane of a block. Valid until the next call.
    const State& state_in(const LaneRows<T>& block) {
        read_lane(block, lane_, within_);
        return within_;
    }

    /// As detail::Driver::state_at, for at least the `wanted` rows.
    const State& state_at(double t, RowRange wanted) {
        const detail::Stride<double, T> tick = stride();
        if (t == tick.end || t == tick.t)
            return state_in(t == tick.end ? block_->end() : block_->start());
        if (block_->has_polynomial()) {
            block_->evaluate_polynomial(lane_, static_cast<T>((t - tick.t) / tick.dt), wanted,
                                        within_.data());
            return within_;
        }
        if (LaneUpdate<T>* update = block_->update()) {
            read_lane(block_->start(), lane_, start_);
            update->shorter_step(lane_, *this, detail::stride_between<T>(tick.t, t), start_, within_, slots_);
            return within_;
        }
        if (!std::exchange(begun_, true)) {
            read_lane(block_->start(), lane_, start_);
            stepper_.adopt(start_);
            stepper_.begin(*this, tick.t, start_);
        }
        stepper_.interpolate(*this, tick, start_, t, within_);
        return within_;
    }

    /// As detail::Pacer::sample under error control, for which it makes the lane's step again.
    const State& sample_at(double t) {
        read_lane(block_->start(), lane_, from_.y);
        if constexpr (compensated<T>)
            read_lane(block_->start_point().carry, lane_, from_.carry);
        to_ = from_;
        stepper_.adopt(from_.y);
        stepper_.begin(*this, stride().t, from_.y);
        stepper_.attempt(*this, stride(), from_, to_);
        stepper_.vet_polynomial(*this, stride(), from_.y, to_.y, within_,
                                [this]() -> const auto& { return tolerance_; });
        stepper_.sample(*this, stride(), from_.y, t, within_, tolerance_);
        begun_ = false;
        return within_;
    }

    /// The library's stiffness check, on the step that the block has just committed.
    bool confirms(detail::StiffnessCheck& check) {
        read_lane(block_->start(), lane_, start_);
        read_lane(block_->error(), lane_, error_);
        spare_.resize(start_.size());
        const LaneStrides<T>& all = block_->strides();
        return check.confirms(stepper_.table(), *this, all.t[lane_], all.dt[lane_], start_, tolerance_,
                              {spare_, within_, error_});
    }

private:
    [[nodiscard]] detail::Stride<double, T> stride() const {
        const LaneStrides<T>& all = block_->strides();
        return {all.t[lane_], all.dt[lane_], all.end[lane_], all.h[lane_]};
    }

    LaneStepper<T>* block_;
    const LaneInputs<T>* inputs_;
    ProgramId force_;
    ProgramId row_program_;
    std::size_t positions_;
    detail::ExplicitStepper<detail::RunTimeWeights<T>, State> stepper_;
    std::vector<native::Function<T>> programs_;
    std::vector<std::uint64_t> loaded_; ///< the selection whose inputs each program holds
    std::uint64_t selection_ = 0;
    std::size_t lane_ = 0;
    bool begun_ = false; ///< `stepper_` is at the start of this lane's step
    State within_;
    State start_;
    PointOf<T> from_;
    PointOf<T> to_;
    State error_;
    State spare_;
    State row_;
    std::vector<State> slots_; ///< of update lines
    detail::Tolerance<State> tolerance_;
};

} // namespace stepwell::engine
