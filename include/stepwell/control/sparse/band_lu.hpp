// LU factorisation of a banded shift * I - J whose pivots can all stay on the diagonal.
#pragma once

#include <stepwell/control/sparse/sparse_lu.hpp>

#include <type_traits>

namespace stepwell::detail {

template <std::floating_point Real>
class BandLu {
public:
    /// As for `SparseLu`, but false too if a pivot is too small.
    bool factor(const SparsePlan& plan, std::span<const Real> values, Real shift) {
        size_ = plan.pattern.size();
        reach_ = larger<std::size_t>(plan.reach, 1);
        lower_.resize(size_ * reach_);
        upper_.resize(size_ * reach_);
        reciprocals_.resize(size_);
        row_.resize((2 * reach_) + 1);
        return reach_ == 1 ? eliminate(One{}, plan.pattern, values, shift)
                           : eliminate(reach_, plan.pattern, values, shift);
    }

    [[nodiscard]] bool determinant_is_positive() const { return positive_; }

    /// `right` may be `solved`.
    void solve(const Real* right, Real* solved) const {
        if (reach_ == 1) {
            recur(lower_, solved, 0, 1, [&](std::size_t k) { return right[k] * reciprocals_[k]; });
            recur(upper_, solved, size_ - 1, ~std::size_t{0}, [&](std::size_t k) { return solved[k]; });
        } else {
            substitute(right, solved);
        }
    }

private:
    /// A tridiagonal matrix is common, and needs no inner loops.
    using One = std::integral_constant<std::size_t, 1>;

    template <class Reach>
    bool eliminate(Reach reach, const SparsePattern& pattern, std::span<const Real> values, Real shift) {
        Real* const row = row_.data();
        positive_ = true;
        for (std::size_t k = 0; k < size_; ++k) {
            std::fill_n(row, (2 * reach) + 1, Real(0));
            for (std::size_t p = pattern.starts[k]; p < pattern.starts[k + 1]; ++p)
                row[reach + pattern.columns[p] - k] = -values[p];
            row[reach] += shift;
            for (std::size_t back = smaller<std::size_t>(reach, k); back > 0; --back) {
                const Real multiple = row[reach - back];
                for (std::size_t d = 0; d < reach; ++d)
                    row[reach - back + 1 + d] -= multiple * upper_[((k - back) * reach) + d];
            }
            const Real pivot = row[reach];
            if (!is_finite(pivot) || std::abs(pivot) <= pivot_threshold<Real> * std::abs(shift))
                return false;
            positive_ = positive_ == (pivot > 0);
            const Real reciprocal = reciprocals_[k] = 1 / pivot;
            for (std::size_t d = 0; d < reach; ++d) {
                lower_[(k * reach) + d] = row[reach - 1 - d] * reciprocal;
                upper_[(k * reach) + d] = row[reach + 1 + d] * reciprocal;
            }
        }
        return true;
    }

    /// x[k] = given(k) - factors[k] x[k - step], two at a time, so that only one waits for the last two.
    template <class Given>
    void recur(const std::vector<Real>& factors, Real* x, std::size_t k, std::size_t step,
               const Given& given) const {
        Real last = 0;
        for (std::size_t pairs = size_ / 2; pairs > 0; --pairs, k += 2 * step) {
            const Real a = given(k);
            const Real b = given(k + step);
            const Real p = factors[k];
            const Real q = factors[k + step];
            x[k] = a - (p * last);
            x[k + step] = last = (b - (q * a)) + ((q * p) * last);
        }
        if (size_ % 2 != 0)
            x[k] = given(k) - (factors[k] * last);
    }

    /// Each row waits for the last, so that term comes last, and from a register.
    void substitute(const Real* right, Real* solved) const {
        const std::size_t reach = reach_;
        Real last = 0;
        for (std::size_t k = 0; k < size_; ++k) {
            Real sum = right[k] * reciprocals_[k];
            for (std::size_t d = 1; d < reach && d < k; ++d)
                sum -= lower_[(k * reach) + d] * solved[k - 1 - d];
            solved[k] = last = sum - (lower_[k * reach] * last);
        }
        last = 0;
        for (std::size_t k = size_; k-- > 0;) {
            Real sum = solved[k];
            for (std::size_t d = 1; d < reach && k + 1 + d < size_; ++d)
                sum -= upper_[(k * reach) + d] * solved[k + 1 + d];
            solved[k] = last = sum - (upper_[k * reach] * last);
        }
    }

    // Each row is over its pivot, and goes outward from the diagonal.
    std::vector<Real> lower_;
    std::vector<Real> upper_;
    std::vector<Real> reciprocals_; ///< of the pivots
    std::vector<Real> row_;
    std::size_t size_ = 0;
    std::size_t reach_ = 0;
    bool positive_ = true;
};

} // namespace stepwell::detail
