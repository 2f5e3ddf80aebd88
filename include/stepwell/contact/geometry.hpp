// Where a body's centre is, relative to the surface that it must stay outside.
#pragma once

#include <stepwell/contact/triple.hpp>

#include <cmath>
#include <cstdint>

namespace stepwell::detail::contact {

enum class Shape : std::uint8_t { plane, sheet, wall, sphere };

/// The part of a wall that a body is nearest to. Each has its own smooth guards: a single one for the whole
/// wall would have a kink, and a narrow dip at a kink can hide from the search.
enum class Feature : std::uint8_t { face, from_end, to_end };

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

    friend bool operator==(const Surface&, const Surface&) = default;
    [[nodiscard]] bool two_sided() const { return shape == Shape::sheet || shape == Shape::wall; }
    /// A body too small to roll round a wall's end sees a square one.
    [[nodiscard]] bool square() const { return shape == Shape::wall && clearance <= skin; }
};

template <class To, class From>
Surface<To> converted(const Surface<From>& surface) {
    return {.shape = surface.shape,
            .origin = converted<To>(surface.origin),
            .normal = converted<To>(surface.normal),
            .along = converted<To>(surface.along),
            .extent = static_cast<To>(surface.extent),
            .clearance = static_cast<To>(surface.clearance),
            .skin = static_cast<To>(surface.skin)};
}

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
/// between them, and leaves no doubt about which side a point is on, even once the caller has rounded its
/// position to the precision `rounding`.
template <class S>
S skin_for(const Surface<S>& surface, S rounding = epsilon<S>) {
    const S share = larger(32 * epsilon<S>, 2 * rounding);
    return surface.shape == Shape::wall ? share * (length(surface.origin) + surface.extent) : 0;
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

/// Whether a curved surface lies wholly behind a flat one, as the end of the next tile lies behind the floor.
/// Both frames are seen from one position.
template <class S>
bool lies_behind(const Frame<S>& curved, const Frame<S>& flat, S tolerance) {
    const S clearance = curved.radius - curved.gap;
    return flat.gap + clearance - (curved.radius * dot(flat.normal, curved.normal)) <= tolerance;
}

/// How far `offset` (from the origin) is past that end of a wall, or past the nearer one for its face.
template <class S>
S beyond(const Surface<S>& wall, Triple<S> offset, Feature feature) {
    const S u = dot(wall.along, offset);
    const S margin = wall.square() ? wall.skin / 2 : 0;
    switch (feature) {
    case Feature::from_end: return -u - margin;
    case Feature::to_end: return u - wall.extent - margin;
    case Feature::face: break;
    }
    return larger(-u, u - wall.extent) - margin;
}

/// The face reaches `tolerance` past the ends. Other shapes are all face.
template <class S>
Feature feature_at(const Surface<S>& surface, Triple<S> offset, S tolerance) {
    if (surface.shape != Shape::wall || beyond(surface, offset, Feature::face) <= tolerance)
        return Feature::face;
    return dot(surface.along, offset) < 0 ? Feature::from_end : Feature::to_end;
}

template <class S>
bool is_curved(const Surface<S>& surface, Feature feature) {
    return surface.shape == Shape::sphere || (feature != Feature::face && !surface.square());
}

/// `side` is 1 or -1. The feature is continued past its edge, which keeps forces smooth within a step.
template <class S>
Frame<S> frame_at(const Surface<S>& surface, Triple<S> offset, S side, Feature feature) {
    if (is_curved(surface, feature)) {
        const Triple<S> from_centre =
            feature == Feature::to_end ? offset - (surface.extent * surface.along) : offset;
        const S radius = length(from_centre);
        const S gap = radius - surface.clearance;
        return {radius > 0 ? from_centre / radius : surface.normal, gap, gap, radius};
    }
    const Triple<S> normal = side * surface.normal;
    const S gap = dot(normal, offset) - surface.clearance;
    return {normal, gap, feature == Feature::face ? gap : larger(gap, beyond(surface, offset, feature)), 0};
}

/// The side of a sheet or wall that `offset` is on; 1 for other shapes.
template <class S>
S side_at(const Surface<S>& surface, Triple<S> offset) {
    return surface.two_sided() && dot(surface.normal, offset) < 0 ? -1 : 1;
}

/// The frame on whichever side, and by whichever feature, `offset` is.
template <class S>
Frame<S> nearest_frame_at(const Surface<S>& surface, Triple<S> offset) {
    return frame_at(surface, offset, side_at(surface, offset), feature_at(surface, offset, S{0}));
}

/// Turns negative when a body gets more than `allowance` into the obstacle, or past a square end to the
/// wall's face. Behind a sheet or face it stays negative, so the search sees a change of sign however thin
/// the obstacle.
template <class S>
S sweep_value(const Surface<S>& surface, Triple<S> offset, S side, Feature feature, S allowance) {
    if (surface.square() && feature != Feature::face)
        return beyond(surface, offset, feature);
    const Frame<S> frame = frame_at(surface, offset, side, feature);
    if (!is_curved(surface, feature))
        return frame.gap + allowance;
    // (r^2 - R^2) / 2R is a parabola along a straight path, where the distance has a sharp dip.
    const S limit = surface.clearance - smaller(allowance, surface.clearance / 2);
    return (frame.radius - limit) * ((frame.radius + limit) / (2 * surface.clearance));
}

} // namespace stepwell::detail::contact
