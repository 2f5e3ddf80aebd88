// Row 1: one Kepler orbit on each kind of vector.
#include "harness/harness.hpp"
#include "peers/kepler.hpp"

#include <stepwell/integrate.hpp>

#include <Eigen/Core>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

namespace stepwell::bench {
namespace {

constexpr int orbit_steps = 20'000;
constexpr double orbit_dt = 1e-3;
using Pair = std::array<double, 2>;

constexpr auto array_gravity = [](double /*t*/, const Pair& r) {
    const double r2 = (r[0] * r[0]) + (r[1] * r[1]);
    const double pull = -1 / (r2 * std::sqrt(r2));
    return Pair{pull * r[0], pull * r[1]};
};

constexpr auto glm_gravity = [](double /*t*/, glm::dvec2 r) {
    const double r2 = glm::dot(r, r);
    return -1 / (r2 * std::sqrt(r2)) * r;
};

constexpr auto eigen_gravity = [](double /*t*/, const Eigen::Vector2d& r) -> Eigen::Vector2d {
    const double r2 = r.squaredNorm();
    return -1 / (r2 * std::sqrt(r2)) * r;
};

template <class Vector, class Method, class Force>
[[gnu::noinline]] Orbit loop_of_step(Method method, Force force, const Orbit& start) {
    Vector r{start[0], start[1]};
    Vector v{start[2], start[3]};
    for (int n = 0; n < orbit_steps; ++n)
        stepwell::step(method, force, r, v, {n * orbit_dt, orbit_dt});
    return {r[0], r[1], v[0], v[1]};
}

template <class Method>
[[gnu::noinline]] Orbit by_integrate(Method method, const Orbit& start) {
    Pair r{start[0], start[1]};
    Pair v{start[2], start[3]};
    require_success(
        stepwell::integrate(method, array_gravity, r, v, {.to = orbit_steps * orbit_dt, .step = orbit_dt}));
    return {r[0], r[1], v[0], v[1]};
}

/// A number, and what its sums still owe it (Kahan 1965).
struct Carried {
    double value;
    double owed = 0;

    void add(double change) {
        const double due = change + owed;
        const double total = value + due;
        owed = due - (total - value);
        value = total;
    }
};

/// The ceiling for `integrate`: Verlet with the same compensated sums, and no checks.
Orbit verlet_by_hand(const Orbit& start) {
    constexpr double h = orbit_dt;
    Carried x{start[0]};
    Carried y{start[1]};
    Carried u{start[2]};
    Carried v{start[3]};
    Pair a = array_gravity(0, {x.value, y.value});
    for (int n = 0; n < orbit_steps; ++n) {
        x.add(h * (u.value + (h / 2 * a[0])));
        y.add(h * (v.value + (h / 2 * a[1])));
        const Pair before = std::exchange(a, array_gravity(0, {x.value, y.value}));
        u.add(h / 2 * (before[0] + a[0]));
        v.add(h / 2 * (before[1] + a[1]));
    }
    return {x.value, y.value, u.value, v.value};
}

using OrbitPeer = void (*)(Orbit&, double dt, int steps);

template <class Method>
void race_one_orbit(const std::string& name, Method method, OrbitPeer on_array, OrbitPeer on_eigen) {
    Orbit start = orbit_start(0.5);
    keep(start);
    std::array<Orbit, 6> ends{};
    const auto times =
        race({{"`std::array`", [&] { ends[0] = loop_of_step<Pair>(method, array_gravity, start); }},
              {"glm", [&] { ends[1] = loop_of_step<glm::dvec2>(method, glm_gravity, start); }},
              {"Eigen", [&] { ends[2] = loop_of_step<Eigen::Vector2d>(method, eigen_gravity, start); }},
              {"`integrate`", [&] { ends[3] = by_integrate(method, start); }},
              {"odeint on `std::array`", [&] { on_array(ends[4] = start, orbit_dt, orbit_steps); }},
              {"odeint on Eigen", [&] { on_eigen(ends[5] = start, orbit_dt, orbit_steps); }}},
             orbit_steps);
    for (const Orbit& end : ends)
        require_agreement(name, end, ends[4], 1e-10);
    const std::string work = "One Kepler orbit, a step of " + name;
    report_ratio(work, times[0], times[4], 0.95);
    report_ratio(work, times[1], times[4], 0.95);
    report_ratio(work, times[2], times[4], 0.95);
    report_ratio(work, times[2], times[5], 0);
    report_ratio(work, times[3], times[4], 0.9);
}

void one_orbit() {
    const auto rk4_on_array = [](Orbit& orbit, double dt, int steps) {
        odeint_rk4_orbit_by_orbit({&orbit, 1}, dt, steps);
    };
    race_one_orbit("RK4", rk4, rk4_on_array, odeint_rk4_on_eigen);
    race_one_orbit("Verlet", verlet, odeint_verlet, odeint_verlet_on_eigen);

    Orbit start = orbit_start(0.5);
    keep(start);
    std::array<Orbit, 2> ends{};
    const auto times = race({{"`integrate`", [&] { ends[0] = by_integrate(verlet, start); }},
                             {"hand-written, compensated",
                              [&] { ends[1] = detail::flattened([&] { return verlet_by_hand(start); }); }}},
                            orbit_steps, 2);
    require_agreement("the ceiling", ends[0], ends[1], 1e-10);
    report_ratio("One Kepler orbit, a step of Verlet", times[0], times[1], 0);
}

const Row row_1{"1", one_orbit};

} // namespace
} // namespace stepwell::bench
