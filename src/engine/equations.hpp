// One member's equations, as the system that the library's kernels step.
#pragma once

#include "engine/constraint/split_stepper.hpp"
#include "engine/evaluator.hpp"
#include "engine/native/step.hpp"
#include "engine/run/contacts.hpp"
#include "engine/run/jog.hpp"
#include "engine/run/launch.hpp"
#include "engine/run/sums.hpp"

#include <stepwell/control/tolerance.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace stepwell::engine {

/// The state is [positions | velocities | first-order]. Held values, modes, constraints and contacts live
/// here.
template <std::floating_point T>
class Equations : public FlatSums<T> {
public:
    using State = std::vector<T>;

    Equations(const CompiledModel& compiled, const Settings& settings, const Launch& launch);

    /// Whether second-order methods must now use their table for forces that read velocity.
    bool reads_velocity; // NOLINT(*-non-private-member-*): part of what a system is

    auto position(auto& y) const { return std::span(y.data(), positions_); }
    auto velocity(auto& y) const { return std::span(y.data() + positions_, positions_); }
    auto kicked(auto& y) const { return std::span(y.data() + positions_, y.size() - positions_); }

    void rates(double t, const State& y, State& out) {
        std::ranges::copy(velocity(y), out.begin());
        force(t, y, out);
    }
    void force(double t, const State& y, State& out) {
        if (needs_care_)
            careful_force(t, y, out);
        else
            evaluator_.evaluate(dynamics_->forces, t, y.data(), out.data() + positions_);
    }

    static constexpr bool compiles_steps = true;
    /// The stepper's kernel in machine code. If this fails, or meets a value that isn't finite, the kernel
    /// itself must run, which finds what is to blame.
    template <class From, class To>
    bool compiled_step(const detail::RunTimeWeights<T>& weights, const detail::Stride<double, T>& tick,
                       const From& from, To& to, auto& slots, const T* factors = nullptr) {
        return !has_unseen_forces() && stages_ == nullptr &&
               steps_.step(given(weights, &tick.h, factors), tick, from, to, slots) && *steps_.checked() == 0;
    }
    /// The same for steps of the grid, as far as they are good. `pass_on` readies the slots for each.
    template <class Point>
    std::uint64_t compiled_steps(const detail::RunTimeWeights<T>& weights, const detail::Grid<double>& grid,
                                 std::uint64_t first, std::uint64_t count, Point& now, Point& next,
                                 auto& slots, const auto& pass_on, const T* factors = nullptr) {
        if (constraints_ || !compiled_->model->contacts.empty() || !compiled_->model->peaks.empty())
            return 0;
        if (in_place_)
            return step_in_place(weights, grid, first, count, now, next);
        const T h = grid.stride<T>(first).h;
        return steps_.march(given(weights, &h, factors), grid, first, count, now, next, slots, pass_on);
    }
    /// Update lines have no weights, but these stand for them.
    [[nodiscard]] const detail::RunTimeWeights<T>& own_weights() const {
        return model::as_own(*method_)->template weights<T>();
    }
    /// The same for the error's estimate, and the sums of squares of it and of the lower one.
    bool compiled_error(const detail::RunTimeWeights<T>& weights, T h, const State& from, const State& to,
                        auto& slots, const detail::Tolerance<State>& tolerance, State& error,
                        std::array<T, 2>& squares) {
        return steps_.measure_error(weights, &h, from, to, slots, error,
                                    {tolerance.atol.data(), &tolerance.rtol, &squares[0], &squares[1]});
    }

    /// Those of constraints and lasting contacts aren't in the graph.
    [[nodiscard]] bool has_unseen_forces() const { return constraints_ || contacts_.holding(); }

    template <class Matrix>
    bool jacobian(double t, const State& y, Matrix& matrix) {
        if (has_unseen_forces())
            return false;
        if constexpr (requires { matrix.pattern; }) {
            if (!matrix.values.empty() && compiled_->jacobian(*dynamics_).constant)
                return true;
            matrix.setZero();
            evaluate_partials(t, y);
            const std::vector<std::uint32_t>& places = solver_plan().places;
            for (std::size_t k = 0; k < places.size(); ++k)
                matrix.values[places[k]] += partials_[k];
        } else {
            matrix.setZero();
            each_partial(t, y, [&](std::size_t row, std::size_t column, T value) {
                if (column < y.size())
                    matrix(static_cast<std::ptrdiff_t>(row), static_cast<std::ptrdiff_t>(column)) += value;
            });
        }
        return true;
    }
    [[nodiscard]] const SolverPlan& solver_plan() const { return compiled_->solver_plan(*dynamics_); }
    [[nodiscard]] const auto& sparse_plan() const { return solver_plan().sparse; }
    bool time_derivative(double t, const State& y, State& out);

    /// Calls `use(row, column, value)` for the terms of the rates' Jacobian; the last column is time.
    template <class Use>
    void each_partial(double t, const State& y, const Use& use) {
        evaluate_partials(t, y).each_term(partials_, use);
    }

    /// As `Simulation::jacobian`.
    std::vector<JacobianEntry> bordered_jacobian(double t, const State& y);

    /// The stepper asks after every change of state.
    bool choose_table(detail::RunTimeWeights<T>& weights) const {
        if (&weights.source() == (reads_velocity ? method_->detail_velocity_table : method_->detail_table))
            [[likely]] {
            return false;
        }
        weights = weights_of<T>(*method_, reads_velocity);
        return true;
    }

    /// The pacer calls it before each error-controlled step.
    void jog(double t, State& y) {
        if (jogged_)
            jog_state(t, y);
    }

    [[nodiscard]] double time_rounding() const { return time_rounding_.share(); }

    [[nodiscard]] const Constraints& constraints() const { return constraints_; }
    void begin_on_constraints(double t, const State& y) { constraints_.begin_step(t, {y.begin(), y.end()}); }
    /// Onto the constraints. If that fails, `y` is NaN.
    bool project(double t, State& y);
    /// The same at the end of a step, whose violation is noted.
    bool end_on_constraints(double t, State& y);
    SplitStepper::System split_system();

    /// The rates with no switch locked, and with the forces of the contacts that now hold.
    void live_rates(double t, const State& y, State& out);
    void row(double t, const State& y, std::vector<double>& out);
    /// From now on every evaluation is added to `stages`.
    void record_into(std::vector<Stage>& stages);

    [[nodiscard]] const CompiledModel& compiled() const { return *compiled_; }
    [[nodiscard]] const Contacts<T>& contacts() const { return contacts_; }
    /// The latest read of a table beyond its ends, if there was one since the last good step.
    [[nodiscard]] std::optional<TableMiss> table_miss(double since, double until) const {
        const double reach = 2 * (std::abs(until - since) + (1e-6 * std::abs(since)));
        return loop_miss_ && std::abs(loop_miss_->t - since) <= reach ? loop_miss_
                                                                      : evaluator_.table_miss(since, reach);
    }

protected:
    /// Runs a program. The values are valid until the next call.
    std::span<const T> evaluate(ProgramId program, double t, const T* y);
    /// The same for one of an event's own.
    std::span<const T> evaluate_reaction(ProgramId program, double t, const T* y) {
        publish_to(program);
        return evaluate(program, t, y);
    }
    /// Writes the accelerations without contact forces.
    void free_accelerations(double t, std::span<const T> y, std::span<T> out);
    /// Sets each mode to what the state asks for. True if any changed.
    bool choose_modes(double t, const State& y);
    /// `Constraints::adopt`, with the modes that the algebraic states then ask for.
    std::optional<std::string> adopt_state(double t, State& y, Constraints::Origin origin);
    /// Gives the multipliers of named constraints to the programs.
    void find_multipliers(double t, const State& y);
    /// Hands held values, modes and contact flags to the programs.
    void publish();
    void publish_to(ProgramId program) {
        evaluator_.set_discrete(program, held_, modes_, contacts_.touching());
    }

    [[nodiscard]] const Dynamics& dynamics() const { return *dynamics_; }
    [[nodiscard]] const MethodInfo& method() const { return *method_; }
    [[nodiscard]] const std::vector<double>& parameters() const { return parameters_; }
    [[nodiscard]] T mode(std::size_t i) const { return modes_[2 * i]; }
    [[nodiscard]] const std::vector<T>& modes() const { return modes_; }
    T& band(std::size_t i) { return modes_[(2 * i) + 1]; }
    std::vector<T>& held() { return held_; }
    Contacts<T>& mutable_contacts() {
        contacts_.tie_to(constraints_);
        return contacts_;
    }

private:
    typename native::Steps<T>::Given given(const detail::RunTimeWeights<T>& weights, const T* h,
                                           const T* factors) {
        return {weights, reads_velocity, evaluator_.prepared(dynamics_->forces), h, factors};
    }
    std::uint64_t step_in_place(const detail::RunTimeWeights<T>& weights, const detail::Grid<double>& grid,
                                std::uint64_t first, std::uint64_t count, PointOf<T>& now, PointOf<T>& spare);
    void jog_state(double t, State& y);
    [[nodiscard]] bool loops_with_tables() const {
        return compiled_->graph.has_loops() && compiled_->graph.table_count() != 0;
    }
    void careful_force(double t, const State& y, State& out);
    /// Those of the graph alone.
    void free_force(double t, const State& y, State& out);
    /// With those of the constraints, but not of contacts.
    void bound_force(double t, const State& y, State& out);
    FreeEquations free_equations();
    /// Into `partials_`.
    const JacobianShape& evaluate_partials(double t, const State& y);

    const CompiledModel* compiled_;
    const Dynamics* dynamics_;
    const MethodInfo* method_;
    std::size_t positions_;
    bool needs_care_ = false; ///< an evaluation is more than one program's run
    bool in_place_ = false;
    std::uint64_t copied_at_ = 0;  ///< the step from which those in place could be made again
    std::uint64_t stepped_to_ = 0; ///< in place
    Evaluator<T> evaluator_;
    native::Steps<T> steps_;
    std::optional<ProgramId> jacobian_; ///< once it is needed
    std::vector<double> parameters_;
    std::vector<T> held_;
    std::vector<T> modes_;
    std::vector<T> values_;
    std::vector<T> partials_;
    Constraints constraints_;
    Contacts<T> contacts_;
    std::optional<TableMiss> loop_miss_;
    bool jogged_ = false;
    Jog<T> jog_;
    TimeRounding<T> time_rounding_;
    std::vector<Stage>* stages_ = nullptr;
};

extern template class Equations<float>;
extern template class Equations<double>;

} // namespace stepwell::engine
