// detail::UpdateStepper for a block. Every step has one length, and states within it come from shorter steps.
#pragma once

#include "engine/lanes/system.hpp"
#include "model/method/update_kernel.hpp"

namespace stepwell::engine {

template <std::floating_point T>
class LaneUpdate {
public:
    LaneUpdate(const model::Update& update, const LanePlan& plan, std::size_t lanes)
        : update_(&update), program_(&update.program(plan.reads_velocity)),
          weights_(&weights_of<T>(*plan.method, plan.reads_velocity)),
          members_(lanes, model::UpdateFactors<T>(update)), factors_(update.factors.size(), lanes) {
        for (std::size_t i = 0; i < update.slots; ++i) {
            slots_.emplace_back(plan.atol.size(), lanes);
            spare_.emplace_back(plan.atol.size(), lanes);
        }
    }

    [[nodiscard]] const model::UpdateProgram& program() const { return *program_; }

    /// These lanes have new members.
    void adopt(LaneMask lanes, const LaneInputs<T>& inputs) {
        fresh_ |= lanes;
        for_each_lane(update_->reads_parameters ? lanes : 0, [&](std::size_t lane) {
            members_[lane].set_parameters(LaneColumn<T>{&inputs.parameters, lane});
        });
        factors_known_ = factors_known_ && !update_->reads_parameters;
    }

    template <class Point>
    void attempt(LaneSystem<T>& system, const LaneStrides<T>& strides, const Point& from, Point& to) {
        if (fresh_ != 0 && !program_->start.empty()) {
            run_aside(program_->start, system, strides, from.y, spare_[model::end_slot]);
            for (const model::UpdateLine& line : program_->start) {
                const std::size_t slot = model::slot_of(line.to);
                for_each_lane(fresh_, [&](std::size_t lane) { copy_lane(spare_[slot], slots_[slot], lane); });
            }
        }
        fresh_ = 0;
        spare_is_ready_ = false;
        run(program_->step, system, strides, from, to, slots_);
    }

    void commit() { program_->pass_on(slots_); }

    /// As `LaneStepper::march`. The factors are still those of the last step.
    template <class Point>
    std::uint64_t march(LaneSystem<T>& system, const LaneStrides<T>& strides,
                        const detail::Grid<double>& grid, std::uint64_t first, std::uint64_t count,
                        Point& now, Point& next, LaneMask active) {
        if (update_->reads_time)
            return 0;
        const auto pass_on = [&] { commit(); };
        pass_on(); // undoes the last
        const std::uint64_t made =
            system.compiled().march(system.given(*weights_, strides, factors_.data()), grid, first, count,
                                    now, next, slots_, pass_on, active);
        pass_on();
        return made;
    }

    void shorter_step(LaneSystem<T>& system, const LaneStrides<T>& part, const LaneRows<T>& from,
                      LaneRows<T>& out) {
        if (!std::exchange(spare_is_ready_, true)) {
            for (const model::UpdateLine& line : program_->start) {
                const std::size_t slot = model::slot_of(line.to);
                std::ranges::copy(slots_[slot], spare_[slot].begin());
            }
        }
        run_aside(program_->step, system, part, from, out);
    }

    /// The same for one lane, with a system for one member. `slots` is for its own use.
    template <class System>
    void shorter_step(std::size_t lane, System& system, const detail::Stride<double, T>& part,
                      const std::vector<T>& from, std::vector<T>& out, std::vector<std::vector<T>>& slots) {
        slots.resize(slots_.size(), from);
        for (const model::UpdateLine& line : program_->start)
            read_lane(slots_[model::slot_of(line.to)], lane, slots[model::slot_of(line.to)]);
        model::UpdateFactors<T>& factors = members_[lane];
        if (factors.move_to(part.t, part.h))
            store_factors(lane);
        detail::PlainPoint<std::vector<T>&> to{out};
        model::run_lines<T>(program_->step, system, part, factors,
                            detail::PlainPoint<const std::vector<T>&>{from}, to, slots);
    }

private:
    void store_factors(std::size_t lane) {
        for (std::size_t i = 1; i < factors_.rows(); ++i)
            factors_[i][lane] = members_[lane](i);
    }

    void run_aside(std::span<const model::UpdateLine> lines, LaneSystem<T>& system,
                   const LaneStrides<T>& strides, const LaneRows<T>& from, LaneRows<T>& out) {
        detail::PlainPoint<LaneRows<T>&> to{out};
        run(lines, system, strides, detail::PlainPoint<const LaneRows<T>&>{from}, to, spare_);
    }

    template <class From, class To>
    void run(std::span<const model::UpdateLine> lines, LaneSystem<T>& system, const LaneStrides<T>& strides,
             const From& from, To& to, std::vector<LaneRows<T>>& slots) {
        for (std::size_t lane = 0; !factors_known_ && lane < members_.size(); ++lane)
            if (members_[lane].move_to(strides.t[lane], strides.h[lane]))
                store_factors(lane);
        factors_known_ = !update_->reads_time && !update_->reads_step;
        if (lines.data() == program_->step.data() &&
            system.compiled_step(*weights_, strides, from, to, slots, factors_.data())) {
            return;
        }
        const auto factor = [&](std::size_t i) -> const T* { return factors_[i]; };
        model::run_lines<T>(lines, system, LaneTick<T>(strides), factor, from, to, slots);
    }

    const model::Update* update_;
    const model::UpdateProgram* program_;
    const detail::RunTimeWeights<T>* weights_; ///< have no rows, but stand for the method
    std::vector<model::UpdateFactors<T>> members_;
    LaneRows<T> factors_;
    std::vector<LaneRows<T>> slots_;
    std::vector<LaneRows<T>> spare_; ///< for lines that must leave `slots_` as they are
    LaneMask fresh_ = 0;
    bool spare_is_ready_ = false; ///< it has this step's kept values
    bool factors_known_ = false;
};

} // namespace stepwell::engine
