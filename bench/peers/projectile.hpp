// The projectile of bench/scenarios/shell.toml, to its landing, with Boost.odeint.
#pragma once

namespace stepwell::bench {

struct Landing {
    double t = 0;
    double range = 0;
};

/// dopri5 with dense output, then bisection of the step that went underground.
Landing odeint_dopri5_landing(double angle, double rtol, double atol);
/// The same with runge_kutta4 at a fixed step, and a cubic through the last step's ends.
Landing odeint_rk4_landing(double angle, double dt);

} // namespace stepwell::bench
