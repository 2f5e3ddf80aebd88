// Contacts within a step: the forces of those that last, and the guards that say when one must change.
#pragma once

#include <stepwell/contact/solver.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace stepwell::detail::contact {

/// A value that must stay at or above zero, and its rounding error.
template <class S>
struct Guard {
    S value = 1;
    S noise = 0;
};

/// A pair's guards. The driver stops just before `gap` turns negative, and just after any other does.
template <class S>
struct Guards {
    Guard<S> gap{};   ///< impact
    Guard<S> press{}; ///< lift-off
    Guard<S> grip{};  ///< the slip stops, or static friction gives way
    Guard<S> edge{};  ///< it leaves a wall's face or end, or an obstacle that it was passing through
};

/// After so many fruitless stops a pair goes unwatched until the step ends, and is put right there. Widening
/// alone can't ensure progress: at a lift-off from the origin, all that it scales with is zero. A wall
/// has its skin instead, and must be watched, as a body behind it could come out past its end.
inline constexpr std::uint32_t most_strikes = 10;

/// A view of the caller's records. `rows` is scratch, as long as `pairs`. Everything done is taken from
/// `work`.
template <class S>
struct World {
    std::span<Body<S>> bodies;
    std::span<Pair<S>> pairs;
    std::span<std::uint32_t> rows;
    Work* work = nullptr;
    std::span<Among> amongs{}; ///< where there are any, the bodies that carry obstacles come last

    [[nodiscard]] Triple<S> offset(const Pair<S>& pair) const {
        return relative(pair, &Body<S>::position) - pair.surface.origin;
    }
    [[nodiscard]] Triple<S> velocity(const Pair<S>& pair) const { return relative(pair, &Body<S>::velocity); }
    [[nodiscard]] Triple<S> relative(const Pair<S>& pair, Triple<S> Body<S>::* member) const {
        return bodies[pair.body].*member - bodies[pair.other].*member;
    }
    [[nodiscard]] S sum_of_lengths(const Pair<S>& pair, Triple<S> Body<S>::* member) const {
        return length(bodies[pair.body].*member) + length(bodies[pair.other].*member);
    }

    [[nodiscard]] bool holding() const {
        bool any = false;
        for (const Pair<S>& pair : pairs)
            any = any || pair.hold.touching();
        return any;
    }

    [[nodiscard]] Frame<S> nearest_frame(const Pair<S>& pair) const {
        return nearest_frame_at(pair.surface, offset(pair));
    }

    [[nodiscard]] Triple<S> sizes(const Pair<S>& pair) const {
        return magnitudes(bodies[pair.body].position) + magnitudes(bodies[pair.other].position) +
               magnitudes(pair.surface.origin);
    }

    /// The rounding error of the gap. Only the coordinates that the normal reads count.
    [[nodiscard]] S gap_noise(const Pair<S>& pair) const {
        const Surface<S>& surface = pair.surface;
        if (surface.shape == Shape::sphere || pair.hold.feature != Feature::face)
            return distance_noise(pair);
        return 2 * epsilon<S> * (dot(magnitudes(surface.normal), sizes(pair)) + surface.clearance);
    }

    /// The rounding error of any distance from the obstacle.
    [[nodiscard]] S distance_noise(const Pair<S>& pair) const {
        return 2 * epsilon<S> * (length(sizes(pair)) + pair.surface.clearance);
    }

    /// The pairs that `wanted` picks, which may also fill in their rows.
    template <class Wanted>
    [[nodiscard]] std::span<const std::uint32_t> select(Wanted wanted) const {
        std::size_t count = 0;
        for (std::uint32_t index = 0; index < pairs.size(); ++index)
            if (wanted(pairs[index]))
                rows[count++] = index;
        return rows.first(count);
    }

    void start_from(Triple<S> Body<S>::* member) const {
        for (Body<S>& body : bodies) {
            body.result = body.*member;
            body.load = 0;
        }
    }

    void drop_remainders() const {
        for (Body<S>& body : bodies)
            drop_remainder(body);
    }
};

/// The direction of the slip, continued smoothly through a stop so that the stop can be located.
template <class S>
Triple<S> slip_direction(const Pair<S>& pair, Triple<S> velocity) {
    const Triple<S> normal = pair.frame.normal;
    const Triple<S> held =
        pair.frame.radius > 0 ? unit(across(pair.hold.direction, normal), {}) : pair.hold.direction;
    const Triple<S> slip = across(velocity, normal);
    if (!pair.hold.steered || length(slip) <= pair.noise.speed)
        return held;
    return (dot(slip, held) < 0 ? S{-1} : S{1}) * unit(slip, held);
}

/// The row of a lasting contact. One on its own may pull and grip without limit, so that its force stays
/// smooth past the instant at which a guard ends it. Shared ones keep their limits, as those decide how a
/// load divides between them.
template <class S>
Row<S> force_row(const Pair<S>& pair, Triple<S> velocity) {
    Row<S> row{.bias = pair.frame.centripetal(velocity), .may_pull = !pair.hold.shared};
    if (pair.hold.mode == Mode::stuck) {
        row.grip = pair.hold.shared ? Grip::limited : Grip::unlimited;
    } else if (pair.friction > 0) {
        row.grip = Grip::sliding;
        row.direction = slip_direction(pair, velocity);
    }
    if (pair.hold.shared)
        row.push = pair.force;
    return row;
}

/// Sets each body's `result` to its acceleration with the contact forces. Returns the solver's residual.
template <class S>
S apply_forces(const World<S>& world, Work& work) {
    const auto lasting = [&](Pair<S>& pair) {
        if (!pair.hold.touching())
            return false;
        pair.frame = frame_at(pair.surface, world.offset(pair), pair.hold.side, pair.hold.feature);
        pair.row = force_row(pair, world.velocity(pair));
        return true;
    };
    world.start_from(&Body<S>::acceleration);
    Solver<S> solver{world.bodies, world.pairs, world.select(lasting)};
    if (!solver.solve(work)) {
        // Friction jams within this step. The last instant's forces stand until the next deals with it.
        world.start_from(&Body<S>::acceleration);
        Solver<S>{world.bodies, world.pairs, world.select(lasting)}.start();
        return 0;
    }
    world.drop_remainders();
    return solver.residual();
}

/// `atol`, or more if the rounding of the body's contact forces times `span` is more. A component that they
/// hold at zero has no size of its own for error control to go by.
template <class S>
Triple<S> with_force_noise(Triple<S> atol, const Body<S>& body, S span) {
    const S noise = solver_noise<S>() * body.load * span;
    return {larger(atol.x, noise), larger(atol.y, noise), larger(atol.z, noise)};
}

/// The rounding error of a pair's force, after a solve.
template <class S>
S force_noise(const World<S>& world, const Pair<S>& pair, S residual) {
    const S load = world.bodies[pair.body].load + world.bodies[pair.other].load + pair.row.bias;
    return (2 * solver_noise<S>() * load) + (16 * residual);
}

/// How fast the two are drawn apart, after a solve for accelerations.
template <class S>
S lift(const World<S>& world, const Pair<S>& pair) {
    return dot(pair.frame.normal, world.relative(pair, &Body<S>::result)) + pair.row.bias;
}

/// The acceleration along the surface, after a solve for accelerations.
template <class S>
Triple<S> creep(const World<S>& world, const Pair<S>& pair) {
    return across(world.relative(pair, &Body<S>::result), pair.frame.normal);
}

template <class S>
Guards<S> lasting_guards(const World<S>& world, const Pair<S>& pair, S residual) {
    Guards<S> guards;
    const Push<S>& force = pair.row.push;
    const S noise = force_noise(world, pair, residual);
    // Twice the level at which the reaction lets go, so that each stop changes something.
    const S margin = 2 * noise * pair.noise.force;
    // Shared contacts may divide a load in many ways. The solver's choice wavers, which is no event to look
    // for.
    const S wavering = noise + (pair.hold.shared ? std::abs(force.normal) / 1024 : 0);
    guards.press = {force.normal - lift(world, pair) + margin, wavering};
    if (pair.hold.mode == Mode::stuck) {
        const S spare = (pair.friction * force.normal) - length(force.tangent);
        guards.grip = {spare - length(creep(world, pair)) + margin, wavering};
    } else if (pair.friction > 0) {
        const Triple<S> direction = unit(across(pair.hold.direction, pair.frame.normal), {});
        guards.grip = {dot(direction, world.velocity(pair)) + pair.noise.slip, pair.noise.speed};
    }
    return guards;
}

/// A pair's guards. If it is touching, `apply_forces` comes first and gives `residual`.
template <class S>
Guards<S> guards_of(const World<S>& world, const Pair<S>& pair, S residual) {
    if (!pair.swept)
        return {};
    const Hold<S>& hold = pair.hold;
    const Triple<S> offset = world.offset(pair);
    const S noise = world.gap_noise(pair);
    if (hold.mode == Mode::passing)
        return {.edge = {(2 * pair.noise.gap) - world.nearest_frame(pair).distance, noise}};
    Guards<S> guards;
    if (pair.strikes < most_strikes && hold.touching()) {
        guards = lasting_guards(world, pair, residual);
    } else if (!hold.touching() && !pair.hidden &&
               (pair.strikes < most_strikes || pair.surface.shape == Shape::wall)) {
        guards.gap = {sweep_value(pair.surface, offset, hold.side, hold.feature, pair.noise.sweep), noise};
    }
    if (pair.surface.shape == Shape::wall && (hold.feature == Feature::face || !pair.surface.square())) {
        const S past = beyond(pair.surface, offset, hold.feature);
        guards.edge = {(2 * pair.noise.edge) + (hold.feature == Feature::face ? -past : past),
                       world.distance_noise(pair)};
    }
    return guards;
}

/// Whether a pair's force depends on the velocity within the step.
template <class S>
bool reads_velocity(const Pair<S>& pair) {
    return pair.hold.touching() &&
           (is_curved(pair.surface, pair.hold.feature) || pair.hold.steered || pair.ties != nullptr);
}

} // namespace stepwell::detail::contact
