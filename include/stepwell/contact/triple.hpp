// The vector that contacts are computed in. One and two dimensions leave the rest zero.
#pragma once

#include <stepwell/control/grid.hpp>

#include <cmath>

namespace stepwell::detail::contact {

template <class S>
struct Triple {
    S x = 0;
    S y = 0;
    S z = 0;

    friend constexpr bool operator==(const Triple&, const Triple&) = default;
    friend constexpr Triple operator+(Triple a, Triple b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Triple operator-(Triple a, Triple b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Triple operator*(S k, Triple a) { return {k * a.x, k * a.y, k * a.z}; }
    friend constexpr Triple operator/(Triple a, S k) { return {a.x / k, a.y / k, a.z / k}; }
    friend constexpr S dot(Triple a, Triple b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
    friend S length(Triple a) { return std::sqrt(dot(a, a)); }
    friend Triple magnitudes(Triple a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }

    /// The part of `a` at right angles to the unit vector `n`.
    friend constexpr Triple across(Triple a, Triple n) { return a - (dot(a, n) * n); }

    /// `a` scaled to unit length, or `fallback` if it has none.
    friend Triple unit(Triple a, Triple fallback) {
        const S size = length(a);
        return size > 0 ? a / size : fallback;
    }

    /// `a`, shortened if it is longer than `limit`.
    friend Triple at_most(Triple a, S limit) {
        const S size = length(a);
        return size <= limit ? a : limit * (a / size);
    }
};

template <class To, class From>
constexpr Triple<To> converted(Triple<From> a) {
    return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

} // namespace stepwell::detail::contact
