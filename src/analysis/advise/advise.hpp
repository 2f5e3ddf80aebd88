// The cheapest method and step, or tolerance, that keep within a budget of errors.
#pragma once

#include "analysis/advise/budget.hpp"
#include "analysis/sweep/plan.hpp"

#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

struct Question {
    engine::Settings span; ///< the start, duration and precision, and for error control `atol` and the like
    Budget budget;
    std::vector<const MethodInfo*> methods; ///< empty: every one that applies
    /// Steps that are given, as a game's tick is. Empty: find the step.
    std::vector<double> ticks;
    bool rtol_is_given = false; ///< judge `span.rtol` rather than search for one
    SweepPlan plan;
    unsigned threads = 1;
};

/// A point of the work-precision plot.
struct Effort {
    double evaluations = 0;
    double excess = 0;
};

struct Choice {
    /// The coarsest that meets the budget, or the given one, or else the nearest miss.
    engine::Settings settings;
    Verdict verdict; ///< at a given tick, its evaluations are those of a loop of `step`
    bool meets = false;
    std::string reason;

    /// At a given tick: the fewest that meet the budget, if found, and what they cost.
    std::optional<std::uint64_t> substeps;
    std::uint64_t substep_evaluations = 0;
    std::optional<double> substeps_foreseen; ///< if none were found: where the errors point
    std::uint64_t most_substeps_tried = 0;
    std::vector<Effort> efforts; ///< by rising effort
};

struct Advice {
    Truth truth; ///< of the first member
    /// Those that meet the budget first, by cost. With several ticks, by method and then in the ticks' order.
    std::vector<Choice> choices;
    /// Confirmed by a run of its own. With several ticks its method meets the budget at all of them.
    std::optional<std::size_t> best;
    std::string why_none;
    std::optional<double> holds_until; ///< the longest that the budget was seen to hold, if not to the end
    std::vector<std::string> notes;
};

Advice advise(const Problem& problem, const Question& question, const Pulse& pulse = {});

} // namespace stepwell::analysis
