#include "analysis/stability/balance.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

namespace stepwell::analysis {

namespace {

/// Makes the strongest two-way links symmetric, along a tree. For springs between unequal masses, that makes
/// them all so.
std::vector<double> tree_scales(const SparseMatrix& a) {
    std::vector<double> scales(a.size());
    std::vector<double> strongest(a.size());
    std::priority_queue<std::tuple<double, std::size_t, double>> offers; // strength, variable, scale
    for (std::size_t root = 0; root < a.size(); ++root) {
        for (offers.emplace(0, root, 1); !offers.empty();) {
            const std::size_t i = std::get<1>(offers.top());
            const double scale = std::get<2>(offers.top());
            offers.pop();
            if (scales[i] != 0)
                continue;
            scales[i] = std::clamp(scale, 1e-100, 1e100);
            a.each_in_row(i, [&](std::size_t j, double there) {
                const double back = scales[j] == 0 ? a.at(j, i) : 0;
                if (std::abs(there * back) > strongest[j]) {
                    strongest[j] = std::abs(there * back);
                    offers.emplace(strongest[j], j, scales[i] * std::sqrt(std::abs(back / there)));
                }
            });
        }
    }
    return scales;
}

/// The scaled entries' sum of squares in each row and in each column, off the diagonal.
std::pair<std::vector<double>, std::vector<double>> squares(const SparseMatrix& a,
                                                            std::span<const double> scales) {
    std::vector<double> rows(a.size());
    std::vector<double> columns(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
        a.each_in_row(i, [&](std::size_t j, double value) {
            const double scaled = i == j ? 0 : value * scales[j] / scales[i];
            rows[i] += scaled * scaled;
            columns[j] += scaled * scaled;
        });
    }
    return {std::move(rows), std::move(columns)};
}

double total_squares(const SparseMatrix& a, std::span<const double> scales) {
    const std::vector<double> rows = squares(a, scales).first;
    return std::accumulate(rows.begin(), rows.end(), 0.0);
}

} // namespace

std::vector<double> balancing_scales(const SparseMatrix& a) {
    std::vector<double> scales = tree_scales(a);
    // Scales that grow without bound along a flow would hide how it carries and amplifies errors.
    const auto [least, most] = std::ranges::minmax(scales);
    if (const std::vector<double> ones(a.size(), 1);
        most > 1e6 * least || total_squares(a, scales) > 2 * total_squares(a, ones)) {
        scales = ones;
    }
    // Osborne's iteration, for all variables at once and so by half steps.
    bool changed = true;
    for (int sweep = 0; changed && sweep < 50; ++sweep) {
        changed = false;
        const auto [rows, columns] = squares(a, scales);
        for (std::size_t i = 0; i < a.size(); ++i) {
            const double factor = std::sqrt(std::sqrt(std::sqrt(rows[i] / columns[i])));
            if (std::isnormal(factor) && std::abs(factor - 1) >= 0.05) {
                scales[i] *= factor;
                changed = true;
            }
        }
    }
    return scales;
}

} // namespace stepwell::analysis
