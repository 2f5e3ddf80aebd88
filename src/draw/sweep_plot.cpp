#include "draw/sweep_plot.hpp"

#include "draw/palette.hpp"
#include "draw/ranges.hpp"
#include "draw/ticks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace stepwell::draw {
namespace {

constexpr std::size_t members_before_binning = 65536;
constexpr std::size_t most_bars = 60;
constexpr double blank_cell = std::numeric_limits<double>::quiet_NaN();

std::size_t position_in(const std::vector<double>& sorted, double value) {
    return static_cast<std::size_t>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

std::vector<double> distinct(std::vector<double> values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

} // namespace

SweepPlot::SweepPlot(Axis outcome, std::vector<Axis> varied, bool sampled)
    : outcome_(std::move(outcome)), varied_(std::move(varied)), sampled_(sampled) {
    if (varied_.size() > 2)
        varied_.clear();
}

void SweepPlot::add(std::span<const double> varied, double outcome) {
    if (varied_.size() == 1) {
        curve_.add({varied[0], outcome});
        has_gaps_ = has_gaps_ || !std::isfinite(outcome);
        return;
    }
    const Member member{varied_.empty() ? Point{outcome, 0} : Point{varied[0], varied[1]}, outcome};
    if (!(std::abs(member.at.x) < 1e300 && std::abs(member.at.y) < 1e300))
        return;
    if (!cells_.empty()) {
        bin(member);
        return;
    }
    members_.push_back(member);
    if (members_.size() == members_before_binning)
        start_binning();
}

SweepPlot::Bins SweepPlot::bins_along(double Point::* coordinate, std::size_t most) const {
    std::vector<double> values;
    values.reserve(members_.size());
    for (const Member& member : members_)
        values.push_back(member.at.*coordinate);
    values = distinct(std::move(values));
    const double span = values.back() - values.front();
    const double least = std::max(std::abs(values.front()) * 1e-12, 1e-290);
    if (varied_.empty()) {
        const double width =
            span > 0 ? round_up(std::max(span / static_cast<double>(most - 2), least)) : least;
        return {std::floor(values.front() / width) * width, width, most};
    }
    // A bin for each value of a grid, or for a whole number of them: any other width leaves stripes.
    const auto gaps = static_cast<double>(std::max<std::size_t>(values.size() - 1, 1));
    const double spacing = std::max(span / gaps, least);
    return {values.front() - spacing / 2, spacing * std::ceil((gaps + 1) / static_cast<double>(most)), most};
}

void SweepPlot::start_binning() {
    const auto members = static_cast<double>(members_.size());
    const std::size_t side =
        sampled_ ? 2 * static_cast<std::size_t>(std::clamp(std::sqrt(members) / 5, 4.0, 48.0)) : 512;
    x_bins_ = bins_along(&Point::x, varied_.empty() ? 4096 : side);
    y_bins_ = varied_.empty() ? Bins{-1, 2, 1} : bins_along(&Point::y, side);
    cells_.resize(x_bins_.count * y_bins_.count);
    for (const Member& member : std::exchange(members_, {}))
        bin(member);
}

void SweepPlot::widen(bool along_x, bool downward) {
    Bins& bins = along_x ? x_bins_ : y_bins_;
    const auto moved = [&](std::size_t index) { return (index + (downward ? bins.count : 0)) / 2; };
    std::vector<Cell> merged(cells_.size());
    for (std::size_t k = 0; k < cells_.size(); ++k) {
        const std::size_t i = k % x_bins_.count;
        const std::size_t j = k / x_bins_.count;
        Cell& cell = merged[along_x ? j * x_bins_.count + moved(i) : moved(j) * x_bins_.count + i];
        cell.sum += cells_[k].sum;
        cell.members += cells_[k].members;
    }
    cells_ = std::move(merged);
    bins.low -= downward ? bins.width * static_cast<double>(bins.count) : 0;
    bins.width *= 2;
}

void SweepPlot::bin(const Member& member) {
    const auto index_in = [this](const Bins& bins, bool along_x, double value) {
        while (value < bins.low || (value - bins.low) / bins.width >= static_cast<double>(bins.count))
            widen(along_x, value < bins.low);
        return static_cast<std::size_t>((value - bins.low) / bins.width);
    };
    const std::size_t i = index_in(x_bins_, true, member.at.x);
    const std::size_t j = index_in(y_bins_, false, member.at.y);
    if (std::isfinite(member.outcome)) {
        Cell& cell = cells_[j * x_bins_.count + i];
        cell.sum += member.outcome;
        ++cell.members;
    }
}

Series SweepPlot::curve() const {
    Series series{.style = nth_style(0), .shape = Shape::points, .points = curve_.points()};
    if (!sampled_ && !has_gaps_) {
        std::ranges::sort(series.points, {}, &Point::x);
        series.shape = series.points.size() <= 64 ? Shape::line_and_points : Shape::line;
    }
    return series;
}

Series SweepPlot::histogram() const {
    Extent used;
    double members = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (cells_[i].members > 0) {
            used.include(static_cast<double>(i));
            members += static_cast<double>(cells_[i].members);
        }
    }
    Series series{.style = nth_style(0), .shape = Shape::bars};
    if (used.empty())
        return series;
    const double bars =
        std::clamp(2 * std::cbrt(members), 5.0, static_cast<double>(most_bars)); // Rice's rule
    const auto per_bar = static_cast<std::size_t>(std::ceil((used.span() + 1) / bars));
    const auto first = static_cast<std::size_t>(used.low);
    for (std::size_t i = first; i <= static_cast<std::size_t>(used.high); ++i) {
        if ((i - first) % per_bar == 0) {
            const double centre = static_cast<double>(i) + static_cast<double>(per_bar) / 2;
            series.points.push_back({x_bins_.low + centre * x_bins_.width, 0});
        }
        series.points.back().y += static_cast<double>(cells_[i].members);
    }
    return series;
}

Field SweepPlot::grid() const {
    Field field{.value = outcome_};
    for (const Member& member : members_) {
        field.x.push_back(member.at.x);
        field.y.push_back(member.at.y);
    }
    field.x = distinct(std::move(field.x));
    field.y = distinct(std::move(field.y));
    field.cells.assign(field.x.size() * field.y.size(), blank_cell);
    for (const Member& member : members_) {
        field.cells[position_in(field.y, member.at.y) * field.x.size() + position_in(field.x, member.at.x)] =
            member.outcome;
    }
    return field;
}

Field SweepPlot::map() const {
    std::vector<bool> column_used(x_bins_.count);
    std::vector<bool> row_used(y_bins_.count);
    for (std::size_t k = 0; k < cells_.size(); ++k) {
        if (cells_[k].members > 0) {
            column_used[k % x_bins_.count] = true;
            row_used[k / x_bins_.count] = true;
        }
    }
    // The bins from the first one used to the last, as their first index and their centres.
    const auto used_centres = [](const Bins& bins, const std::vector<bool>& used,
                                 std::vector<double>& centres) {
        const auto first = static_cast<std::size_t>(std::find(used.begin(), used.end(), true) - used.begin());
        const auto end = static_cast<std::size_t>(used.rend() - std::find(used.rbegin(), used.rend(), true));
        for (std::size_t i = first; i < end; ++i)
            centres.push_back(bins.low + (static_cast<double>(i) + 0.5) * bins.width);
        return first;
    };
    Field field{.value = outcome_};
    const std::size_t left = used_centres(x_bins_, column_used, field.x);
    const std::size_t bottom = used_centres(y_bins_, row_used, field.y);
    for (std::size_t j = 0; j < field.y.size(); ++j) {
        for (std::size_t i = 0; i < field.x.size(); ++i) {
            const Cell& cell = cells_[(bottom + j) * x_bins_.count + left + i];
            field.cells.push_back(cell.members > 0 ? cell.sum / static_cast<double>(cell.members)
                                                   : blank_cell);
        }
    }
    return field;
}

Figure SweepPlot::figure(std::string title) const {
    Figure figure{.name = "sweep", .title = std::move(title)};
    if (varied_.size() == 1) {
        figure.x = varied_[0];
        figure.y = outcome_;
        figure.series.push_back(curve());
        return figure;
    }
    const bool whole_grid = !varied_.empty() && !sampled_ && cells_.empty();
    SweepPlot binned = *this;
    if (!whole_grid && !members_.empty())
        binned.start_binning();
    if (varied_.empty()) {
        figure.x = outcome_;
        figure.y = {.name = "members"};
        figure.series.push_back(binned.histogram());
    } else {
        figure.x = varied_[0];
        figure.y = varied_[1];
        figure.field = whole_grid ? grid() : binned.map();
    }
    return figure;
}

} // namespace stepwell::draw
