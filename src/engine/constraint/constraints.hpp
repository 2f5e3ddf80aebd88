// One run's constraints, orientations and algebraic states. They are solved in double at any precision.
#pragma once

#include "engine/constraint/algebraic.hpp"
#include "engine/constraint/programs.hpp"
#include "engine/native/function.hpp"

#include <string>

namespace stepwell::engine {

class Constraints {
public:
    using Vector = std::vector<double>;
    using Gradients = detail::constraint::Gradients;

    /// Of a state to adopt. Whatever contacts have done, or XPBD has left, is not the user's mistake.
    enum class Origin : std::uint8_t { start, event, contact, xpbd };

    Constraints() = default;
    Constraints(const model::Model& model, const ConstraintPrograms& programs,
                std::span<const double> parameters, Algebraic algebraic);

    explicit operator bool() const { return model_ != nullptr; }
    void set_held(const auto& values) {
        held_.assign(values.begin(), values.end());
        publish();
    }

    /// Puts right a start, or the state after an event, that is off by under a millionth. Otherwise says what
    /// is off. After an event, a velocity that is off is an impulse.
    std::optional<std::string> adopt(const FreeEquations& equations, double t, Vector& y, Origin origin);
    /// Before the trials from a point on the constraints.
    void begin_step(double t, const Vector& y);
    /// The rates of all but the positions; NaN if there are none.
    void forces(const FreeEquations& equations, double t, Vector y, Vector& out);
    /// The same with no constraint forces.
    void unconstrained_forces(const FreeEquations& equations, double t, Vector y, Vector& out);
    /// Leaves of each orientation's rates only the torque over the inertia.
    void remove_free_rotation(const Vector& y, Vector& rates) const;
    /// Makes a further push obey the constraints where `forces` was last called, and adds to the multipliers.
    void spread(Vector& change);
    /// After `forces`.
    [[nodiscard]] std::span<const double> multipliers() const { return multipliers_; }
    /// Onto the constraints, after a step that doesn't keep them.
    bool project(const FreeEquations& equations, double t, Vector& y);
    bool solve_algebraic(const FreeEquations& equations, double t, Vector& y);

    /// Takes note of the residuals last computed, or of those at this point.
    void note_violation();
    void note_violation(double t, const Vector& y);
    [[nodiscard]] double worst_violation() const { return worst_violation_; }
    /// The rounding error of the accelerations, after `forces`.
    [[nodiscard]] double force_noise() const { return force_noise_; }

    /// Names the manifold's culprit as the cause of this step's failure. Gives false.
    bool blame_row();
    /// What went wrong in this step, if it was the constraints. If the step fell to nothing with `scalar` at
    /// fault, one of them is taken to be singular.
    [[nodiscard]] std::optional<std::string> failure(double t, bool fixed,
                                                     std::optional<std::size_t> scalar) const;

    detail::constraint::Manifold& manifold() { return manifold_; }
    [[nodiscard]] const detail::constraint::Manifold& manifold() const { return manifold_; }
    void linearise(double t, const Vector& y, Gradients& out);
    void linearise_row(std::size_t row, double t, const Vector& y, Gradients& out);

private:
    void publish();
    bool free_forces(const FreeEquations& equations, double t, Vector& y, Vector& out);
    /// What is wrong with the masses or the index, at any state.
    [[nodiscard]] std::optional<std::string> unusable() const;
    [[nodiscard]] std::optional<std::string> what_is_off(const Vector& y, bool velocities) const;

    const model::Model* model_ = nullptr;
    const ConstraintPrograms* programs_ = nullptr;
    Vector parameters_;
    Vector held_;
    detail::constraint::Manifold manifold_;
    Algebraic algebraic_;
    std::optional<native::Function<double>> gradients_;
    std::optional<native::Function<double>> curvature_;
    std::vector<Interpreter<double>> by_row_;
    Vector values_;
    Vector scratch_;
    Vector multipliers_;
    double worst_violation_ = 0;
    double force_noise_ = 0;
    std::optional<std::size_t> failed_row_;
    std::optional<std::size_t> failed_scalar_;
};

} // namespace stepwell::engine
