// The members of `Equations` that hand a state to its constraints, in double, and take it back.
#pragma once

#include "engine/equations.hpp"

namespace stepwell::engine {

template <std::floating_point T>
FreeEquations Equations<T>::free_equations() {
    using Vector = FreeEquations::Vector;
    return {.forces =
                [this](double t, const Vector& y, Vector& out) {
                    State rates(y.size());
                    free_force(t, State(y.begin(), y.end()), rates);
                    out.assign(rates.begin(), rates.end());
                },
            .partials =
                [this](double t, const Vector& y, Vector& out) {
                    out.clear();
                    each_partial(t, State(y.begin(), y.end()),
                                 [&](std::size_t, std::size_t, T value) { out.push_back(value); });
                }};
}

template <std::floating_point T>
void Equations<T>::bound_force(double t, const State& y, State& out) {
    if (!constraints_) {
        free_force(t, y, out);
        return;
    }
    Constraints::Vector rates;
    constraints_.forces(free_equations(), t, {y.begin(), y.end()}, rates);
    std::ranges::transform(kicked(rates), kicked(out).begin(),
                           [](double rate) { return static_cast<T>(rate); });
}

template <std::floating_point T>
bool Equations<T>::project(double t, State& y) {
    Constraints::Vector wide(y.begin(), y.end());
    const bool met = constraints_.project(free_equations(), t, wide);
    std::ranges::transform(wide, y.begin(), [&](double value) { return met ? static_cast<T>(value) : NAN; });
    return met;
}

template <std::floating_point T>
bool Equations<T>::end_on_constraints(double t, State& y) {
    const bool met = project(t, y);
    if (met)
        constraints_.note_violation(t, {y.begin(), y.end()});
    return met;
}

template <std::floating_point T>
SplitStepper::System Equations<T>::split_system() {
    using Vector = Constraints::Vector;
    const auto kicks = [this](double t, const Vector& y, Vector& out) {
        if (contacts_.holding() ||
            stages_ != nullptr) { // the drift makes up for constraint forces among them
            State rates(y.size());
            careful_force(t, State(y.begin(), y.end()), rates);
            out.assign(rates.begin(), rates.end());
        } else {
            constraints_.unconstrained_forces(free_equations(), t, y, out);
        }
        constraints_.remove_free_rotation(y, out);
    };
    return {constraints_, free_equations(), kicks, contacts_.holding()};
}

template <std::floating_point T>
std::optional<std::string> Equations<T>::adopt_state(double t, State& y, Constraints::Origin origin) {
    choose_modes(t, y);
    for (int round = 0; round < 100; ++round) {
        Constraints::Vector wide(y.begin(), y.end());
        if (auto refusal = constraints_.adopt(free_equations(), t, wide, origin))
            return refusal;
        std::ranges::transform(wide, y.begin(), [](double value) { return static_cast<T>(value); });
        if (!choose_modes(t, y) || !compiled_->model->has_algebraic)
            return std::nullopt;
    }
    return "at " + time_text(*compiled_->model, t) +
           " no values of the algebraic states agree with the switches in their own 'zero's";
}

template <std::floating_point T>
void Equations<T>::find_multipliers(double t, const State& y) {
    const std::vector<model::Constraint>& all = compiled_->model->constraints;
    if (std::ranges::none_of(all, [](const model::Constraint& each) { return each.multipliers.has_value(); }))
        return;
    State rates(y.size());
    bound_force(t, y, rates);
    if (contacts_.holding())
        mutable_contacts().constrain(t, y, velocity(rates));
    for (const auto& [rows, first] : all)
        for (std::size_t i = 0; first && i < rows.size(); ++i)
            held_[*first + i] = static_cast<T>(constraints_.multipliers()[rows.first + i]);
    evaluator_.set_discrete(held_, modes_, contacts_.touching());
}

} // namespace stepwell::engine
