// Lengths and distances of the scalars and vectors in a row.
#pragma once

#include "model/model.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace stepwell::analysis {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr double unbounded = std::numeric_limits<double>::infinity();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

using Row = std::span<const double>;

/// Neighbouring columns: scalars or vectors, one or many.
struct Slice {
    std::size_t first = 0;
    std::size_t width = 1;
    std::size_t components = 1;

    Slice() = default;
    Slice(std::size_t first_column, std::size_t columns) : Slice(first_column, columns, columns) {}
    Slice(std::size_t first_column, std::size_t columns, std::size_t each)
        : first(first_column), width(columns), components(each) {}
    Slice(const model::Group& group) : first(group.first), width(group.width), components(group.components) {}
};

double vector_length(std::size_t first, std::size_t components, std::invocable<std::size_t> auto component) {
    if (components == 1)
        return std::abs(component(first));
    const double x = component(first);
    const double y = component(first + 1);
    const double z = components == 2   ? 0
                     : components == 3 ? component(first + 2)
                                       : std::hypot(component(first + 2), component(first + 3));
    const double square = (x * x) + (y * y) + (z * z);
    return std::isnormal(square) || std::isnan(square) ? std::sqrt(square) : std::hypot(std::hypot(x, y), z);
}

/// The Euclidean length of `component(column)` over the slice's longest element. NaN if any is.
double length_over(Slice slice, std::invocable<std::size_t> auto component) {
    double longest = 0;
    for (std::size_t i = slice.first; i < slice.first + slice.width; i += slice.components)
        if (const double each = vector_length(i, slice.components, component);
            each > longest || std::isnan(each))
            longest = each;
    return longest;
}

double length(Row row, Slice slice);
/// Between two orientations it is an angle.
double distance(Row a, Row b, Slice slice);

/// The least and the greatest of the slice's scalars, or of its vectors' lengths. NaN if any is.
std::array<double, 2> extremes(Row row, Slice slice);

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
