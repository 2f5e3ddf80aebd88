// One rigid body, as a motion to split and as rates, and the caller's quaternions.
#pragma once

#include <stepwell/constraint/rotation.hpp>
#include <stepwell/constraint/splitting.hpp>

#include <tuple>
#include <type_traits>

namespace stepwell::detail::constraint {

/// w, x, y and z are members, as in glm, or functions that give references, as in Eigen.
template <class Q>
concept AnyQuaternion =
    requires(Q q) { q.w = q.x = q.y = q.z; } || requires(Q q) { q.w() = q.x() = q.y() = q.z(); };

template <AnyQuaternion Q>
auto parts_of(Q& q) {
    if constexpr (requires { q.w(); })
        return std::tie(q.w(), q.x(), q.y(), q.z());
    else
        return std::tie(q.w, q.x, q.y, q.z);
}

template <AnyQuaternion Q>
Quaternion quaternion_of(Q q) {
    const auto [w, x, y, z] = constraint::parts_of(q);
    return {w, {x, y, z}};
}

template <AnyQuaternion Q>
void assign(Q& q, Quaternion value) {
    using Real = std::remove_reference_t<std::tuple_element_t<0, decltype(constraint::parts_of(q))>>;
    const auto v = contact::converted<Real>(value.v);
    constraint::parts_of(q) = std::tuple{static_cast<Real>(value.w), v.x, v.y, v.z};
}

template <std::invocable<double, const Spin&> Torque, bool ReadsVelocity>
struct RigidBody {
    const Torque& torque;
    Vector3 inertia;
    Spin spin;
    Vector3 acceleration{};

    static bool reads_velocity() { return ReadsVelocity; }
    void evaluate(double t) { evaluate_ahead(t, 0); }
    void evaluate_ahead(double t, double h) {
        acceleration = over(torque(t, Spin{spin.q, spin.omega + (h * acceleration)}), inertia);
    }
    void kick(double h) { spin.omega = spin.omega + (h * acceleration); }
    bool drift(double h, double /*end*/) {
        spin = tumble(spin, inertia, h);
        return true;
    }

    /// q' = q omega / 2, and Euler's equations.
    [[nodiscard]] std::array<double, 7> rates(double t, std::array<double, 7> y) const {
        const Spin at = Spin::read(y.data(), &y[4]);
        const Vector3 moment =
            torque(t, Spin{normalised(at.q), at.omega}) - cross(at.omega, times(inertia, at.omega));
        Spin{at.q * Quaternion{0, 0.5 * at.omega}, over(moment, inertia)}.write(y.data(), &y[4]);
        return y;
    }
};

} // namespace stepwell::detail::constraint
