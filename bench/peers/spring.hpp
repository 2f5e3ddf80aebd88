// Damped springs in float, x'' = -k x - c x', each with its own k, and Boost.odeint on them.
#pragma once

#include <array>
#include <span>

namespace stepwell::bench {

using Spring = std::array<float, 2>; ///< x, x'
inline constexpr float spring_damping = 0.1F;

/// runge_kutta4 as people usually call it: every step of one spring, then the next spring.
void odeint_rk4_spring_by_spring(std::span<Spring> springs, std::span<const float> stiffness, float dt,
                                 int steps);
/// runge_kutta4 at its best: with the time loop outermost, the compiler can vectorise across springs.
void odeint_rk4_time_outermost(std::span<Spring> springs, std::span<const float> stiffness, float dt,
                               int steps);

} // namespace stepwell::bench
