#include "analysis/identify/identify.hpp"

#include "analysis/rows.hpp"

#include <algorithm>

namespace stepwell::analysis {
namespace {

using Files = std::vector<const Identified*>;

bool may_be_one_method(const Files& files) {
    const auto all_match = [&](const MethodInfo* method) {
        return std::ranges::all_of(
            files, [&](const Identified* file) { return std::ranges::count(file->matches, method) > 0; });
    };
    return std::ranges::any_of(files.front()->matches, all_match) ||
           std::ranges::all_of(files, [](const Identified* file) { return file->matches.empty(); });
}

/// Of the least-squares line.
double slope(const std::vector<std::pair<double, double>>& points) {
    double mean = 0;
    for (const auto& [x, y] : points)
        mean += x / static_cast<double>(points.size());
    double rise = 0;
    double run = 0;
    for (const auto& [x, y] : points) {
        rise += (x - mean) * y;
        run += (x - mean) * (x - mean);
    }
    return run > 1e-3 ? rise / run : unknown;
}

} // namespace

std::optional<double> observed_order(const model::Model& model, std::span<const Identified> files) {
    Files usable;
    for (const Identified& file : files)
        if (file.step)
            usable.push_back(&file);
    if (usable.empty() || !may_be_one_method(usable))
        return std::nullopt;
    const std::size_t group =
        model.columns[model.integrated[usable[0]->printout.scalars[0].scalar].column].group;
    std::erase_if(usable, [&](const Identified* file) { return file->errors[group].empty(); });
    const auto elapsed = [&](const Identified* file, std::size_t row) {
        return std::abs(file->times[row] - usable[0]->times[0]);
    };
    double shared = unbounded;
    for (const Identified* file : usable)
        shared = std::min(shared, elapsed(file, file->errors[group].size() - 1));
    std::vector<std::pair<double, double>> points;
    for (const Identified* file : usable) {
        const PrintedScalar& printed = file->printout.scalars[0];
        double error = 0;
        double noise = printed.peak * (file->precision == engine::Precision::float32 ? 1e-6 : 1e-14);
        for (std::size_t row = 0;
             row < file->errors[group].size() && elapsed(file, row) <= shared * (1 + 1e-9); ++row) {
            error = std::max(error, file->errors[group][row]);
            noise = std::fmax(noise, printed.rows[row].half);
        }
        if (error > 10 * noise)
            points.emplace_back(std::log(file->step.value_or(1)), std::log(error));
    }
    const double order = slope(points);
    return std::isfinite(order) ? std::optional(order) : std::nullopt;
}

} // namespace stepwell::analysis
