// Where a body's centre is, relative to the surface that it must stay outside.
#pragma once

#include <stepwell/contact/triple.hpp>

#include <cmath>
#include <cstdint>

namespace stepwell::detail::contact {

enum class Shape : std::uint8_t { plane, sheet, wall, sphere };

/// The part of a wall that a body rests on: its straight face or a rounded end.
enum class Feature : std::uint8_t { nearest, face, end };

/// An obstacle. Once it is `grown` by the body's radius, the body is a point.
template <class S>
struct Surface {
    Shape shape = Shape::plane;
    Triple<S> origin; ///< a point of the plane, the start of the wall, the centre of the sphere
    Triple<S> normal; ///< of unit length
    Triple<S> along;  ///< a wall's direction
    S extent = 0;     ///< a wall's length
    S clearance = 0;  ///< the least distance from the shape to the body's centre
    S skin = 0;       ///< see `skin_for`

    [[nodiscard]] bool two_sided() const { return shape == Shape::sheet || shape == Shape::wall; }
    /// A body too small to roll round a wall's end sees a square one.
    [[nodiscard]] bool rounded() const { return clearance > skin; }
};

template <class S>
Surface<S> plane_surface(Triple<S> point, Triple<S> normal, bool two_sided) {
    // Scaling first keeps the square of a very long or very short normal in range.
    const Triple<S> size = magnitudes(normal);
    return {.shape = two_sided ? Shape::sheet : Shape::plane,
            .origin = point,
            .normal = unit(normal / larger(size.x, larger(size.y, size.z)), {}),
            .along = {}};
}

template <class S>
Surface<S> wall_surface(Triple<S> from, Triple<S> to) {
    const Triple<S> along = unit(to - from, {});
    return {.shape = Shape::wall,
            .origin = from,
            .normal = {-along.y, along.x, 0},
            .along = along,
            .extent = length(to - from)};
}

/// On a line a ball is a thick sheet, which unlike a distance has a sign that shows it was crossed.
template <class S>
Surface<S> sphere_surface(Triple<S> centre, S radius, bool on_a_line) {
    return {.shape = on_a_line ? Shape::sheet : Shape::sphere,
            .origin = centre,
            .normal = {1, 0, 0},
            .along = {},
            .clearance = radius};
}

/// Walls have a skin a few roundings thick: the largest that this gives for any of them. It seals the joints
/// between them, and leaves no doubt about which side a point is on.
template <class S>
S skin_for(const Surface<S>& surface) {
    return surface.shape == Shape::wall ? 32 * epsilon<S> * (length(surface.origin) + surface.extent) : 0;
}

template <class S>
Surface<S> grown(Surface<S> surface, S radius, S skin) {
    surface.skin = surface.shape == Shape::wall ? skin : 0;
    surface.clearance = larger(surface.clearance + radius, surface.skin);
    return surface;
}

/// The surface as seen from one position.
template <class S>
struct Frame {
    Triple<S> normal; ///< out of the obstacle
    S gap = 0;        ///< along the normal; negative inside
    S distance = 0;   ///< the gap, or more beyond a wall's square end
    S radius = 0;     ///< of curvature; 0 if flat

    /// What motion along a curved surface adds to the gap's second derivative.
    [[nodiscard]] S centripetal(Triple<S> velocity) const {
        const Triple<S> slip = across(velocity, normal);
        return radius > 0 ? dot(slip, slip) / radius : 0;
    }
};

/// How far `offset` (from the origin) is past the nearer end of a wall's face; negative beside it.
template <class S>
S beyond_face(const Surface<S>& wall, Triple<S> offset) {
    const S u = dot(wall.along, offset);
    return larger(-u, u - wall.extent) - (wall.rounded() ? 0 : wall.skin / 2);
}

template <class S>
Frame<S> round_frame(const Surface<S>& surface, Triple<S> from_centre) {
    const S radius = length(from_centre);
    const S gap = radius - surface.clearance;
    return {radius > 0 ? from_centre / radius : surface.normal, gap, gap, radius};
}

/// `side` is 1 or -1. A named feature is continued past its edge, which keeps forces smooth within a step.
template <class S>
Frame<S> frame_at(const Surface<S>& surface, Triple<S> offset, S side, Feature feature) {
    if (surface.shape == Shape::sphere) {
        return round_frame(surface, offset);
    }
    const Triple<S> normal = side * surface.normal;
    const S gap = dot(normal, offset) - surface.clearance;
    if (surface.shape != Shape::wall) {
        return {normal, gap, gap, 0};
    }
    const S beyond = beyond_face(surface, offset);
    if (!surface.rounded()) {
        return {normal, gap, larger(gap, beyond), 0};
    }
    if (feature == Feature::end || (feature == Feature::nearest && beyond > 0)) {
        const bool far_end = 2 * dot(surface.along, offset) > surface.extent;
        return round_frame(surface, far_end ? offset - (surface.extent * surface.along) : offset);
    }
    return {normal, gap, gap, 0};
}

/// The side of a sheet or wall that `offset` is on; 1 for other shapes.
template <class S>
S side_at(const Surface<S>& surface, Triple<S> offset) {
    return surface.two_sided() && dot(surface.normal, offset) < 0 ? -1 : 1;
}

/// Turns negative when a body that was on `side` gets more than `allowance` into the obstacle, and for a
/// sheet or wall stays so behind it: however thin the obstacle, the search sees a change of sign.
template <class S>
S sweep_value(const Surface<S>& surface, Triple<S> offset, S side, S allowance) {
    if (surface.shape == Shape::sphere) {
        // (r^2 - R^2) / 2R is a parabola along a straight path, where the distance has a sharp dip.
        const S radius = length(offset);
        const S limit = surface.clearance - smaller(allowance, surface.clearance / 2);
        return (radius - limit) * ((radius + limit) / (2 * surface.clearance));
    }
    const S height = side * dot(surface.normal, offset);
    if (surface.shape != Shape::wall) {
        return height - surface.clearance + allowance;
    }
    const S beyond = beyond_face(surface, offset);
    if (!surface.rounded()) {
        return larger(height - surface.clearance, beyond) + allowance;
    }
    const S distance =
        height > 0 && beyond > 0 ? length(Triple<S>{height, beyond, 0}) : larger(height, beyond);
    return distance - surface.clearance + allowance;
}

} // namespace stepwell::detail::contact
