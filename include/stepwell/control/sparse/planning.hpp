// Chooses how to factor a pattern, and finds what that will cost before any memory is taken for it.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/control/sparse/pattern.hpp>

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

namespace stepwell::detail {

/// Approximate minimum degree, on the pattern together with its transpose.
inline std::vector<std::uint32_t> least_fill_order(const SparsePattern& pattern) {
    const SparsePattern both(pattern.size(), [&](const auto& use) {
        pattern.each_entry([&](std::size_t i, std::size_t j) {
            use(i, j);
            use(j, i);
        });
    });
    const auto n = static_cast<Eigen::Index>(pattern.size());
    Eigen::SparseMatrix<float> matrix(n, n);
    matrix.resizeNonZeros(static_cast<Eigen::Index>(both.columns.size()));
    const auto as_int = [](std::uint32_t i) { return static_cast<int>(i); };
    std::transform(both.starts.begin(), both.starts.end(), matrix.outerIndexPtr(), as_int);
    std::transform(both.columns.begin(), both.columns.end(), matrix.innerIndexPtr(), as_int);
    std::fill_n(matrix.valuePtr(), both.columns.size(), 1.0F);
    Eigen::AMDOrdering<int>::PermutationType order;
    Eigen::AMDOrdering<int>()(matrix.selfadjointView<Eigen::Lower>(), order);
    return {order.indices().data(), order.indices().data() + n};
}

/// Counts the factors' entries for pivots on the diagonal, by walking the elimination tree (Liu 1986). It
/// stops once they are too many.
inline void count_fill(SparsePlan& plan) {
    const std::size_t n = plan.pattern.size();
    std::vector<std::uint32_t> place(n);
    for (std::uint32_t k = 0; k < n; ++k)
        place[plan.order[k]] = k;
    const SparsePattern lower(n, [&](const auto& use) {
        plan.pattern.each_entry([&](std::size_t i, std::size_t j) {
            use(larger(place[i], place[j]), smaller(place[i], place[j]));
        });
    });
    std::vector<std::uint32_t> parent(n); // 0: none yet
    std::vector<std::uint32_t> seen_by(n);
    std::vector<std::uint32_t> heights(n);
    plan.entries = static_cast<double>(n);
    plan.operations = 0;
    for (std::uint32_t k = 0; k < n && plan.entries <= most_factor_entries; ++k) {
        seen_by[k] = k;
        for (std::uint32_t j : lower.row(k)) {
            for (; seen_by[j] != k; j = parent[j]) {
                seen_by[j] = k;
                parent[j] = parent[j] == 0 ? k : parent[j];
                plan.entries += 2;
                plan.operations += (2.0 * heights[j]++) + 1;
            }
        }
    }
}

inline SparsePlan plan_factors(SparsePattern pattern, std::size_t border = 0) {
    using Kind = SparsePlan::Kind;
    SparsePlan plan{.pattern = std::move(pattern), .kind = Kind::band, .border = border};
    plan.pattern.each_entry(
        [&](std::size_t i, std::size_t j) { plan.reach = larger(plan.reach, larger(i, j) - smaller(i, j)); });
    const auto n = static_cast<double>(plan.pattern.size());
    const auto reach = static_cast<double>(plan.reach);
    plan.entries = n * ((2 * reach) + 1);
    plan.operations = n * reach * reach;
    if (border == 0 && plan.entries <= 3 * static_cast<double>(plan.pattern.columns.size())) {
        plan.order.resize(plan.pattern.size());
        std::iota(plan.order.begin(), plan.order.end(), 0U);
    } else {
        plan.kind = Kind::sparse;
        plan.order = least_fill_order(plan.pattern);
        count_fill(plan);
    }
    // Dense elimination takes n^3 / 3 multiplications, but makes them about four times as fast.
    if (border == 0 && (plan.pattern.size() <= always_dense || n * n * n / 12 < plan.operations)) {
        plan.kind = Kind::dense;
        plan.entries = 2 * n * n;
        plan.operations = n * n * n / 12;
    }
    if (plan.entries > most_factor_entries || plan.operations > most_factor_operations)
        plan.kind = Kind::too_large;
    return plan;
}

} // namespace stepwell::detail
