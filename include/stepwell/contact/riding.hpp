// What `advance` overlooks in the caller's obstacles, so that a body rides and slides on what they stand for:
// a lift gathers speed in steps, one to a tick, and rounding tilts each tile of a slope its own way.
#pragma once

#include <stepwell/contact/obstacle.hpp>

namespace stepwell::detail::contact {

/// A body at the start of a tick.
template <class S>
struct Rider {
    Triple<S> position;
    Triple<S> velocity;
    Triple<S> kick; ///< what the force adds to the velocity in a tick
    S step = 0;
    S rounding = 0; ///< of the caller's numbers

    /// Gives the body the place and normal speed of an obstacle that it was on, unless that has sped away
    /// faster than the body can fall, or towards it at over four times that. `surface` is grown by the
    /// radius. True if that changed the body.
    bool follow(const Surface<S>& surface, S side, Triple<S> pace, S friction) {
        const Triple<S> offset = position - surface.origin;
        const Frame<S> frame = frame_at(surface, offset, side, feature_at(surface, offset, S{0}));
        const S noise = 4 * rounding * (length(position) + length(surface.origin));
        const S leaving = dot(frame.normal, velocity - pace);
        const S most = larger(-dot(frame.normal, kick), S{0});
        const S least = -4 * length(kick);
        if (leaving < least || leaving > most || frame.gap + noise < least * step ||
            frame.distance - noise > most * step) {
            return false;
        }
        const Rider before = *this;
        const Triple<S> slip = across(velocity - pace, frame.normal);
        position = position - (frame.gap * frame.normal);
        velocity = velocity - (leaving * frame.normal) - at_most(slip, friction * larger(-leaving, S{0}));
        return !(*this == before);
    }

    /// `follow_each()` calls `follow` for each obstacle. In a corner each undoes a part of the others.
    template <std::predicate FollowEach>
    static void follow_all(FollowEach follow_each) {
        for (int pass = 0; pass < 32 && follow_each(); ++pass) {
        }
    }

    friend bool operator==(const Rider&, const Rider&) = default;
};

/// The speed of the knocks that a body at this velocity gets from the rounding of a wall's ends.
template <Vector V>
Wide<V> bump_speed(const Obstacle<V>& obstacle, const V& velocity) {
    const auto& wall = obstacle.detail_surface;
    if (wall.shape != Shape::wall)
        return 0;
    const Wide<V> size = dot(magnitudes(wall.normal), magnitudes(wall.origin)) + wall.extent;
    const Wide<V> tilt = 4 * Wide<V>{epsilon<ScalarOf<V>>} * size / wall.extent;
    return smaller<Wide<V>>(tilt, 0.0625) * length(widened(velocity) - widened(obstacle.velocity));
}

} // namespace stepwell::detail::contact
