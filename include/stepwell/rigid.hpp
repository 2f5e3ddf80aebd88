// One step of a rigid body's rotation, on the caller's own quaternion.
#pragma once

#include <stepwell/constraint/rigid_body.hpp>
#include <stepwell/contact/precise.hpp>
#include <stepwell/step.hpp>

namespace stepwell {

/// Steps the orientation `q` and the angular velocity under `torque(t, q)` or `torque(t, q, velocity)`. Both
/// vectors are in the body's frame, whose principal moments are `inertia`. `q` stays a unit quaternion, and
/// with a symplectic method a free body keeps its angular momentum.
template <detail::AnyMethod M, class F, detail::constraint::AnyQuaternion Q, detail::contact::Vector V>
    requires(detail::contact::width_of<V> == 3)
void spin(M /*method*/, F&& torque, Q& q, V& velocity, const std::type_identity_t<V>& inertia, Tick tick) {
    namespace inner = detail::constraint;
    using detail::contact::as_vector;
    constexpr bool reads_velocity = !std::invocable<F&, double, const Q&>;
    constexpr const detail::Table* table = inner::splitting_of(M::table);
    static_assert(!M::implicit && (table != nullptr || !M::second_order_only),
                  "stepwell: a rigid body takes a symplectic or an explicit Runge-Kutta method");
    static_assert(
        M::velocity_table.accepts_velocity || !reads_velocity,
        "stepwell: this method loses its order when the torque reads the velocity; use verlet or rk4");
    const auto widened = [](const V& vector) {
        return detail::contact::converted<double>(detail::contact::to_triple(vector));
    };
    const auto torque_at = [&](double t, const inner::Spin& at) {
        Q turned = q;
        inner::assign(turned, at.q);
        if constexpr (reads_velocity)
            return widened(torque(t, turned, as_vector<V>(at.omega)));
        else
            return widened(torque(t, turned));
    };
    detail::check_tick(tick);
    inner::RigidBody<decltype(torque_at), reads_velocity> body{
        torque_at, widened(inertia), {inner::normalised(inner::quaternion_of(q)), widened(velocity)}};
    if constexpr (table != nullptr) {
        inner::split_step(*table, body, tick.t, tick.dt, tick.t + tick.dt, false);
    } else {
        std::array<double, 7> y{};
        body.spin.write(y.data(), &y[4]);
        step(M{}, [&](double t, const std::array<double, 7>& at) { return body.rates(t, at); }, y, tick);
        body.spin = inner::Spin::read(y.data(), &y[4]);
    }
    inner::assign(q, inner::normalised(body.spin.q));
    velocity = as_vector<V>(body.spin.omega);
}

} // namespace stepwell
