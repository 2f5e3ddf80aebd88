// The linear algebra of a system that may be large: dense, banded or sparse, as its plan says.
#pragma once

#include <stepwell/control/dense_solver.hpp>
#include <stepwell/control/sparse/band_lu.hpp>
#include <stepwell/control/sparse/colours.hpp>

#include <limits>
#include <memory>
#include <optional>

namespace stepwell::detail {

/// A matrix's values at the entries of a pattern.
template <std::floating_point Real>
struct SparseValues {
    const SparsePattern* pattern = nullptr;
    std::vector<Real> values; ///< and one more, which takes what is written outside the pattern

    void setZero() { // NOLINT(readability-identifier-naming): as Eigen spells it
        values.assign(pattern->columns.size() + 1, 0);
        factored_shift.reset();
    }
    template <std::integral Row, std::integral Column>
    Real& operator()(Row i, Column j) {
        const std::size_t place = pattern->find(static_cast<std::size_t>(i), static_cast<std::size_t>(j));
        strayed = strayed || values.back() != 0;
        return values[place];
    }
    /// Whether nothing but zeros was written outside the pattern.
    [[nodiscard]] bool kept_to_pattern() const { return !strayed && values.back() == 0; }

    bool strayed = false;
    std::optional<Real> factored_shift{}; ///< unless the values were made anew since
};

/// With no plan, or one that says so, it is the dense solver.
template <class S>
class PlannedSolver : public DenseSolver<S> {
    using Dense = DenseSolver<S>;
    using Kind = SparsePlan::Kind;

public:
    using typename Dense::Real;
    using typename Dense::Vector;

    SparseValues<Real> sparse; ///< the Jacobian, if `is_sparse`

    /// No matrix is made until the plan is known.
    void resize(Eigen::Index n) { size_ = n; }

    /// False if the plan is for another size, or is too large.
    bool follow(const std::shared_ptr<const SparsePlan>& plan) {
        if (plan && (plan->kind == Kind::too_large || static_cast<Eigen::Index>(plan->scalars()) != size_))
            return false;
        if (plan != plan_) {
            plan_ = plan;
            sparse = {.pattern = plan ? &plan->pattern : nullptr};
            general_ = {};
            colours_ = {};
        }
        sparse.strayed = false;
        if (!is_sparse() && this->jacobian.rows() != size_)
            Dense::resize(size_);
        return true;
    }

    [[nodiscard]] bool is_sparse() const { return plan_ && plan_->kind != Kind::dense; }

    const Colours& colours() {
        if (colours_.groups.empty())
            colours_ = Colours(plan_->pattern);
        return colours_;
    }

    [[nodiscard]] Real add_row_magnitude(Real sum, Eigen::Index i, const Vector& y) const {
        if (!is_sparse())
            return Dense::add_row_magnitude(sum, i, y);
        const Real* value = sparse.values.data() + plan_->pattern.starts[static_cast<std::size_t>(i)];
        for (const std::uint32_t j : plan_->pattern.row(static_cast<std::size_t>(i)))
            sum += j < plan_->scalars() ? std::abs(*value++ * y[j]) : 0;
        return sum;
    }

    void factor(Real shift) {
        if (!is_sparse()) {
            Dense::factor(shift);
            return;
        }
        if (std::exchange(sparse.factored_shift, shift) == shift)
            return;
        banded_ = plan_->kind == Kind::band && band_.factor(*plan_, sparse.values, shift);
        factored_ = banded_ || general_.factor(*plan_, sparse.values, shift);
    }

    [[nodiscard]] bool before_first_pole(Real shift) const {
        if (!is_sparse())
            return Dense::before_first_pole(shift);
        const bool power_is_positive = shift > 0 || size_ % 2 == 0; // of shift^n
        return factored_ && power_is_positive == (banded_ ? band_.determinant_is_positive()
                                                          : general_.determinant_is_positive());
    }

    void solve(const Vector& right, Vector& solved) {
        is_sparse() ? solve_sparse(right.data(), solved.data()) : Dense::solve(right, solved);
    }

    /// `right` may be `solved`.
    void solve_sparse(const Real* right, Real* solved) {
        if (banded_)
            band_.solve(right, solved);
        else if (factored_)
            general_.solve(*plan_, right, solved);
        else
            std::fill_n(solved, size_, std::numeric_limits<Real>::quiet_NaN());
    }

private:
    std::shared_ptr<const SparsePlan> plan_;
    Eigen::Index size_ = 0;
    BandLu<Real> band_;
    SparseLu<Real> general_;
    Colours colours_;
    bool banded_ = false;
    bool factored_ = false;
};

/// A small state of a fixed size keeps its matrix on the stack.
template <class S>
using SolverFor =
    std::conditional_t<DenseSolver<S>::size == Eigen::Dynamic, PlannedSolver<S>, DenseSolver<S>>;

} // namespace stepwell::detail
