// What update lines do, found by trying them.
#pragma once

#include "model/method/update.hpp"

#include <functional>

namespace stepwell::model {

struct UpdateTraits {
    double order = 0;               ///< observed; 0 if the error doesn't fall with the step
    double order_with_velocity = 0; ///< when the force reads it
    bool symplectic = false;        ///< when it doesn't
    bool reversible = false;        ///< likewise
};

/// On nonlinear problems in which the time appears, as a wrong method can show its full order on others.
UpdateTraits measure(const Update& update, std::span<const double> parameters);
/// The whole number that an observed order stands for.
int whole_order(double observed);
/// See Update::shortens. It holds for other values of the parameters too.
bool can_shorten(const Update& update, std::span<const double> parameters);

detail::Table table_of(const Update& update, const UpdateTraits& traits);

/// A state is [positions | velocities | first-order].
struct TrialSystem {
    std::size_t size = 0;
    std::size_t positions = 0;
    std::function<void(double t, const std::vector<double>& y, std::vector<double>& rates)> rates;
};

/// Takes the state one step on.
using TrialStep = std::function<void(std::vector<double>& y)>;

/// Steps from `t`. What is kept gets its first values from the first state.
TrialStep steps_of(const Update& update, std::span<const double> parameters, const TrialSystem& system,
                   double t, double h);

/// The columns of the matrix by which one step of a linear system multiplies the state and the kept values,
/// which follow it.
std::vector<std::vector<double>> step_matrix(const Update& update, std::span<const double> parameters,
                                             const TrialSystem& system, double t, double h);

} // namespace stepwell::model
