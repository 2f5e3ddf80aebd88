// What contacts need to know about the instant at which they react, and the thresholds that follow.
#pragma once

#include <stepwell/contact/forces.hpp>

#include <cmath>
#include <cstdint>

namespace stepwell::detail::contact {

enum class Cause : std::uint8_t {
    edited,  ///< the start, or someone else set the state: it is taken as it is, with no drift to undo
    guard,   ///< the driver stopped inside a step
    step_end ///< a step is complete
};

/// How the method treats a hop of a few steps.
enum class Flight : std::uint8_t {
    accurate, ///< order 2 or more, or error control
    coarse,   ///< order 1: a hop shorter than a step is lost
    gaining   ///< forward Euler: every hop comes down faster than it went up
};

struct StopContext {
    Cause cause = Cause::edited;
    double t = 0;
    double step = 0; ///< the length of the step that `t` is in or ends
    bool fixed = true;
    Flight flight = Flight::accurate;
    double shadow = 0;    ///< see `shadow_of`
    int order = 0;        ///< the method's
    bool spatial = false; ///< some body has three dimensions, so a slip can turn
    double rounding = 0;  ///< the epsilon of the caller's obstacles, if they are coarser than the state
};

template <class S>
S power_of_four(std::uint32_t exponent) {
    // The cap keeps a rounding error, multiplied by this, well below the size that it is an error of.
    S power = 1;
    for (; exponent > 0 && power * epsilon<S> < S{1} / 1024; --exponent)
        power *= 4;
    return power;
}

/// How far from the true instant the driver may have stopped.
template <class S>
S time_noise(const StopContext& now) {
    return static_cast<S>(16 * epsilon<double> * (std::abs(now.t) + now.step)) +
           (4 * epsilon<S> * static_cast<S>(now.step));
}

/// What is kept between stops, besides the pairs.
struct History {
    double t = 0;
    std::uint32_t stalls = 0; ///< stops in a row at which time hardly moved

    /// Takes in a stop, and gives the `stalls`.
    template <class S>
    std::uint32_t note(const StopContext& now) {
        stalls = now.cause == Cause::guard && now.t - t <= time_noise<S>(now) ? stalls + 1 : 0;
        t = now.t;
        return stalls;
    }
};

/// Each strike widens a pair's guards sixteen times. That bounds the work when the method's own error keeps
/// carrying a body across a surface that the forces say it is leaving.
template <class S>
Noise<S> noise_of(const World<S>& world, const Pair<S>& pair, const StopContext& now, std::uint32_t stalls) {
    // An error-controlled step can be far longer than anything that happens in it.
    const S span = static_cast<S>(now.fixed ? now.step : now.step / 4096);
    const S moment = time_noise<S>(now) * power_of_four<S>(stalls);
    const S speed = world.sum_of_lengths(pair, &Body<S>::velocity);
    const S acceleration = world.sum_of_lengths(pair, &Body<S>::acceleration);
    const S widening = power_of_four<S>(2 * pair.strikes);
    Noise<S> noise;
    noise.gap = (2 * world.gap_noise(pair) * power_of_four<S>(stalls)) +
                (length(world.velocity(pair)) * moment) + (epsilon<S> * acceleration * span * span);
    noise.speed = (16 * epsilon<S> * speed) + (acceleration * moment);
    noise.edge = (world.distance_noise(pair) * power_of_four<S>(stalls)) +
                 (std::abs(dot(pair.surface.along, world.velocity(pair))) * moment);
    noise.sweep = noise.gap * widening;
    if (pair.surface.shape == Shape::wall)
        noise.sweep = smaller(noise.sweep, pair.surface.clearance / 2); // any deeper, and a corner could leak
    noise.slip = noise.speed * widening;
    noise.force = widening;
    return noise;
}

/// The angle at which a straight path only dips into a curved surface by some roundings. Two balls that just
/// fill a box pass each other so, and to take that for a contact would wedge them with a force of no bound.
template <class S>
S graze_angle(const Pair<S>& pair) {
    return pair.frame.radius > 0 && pair.strikes < 2 ? std::sqrt(16 * pair.noise.gap / pair.frame.radius) : 0;
}

/// Any slower is no impact.
template <class S>
S least_approach(const World<S>& world, const Pair<S>& pair) {
    return pair.noise.speed + (graze_angle(pair) * length(world.velocity(pair)));
}

/// The speed of a hop too low to tell from rounding. Each landing is moved out of the surface by up to the
/// noise, which alone could keep up a hop of noise / (1 - e^2).
template <class S>
S rounding_hop(const Pair<S>& pair) {
    const S loss = 1 - (pair.restitution * pair.restitution);
    const S heights = loss > 0 ? smaller(4 / loss, S{4096}) : 4;
    return std::sqrt(2 * pair.pressing * heights * pair.noise.gap) + pair.noise.speed;
}

/// The speed at or below which a body doesn't leave a surface that it is pressed against.
template <class S>
S resting_speed(const Pair<S>& pair, const StopContext& now) {
    const S per_step = pair.pressing * static_cast<S>(now.step);
    S speed = rounding_hop(pair);
    if (now.flight != Flight::accurate)
        speed = larger(speed, per_step);
    if (now.fixed && pair.bounces > 64)
        speed = larger(speed, per_step / 128); // a patter, with 64 or more hops to a step
    return speed;
}

/// The speed at or below which a rebound is dropped. Forward Euler lands about a h faster than it left, and
/// so would hop for ever at e a h / (1 - e).
template <class S>
S least_rebound(const Pair<S>& pair, const StopContext& now) {
    const S e = pair.restitution;
    if (now.flight != Flight::gaining || e >= 1)
        return resting_speed(pair, now);
    const S steps = smaller(1 + (S{1.25} * e / (1 - e)), S{32});
    return larger(resting_speed(pair, now), steps * pair.pressing * static_cast<S>(now.step));
}

} // namespace stepwell::detail::contact
