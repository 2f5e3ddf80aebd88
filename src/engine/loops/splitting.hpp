// Fixed steps of a splitting on a large state, whose time would otherwise go on moving memory. The state is
// changed in place, in two passes a step: a kick is a part of the force's own loops, and the drifts on both
// sides of a step's end are made together. The bits are those of the library's kernel with plain sums.
#pragma once

#include "engine/compiled_model.hpp"

#include <stepwell/control/grid.hpp>
#include <stepwell/methods/run_time_weights.hpp>

#include <array>
#include <optional>
#include <vector>

namespace stepwell::engine {

/// Whether the method is leapfrog or semi-implicit Euler, and the state too large for the cache to hold its
/// compensated sums too. At these orders, rounding shows only after some 10^5 steps for each period.
inline bool steps_in_place(const model::Model& model, const detail::Table& table) {
    return model.integrated.size() > 100'000 && table.family == detail::Family::splitting && table.order <= 2;
}

/// A system whose sums only note their factors, until a program makes one or two of them at once. The forces
/// must not read the velocity.
template <std::floating_point T>
class InPlaceSplitting {
public:
    InPlaceSplitting(const CompiledModel& compiled, const std::vector<double>& parameters,
                     const std::vector<T>& held, std::vector<T>& y)
        : compiled_(&compiled), held_(&held), y_(&y), inputs_(parameters) {}

    /// Makes steps [first, end) of the grid. Nothing is checked, but a scalar that stops being finite stays
    /// so.
    void step(const detail::RunTimeWeights<T>& weights, const detail::Grid<double>& grid, std::uint64_t first,
              std::uint64_t end) {
        detail::PlainPoint<std::vector<T>&> point{*y_};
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
        if (part != part_ || terms() == 2)
            finish();
        part_ = part;
        inputs_.push_back(h * row.weight[0]);
    }

private:
    [[nodiscard]] std::size_t terms() const {
        return inputs_.size() - compiled_->model->parameter_scalars.size();
    }

    void finish() {
        if (terms() == 0)
            return;
        const std::size_t drifts = part_ == 0 ? terms() : 0;
        std::optional<Interpreter<T>>& pass = passes_.at(drifts);
        if (!pass)
            pass.emplace(compiled_->splitting_pass(drifts)).set_held(*held_);
        pass->set_parameters(inputs_);
        pass->evaluate(time_, y_->data(), y_->data() + part_); // each output reads no other
        inputs_.resize(inputs_.size() - terms());
    }

    const CompiledModel* compiled_;
    const std::vector<T>* held_;
    std::vector<T>* y_;
    std::vector<double> inputs_; ///< the parameters, then the factors that wait
    std::size_t part_ = 0;       ///< that they are for
    double time_ = 0;            ///< of the force
    std::array<std::optional<Interpreter<T>>, 3> passes_;
};

} // namespace stepwell::engine
