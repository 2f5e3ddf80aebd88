// Obstacles, in the caller's own vector type: a number, or anything with two or three of them.
#pragma once

#include <stepwell/contact/pair.hpp>
#include <stepwell/control/tolerance.hpp>

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace stepwell {

enum class Detection : unsigned char {
    swept,      ///< at the true time of impact
    end_of_step ///< the naive test, which tunnels and never rests
};

struct Material {
    double restitution = 0; ///< from 0 to 1
    double friction = 0;    ///< Coulomb's coefficient
    Detection detection = Detection::swept;

    friend bool operator==(const Material&, const Material&) = default;
};

struct BodyOptions {
    double radius = 0;
    double mass = 1; ///< matters only between two bodies
};

namespace detail::contact {

template <class V>
inline constexpr std::size_t width_of = ShapeOf<V>::count;

template <class V>
concept Vector = State<V> && std::floating_point<ScalarOf<V>> && width_of<V> >= 1 && width_of<V> <= 3;

/// At least a double.
template <Vector V>
using Wide = std::common_type_t<ScalarOf<V>, double>;

template <Vector V>
Triple<ScalarOf<V>> to_triple(const V& vector) {
    std::array<ScalarOf<V>, 3> parts{};
    std::size_t axis = 0;
    detail::each([&](ScalarOf<V> part) { parts[axis++] = part; }, vector);
    return {parts[0], parts[1], parts[2]};
}

template <Vector V>
Triple<Wide<V>> widened(const V& vector) {
    return converted<Wide<V>>(to_triple(vector));
}

/// True if that changed `vector`.
template <Vector V>
bool assign(V& vector, Triple<ScalarOf<V>> triple) {
    if (to_triple(vector) == triple)
        return false;
    const std::array parts{triple.x, triple.y, triple.z};
    std::size_t axis = 0;
    detail::each([&](ScalarOf<V>& part) { part = parts[axis++]; }, vector);
    return true;
}

template <class S>
void set_material(Pair<S>& pair, const Material& material) {
    pair.restitution = static_cast<S>(material.restitution);
    pair.friction = static_cast<S>(material.friction);
    pair.swept = material.detection == Detection::swept;
}

inline bool usable(const Material& material) {
    return material.restitution >= 0 && material.restitution <= 1 && material.friction >= 0 &&
           detail::is_finite(material.friction);
}

inline bool usable(const BodyOptions& options) {
    return options.radius >= 0 && options.mass > 0 && detail::is_finite(options.radius + options.mass);
}

/// Whether a body of this radius can meet the surface, which has yet to be grown by it.
template <class S>
bool usable(const Surface<S>& surface, S radius) {
    const bool sized = surface.shape != Shape::sphere || surface.clearance + radius > 0;
    return sized && radius >= 0 && surface.clearance >= 0 && dot(surface.normal, surface.normal) > 0 &&
           detail::is_finite(dot(surface.origin, surface.origin) + surface.extent + surface.clearance +
                             radius);
}

} // namespace detail::contact

/// Made by `plane`, `sheet`, `wall` or `sphere`.
template <detail::contact::Vector V>
struct Obstacle {
    detail::contact::Surface<detail::contact::Wide<V>> detail_surface;
    Material material;
    V velocity{}; ///< it moves on from where it is at the start of the tick, or of the run
};

namespace detail::contact {

template <Vector V>
Obstacle<V> fixed_obstacle(const Surface<Wide<V>>& surface, Material material, V velocity) {
    detail::fill(velocity, 0.0F);
    return {surface, material, velocity};
}

template <Vector V>
bool usable(const Obstacle<V>& obstacle, Wide<V> radius) {
    return usable(obstacle.material) && usable(obstacle.detail_surface, radius) &&
           detail::all_finite(obstacle.velocity);
}

} // namespace detail::contact

/// A half-space, with `normal` (of any length) pointing out of it. In one dimension, a floor or ceiling.
template <detail::contact::Vector V>
[[nodiscard]] Obstacle<V> plane(const V& point, const std::type_identity_t<V>& normal,
                                Material material = {}) {
    using detail::contact::widened;
    return fixed_obstacle(plane_surface(widened(point), widened(normal), false), material, point);
}

/// A plane of no thickness, which keeps a body on whichever side it is.
template <detail::contact::Vector V>
[[nodiscard]] Obstacle<V> sheet(const V& point, const std::type_identity_t<V>& normal,
                                Material material = {}) {
    using detail::contact::widened;
    return fixed_obstacle(plane_surface(widened(point), widened(normal), true), material, point);
}

/// A two-sided segment of no thickness, in two dimensions.
template <detail::contact::Vector V>
    requires(detail::contact::width_of<V> == 2)
[[nodiscard]] Obstacle<V> wall(const V& from, const std::type_identity_t<V>& to, Material material = {}) {
    using detail::contact::widened;
    return fixed_obstacle(wall_surface(widened(from), widened(to)), material, from);
}

/// A solid ball or disc.
template <detail::contact::Vector V>
[[nodiscard]] Obstacle<V> sphere(const V& center, detail::ScalarOf<V> radius, Material material = {}) {
    constexpr bool on_a_line = detail::contact::width_of<V> == 1;
    const detail::contact::Wide<V> size = radius;
    return fixed_obstacle(sphere_surface(detail::contact::widened(center), size, on_a_line), material,
                          center);
}

} // namespace stepwell
