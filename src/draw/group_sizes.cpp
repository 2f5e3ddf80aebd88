#include "draw/group_sizes.hpp"

#include "analysis/rows.hpp"
#include "draw/ranges.hpp"

#include <cmath>

namespace stepwell::draw {

double distance_in(const model::Group& group, std::span<const double> row,
                   std::span<const double> reference) {
    return reference.empty() ? NAN : analysis::distance(row, reference, group);
}

double largest_in(const model::Group& group, std::span<const double> row) {
    double largest = 0;
    for (std::size_t i = group.first; i < group.first + group.width && !row.empty(); ++i)
        largest = std::max(largest, std::abs(row[i]));
    return largest;
}

Spread spread_in(const model::Group& group, std::span<const double> row) {
    Extent extent;
    double sum = 0;
    for (std::size_t i = group.first; i < group.first + group.width && !row.empty(); i += group.components) {
        const double value = group.components > 1 ? analysis::length(row, {i, group.components}) : row[i];
        extent.include(value);
        sum += value;
    }
    if (extent.empty() || !std::isfinite(sum))
        return {NAN, NAN, NAN};
    return {extent.low, sum / static_cast<double>(group.domain.count()), extent.high};
}

} // namespace stepwell::draw
