// Bodies that bounce, slide and come to rest, with no impact missed however long the step.
//
// `advance` moves one body, or a range of balls, by one tick of a game loop. `contact` is a handler for
// `integrate`.
#pragma once

#include <stepwell/contact/crowd.hpp>
#include <stepwell/contact/integrate_model.hpp>
#include <stepwell/contact/one_body.hpp>
#include <stepwell/contact/rest.hpp>
#include <stepwell/contact/riding.hpp>
#include <stepwell/integrate.hpp>

#include <bit>
#include <concepts>
#include <span>
#include <type_traits>

namespace stepwell {

namespace detail::contact {

struct IgnoreImpacts {
    void operator()(const auto& /*impact*/) const {}
};

/// How a tick ends at once, if it does: for an obstacle that isn't `good`, or for its length.
template <Vector V, class Time, std::predicate<const Obstacle<V>&> Good>
BasicOutcome<Time> early_end(std::span<const Obstacle<V>> obstacles, BasicTick<Time> tick, Good good) {
    for (std::size_t i = 0; i < obstacles.size(); ++i)
        if (!good(obstacles[i]))
            return {.status = Status::bad_options, .t = tick.t, .index = i};
    if (tick.dt > 0 && detail::all_finite(tick.t + tick.dt))
        return {};
    return {.status = tick.dt == 0 ? Status::ok : Status::bad_options, .t = tick.t};
}

/// A wall that gathers speed starts a tick ahead of where its velocity took it, and so may have passed the
/// centre of a small body. This puts the centre back on its side.
template <Vector V, class S>
Triple<S> kept_ahead(Triple<S> centre, Triple<S> velocity, std::span<const Obstacle<V>> obstacles,
                     const ContactState& contacts, S step) {
    for (const Remembered& entry : contacts.detail_entries) {
        if (entry.side == 0 || entry.feature != Feature::face || entry.obstacle >= obstacles.size())
            continue;
        const Obstacle<V>& obstacle = obstacles[entry.obstacle];
        const Triple<S> pace = converted<S>(to_triple(obstacle.velocity));
        const Surface<S> surface = converted<S>(obstacle.detail_surface);
        const S height = dot(surface.normal, centre - surface.origin);
        if (!(pace == Triple<S>{}) && surface.two_sided() && height * S(entry.side) <= 0 &&
            std::abs(height) <= step * (length(pace) + length(velocity))) {
            const S skin = larger(skin_for(surface), 32 * epsilon<S> * length(centre));
            centre = centre + (((S(entry.side) * skin) - height) * surface.normal);
        }
    }
    return centre;
}

/// Takes a body along with each moving obstacle that it was on.
template <Vector V, class S, std::invocable Pull>
void carry(Rider<S>& rider, S radius, std::span<const Obstacle<V>> obstacles, const ContactState& contacts,
           Pull pull) {
    const auto carries = [&](const Remembered& entry) {
        return entry.touching() && entry.obstacle < obstacles.size() &&
               (entry.moving || !(widened(obstacles[entry.obstacle].velocity) == Triple<S>{}));
    };
    const auto follow = [&](const Remembered& entry) {
        const Obstacle<V>& obstacle = obstacles[entry.obstacle];
        const Surface<S>& surface = obstacle.detail_surface;
        return rider.follow(grown(surface, radius, skin_for(surface, rider.rounding)), S(entry.side),
                            widened(obstacle.velocity), S{obstacle.material.friction});
    };
    const auto& entries = contacts.detail_entries;
    if (std::ranges::any_of(entries, carries)) {
        rider.kick = rider.step * pull();
        rider.follow_all([&] {
            return std::ranges::count_if(entries, [&](const Remembered& entry) {
                       return carries(entry) && follow(entry);
                   }) != 0;
        });
    }
}

template <AnyMethod M, class F, Vector V, class OnImpact>
BasicOutcome<TimeOf<V>> advance_one(F& acceleration, V& position, V& velocity, ScalarOf<V> radius,
                                    std::span<const Obstacle<V>> obstacles, ContactState& contacts,
                                    BasicTick<TimeOf<V>> tick, OnImpact& on_impact) {
    const auto start = refined(position, std::bit_cast<Point>(contacts.detail_position));
    const auto speed = refined(velocity, std::bit_cast<Point>(contacts.detail_velocity));
    const auto rest = [&] {
        return rest_fingerprint<V>(acceleration, start, radius, obstacles, contacts, tick);
    };
    const bool still = speed == decltype(speed){};
    if (still && contacts.detail_rest != 0 && contacts.detail_rest == rest())
        return {.status = Status::ok, .t = tick.t + tick.dt, .steps = 1, .evaluations = 3};
    // Newton's iteration can't get more digits than the force has.
    using W = std::conditional_t<M::implicit, V, Precise<V>>;
    const bool placed = !(converted<double>(start) == std::bit_cast<Point>(contacts.detail_position));
    Rider<Wide<V>> rider{start, speed, {}, static_cast<Wide<V>>(tick.dt), epsilon<ScalarOf<V>>};
    if (!placed) {
        carry<V, Wide<V>>(rider, radius, obstacles, contacts,
                          [&] { return acceleration_at<V>(acceleration, tick.t, start, speed); });
        rider.position = kept_ahead(rider.position, speed, obstacles, contacts, rider.step);
    }
    W x = as_vector<W>(rider.position);
    W v = as_vector<W>(rider.velocity);
    auto&& force = [&]() -> decltype(auto) {
        if constexpr (M::implicit)
            return (acceleration);
        else
            return force_in<V, W>(acceleration);
    }();
    const auto report = [&](const Impact<V>& impact) {
        if (impact.speed > bump_speed(obstacles[impact.obstacle], velocity))
            on_impact(impact);
    };
    const auto outcome = drive_one_body<M, V>(force, x, v, radius, obstacles, contacts, tick, report);
    position = as_vector<V>(to_triple(x));
    velocity = as_vector<V>(to_triple(v));
    contacts.detail_position = std::bit_cast<Digits>(converted<double>(to_triple(x)));
    contacts.detail_velocity = std::bit_cast<Digits>(converted<double>(to_triple(v)));
    contacts.detail_rest = outcome && still && widened(x) == start && widened(v) == speed ? rest() : 0;
    return outcome;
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
        const auto early = inner::early_end(
            obstacles, tick, [&](const Obstacle<V>& obstacle) { return inner::usable(obstacle, radius); });
        return early.status != Status::running
                   ? early
                   : inner::advance_one<M>(acceleration, position, velocity, radius, obstacles, contacts,
                                           tick, on_impact);
    } else {
        return {};
    }
}

/// `step` for balls that meet each other, with this `material`, and the obstacles. `bodies` gives their radii
/// and masses, and the acceleration may be written a(t, x, v, i) for ball i. Anything may change between
/// ticks. If it fails, no ball has moved.
template <detail::AnyMethod M, class F, detail::contact::VectorRange Positions,
          detail::contact::VectorRange Velocities, detail::contact::BallOptions Bodies = BodyOptions,
          class V = std::ranges::range_value_t<Positions>,
          std::invocable<const Impact<V>&> OnImpact = detail::contact::IgnoreImpacts>
    requires std::same_as<V, std::ranges::range_value_t<Velocities>>
Outcome advance(M /*method*/, F&& acceleration, Positions&& positions, Velocities&& velocities,
                const Bodies& bodies, const Material& material,
                std::type_identity_t<std::span<const Obstacle<V>>> obstacles, Crowd& crowd, Tick tick,
                OnImpact on_impact = {}) {
    namespace inner = detail::contact;
    static_assert(!M::implicit, "stepwell: a crowd takes an explicit method, such as verlet");
    const auto swept = [](const Material& each) { return each.detection == Detection::swept; };
    const auto count = static_cast<std::size_t>(std::ranges::size(positions));
    if (!inner::usable(material) || !swept(material) ||
        count != static_cast<std::size_t>(std::ranges::size(velocities))) {
        return {.status = Status::bad_options, .t = tick.t};
    }
    const Outcome early = inner::early_end(obstacles, tick, [&](const Obstacle<V>& obstacle) {
        return inner::usable(obstacle, 1) && swept(obstacle.material);
    });
    if (early.status != Status::running)
        return early;
    inner::Balls& balls = crowd.detail_balls;
    balls.begin(count, material, obstacles, tick.dt,
                static_cast<double>(detail::epsilon<detail::ScalarOf<V>>), inner::shadow_of(M::table));
    const auto x = std::ranges::begin(positions);
    const auto v = std::ranges::begin(velocities);
    if (const Outcome launched = inner::launch_balls<M, V>(acceleration, x, v, bodies, balls, tick);
        !launched) {
        return launched;
    }
    if (!balls.run())
        return {.status = Status::too_many_contacts, .t = tick.t};
    inner::land_balls<V>(acceleration, x, v, balls, tick);
    for (const inner::Hit& hit : balls.crowd().hits) {
        const Impact<V> impact = inner::impact_of<V>(hit, balls.crowd().links[hit.link], tick.t);
        if (impact.between_balls ||
            impact.speed >
                inner::bump_speed(obstacles[impact.obstacle], v[static_cast<std::ptrdiff_t>(impact.ball)])) {
            on_impact(impact);
        }
    }
    return {.status = Status::ok,
            .t = tick.t + tick.dt,
            .steps = 1,
            .crowded_steps = balls.crowd().simplified() ? 1U : 0U};
}

} // namespace stepwell
