// Finds the coarsest rung of a ladder that meets the budget, and not by luck.
#pragma once

#include "analysis/advise/budget.hpp"
#include "analysis/advise/ladder.hpp"

#include <map>
#include <optional>
#include <vector>

namespace stepwell::analysis {

/// It runs nothing itself: it says what to try, and is told the verdicts.
class Search {
public:
    /// Where a run takes more than `dear` evaluations, it settles for one witness, and for about a tenth more
    /// than the least work.
    explicit Search(const Ladder& rungs, double dear = unbounded)
        : ladder(rungs), start_(rungs.first()), lowest_(rungs.lowest()), assured_(rungs.assured()),
          dear_(dear) {}
    /// For a harder problem than `earlier` solved, whose trials are dear: begins at its answer and only goes
    /// up.
    static Search after(const Search& earlier);

    /// Empty if it is over, or what it wants would take more than `allowance` evaluations a run.
    [[nodiscard]] std::vector<Rung> wanted(double allowance) const;
    /// Only what could lead to an answer of fewer than `bar` evaluations, which it hasn't yet.
    [[nodiscard]] std::vector<Rung> wanted_to_beat(double bar) const;
    /// `allowance` is what the trial was limited to.
    void record(Rung rung, Verdict verdict, double allowance);

    [[nodiscard]] bool over() const { return next().empty(); }
    /// Once it is over, if any rung will do.
    [[nodiscard]] std::optional<Rung> answer() const { return over() ? verified() : std::nullopt; }
    /// The evaluations of the coarsest rung that passes so far.
    [[nodiscard]] std::optional<double> passing_cost() const;
    /// Whether a rung passes, and a coarser one is still to be tried.
    [[nodiscard]] bool is_narrowing() const;
    /// Whether refining has stopped helping.
    [[nodiscard]] bool stalled() const;
    /// The rung that the errors point to, if they are falling as theory says.
    [[nodiscard]] std::optional<double> extrapolated() const;
    /// About how many evaluations a run at this rung takes.
    [[nodiscard]] double cost(double rung) const;
    /// As `cost`, but under error control it is a guess, and half the `allowance` if nothing is known.
    [[nodiscard]] double foreseen_cost(Rung rung, double allowance) const;
    [[nodiscard]] const std::map<Rung, Verdict>& tried() const { return tried_; }

    Ladder ladder;

private:
    [[nodiscard]] std::vector<Rung> next() const;
    [[nodiscard]] std::optional<Rung> candidate() const;
    [[nodiscard]] std::optional<Rung> verified() const;
    [[nodiscard]] std::vector<Rung> untried_witnesses(Rung rung) const;
    [[nodiscard]] bool is_dear(Rung rung) const;
    [[nodiscard]] std::vector<Rung> tolerance_to_beat(double bar, Rung rung, Rung failing) const;
    [[nodiscard]] std::optional<Rung> downward_cheaply(Rung passing) const;
    [[nodiscard]] std::optional<Rung> upward() const;
    [[nodiscard]] std::optional<Rung> downward(Rung passing) const;

    Rung start_;
    Rung lowest_;
    Rung assured_;
    double dear_;
    bool thrifty_ = false;
    double start_cost_ = 0;
    double outgrew_ = 0; ///< the allowance that an error-controlled trial ran out of
    Rung outgrown_ = 0;  ///< and its rung
    std::map<Rung, Verdict> tried_;
};

} // namespace stepwell::analysis
