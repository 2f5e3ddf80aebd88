// The projectile of bench/scenarios/shell.toml, to its landing: with Boost.odeint, and by hand.
#pragma once

#include <span>

namespace stepwell::bench {

struct Landing {
    double t = 0;
    double range = 0;
};

/// dopri5 with dense output, then bisection of the step that went underground.
Landing odeint_dopri5_landing(double angle, double rtol, double atol);
/// The same with runge_kutta4 at a fixed step, and a cubic through the last step's ends.
Landing odeint_rk4_landing(double angle, double dt);

/// The ceiling: dopri5 on four registers of neighbours, which looks only at the sign at each step's end. The
/// count is a multiple of 32.
void ranges_by_hand(std::span<const double> angles, double rtol, double atol, std::span<double> ranges);

} // namespace stepwell::bench
