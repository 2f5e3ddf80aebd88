#include "draw/ranges.hpp"

#include <map>
#include <vector>

namespace stepwell::draw {
namespace {

constexpr double largest_shown = 1e300; // leaves room for margins and differences

struct Direction {
    const Axis* axis;
    double Point::* coordinate;
    Guide::At guides;
    std::vector<double> Field::* cells;
};

void include_shown(Extent& extent, const Axis& axis, double value) {
    if (std::abs(value) <= largest_shown && (!axis.log || value >= 1 / largest_shown))
        extent.include(value);
}

Extent series_extent(const Series& series, const Direction& along) {
    Extent extent;
    for (const Point& point : series.points)
        if (std::isfinite(point.x) && std::isfinite(point.y))
            include_shown(extent, *along.axis, point.*along.coordinate);
    if (series.shape == Shape::bars && along.coordinate == &Point::y) {
        include_shown(extent, *along.axis, 0);
    } else if (series.shape == Shape::bars && series.points.size() > 1) {
        const double half_bar = (series.points[1].x - series.points[0].x) / 2;
        extent.include({extent.low - half_bar, extent.high + half_bar});
    }
    return extent;
}

/// For each quantity, the magnitude beyond which a series has exploded: a few times the reference's, or
/// without one, many times the smallest series'.
std::map<std::size_t, double> explosion_limits(const Figure& figure, const std::vector<Extent>& extents,
                                               bool log) {
    std::map<std::size_t, double> limits;
    for (std::size_t i = 0; i < extents.size(); ++i) {
        const Series& series = figure.series[i];
        const double linear_factor = series.reference ? 4 : 100;
        const double limit = extents[i].magnitude() * (log ? 1e24 : linear_factor);
        double& lowest = limits.try_emplace(series.quantity, largest_shown).first->second;
        if (limit > 0 && series.points.size() > 1)
            lowest = std::min(lowest, limit);
    }
    return limits;
}

Extent extent_without_explosions(const Figure& figure, const Direction& along) {
    std::vector<Extent> extents;
    extents.reserve(figure.series.size());
    for (const Series& series : figure.series)
        extents.push_back(series_extent(series, along));
    const auto limits = explosion_limits(figure, extents, along.axis->log);
    Extent tame;
    Extent wild;
    for (std::size_t i = 0; i < extents.size(); ++i) {
        const Series& series = figure.series[i];
        const auto in_order = [&] {
            return along.coordinate == &Point::x && std::ranges::is_sorted(series.points, {}, &Point::x) &&
                   !figure.equal_aspect;
        };
        const bool exploded =
            extents[i].magnitude() > limits.at(series.quantity) && !series.reference && !in_order();
        (exploded ? wild : tame).include(extents[i]);
    }
    if (!wild.empty() && !along.axis->log) {
        const double room = std::max(tame.span(), tame.magnitude()) * 0.4;
        const Extent allowed{tame.low - room, tame.high + room};
        tame.include(std::clamp(wild.low, allowed.low, allowed.high));
        tame.include(std::clamp(wild.high, allowed.low, allowed.high));
    }
    return tame;
}

Range range_along(const Figure& figure, const Direction& along) {
    if (const auto& given = along.axis->range; given && given->low < given->high &&
                                               std::isfinite(given->high - given->low) &&
                                               (!along.axis->log || given->low > 0)) {
        return *given;
    }
    Extent extent = extent_without_explosions(figure, along);
    for (const Guide& guide : figure.guides)
        if (guide.at == along.guides)
            include_shown(extent, *along.axis, guide.value);
    if (figure.field && !((*figure.field).*along.cells).empty()) {
        extent.include(extent_of_cells((*figure.field).*along.cells));
        return with_margin(extent, false, 0);
    }
    Range range = with_margin(extent, along.axis->log, along.coordinate == &Point::x ? 0.02 : 0.05);
    if (extent.low == 0 && !figure.series.empty() && figure.series.front().shape == Shape::bars)
        range.low = 0;
    return range;
}

} // namespace

Range with_margin(Extent extent, bool log, double margin) {
    if (extent.empty())
        return log ? Range{0.1, 10} : Range{0, 1};
    if (log) {
        const Range powers = with_margin({std::log10(extent.low), std::log10(extent.high)}, false, margin);
        const double least = extent.span() < 1e-9 * extent.high ? 0.5 : 0;
        return {std::pow(10.0, std::max(powers.low - least, -305.0)),
                std::pow(10.0, std::min(powers.high + least, 305.0))};
    }
    double room = extent.span() * margin;
    if (extent.span() <= 1e-13 * extent.magnitude() || extent.span() < 1 / largest_shown)
        room = extent.magnitude() > 1 / largest_shown ? 0.1 * extent.magnitude() : 1;
    return {extent.low - room, extent.high + room};
}

Extent extent_of_cells(std::span<const double> centres) {
    const std::size_t inner = centres.size() > 1 ? 1 : 0;
    return {centres.front() - (centres[inner] - centres.front()) / 2,
            centres.back() + (centres.back() - centres[centres.size() - 1 - inner]) / 2};
}

Ranges ranges_of(const Figure& figure) {
    return {range_along(figure, {&figure.x, &Point::x, Guide::At::x, &Field::x}),
            range_along(figure, {&figure.y, &Point::y, Guide::At::y, &Field::y})};
}

} // namespace stepwell::draw
