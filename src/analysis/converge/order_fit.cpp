#include "analysis/converge/order_fit.hpp"

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// An error that is this large a part of the motion no longer follows any power of the step.
constexpr double saturated_norm = 0.5;

bool is_usable(const Level& level) {
    return level.above_floor() && level.norm < saturated_norm;
}

double least_squares_slope(std::span<const Level> levels) {
    const auto count = static_cast<double>(levels.size());
    double mean = 0;
    for (const Level& level : levels)
        mean += std::log(level.step) / count;
    double covariance = 0;
    double variance = 0;
    for (const Level& level : levels) {
        const double x = std::log(level.step) - mean;
        covariance += x * std::log(level.norm);
        variance += x * x;
    }
    return covariance / variance;
}

std::size_t end_of_usable(std::span<const Level> levels) {
    std::size_t end = levels.size();
    while (end > 0 && !is_usable(levels[end - 1]))
        --end;
    return end;
}

/// The stretch that ends before `end` and reaches back while the local orders stay near its last.
std::optional<OrderFit> steady_before(std::span<const Level> levels, std::size_t end) {
    constexpr std::size_t longest = 4;
    if (end < 3 || !is_usable(levels[end - 1]) || !is_usable(levels[end - 2]))
        return std::nullopt;
    const double last = local_order(levels[end - 2], levels[end - 1]);
    const double allowed = 0.08 + (0.04 * last);
    std::size_t first = end - 2;
    while (first > 0 && end - first < longest && is_usable(levels[first - 1]) &&
           std::abs(local_order(levels[first - 1], levels[first]) - last) <= allowed) {
        --first;
    }
    if (end - first < 3 || last < 0.25)
        return std::nullopt;
    return OrderFit{first, end - first, least_squares_slope(levels.subspan(first, end - first))};
}

} // namespace

double local_order(const Level& coarse, const Level& fine) {
    if (!coarse.above_floor() || !fine.above_floor() || std::abs(coarse.step / fine.step - 1) < 0.02)
        return unknown;
    return std::log(coarse.norm / fine.norm) / std::log(coarse.step / fine.step);
}

std::optional<OrderFit> steady_order(std::span<const Level> levels) {
    const std::size_t end = end_of_usable(levels);
    if (const std::optional<OrderFit> fit = steady_before(levels, end))
        return fit;
    const bool rounding_spoils_last = end > 0 && levels[end - 1].norm < 30 * levels[end - 1].floor;
    return rounding_spoils_last ? steady_before(levels, end - 1) : std::nullopt;
}

std::optional<OrderFit> overall_order(std::span<const Level> levels, std::size_t most) {
    const std::size_t end = end_of_usable(levels);
    std::size_t first = end;
    while (first > 0 && is_usable(levels[first - 1]) && end - first < most)
        --first;
    if (end - first < 3 || levels[first].step < 1.5 * levels[end - 1].step)
        return std::nullopt;
    return OrderFit{first, end - first, least_squares_slope(levels.subspan(first, end - first))};
}

} // namespace stepwell::analysis
