// LU factorisation with partial pivoting, of shift * I - J: Eigen's, and an unrolled one for tiny systems.
#pragma once

#include <stepwell/methods/table.hpp>
#include <stepwell/state/finite.hpp>

#include <Eigen/Core>
#include <Eigen/LU>

#include <array>
#include <cmath>
#include <utility>

namespace stepwell::detail {

template <class Real, int Size>
class Lu {
public:
    using Vector = Eigen::Matrix<Real, Size, 1>;
    using Square = Eigen::Matrix<Real, Size, Size>;

    void factor(Real shift, const Square& jacobian) {
        lu_.compute(shift * Square::Identity(jacobian.rows(), jacobian.rows()) - jacobian);
    }
    [[nodiscard]] bool swaps_are_even() const { return lu_.permutationP().determinant() > 0; }
    [[nodiscard]] bool pivot_is_positive(Eigen::Index i) const { return lu_.matrixLU()(i, i) > 0; }
    void solve(const Vector& right, Vector& solved) const { solved = lu_.solve(right); }

private:
    Eigen::PartialPivLU<Square> lu_;
};

/// The same elimination in registers. A step of a tiny system mostly waits for its solves, and Eigen's
/// divide, and permute through memory.
template <class Real, int Size>
    requires(Size != Eigen::Dynamic && Size <= 4)
class Lu<Real, Size> {
public:
    using Vector = Eigen::Matrix<Real, Size, 1>;
    using Square = Eigen::Matrix<Real, Size, Size>;

    STEPWELL_DETAIL_HINT(flatten) void factor(Real shift, const Square& jacobian) {
        Rows a;
        swaps_ = 0;
        from<0>([&](auto i) { order_[i] = i; });
        from<0>([&](auto i) {
            from<0>([&](auto j) { a[i][j] = (i == j ? shift : 0) - jacobian.data()[(j * n) + i]; });
        });
        from<0>([&](auto k) {
            constexpr std::size_t next = decltype(k)::value + 1;
            from<next>([&](auto i) {
                if (std::abs(a[i][k]) > std::abs(a[k][k])) [[unlikely]] {
                    std::swap(a[i], a[k]);
                    std::swap(order_[i], order_[k]);
                    ++swaps_;
                }
            });
            a[k][k] = 1 / a[k][k];
            from<next>([&](auto i) {
                a[i][k] *= a[k][k];
                from<next>([&](auto j) { a[i][j] -= a[i][k] * a[k][j]; });
            });
            from<next>([&](auto j) { a[k][j] *= a[k][k]; });
        });
        factors_ = a;
    }

    [[nodiscard]] bool swaps_are_even() const { return swaps_ % 2 == 0; }
    [[nodiscard]] bool pivot_is_positive(Eigen::Index i) const {
        const Real reciprocal = factors_[static_cast<std::size_t>(i)][static_cast<std::size_t>(i)];
        return reciprocal > 0 && is_finite(reciprocal);
    }

    STEPWELL_DETAIL_HINT(flatten) void solve(const Vector& right, Vector& solved) const {
        std::array<Real, n> x;
        from<0>([&](auto i) { x[i] = right.data()[i]; });
        if (swaps_ != 0) [[unlikely]] {
            const std::array<Real, n> unswapped = x;
            from<0>([&](auto i) { x[i] = unswapped[order_[i]]; });
        }
        each_pair([&](auto k, auto i) { x[i] -= factors_[i][k] * x[k]; });
        from<0>([&](auto i) { x[i] *= factors_[i][i]; });
        each_pair([&](auto k, auto i) { x[n - 1 - i] -= factors_[n - 1 - i][n - 1 - k] * x[n - 1 - k]; });
        from<0>([&](auto i) { solved.data()[i] = x[i]; });
    }

private:
    static constexpr auto n = static_cast<std::size_t>(Size);
    using Rows = std::array<std::array<Real, n>, n>;

    template <std::size_t First, class Body>
    static void from(const Body& body) {
        detail::repeat(Index<First>{}, Index<n>{}, body);
    }
    /// Calls `body(k, i)` for k < i, in the order of elimination.
    template <class Body>
    static void each_pair(const Body& body) {
        from<0>([&](auto k) { from<decltype(k)::value + 1>([&](auto i) { body(k, i); }); });
    }

    Rows factors_{};                  ///< L D U, with the reciprocals of D on the diagonal
    std::array<unsigned, n> order_{}; ///< the rows, after the swaps
    unsigned swaps_ = 0;
};

} // namespace stepwell::detail
