// Kepler orbits in the plane with mu = 1, and Boost.odeint on them.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace stepwell::bench {

using Orbit = std::array<double, 4>; ///< x, y, x', y'

/// At pericentre, with semi-major axis 1 and so period 2 pi.
inline Orbit orbit_start(double eccentricity) {
    return {1 - eccentricity, 0, 0, std::sqrt((1 + eccentricity) / (1 - eccentricity))};
}

/// Two or more orbits, with eccentricities evenly spaced from 0 to `largest`.
inline std::vector<Orbit> orbit_starts(std::size_t count, double largest) {
    std::vector<Orbit> orbits(count);
    for (std::size_t i = 0; i < count; ++i)
        orbits[i] = orbit_start(largest * static_cast<double>(i) / static_cast<double>(count - 1));
    return orbits;
}

inline std::vector<double> flat(std::span<const Orbit> orbits) {
    std::vector<double> values;
    values.reserve(4 * orbits.size());
    for (const Orbit& orbit : orbits)
        values.insert(values.end(), orbit.begin(), orbit.end());
    return values;
}

/// runge_kutta4 as people usually call it: every step of one orbit, then the next orbit.
void odeint_rk4_orbit_by_orbit(std::span<Orbit> orbits, double dt, int steps);
/// runge_kutta4 at its best: with the time loop outermost, the compiler can vectorise across orbits.
void odeint_rk4_time_outermost(std::span<Orbit> orbits, double dt, int steps);
/// RK4 with the arithmetic of kepler.toml: one division for each force, compensated sums and nothing fused.
void rk4_by_hand(Orbit& orbit, double dt, int steps);
/// The same in SIMD lanes, for a multiple of 32 orbits.
void rk4_by_hand(std::span<Orbit> orbits, double dt, int steps);
/// velocity_verlet, which keeps its last acceleration between steps.
void odeint_verlet(Orbit& orbit, double dt, int steps);
/// The same two methods on Eigen's vectors, with the force written in Eigen's terms.
void odeint_rk4_on_eigen(Orbit& orbit, double dt, int steps);
void odeint_verlet_on_eigen(Orbit& orbit, double dt, int steps);
/// Controlled runge_kutta_fehlberg78 from t = 0, with both tolerances at `tolerance`.
void odeint_fehlberg78_orbits(std::span<Orbit> orbits, double to, double tolerance);

} // namespace stepwell::bench
