// Holding choices of method and step to a budget: on a few members, or on a whole ensemble.
#pragma once

#include "analysis/advise/budget.hpp"
#include "analysis/advise/tape.hpp"
#include "analysis/sweep/plan.hpp"

#include <vector>

namespace stepwell::analysis {

struct Trial {
    engine::Settings settings;
    double give_up_at = unbounded; ///< times a bound
    bool measures_free_states = false;
};

/// One member with its truth worked out.
struct Yardstick {
    std::uint64_t member = 0;
    Problem problem;
    Reference reference; ///< at the start
    Truth truth;
    std::shared_ptr<const Tape> tape{}; ///< without one, each round of trials repeats the reference
};

class Trials {
public:
    /// The arguments must outlive this.
    Trials(const Problem& problem, const SweepPlan& plan, const engine::Settings& span, const Budget& budget,
           unsigned threads, const Pulse& pulse);

    /// Throws `NoAdvice`.
    [[nodiscard]] Yardstick yardstick(std::uint64_t member) const;

    /// A verdict for each trial: the worst of these members.
    [[nodiscard]] std::vector<Verdict> on(std::span<const Yardstick> members,
                                          std::span<const Trial> trials) const;

    /// The worst of all the plan's members, which run in SIMD lanes where they can. `steps` is about how many
    /// the trials take together for one member. Throws `NoAdvice`.
    [[nodiscard]] std::vector<Verdict> on_all(std::span<const Trial> trials, double steps) const;

    /// The groups of the states that the budget doesn't bound.
    [[nodiscard]] std::span<const std::size_t> free_states() const { return free_; }

private:
    struct ChunkResult;

    [[nodiscard]] std::optional<Yardstick> survey_member(std::uint64_t member, Reference::Grade grade) const;
    [[nodiscard]] MeasuredRun start(const Yardstick& member, const Trial& trial) const;
    [[nodiscard]] Verdict verdict_of(const Yardstick& member, const MeasuredRun& measured) const;
    [[nodiscard]] std::vector<Verdict> beside_reference(const Yardstick& member,
                                                        std::span<const Trial> trials) const;
    [[nodiscard]] std::vector<Verdict> on_tape(const Yardstick& member, std::span<const Trial> trials) const;
    [[nodiscard]] Problem problem_of(std::uint64_t member) const;
    [[nodiscard]] Reference reference_of(std::uint64_t member) const;
    [[nodiscard]] ChunkResult run_chunk(std::span<const Trial> trials, std::uint64_t first,
                                        std::size_t count) const;

    const Problem& problem_;
    const SweepPlan& plan_;
    const engine::Settings& span_;
    const Budget& budget_;
    std::vector<std::size_t> free_;
    unsigned threads_;
    const Pulse& pulse_;
    /// The first members' references at the start, kept between rounds. Each belongs to one chunk at a time.
    mutable std::vector<std::optional<Reference>> references_;
};

} // namespace stepwell::analysis
