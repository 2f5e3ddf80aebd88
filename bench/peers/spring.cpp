#include "peers/spring.hpp"

#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>

#include <cstddef>

namespace stepwell::bench {

namespace {

void step_spring(Spring& spring, float stiffness, float t, float dt) {
    const auto system = [stiffness](const Spring& y, Spring& rate, float) {
        rate = {y[1], (-stiffness * y[0]) - (spring_damping * y[1])};
    };
    boost::numeric::odeint::runge_kutta4<Spring, float>().do_step(system, spring, t, dt);
}

} // namespace

[[gnu::flatten]] void odeint_rk4_spring_by_spring(std::span<Spring> springs, std::span<const float> stiffness,
                                                  float dt, int steps) {
    for (std::size_t i = 0; i < springs.size(); ++i) {
        Spring y = springs[i];
        for (int n = 0; n < steps; ++n)
            step_spring(y, stiffness[i], static_cast<float>(n) * dt, dt);
        springs[i] = y;
    }
}

[[gnu::flatten]] void odeint_rk4_time_outermost(std::span<Spring> springs, std::span<const float> stiffness,
                                                float dt, int steps) {
    for (int n = 0; n < steps; ++n)
        for (std::size_t i = 0; i < springs.size(); ++i)
            step_spring(springs[i], stiffness[i], static_cast<float>(n) * dt, dt);
}

} // namespace stepwell::bench
