// The textbook methods.
#pragma once

#include <stepwell/methods/table.hpp>

namespace stepwell {
namespace detail {

inline constexpr Table euler_table{.order = 1, .stages = 1, .b = {1}};

inline constexpr Table midpoint_table{
    .order = 2, .stages = 2, .c = {0, 0.5_w}, .a = {{{}, {0.5_w}}}, .b = {0, 1}};

inline constexpr Table heun_table{
    .order = 2, .stages = 2, .c = {0, 1}, .a = {{{}, {1}}}, .b = {0.5_w, 0.5_w}};

inline constexpr Table rk4_table{
    .order = 4,
    .stages = 4,
    .c = {0, 0.5_w, 0.5_w, 1},
    .a = {{{}, {0.5_w}, {0, 0.5_w}, {0, 0, 1}}},
    .b = {1.0_w / 6.0_w, 1.0_w / 3.0_w, 1.0_w / 3.0_w, 1.0_w / 6.0_w},
};

// v1 = v + h a(t, x, v), x1 = x + h v1.
inline constexpr Table semi_implicit_euler_table{
    .family = Family::splitting, .order = 1, .stages = 1, .kick = {1}, .drift = {1}};

// x1 = x + h v + h^2 a0 / 2, v1 = v + h (a0 + a1) / 2.
inline constexpr Table verlet_table{
    .family = Family::nystrom,
    .order = 2,
    .stages = 2,
    .last_is_first = true,
    .c = {0, 1},
    .a = {{{}, {0.5_w}}},
    .b = {0.5_w},
    .b_velocity = {0.5_w, 0.5_w},
};

// With drag the textbook form falls to order 1. This one gives a1 the predicted velocity v + h a0.
inline constexpr Table verlet_velocity_table{
    .family = Family::nystrom,
    .order = 2,
    .stages = 2,
    .c = {0, 1},
    .a = {{{}, {0.5_w}}},
    .b = {0.5_w},
    .a_velocity = {{{}, {1}}},
    .b_velocity = {0.5_w, 0.5_w},
};

// Drift, kick, drift.
inline constexpr Table leapfrog_table{
    .family = Family::splitting, .order = 2, .stages = 2, .kick = {0, 1}, .drift = {0.5_w, 0.5_w}};

// The same, with the kick as a midpoint step in the velocity.
inline constexpr Table leapfrog_velocity_table{
    .family = Family::nystrom,
    .order = 2,
    .stages = 2,
    .c = {0.5_w, 0.5_w},
    .b = {0, 0.5_w},
    .a_velocity = {{{}, {0.5_w}}},
    .b_velocity = {0, 1},
};

} // namespace detail

inline constexpr detail::Method<detail::euler_table> euler;
inline constexpr detail::Method<detail::semi_implicit_euler_table> semi_implicit_euler;
inline constexpr detail::Method<detail::verlet_table, detail::verlet_velocity_table> verlet;
inline constexpr detail::Method<detail::leapfrog_table, detail::leapfrog_velocity_table> leapfrog;
inline constexpr detail::Method<detail::midpoint_table> midpoint;
inline constexpr detail::Method<detail::heun_table> heun;
inline constexpr detail::Method<detail::rk4_table> rk4;

} // namespace stepwell
