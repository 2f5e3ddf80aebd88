// A diverted body has had the mean force of its free path, which may run on through an obstacle. These give
// it the work that was due on its true path.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <algorithm>
#include <cmath>

namespace stepwell::detail::contact {

/// Notes the work, from the body's accelerations along the line to its true end. The energy to keep is the
/// method's: one with a `shadow` keeps that of the trapezoidal rule, and the rest get Simpson's.
template <std::size_t Capacity>
void note_missing_work(Records<Capacity>& all, std::uint32_t index, Point first, Point middle, Point last) {
    const Path& path = all.movers[index].free;
    const Point mean = all.shadow != 0 ? 0.5 * (first + last) : (first + (4.0 * middle) + last) / 6.0;
    const double gain = (2 * dot(mean - path.acceleration, all.bodies[index].position - path.position)) +
                        (all.shadow * all.step * all.step * (dot(last, last) - dot(first, first)));
    all.movers[index].owed = std::isfinite(gain) ? gain : 0;
}

/// Scales the velocities of one group's diverted bodies. Away from obstacles it keeps their momentum.
template <std::size_t Capacity>
void pay_group(Records<Capacity>& all, std::span<const std::uint32_t> group) {
    Point momentum;
    double mass = 0;
    double owed = 0;
    bool anchored = false;
    for (const std::uint32_t index : group) {
        const Body<double>& body = all.bodies[index];
        momentum = momentum + (body.velocity / body.weight);
        mass += 1 / body.weight;
        owed += all.movers[index].owed / body.weight;
        all.for_links(index, [&](std::uint32_t /*index*/, const Link& link) {
            anchored = anchored || all.is_obstacle(link.other);
        });
    }
    const Point drift = momentum / mass;
    double squares = 0;
    for (const std::uint32_t index : group) {
        Body<double>& body = all.bodies[index];
        if (const double gain = std::exchange(all.movers[index].owed, 0); anchored && gain != 0) {
            const double square = dot(body.velocity, body.velocity) + gain;
            body.velocity = std::sqrt(larger(square, 0.0)) * unit(body.velocity, {});
        }
        squares += dot(body.velocity - drift, body.velocity - drift) / body.weight;
    }
    if (!anchored && owed != 0 && squares > 0) {
        // The limit keeps bodies that have stuck together from being parted along their rounding errors.
        const double scale = std::sqrt(std::clamp(1 + (owed / squares), 0.0, 4.0));
        for (const std::uint32_t index : group)
            all.bodies[index].velocity = drift + (scale * (all.bodies[index].velocity - drift));
    }
}

template <std::size_t Capacity>
void pay_missing_work(Records<Capacity>& all) {
    if (std::ranges::all_of(all.movers, [](const Mover& mover) { return mover.owed == 0; }))
        return;
    all.members.clear();
    for (std::uint32_t index = 0; index < all.movers.size(); ++index)
        if (all.diverted(index))
            all.members.push_back(index);
    const auto group_of = [&](std::uint32_t index) { return all.movers[index].group; };
    std::span<std::uint32_t> rest{all.members};
    std::ranges::sort(rest, {}, [&](std::uint32_t index) { return std::pair(group_of(index), index); });
    while (!rest.empty()) {
        const auto end = std::ranges::upper_bound(rest, group_of(rest.front()), {}, group_of);
        pay_group(all, {rest.begin(), end});
        rest = {end, rest.end()};
    }
}

} // namespace stepwell::detail::contact
