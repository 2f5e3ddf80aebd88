// Rigid rods between the caller's own particles: ropes, chains and cloth.
#pragma once

#include <stepwell/constraint/linkage.hpp>

namespace stepwell {

/// Position-based dynamics as games run it. Its rods stretch, and it loses energy, but no step fails.
struct Xpbd {
    int iterations = 1;
};

/// The rods and the particles' masses, and room to work on them. A particle of mass 0 is pinned: nothing but
/// its own velocity moves it. No motion is kept between ticks.
struct Rods {
    Rods(std::span<const Rod> rods, std::span<const double> masses)
        : detail_linkage{{rods.begin(), rods.end()}, {masses.begin(), masses.end()}} {
        for (double& mass : detail_linkage.weights)
            mass = mass == 0 ? 0 : 1 / mass;
    }

    detail::constraint::Linkage detail_linkage;
};

/// `step` for particles that rods join, by `Xpbd` or a symplectic method: `verlet` is then RATTLE. The
/// acceleration may be written a(t, x, v, i) for particle i, or take and give whole ranges. If it fails, no
/// particle has moved.
template <class M, class F, detail::contact::VectorRange Positions, detail::contact::VectorRange Velocities,
          class V = std::ranges::range_value_t<Positions>>
    requires(detail::AnyMethod<M> || std::same_as<M, Xpbd>) &&
            std::same_as<V, std::ranges::range_value_t<Velocities>>
Outcome advance([[maybe_unused]] M method, F&& acceleration, Positions&& positions, Velocities&& velocities,
                Rods& rods, Tick tick) {
    namespace inner = detail::constraint;
    using System = inner::Particles<std::remove_reference_t<F>, std::remove_reference_t<Positions>,
                                    std::remove_reference_t<Velocities>>;
    inner::Linkage& linkage = rods.detail_linkage;
    const auto count = std::ssize(linkage.weights);
    Outcome outcome = linkage.prepare(System::width, std::numeric_limits<detail::ScalarOf<V>>::epsilon(),
                                      detail::AnyMethod<M>);
    outcome.t = tick.t;
    if (!outcome)
        return outcome;
    if (std::ranges::ssize(positions) != count || std::ranges::ssize(velocities) != count || tick.dt == 0 ||
        !detail::is_finite(tick.t + tick.dt)) {
        return {.status = Status::bad_options, .t = tick.t};
    }
    std::vector<double>& y = linkage.y;
    System system{{linkage.rods, linkage.weights, linkage.manifold.mechanism().pattern.starts},
                  acceleration,
                  positions,
                  velocities};
    system.load(y);
    if constexpr (System::all_at_once)
        linkage.start = y;
    inner::Motion<System> motion(system, linkage.manifold, linkage.forces, y);
    linkage.forces.evaluations = 0;
    const double end = tick.t + tick.dt;
    if constexpr (std::same_as<M, Xpbd>) {
        if (method.iterations < 1)
            return {.status = Status::bad_options, .t = tick.t};
        motion.step_xpbd(method.iterations, tick.t, tick.dt);
    } else {
        constexpr const detail::Table* table = inner::splitting_of(M::table);
        static_assert(table != nullptr, "stepwell: rods take Xpbd, or a symplectic method such as verlet");
        static_assert(M::velocity_table.accepts_velocity || !System::kicks_read_velocity(),
                      "stepwell: this method loses its order when the force reads the velocity; use verlet");
        if (!linkage.manifold.look(system, tick.t, y, inner::Rank::find) ||
            !motion.step(*table, tick.t, tick.dt, end, false)) {
            outcome = {.status = Status::constraint_failed, .t = tick.t, .index = linkage.manifold.culprit()};
        }
    }
    if (const std::size_t bad = detail::first_non_finite(outcome ? y : linkage.forces.rates);
        bad != detail::no_index)
        outcome = {
            .status = Status::non_finite, .t = tick.t, .index = bad / System::width % linkage.weights.size()};
    if (!outcome) {
        if constexpr (System::all_at_once)
            system.store(linkage.start);
        return outcome;
    }
    system.store(y);
    return {.status = Status::ok, .t = end, .steps = 1, .evaluations = linkage.forces.evaluations};
}

} // namespace stepwell
