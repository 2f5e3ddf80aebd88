// Lengths and distances of the scalars and vectors in a row.
#pragma once

#include "model/model.hpp"

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace stepwell::analysis {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr double unbounded = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

using Row = std::span<const double>;

/// One to three neighbouring columns.
struct Slice {
    std::size_t first = 0;
    std::size_t width = 1;

    Slice() = default;
    Slice(std::size_t first_column, std::size_t columns) : first(first_column), width(columns) {}
    Slice(const model::Group& group) : first(group.first), width(group.width) {}
};

/// The Euclidean length of `component(column)` over the slice.
double length_over(Slice slice, std::invocable<std::size_t> auto component) {
    if (slice.width == 1)
        return std::abs(component(slice.first));
    const double x = component(slice.first);
    const double y = component(slice.first + 1);
    const double z = slice.width == 3 ? component(slice.first + 2) : 0;
    const double square = (x * x) + (y * y) + (z * z);
    return std::isnormal(square) || std::isnan(square) ? std::sqrt(square) : std::hypot(std::hypot(x, y), z);
}

inline double length(Row row, Slice slice) {
    return length_over(slice, [&](std::size_t i) { return row[i]; });
}

inline double distance(Row a, Row b, Slice slice) {
    return length_over(slice, [&](std::size_t i) { return a[i] - b[i]; });
}

/// Whether the method advances it: a state that isn't held, or a velocity.
inline bool is_integrated(const model::Group& group) {
    return group.kind != model::Group::Kind::output && !group.held;
}

/// Raises `most` to `value`, unless that is NaN. A `most` of NaN means that there is none yet.
inline void raise_to(double& most, double value) {
    if (value > most || std::isnan(most))
        most = value;
}

inline void lower_to(double& least, double value) {
    if (value < least || std::isnan(least))
        least = value;
}

} // namespace stepwell::analysis
