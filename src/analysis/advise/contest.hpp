// Shares out the work among the searches, a round of trials at a time.
#pragma once

#include "analysis/advise/search.hpp"
#include "analysis/advise/trials.hpp"

#include <functional>

namespace stepwell::analysis {

class Contest {
public:
    /// In evaluations of an explicit method.
    struct Terms {
        /// Any method may spend this on a run, or twice what the leader does; an explicit one, the explicit
        /// leader. While there is no leader, it grows to `most`.
        double allowance = 0;
        double most = 0;
        double overhead = 1; ///< what an evaluation of an implicit method counts as
        /// If evaluations are dear: the winner is found first, by giving no method more than would beat the
        /// leader. The others are followed up, the cheapest first, until this much has been spent in all.
        std::optional<double> spare{};
        double dear = unbounded; ///< a leader that costs more is challenged only for a gain of a tenth
        bool methods_named = false;
    };
    using Evaluator = std::function<std::vector<Verdict>(std::span<const Trial> trials, double steps)>;

    Contest(std::vector<Search> searches, const Terms& terms);

    void run(const Evaluator& evaluate);

    [[nodiscard]] const std::vector<Search>& searches() const { return searches_; }
    /// The evaluations up to which a search was followed; 0 if its linear solves are too dear for any run.
    [[nodiscard]] double granted(const Search& search) const;
    /// Of the answers.
    [[nodiscard]] std::optional<double> least_cost(bool of_explicit = false) const;

private:
    struct Entry {
        Search* search;
        Rung rung;
        Trial trial;
        double cut_off; ///< an error-controlled trial that fails after this many evaluations was too dear
        double turn;    ///< the least go first: it is about their cost
        bool racing = false;
    };

    [[nodiscard]] std::optional<double> leader(std::optional<bool> implicit = {}) const;
    [[nodiscard]] bool is_rationed(const Search& search) const;
    [[nodiscard]] double implicit_ceiling() const;
    [[nodiscard]] double allowance_of(const Search& search) const;
    [[nodiscard]] double bar_for(const Search& search) const;
    [[nodiscard]] Search* scout(bool implicit);

    void enter(Search& search, double allowance, std::vector<Entry>& entries) const;
    void enter_race(Search& search, std::vector<Entry>& entries) const;
    [[nodiscard]] std::vector<Entry> race();
    [[nodiscard]] std::vector<Entry> follow_up();
    void play(std::vector<Entry> entries, const Evaluator& evaluate);

    std::vector<Search> searches_;
    Terms terms_;
    bool races_; ///< not at a given step, where each method's row is wanted
    double spent_ = 0;
};

} // namespace stepwell::analysis
