#include "engine/constraint/constraints.hpp"

#include "engine/run/launch.hpp"
#include "model/wording.hpp"

#include <stepwell/control/scalars.hpp>

#include <fmt/format.h>

namespace stepwell::engine {
namespace {

using detail::constraint::Rank;

double largest_size(std::span<const double> values) {
    double largest = 0;
    for (const double value : values)
        largest = std::max(largest, std::abs(value));
    return largest;
}

} // namespace

Constraints::Constraints(const model::Model& model, const ConstraintPrograms& programs,
                         std::span<const double> parameters, Algebraic algebraic)
    : model_(&model), programs_(&programs), parameters_(parameters.begin(), parameters.end()),
      manifold_(std::make_shared<const detail::constraint::Mechanism>(programs.mechanism(parameters))),
      algebraic_(std::move(algebraic)), gradients_(programs.gradients), curvature_(programs.curvature),
      values_(programs.gradients->output_count), multipliers_(manifold_.rows()) {
    gradients_->set_parameters(parameters);
    curvature_->set_parameters(parameters);
    if (algebraic_)
        algebraic_.term_sizes.emplace(programs.zero_sizes).set_parameters(parameters);
}

void Constraints::publish() {
    gradients_->set_held(held_);
    curvature_->set_held(held_);
    if (algebraic_)
        algebraic_.term_sizes->set_held(held_);
    for (Interpreter<double>& row : by_row_)
        row.set_held(held_);
}

void Constraints::linearise(double t, const Vector& y, Gradients& out) {
    gradients_->evaluate(t, y.data(), values_.data());
    const double* value = values_.data();
    for (Vector* part : {&out.residuals, &out.rates, &out.entries, &out.sizes}) {
        std::copy_n(value, part->size(), part->begin());
        value += part->size();
    }
}

void Constraints::linearise_row(std::size_t row, double t, const Vector& y, Gradients& out) {
    if (by_row_.empty()) {
        for (const std::shared_ptr<const Program>& program : programs_->by_row())
            by_row_.emplace_back(program).set_parameters(parameters_);
        publish();
    }
    by_row_[row].evaluate(t, y.data(), values_.data());
    out.residuals[row] = values_[0];
    std::copy_n(values_.begin() + 1, by_row_[row].output_count() - 1,
                out.entries.begin() + manifold_.mechanism().pattern.starts[row]);
}

std::optional<std::string> Constraints::what_is_off(const Vector& y, bool velocities) const {
    const detail::constraint::Pattern& pattern = manifold_.mechanism().pattern;
    const Gradients& here = manifold_.gradients();
    // A coordinate that should be zero is judged by the others.
    const double farthest = largest_size(std::span(y).first(model_->positions));
    const double least_place = farthest > 0 ? 1e-3 * farthest : 1e-9;
    double least_speed = 0;
    for (const std::uint32_t slot : pattern.places)
        least_speed = std::max(least_speed, 1e-3 * std::abs(y[slot]));
    for (std::size_t row = 0; row < pattern.rows(); ++row) {
        if (!(std::abs(here.residuals[row]) <= 1e-6 * manifold_.scale(row, y, y, least_place) / 2)) {
            return fmt::format("the 'zero' of {} is {:.6g}, not 0, in SI units", model_->constraint_name(row),
                               here.residuals[row]);
        }
        double rate = here.rates[row];
        double size = std::abs(rate);
        for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry) {
            rate += here.entries[entry] * y[pattern.places[entry]];
            size += std::abs(here.entries[entry]) * (std::abs(y[pattern.places[entry]]) + least_speed);
        }
        if (velocities && !(std::abs(rate) <= std::max(1e-6 * size, 1e-15 * here.sizes[row]))) {
            return fmt::format(
                "the velocities change the 'zero' of {} at the rate {:.6g}, not 0, in SI units",
                model_->constraint_name(row), rate);
        }
    }
    return std::nullopt;
}

std::optional<std::string> Constraints::unusable() const {
    const detail::constraint::Mechanism& mechanism = manifold_.mechanism();
    const auto usable = [](double mass) { return mass > 0 && std::isfinite(mass); };
    const auto solid = [&](const detail::constraint::Rotor& rotor) {
        return usable(rotor.inertia.x) && usable(rotor.inertia.y) && usable(rotor.inertia.z);
    };
    if (!std::ranges::all_of(mechanism.weights, usable) || !std::ranges::all_of(mechanism.rotors, solid))
        return "each mass and moment of inertia must be positive";
    if (!mechanism.weights.empty() &&
        std::ranges::max(mechanism.weights) > 1e12 * std::ranges::min(mechanism.weights))
        return "the masses and moments of inertia that constraints join may differ by a factor of at most "
               "1e12";
    if (const auto scalar = algebraic_ ? algebraic_.undetermined() : std::nullopt) {
        return fmt::format(
            "the 'zero' of {0} doesn't determine it: it reads no algebraic state, or none reads {0}. Such a "
            "system is of higher index, and only index 1 is solved; to restrict positions, write a "
            "[[constraint]]",
            model_->integrated[*scalar].name());
    }
    return std::nullopt;
}

std::optional<std::string> Constraints::adopt(const FreeEquations& equations, double t, Vector& y,
                                              Origin origin) {
    const bool at_start = origin == Origin::start;
    failed_row_ = failed_scalar_ = std::nullopt;
    algebraic_.forget_branch();
    if (origin == Origin::xpbd)
        return solve_algebraic(equations, t, y) ? std::nullopt : failure(t, false, std::nullopt);
    if (auto fault = at_start ? unusable() : std::nullopt)
        return fault;
    const bool regular = manifold_.look(*this, t, y, Rank::find);
    if (const auto off = origin == Origin::contact ? std::nullopt : what_is_off(y, at_start))
        return fmt::format("{} {}", at_start ? "at the start" : "after the `set` at " + time_text(*model_, t),
                           *off);
    if (regular ? project(equations, t, y) : blame_row())
        return std::nullopt;
    if (failed_scalar_ && at_start) {
        return fmt::format(
            "at the start no value of {} was found that makes its 'zero' 0: there is none, or the system is "
            "singular there or of higher index, or its start is too poor a first guess",
            model_->integrated[*failed_scalar_].name());
    }
    return failure(t, false, std::nullopt);
}

void Constraints::begin_step(double t, const Vector& y) {
    failed_row_ = failed_scalar_ = std::nullopt;
    manifold_.look(*this, t, y, Rank::find);
}

bool Constraints::free_forces(const FreeEquations& equations, double t, Vector& y, Vector& out) {
    out.resize(y.size());
    if (!algebraic_) {
        equations.forces(t, y, out);
    } else if (!algebraic_.solve(equations, t, y, out)) {
        if (detail::all_finite(y))
            failed_scalar_ = algebraic_.culprit();
        std::ranges::fill(out, NAN);
        return false;
    }
    return true;
}

void Constraints::forces(const FreeEquations& equations, double t, Vector y, Vector& out) {
    if (!free_forces(equations, t, y, out))
        return;
    if (manifold_.rows() != 0) {
        manifold_.look(*this, t, y, Rank::keep);
        curvature_->evaluate(t, y.data(), values_.data());
        const auto velocities = std::span(out).subspan(model_->positions, model_->positions);
        const double free = largest_size(velocities);
        const bool was_finite = detail::all_finite(out);
        manifold_.cancel(out, values_);
        std::ranges::copy(manifold_.multipliers(), multipliers_.begin());
        force_noise_ = 1e-13 * (free + largest_size(velocities));
        if (const std::size_t row = detail::first_non_finite(multipliers_);
            was_finite && row != detail::no_index)
            failed_row_ = row;
    }
    if (algebraic_)
        algebraic_.differentiate(y, out);
}

void Constraints::spread(Vector& change) {
    manifold_.cancel(change, {});
    std::ranges::transform(multipliers_, manifold_.multipliers(), multipliers_.begin(), std::plus{});
}

void Constraints::unconstrained_forces(const FreeEquations& equations, double t, Vector y, Vector& out) {
    if (free_forces(equations, t, y, out) && algebraic_)
        algebraic_.differentiate(y, out);
}

void Constraints::remove_free_rotation(const Vector& y, Vector& rates) const {
    using namespace detail::constraint;
    for (const Rotor& rotor : manifold_.mechanism().rotors) {
        const Vector3 omega = rotor.read(y).omega;
        const Vector3 gyroscopic = over(cross(omega, times(rotor.inertia, omega)), rotor.inertia);
        rotor.write({{0, {}}, rotor.read(rates).omega + gyroscopic}, rates);
    }
}

bool Constraints::solve_algebraic(const FreeEquations& equations, double t, Vector& y) {
    return !algebraic_ || free_forces(equations, t, y, scratch_);
}

bool Constraints::project(const FreeEquations& equations, double t, Vector& y) {
    return (manifold_.project(*this, t, y) || blame_row()) && solve_algebraic(equations, t, y);
}

void Constraints::note_violation() {
    worst_violation_ = std::max(worst_violation_, largest_size(manifold_.gradients().residuals));
}

void Constraints::note_violation(double t, const Vector& y) {
    gradients_->evaluate(t, y.data(), values_.data());
    worst_violation_ = std::max(worst_violation_, largest_size(std::span(values_).first(manifold_.rows())));
}

bool Constraints::blame_row() {
    failed_row_ = manifold_.culprit();
    return false;
}

std::optional<std::string> Constraints::failure(double t, bool fixed,
                                                std::optional<std::size_t> scalar) const {
    const auto is_algebraic = [&](std::size_t i) {
        const auto state =
            std::ranges::find(model_->states, model_->integrated[i].strip.name, &model::State::name);
        return state != model_->states.end() && state->algebraic;
    };
    const std::string remedy = fixed ? ", or take a smaller step" : "";
    if (failed_scalar_ || (!failed_row_ && scalar && is_algebraic(*scalar))) {
        return fmt::format("at {} no value of {} makes its 'zero' 0, or that becomes singular; check it{}",
                           time_text(*model_, t),
                           model_->integrated[failed_scalar_.value_or(scalar.value_or(0))].name(), remedy);
    }
    if (failed_row_) {
        return fmt::format(
            "at {} {} can't be met, or becomes singular; check it and those that share its bodies{}",
            time_text(*model_, t), model_->constraint_name(*failed_row_), remedy);
    }
    if (!scalar || multipliers_.empty())
        return std::nullopt;
    const auto strongest =
        std::ranges::max_element(multipliers_, {}, [](double each) { return std::abs(each); });
    return fmt::format(
        "at {} the step fell to nothing, with the multiplier of {} at {:.6g}: it becomes singular there, or "
        "the solution blows up; check the model, or end the run before it",
        time_text(*model_, t),
        model_->constraint_name(static_cast<std::size_t>(strongest - multipliers_.begin())), *strongest);
}

} // namespace stepwell::engine
