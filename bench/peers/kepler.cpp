#include "peers/kepler.hpp"

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <boost/numeric/odeint/stepper/velocity_verlet.hpp>

#include <functional>
#include <utility>

namespace stepwell::bench {

namespace odeint = boost::numeric::odeint;

namespace {

double kepler_pull(double x, double y) {
    const double r2 = (x * x) + (y * y);
    return -1 / (r2 * std::sqrt(r2));
}

constexpr auto kepler_system = [](const Orbit& y, Orbit& rate, double) {
    const double pull = kepler_pull(y[0], y[1]);
    rate = {y[2], y[3], pull * y[0], pull * y[1]};
};

} // namespace

[[gnu::flatten]] void odeint_rk4_orbit_by_orbit(std::span<Orbit> orbits, double dt, int steps) {
    for (Orbit& orbit : orbits) {
        odeint::runge_kutta4<Orbit> stepper;
        Orbit y = orbit;
        for (int n = 0; n < steps; ++n)
            stepper.do_step(kepler_system, y, n * dt, dt);
        orbit = y;
    }
}

[[gnu::flatten]] void odeint_rk4_time_outermost(std::span<Orbit> orbits, double dt, int steps) {
    for (int n = 0; n < steps; ++n)
        for (Orbit& orbit : orbits)
            odeint::runge_kutta4<Orbit>().do_step(kepler_system, orbit, n * dt, dt);
}

[[gnu::flatten]] void odeint_verlet(Orbit& orbit, double dt, int steps) {
    using Pair = std::array<double, 2>;
    const auto gravity = [](const Pair& r, const Pair&, Pair& a, double) {
        const double pull = kepler_pull(r[0], r[1]);
        a = {pull * r[0], pull * r[1]};
    };
    odeint::velocity_verlet<Pair> stepper;
    std::pair<Pair, Pair> y{{orbit[0], orbit[1]}, {orbit[2], orbit[3]}};
    for (int n = 0; n < steps; ++n)
        stepper.do_step(gravity, y, n * dt, dt);
    orbit = {y.first[0], y.first[1], y.second[0], y.second[1]};
}

[[gnu::flatten]] void odeint_fehlberg78_orbits(std::span<Orbit> orbits, double to, double tolerance) {
    for (Orbit& orbit : orbits) {
        odeint::integrate_adaptive(
            odeint::make_controlled<odeint::runge_kutta_fehlberg78<Orbit>>(tolerance, tolerance),
            kepler_system, orbit, 0.0, to, 0.01);
    }
}

} // namespace stepwell::bench
