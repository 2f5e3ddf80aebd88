#include "analysis/compare/worst_groups.hpp"

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// For each of `groups`, the largest magnitude among those of its kind and dimension.
std::vector<double> motion_scales(const model::Model& model, const Truth& truth,
                                  std::vector<std::size_t> groups) {
    std::vector<double> scales(model.groups.size());
    while (!groups.empty()) {
        const model::Group& first = model.groups[groups.front()];
        const auto alike = std::ranges::partition(groups, [&](std::size_t g) {
            return model.groups[g].kind != first.kind ||
                   model.groups[g].unit.dimension != first.unit.dimension;
        });
        double scale = 0;
        for (const std::size_t g : alike)
            raise_to(scale, truth.extent.of(g).magnitude);
        for (const std::size_t g : alike)
            scales[g] = scale;
        groups.erase(alike.begin(), alike.end());
    }
    return scales;
}

} // namespace

std::vector<std::size_t> worst_groups(const model::Model& model, const Truth& truth,
                                      std::vector<std::size_t> groups,
                                      std::span<const std::vector<double>> runs, std::size_t count) {
    if (groups.size() <= count)
        return groups;
    const std::vector<double> scales = motion_scales(model, truth, groups);
    const auto share = [&](const std::vector<double>& run, std::size_t g) {
        return run[g] > 0 && scales[g] > 0 ? run[g] / scales[g] : 0;
    };
    const auto worst_among = [&](const std::vector<std::size_t>& some, const std::vector<double>& run) {
        return std::ranges::max(some, {}, [&](std::size_t g) { return share(run, g); });
    };
    std::vector<double> badness(model.groups.size()); // 1 for the worst of any run
    for (const std::vector<double>& run : runs) {
        const double worst = share(run, worst_among(groups, run));
        for (const std::size_t g : groups)
            raise_to(badness[g], share(run, g) / worst);
    }
    std::ranges::sort(groups, {}, [&](std::size_t g) { return std::pair(-badness[g], g); });
    std::vector<std::size_t> shown(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(count));
    for (const std::vector<double>& run : runs) {
        if (const std::size_t g = worst_among(groups, run);
            share(run, g) > 2 * share(run, worst_among(shown, run))) {
            shown.push_back(g);
        }
    }
    std::ranges::sort(shown);
    return shown;
}

} // namespace stepwell::analysis
