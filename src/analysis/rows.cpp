#include "analysis/rows.hpp"

namespace stepwell::analysis {

namespace {

/// As `length_over`, with one root for all the elements.
template <std::size_t components>
[[gnu::flatten]] double longest_of(Slice slice, std::invocable<std::size_t> auto component) {
    double most = 0;
    for (std::size_t i = slice.first; i < slice.first + slice.width; i += components) {
        double each = components == 1 ? std::abs(component(i)) : component(i) * component(i);
        if constexpr (components > 1)
            each += component(i + 1) * component(i + 1);
        if constexpr (components > 2)
            each += component(i + 2) * component(i + 2);
        if (!(each <= most)) [[unlikely]] {
            if (std::isnan(each))
                return each;
            most = each;
        }
    }
    if (components == 1)
        return most;
    return std::isnormal(most) ? std::sqrt(most) : length_over(slice, component);
}

double longest(Slice slice, std::invocable<std::size_t> auto component) {
    switch (slice.components) {
    case 1: return longest_of<1>(slice, component);
    case 2: return longest_of<2>(slice, component);
    case 3: return longest_of<3>(slice, component);
    default: return length_over(slice, component);
    }
}

} // namespace

double length(Row row, Slice slice) {
    return longest(slice, [row](std::size_t i) { return row[i]; });
}

double distance(Row a, Row b, Slice slice) {
    if (slice.components == model::Shape::orientation)
        return model::angle_between(a.subspan(slice.first, slice.width), b.subspan(slice.first, slice.width));
    return longest(slice, [a, b](std::size_t i) { return a[i] - b[i]; });
}

std::array<double, 2> extremes(Row row, Slice slice) {
    const auto value = [&](std::size_t i) { return row[i]; };
    double least = unknown;
    double greatest = unknown;
    for (std::size_t i = slice.first; i < slice.first + slice.width; i += slice.components) {
        const double size = slice.components == 1 ? row[i] : vector_length(i, slice.components, value);
        if (std::isnan(size))
            return {size, size};
        lower_to(least, size);
        raise_to(greatest, size);
    }
    return {least, greatest};
}

} // namespace stepwell::analysis
