// Unit quaternions, and the free motion of a rigid body. Only + - * / and sqrt, for the same bits everywhere.
#pragma once

#include <stepwell/contact/triple.hpp>

#include <array>
#include <cmath>
#include <cstddef>

namespace stepwell::detail::constraint {

using Vector3 = contact::Triple<double>;

constexpr Vector3 cross(Vector3 a, Vector3 b) {
    return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}
constexpr Vector3 times(Vector3 a, Vector3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
constexpr Vector3 over(Vector3 a, Vector3 b) {
    return {a.x / b.x, a.y / b.y, a.z / b.z};
}
constexpr Vector3 along_axis(std::size_t axis, double size) {
    return {axis == 0 ? size : 0, axis == 1 ? size : 0, axis == 2 ? size : 0};
}

struct Quaternion {
    double w = 1;
    Vector3 v;

    friend constexpr Quaternion operator*(Quaternion a, Quaternion b) {
        return {(a.w * b.w) - dot(a.v, b.v), (a.w * b.v) + (b.w * a.v) + cross(a.v, b.v)};
    }
};

inline Quaternion normalised(Quaternion q) {
    const double size = std::sqrt((q.w * q.w) + dot(q.v, q.v));
    return {q.w / size, q.v / size};
}

/// From the world's frame to the body's.
constexpr Vector3 unrotate(Quaternion q, Vector3 vector) {
    const Vector3 twice = 2.0 * cross(vector, q.v);
    return vector + ((q.w * twice) + cross(twice, q.v));
}

/// A rotation about `angle`, by its length: Cayley's form, with a series for tan(angle / 4). A large angle is
/// halved until that is good to rounding.
inline Quaternion rotation(Vector3 angle) {
    int halvings = 0;
    for (; dot(angle, angle) > 1.0 / 1024 && halvings < 60; ++halvings)
        angle = 0.5 * angle;
    const double square = dot(angle, angle) / 16;
    const Vector3 u = ((1 + (square * ((1.0 / 3) + (square * (2.0 / 15))))) / 4) * angle;
    const double size = 1 + dot(u, u);
    Quaternion q{(2 - size) / size, (2 / size) * u};
    for (; halvings > 0; --halvings)
        q = normalised(q * q);
    return q;
}

/// An orientation and the angular velocity in the body's frame.
struct Spin {
    Quaternion q;
    Vector3 omega;

    static Spin read(const double* turn, const double* rate) {
        return {{turn[0], {turn[1], turn[2], turn[3]}}, {rate[0], rate[1], rate[2]}};
    }
    void write(double* turn, double* rate) const {
        for (const double part : {q.w, q.v.x, q.v.y, q.v.z})
            *turn++ = part;
        for (const double part : {omega.x, omega.y, omega.z})
            *rate++ = part;
    }
};

/// A symmetric, symplectic step of second order with no torque. The energy is split as
/// |L|^2 / 2 I + sum L_i^2 (1 / I_i - 1 / I) / 2 with the middle moment I, and each term's flow is a rotation
/// that keeps the angular momentum. A symmetric top has only two terms, which commute.
/// McLachlan, Explicit Lie-Poisson integration and the Euler equations, Phys. Rev. Lett. 71 (1993) 3043.
inline Spin tumble(Spin spin, Vector3 inertia, double h) {
    const std::array moments{inertia.x, inertia.y, inertia.z};
    std::size_t middle = 0;
    while (middle < 2 &&
           (moments[middle] - moments[middle + 1]) * (moments[middle] - moments[(middle + 2) % 3]) > 0)
        ++middle;
    Vector3 momentum = times(inertia, spin.omega);
    const auto turn = [&](std::size_t axis, double time) {
        const double rate = (1 / moments[axis]) - (1 / moments[middle]);
        const Quaternion by = rotation(times(along_axis(axis, time * rate), momentum));
        spin.q = spin.q * by;
        momentum = unrotate(by, momentum);
    };
    turn((middle + 1) % 3, h / 2);
    turn((middle + 2) % 3, h);
    turn((middle + 1) % 3, h / 2);
    return {normalised(spin.q * rotation((h / moments[middle]) * momentum)), over(momentum, inertia)};
}

} // namespace stepwell::detail::constraint
