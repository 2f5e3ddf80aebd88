#include "peers/projectile.hpp"

#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <array>
#include <cmath>

namespace stepwell::bench {

namespace odeint = boost::numeric::odeint;

namespace {

using Shell = std::array<double, 4>; ///< x, y, x', y'

constexpr auto shell_system = [](const Shell& y, Shell& rate, double) {
    const double drag = 0.01 * std::sqrt((y[2] * y[2]) + (y[3] * y[3]));
    rate = {y[2], y[3], -drag * y[2], -9.81 - (drag * y[3])};
};

Shell launch(double angle) {
    return {0, 0, 25 * std::cos(angle), 25 * std::sin(angle)};
}

/// To near rounding, as Stepwell locates its events.
Landing bisect_landing(double above, double below, const auto& state_at) {
    while (below - above > 1e-14 * below) {
        const double middle = (above + below) / 2;
        (state_at(middle)[1] > 0 ? above : below) = middle;
    }
    return {.t = below, .range = state_at(below)[0]};
}

} // namespace

[[gnu::flatten]] Landing odeint_dopri5_landing(double angle, double rtol, double atol) {
    auto stepper = odeint::make_dense_output(atol, rtol, odeint::runge_kutta_dopri5<Shell>());
    stepper.initialize(launch(angle), 0.0, 0.01);
    do {
        stepper.do_step(shell_system);
    } while (stepper.current_state()[1] > 0);
    return bisect_landing(stepper.previous_time(), stepper.current_time(), [&](double t) {
        Shell y{};
        stepper.calc_state(t, y);
        return y;
    });
}

[[gnu::flatten]] Landing odeint_rk4_landing(double angle, double dt) {
    odeint::runge_kutta4<Shell> stepper;
    Shell before{};
    Shell after = launch(angle);
    int steps = 0;
    do {
        before = after;
        stepper.do_step(shell_system, before, steps++ * dt, after, dt);
    } while (after[1] > 0);
    const double start = (steps - 1) * dt;
    return bisect_landing(start, steps * dt, [&](double t) {
        const double s = (t - start) / dt;
        std::array<double, 2> r{};
        for (std::size_t i = 0; i < r.size(); ++i) {
            const double rise = after[i] - before[i];
            const double bend =
                ((1 - s) * ((dt * before[i + 2]) - rise)) + (s * (rise - (dt * after[i + 2])));
            r[i] = before[i] + (s * (rise + ((1 - s) * bend)));
        }
        return r;
    });
}

} // namespace stepwell::bench
