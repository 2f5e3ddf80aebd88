// Impulses: Newton's restitution and Coulomb's friction, one contact at a time.
#pragma once

#include <stepwell/contact/instant.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace stepwell::detail::contact {

/// Positive when the two move apart.
template <class S>
S normal_speed(const World<S>& world, const Pair<S>& pair) {
    return dot(pair.frame.normal, world.velocity(pair));
}

/// Bodies don't rotate, so neither part of the impulse can add kinetic energy: the normal speed shrinks by
/// the restitution, and friction at most stops the slip.
template <class S>
void strike(const World<S>& world, Pair<S>& pair, S restitution) {
    const Triple<S> normal = pair.frame.normal;
    const S approach = -normal_speed(world, pair);
    const S impulse = approach + (restitution * approach);
    const Triple<S> friction = at_most(across(world.velocity(pair), normal), pair.friction * impulse);
    const Triple<S> change = (impulse * normal) - friction;
    Body<S>& body = world.bodies[pair.body];
    Body<S>& other = world.bodies[pair.other];
    body.velocity = body.velocity + (pair.share * change);
    other.velocity = other.velocity - (pair.other_share * change);
    pair.impulse += impulse;
}

/// Solves `rows` for the velocities.
template <class S>
void solve_velocities(const World<S>& world, std::span<const std::uint32_t> rows) {
    if (rows.empty()) {
        return;
    }
    world.start_from(&Body<S>::velocity);
    if (Solver<S>{world.bodies, world.pairs, rows}.solve()) {
        world.drop_remainders();
        for (Body<S>& body : world.bodies) {
            body.velocity = body.result;
        }
    }
}

/// One pass over the closed pairs, in order. False if none was approaching.
template <class S>
bool strike_each(const World<S>& world, std::span<const std::uint32_t> closed, const Instant& now) {
    bool struck = false;
    for (const std::uint32_t index : closed) {
        Pair<S>& pair = world.pairs[index];
        const S approach = -normal_speed(world, pair);
        const S noise = 16 * epsilon<S> * world.sum_of_lengths(pair, &Body<S>::velocity);
        if (approach <= larger(noise, pair.noise.speed)) {
            continue;
        }
        if (approach > rounding_hop(pair)) {
            pair.impact_speed = larger(pair.impact_speed, approach);
        }
        const bool rebounds = pair.restitution * approach > least_rebound(pair, now);
        strike(world, pair, rebounds ? pair.restitution : 0);
        struck = true;
    }
    return struck;
}

/// Passes an impact along touching bodies, as in Newton's cradle, until nothing approaches. Where that would
/// never end (a body wedged tight, or inelastic collapse), one plastic impulse on all contacts finishes it.
template <class S>
void resolve_impacts(const World<S>& world, const Instant& now) {
    const auto closed = world.select([](const Pair<S>& pair) { return pair.closed; });
    const std::size_t passes = 512 + (2 * closed.size());
    for (std::size_t pass = 0; pass < passes; ++pass) {
        if (!strike_each(world, closed, now)) {
            return;
        }
    }
    for (const std::uint32_t index : closed) {
        world.pairs[index].row = {.grip = Grip::limited};
    }
    solve_velocities(world, closed);
}

/// The naive test: an overlap at the end of a step reflects the velocity, and the body stays where it is.
template <class S>
void reflect_overlaps(const World<S>& world) {
    for (Pair<S>& pair : world.pairs) {
        if (pair.swept || !pair.enabled) {
            continue;
        }
        pair.frame = world.nearest_frame(pair);
        if (pair.frame.distance < 0 && normal_speed(world, pair) < 0) {
            pair.impact_speed = -normal_speed(world, pair);
            strike(world, pair, pair.restitution);
        }
    }
}

} // namespace stepwell::detail::contact
