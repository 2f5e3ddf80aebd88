// Eigenvalues tell what a step does to an error in the end. A flow can magnify it vastly on the way. This
// finds that by stepping the linearised model, so it needs no grid, and no idea of what the flow is.
#pragma once

#include "analysis/stability/sparse_matrix.hpp"
#include "model/method/trials.hpp"

#include <map>
#include <optional>

namespace stepwell::analysis {

/// Noise in a part of a model, as the true motion carries it and as a method does.
class Transients {
public:
    /// Makes the steps of a given length.
    using Stepper = std::function<model::TrialStep(const model::TrialSystem&, double h)>;

    struct Limit {
        double step = 0;
        double margin = 0; ///< the share by which it was lowered
        std::size_t scalar = 0;
    };

    /// Among some scalars, which are in order.
    Transients(const model::Model& model, const SparseMatrix& jacobian, std::vector<std::size_t> scalars,
               double speed, double t);
    [[nodiscard]] double speed() const { return speed_; }
    [[nodiscard]] double time() const { return t_; }

    /// If errors grow far more at `step` than in truth: a step at which they don't.
    std::optional<Limit> limit_below(double step, const Stepper& stepper);

private:
    using Values = std::vector<double>;

    [[nodiscard]] model::TrialSystem system() const;
    /// The root mean square of each field.
    [[nodiscard]] Values sizes_of(const Values& error) const;
    /// The greatest sizes in the true motion up to a time. Nothing if that is too far to follow.
    std::optional<Values> true_sizes(double t);
    /// `too_large(a field's size over the true one, the true growth in the later half of the time)`
    std::optional<Limit> first_excess(double step, const Stepper& stepper,
                                      const std::function<bool(double, double)>& too_large);

    double t_ = 0;
    double speed_ = 0;
    SparseMatrix jacobian_{0, {}};
    std::size_t positions_ = 0;
    std::size_t steps_ = 0; ///< of a trial
    /// A field is the scalars of one indexed state, which share a unit, or all those without indices.
    std::vector<std::size_t> field_of_;
    std::vector<std::vector<std::size_t>> fields_; ///< as the model numbers their scalars
    Values noise_;

    double true_step_ = 0;
    Values true_error_;
    std::vector<Values> true_sizes_; ///< after each of its steps so far
};

/// Takes the Jacobian at a point of the path, and keeps each field's fastest part that could carry errors.
void add_transients(std::map<std::size_t, Transients>& fastest, const model::Model& model,
                    const SparseMatrix& jacobian, double t);

/// Steps that multiply by a polynomial in h times the Jacobian.
model::TrialStep polynomial_step(std::vector<double> series, const model::TrialSystem& system, double h);

} // namespace stepwell::analysis
