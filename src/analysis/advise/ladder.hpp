// The settings that a search may try for one method, as numbered rungs from coarse to fine.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/model.hpp"

#include <cstdint>
#include <vector>

namespace stepwell::analysis {

using Rung = std::uint64_t;

class Ladder {
public:
    /// Rung n covers `span` in n steps.
    static Ladder of_steps(const engine::Settings& base, double span);
    /// Rung n cuts `base.step` into n substeps.
    static Ladder of_substeps(const engine::Settings& base, double span);
    /// Each rung tightens rtol, six to a decade. `smallest_size` is that of the smallest state: atol is
    /// lowered only where it would swamp rtol, and must not be empty.
    static Ladder of_tolerances(const engine::Settings& base, double smallest_size);
    /// One rung: `base` itself.
    static Ladder of_one(const engine::Settings& base);

    [[nodiscard]] const MethodInfo& method() const { return *base_.method; }
    [[nodiscard]] engine::Settings settings(Rung rung) const;
    /// About how many steps; 0 under error control.
    [[nodiscard]] double steps(Rung rung) const;

    /// Where a search begins, and the ends of the ladder.
    [[nodiscard]] Rung first() const;
    [[nodiscard]] Rung lowest() const { return kind_ == Kind::tolerances ? 6 : 1; }
    [[nodiscard]] Rung last() const;
    /// Rungs up to this one are tried whatever they cost.
    [[nodiscard]] Rung assured() const;
    /// Whether rung 1 is the user's own choice, to be judged as it is.
    [[nodiscard]] bool starts_at_given() const { return kind_ == Kind::substeps || kind_ == Kind::one; }
    [[nodiscard]] bool by_tolerance() const { return base_.error_controlled(); }

    /// The rung at which the error should be `factor` times smaller than at `from`, if theory holds.
    [[nodiscard]] double predict(Rung from, double factor) const;
    /// A rung about `ratio` times finer in the step, or `ratio` cubed in the tolerance.
    [[nodiscard]] Rung finer(Rung from, double ratio) const;
    /// A failure from `rung` up to this one shows that `rung` passed by luck.
    [[nodiscard]] Rung last_witness(Rung rung) const;
    /// The finer rungs that must pass too, to show that `rung` didn't pass by luck.
    [[nodiscard]] std::vector<Rung> witnesses(Rung rung, bool few) const;

private:
    enum class Kind : std::uint8_t { steps, substeps, tolerances, one };
    Ladder(Kind kind, engine::Settings base, double scale)
        : kind_(kind), base_(std::move(base)), scale_(scale) {}

    Kind kind_;
    engine::Settings base_;
    double scale_; ///< the span, or the smallest size
};

/// What a loop of the library's `step` pays for each; 0 if that depends on an iteration.
int evaluations_in_a_loop(const MethodInfo& method, const model::Model& model);

} // namespace stepwell::analysis
