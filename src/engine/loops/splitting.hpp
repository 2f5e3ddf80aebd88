// Fixed steps of a splitting on a large state, whose time would otherwise go on moving memory. The state is
// changed in place, in two passes a step: a kick is a part of the force's own loops, and the drifts on both
// sides of a step's end are made together. Where forces read only their neighbours, the passes of several
// steps go over the state together, each a little behind the last. The bits are those of the library's
// kernel.
#pragma once

#include "engine/compiled_model.hpp"
#include "engine/loops/runner.hpp"
#include "engine/loops/slices.hpp"
#include "engine/run/sums.hpp"

#include <stepwell/control/grid.hpp>
#include <stepwell/methods/run_time_weights.hpp>

#include <vector>

namespace stepwell::engine {

/// Whether the method is leapfrog or semi-implicit Euler, and the state too large for the cache to hold
/// several copies.
inline bool steps_in_place(const model::Model& model, const detail::Table& table) {
    return model.integrated.size() > 100'000 && table.family == detail::Family::splitting && table.order <= 2;
}

/// A system whose sums only note their factors, until a program makes one or two of them at once. The forces
/// must not read the velocity.
template <std::floating_point T>
class InPlaceSplitting {
public:
    InPlaceSplitting(const CompiledModel& compiled, const std::vector<double>& parameters,
                     const std::vector<T>& held, PointOf<T>& point)
        : compiled_(&compiled), parameters_(&parameters), point_(&point) {
        runner_.set(program(0), LoopRunner<T>::held, held);
        lag_ = reach_of(program(0)).value_or(slice);
    }

    /// Makes steps [first, end) of the grid. Nothing is checked, but a scalar that stops being finite stays
    /// so.
    void step(const detail::RunTimeWeights<T>& weights, const detail::Grid<double>& grid, std::uint64_t first,
              std::uint64_t end) {
        detail::PlainPoint<std::vector<T>&> point{point_->y};
        detail::Scratch<std::vector<T>, 2> unused;
        for (std::uint64_t n = first; n < end; ++n) {
            time_ = grid.time(n);
            detail::splitting_step(weights, *this, grid.stride<T>(n), point, point, unused);
        }
        finish();
    }

    // What the kernel asks of a system. A part is known by where it starts.
    static std::size_t position(const std::vector<T>& /*y*/) { return 0; }
    [[nodiscard]] std::size_t velocity(const std::vector<T>& /*y*/) const {
        return compiled_->model->positions;
    }
    [[nodiscard]] std::size_t kicked(const std::vector<T>& y) const { return velocity(y); }
    void force(double t, const auto& /*y*/, const auto& /*out*/) { time_ = t; }
    void add(std::size_t part, std::size_t /*base*/, T h, const detail::Terms<T>& row, const auto& /*term*/) {
        if (row.count == 0) // it would only turn -0 into 0, which an earlier step has done
            return;
        if (passes_.empty() || passes_.back().part != part || passes_.back().drifts == 2) {
            if (std::ssize(passes_) * lag_ >= slice)
                finish();
            passes_.push_back({.part = part, .time = time_, .inputs = *parameters_});
        }
        passes_.back().inputs.push_back(h * row.weight[0]);
        passes_.back().drifts += part == 0 ? 1 : 0;
    }

private:
    static constexpr std::int64_t slice = 131'072; ///< positions; with the rest of their state, 4 MB

    struct Pass {
        std::size_t part = 0;
        std::size_t drifts = 0;
        double time = 0;            ///< of the force
        std::vector<double> inputs; ///< the parameters, then the factors
    };

    [[nodiscard]] const LoopProgram& program(std::size_t drifts) const {
        return *compiled_->splitting_pass(drifts, compensated<T>)->loops;
    }

    void finish() {
        if (passes_.size() == 1) {
            run(passes_.front(), program(passes_.front().drifts));
        } else {
            const auto end = static_cast<std::int64_t>(compiled_->model->positions);
            for (std::int64_t front = 0; front < end + (std::ssize(passes_) * lag_); front += slice) {
                for (std::int64_t from = front; const Pass& pass : passes_) {
                    run(pass, slice_of(program(pass.drifts), from, from + slice));
                    from -= lag_;
                }
            }
        }
        passes_.clear();
    }

    void run(const Pass& pass, const LoopProgram& loops) {
        runner_.set(loops, LoopRunner<T>::parameters, pass.inputs);
        T* carries = nullptr;
        if constexpr (compensated<T>)
            carries = point_->carry.data() + pass.part;
        T* const y = point_->y.data();
        runner_.evaluate(loops, pass.time, y, y + pass.part, carries); // each output reads no other
    }

    const CompiledModel* compiled_;
    const std::vector<double>* parameters_;
    PointOf<T>* point_;
    LoopRunner<T> runner_;
    std::int64_t lag_ = 0;     ///< of each pass behind the one before
    std::vector<Pass> passes_; ///< that wait
    double time_ = 0;          ///< of the force
};

} // namespace stepwell::engine
