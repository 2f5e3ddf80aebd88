// Bodies that bounce, slide and come to rest, with no impact missed however long the step.
//
// `advance` moves one body by one tick, for a game loop. `contact` is a handler for `integrate`.
#pragma once

#include <stepwell/contact/handled.hpp>
#include <stepwell/contact/one_body.hpp>
#include <stepwell/integrate.hpp>

#include <concepts>
#include <span>
#include <type_traits>

namespace stepwell {

namespace detail::contact {

struct IgnoreImpacts {
    void operator()(const auto& /*impact*/) const {}
};

/// The index of the first obstacle with a value that is out of range.
template <Vector V>
std::size_t first_unusable(std::span<const Obstacle<V>> obstacles, ScalarOf<V> radius) {
    for (std::size_t i = 0; i < obstacles.size(); ++i) {
        if (!usable(obstacles[i].material) || !usable(obstacles[i].detail_surface, radius)) {
            return i;
        }
    }
    return no_index;
}

} // namespace detail::contact

/// `step` for a ball of `radius` (0 for a point) among obstacles, without allocating. The position, the
/// velocity and the obstacles may change freely between ticks; a body found inside an obstacle is moved out.
/// `on_impact` sees each `Impact<V>` in order.
template <detail::AnyMethod M, class F, detail::contact::Vector V,
          std::invocable<const Impact<V>&> OnImpact = detail::contact::IgnoreImpacts>
auto advance(M /*method*/, F&& acceleration, V& position, V& velocity, detail::ScalarOf<V> radius,
             std::type_identity_t<std::span<const Obstacle<V>>> obstacles, ContactState& contacts,
             detail::TickFor<V> tick, OnImpact on_impact = {}) -> BasicOutcome<detail::TimeOf<V>> {
    namespace inner = detail::contact;
    static_assert(M::velocity_table.accepts_velocity,
                  "stepwell: friction and curved surfaces make the force read the velocity, which costs this "
                  "method its order; use verlet, leapfrog or a Runge-Kutta method such as rk4");
    if constexpr (M::velocity_table.accepts_velocity && detail::usable<M, F&, V, V>()) {
        if (const std::size_t bad = inner::first_unusable(obstacles, radius); bad != detail::no_index) {
            return {.status = Status::bad_options, .t = tick.t, .index = bad};
        }
        if (tick.dt <= 0) {
            return {.status = tick.dt == 0 ? Status::ok : Status::bad_options, .t = tick.t};
        }
        using System = detail::SystemOf<F&, V, V>;
        using Model = inner::OneBody<V, System, OnImpact>;
        using Y = typename Model::Y;
        inner::OneBodyStorage<V> storage{{obstacles, radius, contacts}};
        const inner::Instant pace{.step = static_cast<double>(tick.dt),
                                  .flight = inner::flight_of(M::table),
                                  .spatial = inner::width_of<V> == 3};
        const Y start{position, velocity};
        Y atol = start;
        detail::fill(atol, Options{}.atol);
        detail::Driver<decltype(detail::make_stepper<M, Model, Y>()), Model, false> driver(
            detail::make_stepper<M, Model, Y>(), Model(System{{}, acceleration}, storage, pace, on_impact),
            start,
            {.from = tick.t, .to = tick.t + tick.dt, .step = tick.dt, .fixed = true, .max_steps = 100'000},
            atol);
        driver.start();
        driver.step();
        detail::copy_scalars(position, driver.state().first);
        detail::copy_scalars(velocity, driver.state().second);
        contacts = storage.nearby.remembered();
        return driver.outcome();
    } else {
        return {};
    }
}

} // namespace stepwell
