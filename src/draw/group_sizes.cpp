#include "draw/group_sizes.hpp"

#include "draw/ranges.hpp"

#include <array>
#include <cmath>

namespace stepwell::draw {
namespace {

double length_of(const std::array<double, 3>& vector) {
    const auto [x, y, z] = vector;
    const double length = std::sqrt(x * x + y * y + z * z);
    const bool squares_fit = std::isnan(length) || (length > 1e-150 && length < 1e150);
    return squares_fit ? length : std::hypot(x, y, z);
}

} // namespace

double distance_in(const model::Group& group, std::span<const double> row,
                   std::span<const double> reference) {
    if (group.components == model::Shape::orientation && !reference.empty())
        return model::angle_between(row.subspan(group.first, group.width),
                                    reference.subspan(group.first, group.width));
    double worst = reference.empty() ? NAN : 0;
    for (std::size_t i = group.first; i < group.first + group.width && !std::isnan(worst);
         i += group.components) {
        std::array<double, 3> gap{};
        for (std::size_t c = 0; c < group.components; ++c)
            gap[c] = row[i + c] - reference[i + c];
        worst = std::max(length_of(gap), worst); // in this order a NaN wins
    }
    return worst;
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
        std::array<double, 3> vector{};
        std::copy_n(&row[i], group.components, vector.begin());
        const double value = group.components > 1 ? length_of(vector) : row[i];
        extent.include(value);
        sum += value;
    }
    if (extent.empty() || !std::isfinite(sum))
        return {NAN, NAN, NAN};
    return {extent.low, sum / static_cast<double>(group.domain.count()), extent.high};
}

} // namespace stepwell::draw
