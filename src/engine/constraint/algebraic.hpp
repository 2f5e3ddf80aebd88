// Algebraic states of index 1. In the graph, the rate of each is what it must keep zero.
#pragma once

#include "engine/loops/jacobian.hpp"
#include "engine/native/function.hpp"
#include "model/model.hpp"

#include <stepwell/control/sparse/sparse_lu.hpp>

#include <functional>
#include <memory>

namespace stepwell::engine {

/// The model's equations as the graph has them, in double.
struct FreeEquations {
    using Vector = std::vector<double>;

    /// The rates of all but the positions.
    std::function<void(double t, const Vector& y, Vector& out)> forces;
    /// The values of the Jacobian's entries.
    std::function<void(double t, const Vector& y, Vector& out)> partials;
};

class Algebraic {
public:
    using Vector = std::vector<double>;

    Algebraic() = default;
    /// `entries` must outlive it. `rounding` is that of the equations' arithmetic.
    Algebraic(const model::Model& model, std::span<const JacobianShape::Entry> entries, double rounding);

    explicit operator bool() const { return shape_ != nullptr; }
    /// A scalar that no equation determines, or whose own determines none: the index is then above 1.
    [[nodiscard]] std::optional<std::size_t> undetermined() const { return shape_->undetermined; }

    /// Newton's method from the values in `y`. `forces` are then those at the solution, which must be on the
    /// branch of the last one.
    bool solve(const FreeEquations& equations, double t, Vector& y, Vector& forces);
    /// Lets the next solution be on any branch.
    void forget_branch() { last_.clear(); }
    /// After `solve`: replaces its residuals among all the other rates with the rates that keep them zero.
    void differentiate(const Vector& y, Vector& rates);
    /// The scalar that was furthest from a solution when `solve` failed.
    [[nodiscard]] std::size_t culprit() const { return culprit_; }

    /// `ConstraintPrograms::zero_sizes`, which its owner sets and keeps supplied.
    std::optional<native::Function<double>> term_sizes;

private:
    struct Shape {
        struct Term {
            std::size_t entry, row, column;
            std::size_t place; ///< in the plan's pattern; past its end for a column that isn't algebraic
        };
        std::size_t positions = 0;
        std::vector<std::size_t> scalars;
        std::vector<std::size_t> states; ///< of each of those
        std::vector<Term> terms;
        detail::SparsePlan plan;
        std::optional<std::size_t> undetermined;
    };

    bool linearise(const FreeEquations& equations, double t, const Vector& y);
    bool iterate(const FreeEquations& equations, double t, Vector& y, Vector& forces);
    /// Whether a solution continues that at `from`: its guess foresaw most of the change, or nearly all of
    /// it.
    [[nodiscard]] bool continues(const Vector& from, const Vector& guess, const Vector& y) const;
    bool follow(const FreeEquations& equations, double t, Vector& y, Vector& forces);
    bool has_passed_a_fold(const FreeEquations& equations, double t, const Vector& from, const Vector& y);
    double worst_miss(const Vector& forces);
    /// Newton's correction for these residuals, and its size.
    double correct(const Vector& forces, Vector& correction);

    std::shared_ptr<const Shape> shape_;
    double rounding_ = 0;
    detail::SparseLu<double> lu_;
    Vector partials_, matrix_, sizes_, right_, step_, next_step_, from_;
    Vector last_; ///< the state of the last solution
    double last_time_ = 0;
    Vector guess_;
    Vector peaks_; ///< of each state
    std::size_t culprit_ = 0;
};

} // namespace stepwell::engine
