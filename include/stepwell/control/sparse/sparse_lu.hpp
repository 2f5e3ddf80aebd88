// LU factorisation of a sparse shift * I - J, row by row (Gilbert and Peierls 1988), with threshold pivoting.
//
// The factors' pattern is kept for as long as the pivots come out the same. The result depends only on the
// matrix: neither on earlier ones nor on the CPU.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/control/sparse/pattern.hpp>
#include <stepwell/state/finite.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <utility>

namespace stepwell::detail {

/// A pivot on the diagonal is kept unless it is this far below both the shift and the rest of its row. Where
/// J only dissipates no pivot is below the shift, whatever the units of the variables.
template <std::floating_point Real>
inline constexpr Real pivot_threshold = Real(0.01);

/// One object serves one plan.
template <std::floating_point Real>
class SparseLu {
public:
    /// `values` are those of J at the plan's entries. False if the matrix is singular or not finite, or if
    /// its pivots cause too much fill.
    bool factor(const SparsePlan& plan, std::span<const Real> values, Real shift) {
        const std::size_t n = plan.pattern.size();
        if (place_.empty())
            prepare(plan);
        std::fill(work_.begin(), work_.end(), Real(0));
        for (std::uint32_t k = 0; k < n;) {
            const bool known = k < pivots_.size();
            if (!known)
                find_pattern(plan, k);
            const Real diagonal = plan.order[k] < plan.scalars() ? shift : 1;
            eliminate(plan, values, diagonal, k);
            const std::span<const std::uint32_t> candidates = known ? upper_.row(k) : candidates_;
            const std::uint32_t pivot = choose_pivot(k, candidates, known ? pivots_[k] : none, diagonal);
            const auto fill = static_cast<double>(lower_.columns.size() + upper_.columns.size());
            if (pivot == none || fill > most_factor_entries) {
                forget_from(k);
                return false;
            }
            if (known && pivot != pivots_[k]) {
                forget_from(k);
                continue;
            }
            if (!known)
                take_pivot(k, pivot);
            reciprocals_[k] = 1 / std::exchange(work_[pivot], Real(0));
            for (std::size_t p = upper_.starts[k]; p < upper_.starts[k + 1]; ++p)
                upper_.values[p] = std::exchange(work_[upper_.columns[p]], Real(0)) * reciprocals_[k];
            ++k;
        }
        return true;
    }

    [[nodiscard]] bool determinant_is_positive() const {
        bool positive = true;
        for (const Real reciprocal : reciprocals_)
            positive = positive == (reciprocal > 0);
        if (std::is_sorted(pivots_.begin(), pivots_.end()))
            return positive;
        std::vector<std::uint32_t> unswapped = pivots_;
        for (std::uint32_t k = 0; k < unswapped.size(); ++k)
            for (; unswapped[k] != k; positive = !positive)
                std::swap(unswapped[k], unswapped[unswapped[k]]);
        return positive;
    }

    /// `right` may be `solved`. Neither has the border.
    void solve(const SparsePlan& plan, const Real* right, Real* solved) {
        const std::size_t n = pivots_.size();
        for (std::size_t k = 0; k < n; ++k) {
            const Real given = plan.order[k] < plan.scalars() ? right[plan.order[k]] : 0;
            halfway_[k] = lower_.less_product(given, k, halfway_.data()) * reciprocals_[k];
        }
        for (std::size_t k = n; k-- > 0;)
            work_[pivots_[k]] = upper_.less_product(halfway_[k], k, work_.data());
        for (std::size_t i = 0; i < plan.scalars(); ++i)
            solved[i] = work_[place_[i]];
    }

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    /// A factor, without its diagonal.
    struct Triangle : SparsePattern {
        std::vector<Real> values;

        void end_row() {
            std::sort(columns.begin() + starts.back(), columns.end());
            starts.push_back(static_cast<std::uint32_t>(columns.size()));
            values.resize(columns.size());
        }
        void keep_rows(std::size_t count) {
            starts.resize(count + 1);
            columns.resize(starts.back());
        }
        Real less_product(Real sum, std::size_t k, const Real* x) const {
            for (std::size_t p = starts[k]; p < starts[k + 1]; ++p)
                sum -= values[p] * x[columns[p]];
            return sum;
        }
    };

    void prepare(const SparsePlan& plan) {
        const std::size_t n = plan.pattern.size();
        place_.resize(n);
        for (std::uint32_t k = 0; k < n; ++k)
            place_[plan.order[k]] = k;
        pivot_row_.assign(n, none);
        seen_by_.assign(n, none);
        work_.resize(n);
        halfway_.resize(n);
        nests_.resize(n);
        reciprocals_.resize(n);
        for (Triangle* triangle : {&lower_, &upper_}) {
            triangle->columns.reserve(static_cast<std::size_t>(plan.entries / 2));
            triangle->values.reserve(static_cast<std::size_t>(plan.entries / 2));
        }
    }

    void forget_from(std::uint32_t k) {
        for (; pivots_.size() > k; pivots_.pop_back())
            pivot_row_[pivots_.back()] = none;
        lower_.keep_rows(k);
        upper_.keep_rows(k);
        std::fill(seen_by_.begin(), seen_by_.end(), none);
        std::fill(work_.begin(), work_.end(), Real(0));
    }

    /// Follows row k's entries through the earlier rows of U. That gives its row of L, and its other columns.
    void find_pattern(const SparsePlan& plan, std::uint32_t k) {
        candidates_.clear();
        const auto meet = [&](std::uint32_t column) {
            if (seen_by_[column] == k)
                return;
            seen_by_[column] = k;
            if (pivot_row_[column] == none)
                candidates_.push_back(column);
            else
                lower_.columns.push_back(pivot_row_[column]);
        };
        for (const std::uint32_t j : plan.pattern.row(plan.order[k]))
            meet(place_[j]);
        for (std::size_t p = lower_.starts[k]; p < lower_.columns.size(); ++p) {
            const std::uint32_t j = lower_.columns[p];
            const std::span<const std::uint32_t> row = upper_.row(j);
            for (const std::uint32_t column : j + 1 < k && nests_[j] ? row.first(1) : row)
                meet(column);
        }
        lower_.end_row();
    }

    /// Makes row k of L, and leaves the rest of the row in `work_`.
    void eliminate(const SparsePlan& plan, std::span<const Real> values, Real shift, std::uint32_t k) {
        const SparsePattern& pattern = plan.pattern;
        Real* const row = work_.data();
        for (std::size_t p = pattern.starts[plan.order[k]]; p < pattern.starts[plan.order[k] + 1]; ++p)
            row[place_[pattern.columns[p]]] = -values[p];
        row[k] += shift;
        for (std::size_t p = lower_.starts[k]; p < lower_.starts[k + 1];) {
            const std::uint32_t j = lower_.columns[p];
            const bool four = j + 3 < k && nests_[j] && nests_[j + 1] && nests_[j + 2];
            p += four ? subtract_rows<4>(j, &lower_.values[p]) : subtract_rows<1>(j, &lower_.values[p]);
        }
    }

    /// Clears the pivots' columns of `Count` nested rows of U from `work_`, in one pass, and gives `Count`.
    template <std::size_t Count>
    std::size_t subtract_rows(std::size_t first, Real* multiples) {
        Real* const row = work_.data();
        std::array<Real, Count> multiple{};
        std::array<const Real*, Count> values{};
        for (std::size_t r = 0; r < Count; ++r) {
            multiples[r] = multiple[r] = std::exchange(row[pivots_[first + r]], Real(0));
            values[r] = upper_.values.data() + upper_.starts[first + r];
            for (std::size_t later = r + 1; later < Count; ++later)
                row[pivots_[first + later]] -= multiple[r] * *values[r]++;
        }
        const std::span<const std::uint32_t> shared = upper_.row(first + Count - 1);
        for (std::size_t q = 0; q < shared.size(); ++q) {
            Real left = row[shared[q]];
            for (std::size_t r = 0; r < Count; ++r)
                left -= multiple[r] * values[r][q];
            row[shared[q]] = left;
        }
        return Count;
    }

    /// Among `candidates` and `other`: the diagonal if it will do, or else the first of the largest.
    [[nodiscard]] std::uint32_t choose_pivot(std::uint32_t k, std::span<const std::uint32_t> candidates,
                                             std::uint32_t other, Real shift) const {
        const Real diagonal = std::abs(work_[k]); // 0 if an earlier row has taken that column
        if (!is_finite(diagonal))
            return none;
        if (shift != 0 && diagonal >= pivot_threshold<Real> * std::abs(shift))
            return k;
        std::uint32_t best = other;
        Real largest = other == none ? 0 : std::abs(work_[other]);
        for (const std::uint32_t column : candidates) {
            const Real size = std::abs(work_[column]);
            if (size > largest || (size == largest && column < best)) {
                best = column;
                largest = size;
            }
        }
        if (largest == 0 || !is_finite(largest))
            return none;
        return diagonal >= pivot_threshold<Real> * largest ? k : best;
    }

    void take_pivot(std::uint32_t k, std::uint32_t pivot) {
        pivots_.push_back(pivot);
        pivot_row_[pivot] = k;
        for (const std::uint32_t column : candidates_)
            if (column != pivot)
                upper_.columns.push_back(column);
        upper_.end_row();
        if (k > 0) {
            const std::span<const std::uint32_t> above = upper_.row(k - 1);
            nests_[k - 1] =
                !above.empty() && above.front() == pivot &&
                std::equal(above.begin() + 1, above.end(), upper_.row(k).begin(), upper_.row(k).end());
        }
    }

    // Rows and columns are numbered in the plan's order.
    Triangle lower_;                       ///< its columns are earlier rows
    Triangle upper_;                       ///< over its pivot
    std::vector<Real> reciprocals_;        ///< of the pivots
    std::vector<std::uint32_t> pivots_;    ///< the column of each row whose pattern is known
    std::vector<std::uint32_t> pivot_row_; ///< the inverse of that
    std::vector<std::uint32_t> place_;     ///< the inverse of the plan's order
    std::vector<bool> nests_; ///< a row of U is the next one's pivot, and then the next one's columns
    std::vector<std::uint32_t> seen_by_;
    std::vector<std::uint32_t> candidates_;
    std::vector<Real> work_;
    std::vector<Real> halfway_; ///< the solution of L
};

} // namespace stepwell::detail
