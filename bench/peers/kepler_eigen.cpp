#include "peers/kepler.hpp"

#include <Eigen/Core>
#include <boost/numeric/odeint/algebra/vector_space_algebra.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/velocity_verlet.hpp>

#include <utility>

namespace stepwell::bench {

namespace odeint = boost::numeric::odeint;
using Eigen::Vector2d;
using Eigen::Vector4d;

namespace {

Vector2d eigen_pull(const Vector2d& r) {
    const double r2 = r.squaredNorm();
    return -1 / (r2 * std::sqrt(r2)) * r;
}

} // namespace

[[gnu::flatten]] void odeint_rk4_on_eigen(Orbit& orbit, double dt, int steps) {
    const auto system = [](const Vector4d& y, Vector4d& rate, double) {
        rate.head<2>() = y.tail<2>();
        rate.tail<2>() = eigen_pull(y.head<2>());
    };
    odeint::runge_kutta4<Vector4d, double, Vector4d, double, odeint::vector_space_algebra> stepper;
    Vector4d y(orbit.data());
    for (int n = 0; n < steps; ++n)
        stepper.do_step(system, y, n * dt, dt);
    orbit = {y[0], y[1], y[2], y[3]};
}

[[gnu::flatten]] void odeint_verlet_on_eigen(Orbit& orbit, double dt, int steps) {
    const auto gravity = [](const Vector2d& r, const Vector2d&, Vector2d& a, double) { a = eigen_pull(r); };
    odeint::velocity_verlet<Vector2d, Vector2d, double, Vector2d, double, double,
                            odeint::vector_space_algebra>
        stepper;
    std::pair<Vector2d, Vector2d> y{{orbit[0], orbit[1]}, {orbit[2], orbit[3]}};
    for (int n = 0; n < steps; ++n)
        stepper.do_step(gravity, y, n * dt, dt);
    orbit = {y.first[0], y.first[1], y.second[0], y.second[1]};
}

} // namespace stepwell::bench
