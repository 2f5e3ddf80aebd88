// What one step of a method does to a linear system, found by taking that step.
#pragma once

#include "analysis/stability/modes.hpp"

#include <map>
#include <vector>

namespace stepwell::analysis {

struct StepLimit {
    double step = 0;        ///< 0: never stable; infinite: no limit
    std::size_t scalar = 0; ///< the integrated scalar that sets it
};

class StepMap {
public:
    /// Update lines may read the scenario's `parameters`.
    explicit StepMap(const MethodInfo& method, std::vector<double> parameters = {});

    /// The least step at which a mode of the block grows. One of `ceiling` or more may be given as infinite.
    [[nodiscard]] StepLimit limit(const CoupledBlock& block, double ceiling);
    /// The steps themselves, from time `t`, of an explicit method.
    [[nodiscard]] Transients::Stepper stepper(double t) const;

private:
    /// These give the limit as a multiple of 1 / |rate|.
    [[nodiscard]] double explicit_reach(const Mode& mode, double ceiling) const;
    double implicit_reach(const Mode& mode);
    [[nodiscard]] double oscillator_reach() const;

    [[nodiscard]] StepLimit limit_by_matrices(const CoupledBlock& block, double ceiling) const;

    const MethodInfo* method_;
    std::vector<double> parameters_;
    std::vector<double> series_; ///< of R(z), where a step multiplies y by R(h k) if y' = k y
    double undamped_reach_ = 0;
    std::map<long, double> implicit_reaches_; ///< by direction in the complex plane
};

/// Steps of a built-in method for accelerations. One that can't take damping leaves the state as it is.
model::TrialStep second_order_step(const MethodInfo& wanted, const model::TrialSystem& system, double h);

/// For a method that treats positions and velocities differently, on a block that isn't plain oscillators:
/// from the eigenvalues of its whole one-step matrix.
StepLimit coupled_limit(const MethodInfo& method, std::span<const double> parameters,
                        const CoupledBlock& block, double ceiling);

/// Narrows down where `unstable` turns true.
double bisect_limit(double stable, double beyond, std::predicate<double> auto unstable) {
    while (beyond - stable > 1e-10 * beyond) {
        const double middle = (stable + beyond) / 2;
        (unstable(middle) ? beyond : stable) = middle;
    }
    return (stable + beyond) / 2;
}

} // namespace stepwell::analysis
