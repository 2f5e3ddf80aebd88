#include "engine/equations.hpp"

#include "engine/constraint/bound_equations.hpp"
#include "engine/loops/splitting.hpp"
#include "engine/loops/table_miss.hpp"

namespace stepwell::engine {

template <std::floating_point T>
Equations<T>::Equations(const CompiledModel& compiled, const Settings& settings, const Launch& launch)
    : reads_velocity(needs_velocity(*compiled.model)), compiled_(&compiled),
      dynamics_(settings.error_controlled() ? &compiled.located : &compiled.sampled),
      method_(&first_method(compiled, settings)), positions_(compiled.model->positions),
      evaluator_(compiled, launch.parameters),
      steps_({.force = compiled.programs[dynamics_->forces].get(),
              .size = compiled.model->integrated.size(),
              .positions = positions_,
              .checks_forces = dynamics_->locked || compiled.programs[dynamics_->forces]->reads_tables,
              .set = &chosen_instruction_set(),
              .update = model::update_of(*method_)}),
      parameters_(launch.parameters), held_(launch.held.begin(), launch.held.end()),
      modes_(2 *
             model::element_count((compiled.graph.has_loops() ? *dynamics_ : compiled.located).switches)) {
    jogged_ = settings.jogged;
    in_place_ = steps_in_place(*compiled.model, *method_->detail_table) && !reads_velocity;
    if (!compiled.model->contacts.empty())
        contacts_ = Contacts<T>(compiled, parameters_, !settings.error_controlled());
    if (const model::Model& model = *compiled.model; compiled.constraints) {
        constraints_ = Constraints(
            model, *compiled.constraints, parameters_,
            model.has_algebraic ? Algebraic(model, compiled.jacobian(*dynamics_).entries, detail::epsilon<T>)
                                : Algebraic());
    }
    publish();
}

template <std::floating_point T>
void Equations<T>::publish() {
    if (constraints_)
        constraints_.set_held(held_);
    evaluator_.set_discrete(held_, modes_, contacts_.touching());
    time_rounding_.expect_jump();
    needs_care_ = dynamics_->locked || has_unseen_forces() || stages_ != nullptr || loops_with_tables();
    reads_velocity = needs_velocity(*compiled_->model) || contacts_.reading_velocity().has_value();
}

template <std::floating_point T>
void Equations<T>::free_force(double t, const State& y, State& out) {
    evaluator_.evaluate(dynamics_->forces, t, y.data(), out.data() + positions_);
    // A locked branch may be undefined past its switch, as sqrt(x) is in if(x > 0, sqrt(x), 0).
    if (dynamics_->locked && !detail::all_finite(kicked(out)))
        evaluator_.evaluate(compiled_->sampled.forces, t, y.data(), out.data() + positions_);
    if (loops_with_tables() && !detail::all_finite(kicked(out)) && detail::all_finite(y)) {
        const std::vector<double> state(y.begin(), y.end());
        const std::vector<double> held(held_.begin(), held_.end());
        loop_miss_ = find_table_miss(*compiled_->model, {t, state, held, parameters_});
    }
}

template <std::floating_point T>
void Equations<T>::careful_force(double t, const State& y, State& out) {
    bound_force(t, y, out);
    if (contacts_.holding())
        mutable_contacts().constrain(t, y, velocity(out));
    if (stages_ != nullptr) {
        Stage& stage = stages_->emplace_back();
        stage.t = t;
        row(t, y, stage.row);
        stage.slope.assign(stage.row.size(), 0);
        for (std::size_t i = 0; i < y.size(); ++i)
            stage.slope[compiled_->model->integrated[i].column] = i < positions_ ? y[positions_ + i] : out[i];
    }
}

template <std::floating_point T>
std::uint64_t Equations<T>::step_in_place(const detail::RunTimeWeights<T>& weights,
                                          const detail::Grid<double>& grid, std::uint64_t first,
                                          std::uint64_t count, PointOf<T>& now, PointOf<T>& spare) {
    constexpr std::uint64_t most_unchecked = 128;
    constexpr std::uint64_t most_replayed = 1024;
    if (first != stepped_to_ || first - copied_at_ > most_replayed) { // any other step spoils the copy
        spare = now;
        copied_at_ = first;
    }
    stepped_to_ = first + std::min(count, most_unchecked);
    InPlaceSplitting<T> splitting(*compiled_, parameters_, held_, now);
    splitting.step(weights, grid, first, stepped_to_);
    if (detail::all_finite(position(now.y))) // a step ends with a drift, which passes on a spoiled velocity
        return stepped_to_ - first;
    // The kernel will make these steps again, and find which one fails and why.
    now = spare;
    splitting.step(weights, grid, copied_at_, first);
    in_place_ = false;
    return 0;
}

template <std::floating_point T>
void Equations<T>::jog_state(double t, State& y) {
    if (compiled_->model->contacts.empty()) // a resting contact is still to the last bit
        jog_(y);
    if (dynamics_->locked || compiled_->programs[dynamics_->rates]->reads_time || constraints_ ||
        !compiled_->reactions.empty()) {
        time_rounding_.note(t, y, [&](double at, State& out) { rates(at, y, out); });
    }
}

template <std::floating_point T>
void Equations<T>::live_rates(double t, const State& y, State& out) {
    evaluator_.evaluate(compiled_->sampled.rates, t, y.data(), out.data());
    if (constraints_)
        bound_force(t, y, out);
    if (contacts_.holding())
        mutable_contacts().constrain(t, y, velocity(out));
}

template <std::floating_point T>
const JacobianShape& Equations<T>::evaluate_partials(double t, const State& y) {
    const JacobianProgram& jacobian = compiled_->jacobian(*dynamics_);
    if (!jacobian_) {
        jacobian_ = evaluator_.add(jacobian.program, parameters_);
        partials_.resize(jacobian.entries.size());
        publish();
    }
    if (jacobian.assembly) {
        values_.resize(std::max(values_.size(), jacobian.program->output_count));
        evaluator_.evaluate(*jacobian_, t, y.data(), values_.data());
        jacobian.assembly->run(std::span<const T>(values_), partials_);
    } else {
        evaluator_.evaluate(*jacobian_, t, y.data(), partials_.data());
    }
    // An infinite slope (x^0.3 at 0) says nothing about a step of any length.
    for (T& partial : partials_)
        partial = std::isfinite(partial) ? partial : 0;
    return jacobian;
}

template <std::floating_point T>
std::vector<JacobianEntry> Equations<T>::bordered_jacobian(double t, const State& y) {
    const JacobianShape& shape = evaluate_partials(t, y);
    std::vector<JacobianEntry> entries;
    for (std::size_t k = 0; k < shape.entries.size(); ++k)
        if (const auto [i, j] = shape.entries[k]; j != shape.time && partials_[k] != 0)
            entries.push_back({shape.without_time(i), shape.without_time(j), partials_[k]});
    return entries;
}

template <std::floating_point T>
bool Equations<T>::time_derivative(double t, const State& y, State& out) {
    if (constraints_)
        return false;
    std::ranges::fill(out, T{0});
    if (!compiled_->programs[dynamics_->rates]->reads_time)
        return !(contacts_.holding() && contacts_.moving());
    const JacobianShape& shape = evaluate_partials(t, y);
    out.resize(shape.time + 1 + shape.border()); // for a while, with the rates of the time and of the border
    out[shape.time] = 1;
    for (std::size_t k = 0; k < shape.entries.size(); ++k)
        if (const auto [row, column] = shape.entries[k]; column >= shape.time)
            out[row] += partials_[k] * out[column];
    out.resize(shape.time);
    return !contacts_.holding();
}

template <std::floating_point T>
std::span<const T> Equations<T>::evaluate(ProgramId program, double t, const T* y) {
    const std::size_t count = compiled_->programs[program]->output_count;
    values_.resize(std::max(values_.size(), count));
    evaluator_.evaluate(program, t, y, values_.data());
    return {values_.data(), count};
}

template <std::floating_point T>
void Equations<T>::free_accelerations(double t, std::span<const T> y, std::span<T> out) {
    if (constraints_) {
        State rates(y.size());
        bound_force(t, State(y.begin(), y.end()), rates);
        std::ranges::copy(velocity(rates), out.begin());
    } else {
        std::ranges::copy(evaluate(compiled_->sampled.forces, t, y.data()).first(positions_), out.begin());
    }
}

template <std::floating_point T>
bool Equations<T>::choose_modes(double t, const State& y) {
    if (dynamics_->switches.empty())
        return false;
    const std::span<const T> wanted = evaluate(dynamics_->modes, t, y.data());
    const auto same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (std::equal(wanted.begin(), wanted.end(), modes_.begin(), same))
        return false;
    std::ranges::copy(wanted, modes_.begin());
    publish();
    return true;
}

template <std::floating_point T>
void Equations<T>::row(double t, const State& y, std::vector<double>& out) {
    find_multipliers(t, y);
    if constexpr (std::same_as<T, double>) {
        out.resize(compiled_->model->columns.size());
        evaluator_.evaluate(compiled_->row, t, y.data(), out.data());
    } else {
        const std::span<const T> values = evaluate(compiled_->row, t, y.data());
        out.assign(values.begin(), values.end());
    }
}

template <std::floating_point T>
void Equations<T>::record_into(std::vector<Stage>& stages) {
    stages_ = &stages;
    publish();
}

template class Equations<float>;
template class Equations<double>;

} // namespace stepwell::engine
