#include "analysis/rows.hpp"

namespace stepwell::analysis {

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
