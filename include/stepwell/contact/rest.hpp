// A body at rest stays so for as long as nothing about it changes, and `advance` then need not step it.
#pragma once

#include <stepwell/contact/precise.hpp>
#include <stepwell/contact/state.hpp>
#include <stepwell/tick.hpp>

#include <bit>
#include <cstdint>
#include <span>

namespace stepwell::detail::contact {

/// A 64-bit hash. Each word is folded in by a bijection, so no change to just one goes unseen.
class Fingerprint {
public:
    void add(double number) {
        value_ = std::rotl((value_ ^ std::bit_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15, 29);
    }
    template <class S>
    void add(Triple<S> triple) {
        for (const S part : {triple.x, triple.y, triple.z})
            add(static_cast<double>(part));
    }
    template <Vector V>
    void add(const Obstacle<V>& obstacle) {
        const Surface<double> surface = converted<double>(obstacle.detail_surface);
        add(surface.origin);
        add(surface.normal);
        add(Triple<double>{surface.extent, surface.clearance, static_cast<double>(surface.shape)});
        add(Triple<double>{obstacle.material.friction, static_cast<double>(obstacle.material.detection), 0});
    }
    [[nodiscard]] std::uint64_t value() const { return value_; }

private:
    std::uint64_t value_ = 1;
};

/// Stands for all that keeps a body where it is through a tick: its place and size, the force, and the
/// obstacles that touch it. 0 if any of them varies.
template <Vector V, class F>
std::uint64_t rest_fingerprint(F& function, Triple<Wide<V>> position, Wide<V> radius,
                               std::span<const Obstacle<V>> obstacles, const ContactState& contacts,
                               BasicTick<TimeOf<V>> tick) {
    const auto force = [&](TimeOf<V> part) {
        return acceleration_at<V>(function, tick.t + (part * tick.dt), position, {});
    };
    const Triple<Wide<V>> acceleration = force(0);
    if (!(force(0.5) == acceleration && force(1) == acceleration))
        return 0;
    Fingerprint print;
    print.add(position);
    print.add(acceleration);
    print.add(static_cast<double>(radius));
    for (const Remembered& entry : contacts.detail_entries)
        if (entry.touching() && entry.obstacle < obstacles.size())
            print.add(obstacles[entry.obstacle]);
    for (const Obstacle<V>& obstacle : obstacles) {
        const auto& surface = obstacle.detail_surface;
        const Wide<V> travel = length(to_triple(obstacle.velocity)) * tick.dt;
        const Wide<V> gap =
            nearest_frame_at(grown<Wide<V>>(surface, radius, 0), position - surface.origin).distance;
        if (gap <= (2 * travel) + (radius / 1024)) {
            if (travel > 0)
                return 0;
            print.add(obstacle);
        }
    }
    return print.value();
}

} // namespace stepwell::detail::contact
