#include "analysis/advise/advise.hpp"

#include "analysis/advise/choices.hpp"
#include "analysis/advise/contest.hpp"
#include "analysis/cost.hpp"
#include "analysis/words.hpp"
#include "model/method/xpbd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace stepwell::analysis {

namespace {

/// In operations: a run that is worth avoiding, and what may go on methods that can't win.
constexpr double dear_run = 5e7;
constexpr double spare_work = 1.5e9;

class Adviser {
public:
    Adviser(const Problem& problem, const Question& question, const Pulse& pulse)
        : model_(*problem.model), question_(question),
          pulse_([pulse](double) { pulse ? pulse(-1) : void(); }),
          trials_(problem, question.plan, question.span, question.budget, question.threads, pulse_) {}

    void answer(Advice& advice) {
        const std::uint64_t last = question_.plan.members() - 1;
        for (const std::uint64_t member : std::set<std::uint64_t>{0, last / 2, last})
            probes_.push_back(trials_.yardstick(member));
        advice.truth = probes_.front().truth;
        note_idle_events(advice);

        std::vector<Search> searches = first_searches();
        const Contest::Terms terms = terms_for(searches);
        Contest contest(std::move(searches), terms);
        contest.run([&](std::span<const Trial> trials, double) { return trials_.on(probes_, trials); });
        for (const Search& search : contest.searches()) {
            advice.choices.push_back(choice_from(search, question_, model_, contest.granted(search)));
            note_breaches(advice, search);
        }
        if (question_.plan.members() > probes_.size())
            hold_to_all_members(advice, contest, terms);
        rank(advice, question_, model_);
        while (advice.best && !confirm(advice.choices[*advice.best])) {
            advice.best.reset();
            rank(advice, question_, model_);
        }
        if (advice.best)
            add_caveats(advice);
    }

private:
    [[nodiscard]] Contest::Terms terms_for(std::span<const Search> searches) const {
        const auto scalars = static_cast<double>(model_.integrated.size());
        const double size = std::max(1.0, scalars / 4);
        const auto probes = static_cast<double>(probes_.size());
        Contest::Terms terms{.allowance = 6e4 / size / probes,
                             .most = (question_.ticks.empty() ? 8e6 : 1e6) / size,
                             .overhead = 4 + (scalars / 4),
                             .methods_named = !question_.methods.empty()};
        if (is_costly(model_)) {
            terms.most = std::max(terms.most, probes_.front().truth.work);
            terms.allowance = std::max(terms.allowance, probes_.front().truth.work / 8);
            terms.dear = dear_;
            terms.spare = spare_work / evaluation_cost(model_) / probes;
            if (std::ranges::any_of(searches,
                                    [](const Search& each) { return each.ladder.method().implicit; }))
                terms.overhead = implicit_overhead(probes_.front().problem);
        }
        if (question_.span.max_steps > 0)
            terms.most = static_cast<double>(question_.span.max_steps);
        return terms;
    }

    void note_idle_events(Advice& advice) const {
        for (const Bound& bound : question_.budget) {
            if (bound.source && firings_of(*bound.source, advice.truth, bound.sources).empty()) {
                advice.notes.push_back(fmt::format("Event {} never fires in the true motion, so the bound on "
                                                   "{} only asks that it doesn't fire.",
                                                   bound.event(), bound.name));
            }
        }
    }

    void note_breaches(Advice& advice, const Search& search) const {
        for (const auto& [rung, verdict] : search.tried()) {
            const bool counts = verdict.breach && (rung == 1 || !search.ladder.starts_at_given());
            if (counts && (!advice.holds_until ||
                           (verdict.breach->t - *advice.holds_until) * question_.span.duration > 0)) {
                advice.holds_until = verdict.breach->t;
            }
        }
    }

    /// The longest that any probe runs; with a stop, a little more, so that no step ends just on it.
    [[nodiscard]] double span_length() const {
        double longest = 0;
        for (const Yardstick& probe : probes_)
            raise_to(longest, 1.01 * std::abs(probe.truth.end - question_.span.start));
        return longest == 0 ? std::abs(question_.span.duration)
                            : std::min(longest, std::abs(question_.span.duration));
    }

    [[nodiscard]] double smallest_size() const {
        const Truth& truth = probes_.front().truth;
        double smallest = unknown;
        for (std::size_t g = 0; g < model_.groups.size(); ++g) {
            const double size = truth.extent.of(g).magnitude;
            if (is_integrated(model_.groups[g]) && size > 1e3 * length(truth.own_error, model_.groups[g]))
                lower_to(smallest, size);
        }
        return std::isnan(smallest) ? 1 : smallest;
    }

    [[nodiscard]] std::vector<Ladder> ladders_of(const MethodInfo* method) const {
        std::vector<Ladder> ladders;
        ladders.reserve(question_.ticks.size());
        for (const double tick : question_.ticks) {
            ladders.push_back(
                Ladder::of_substeps(fixed_settings(question_.span, method, tick), span_length()));
        }
        if (!ladders.empty())
            return ladders;
        if (!method->error_controlled() || question_.span.fixed)
            return {Ladder::of_steps(fixed_settings(question_.span, method, 0), span_length())};
        engine::Settings settings = question_.span;
        settings.method = method;
        settings.step = 0;
        settings.atol.resize(model_.integrated.size());
        return {question_.rtol_is_given ? Ladder::of_one(settings)
                                        : Ladder::of_tolerances(settings, smallest_size())};
    }

    [[nodiscard]] std::vector<Search> first_searches() const {
        std::vector<const MethodInfo*> methods = question_.methods;
        for (const MethodInfo* method : model::methods_for(model_))
            if (question_.methods.empty() && (method->error_controlled() || !question_.rtol_is_given))
                methods.push_back(method);
        std::vector<Search> searches;
        for (const MethodInfo* method : methods)
            for (const Ladder& ladder : ladders_of(method))
                searches.emplace_back(ladder, dear_);
        return searches;
    }

    /// What a few members need is a lower bound for all, so only what is still in the running is tried on
    /// all.
    void hold_to_all_members(Advice& advice, const Contest& probed, Contest::Terms terms) const {
        std::vector<Search> searches;
        std::vector<std::size_t> places;
        for (std::size_t i = 0; i < probed.searches().size(); ++i) {
            const Search& search = probed.searches()[i];
            const bool refused = advice.choices[i].verdict.status == engine::RunStatus::refused;
            if (search.answer() || (search.ladder.starts_at_given() && !refused && !search.tried().empty())) {
                searches.push_back(Search::after(search));
                places.push_back(i);
            }
        }
        const double each = 8 * terms.allowance / static_cast<double>(question_.plan.members());
        terms.allowance = std::max(each, 2 * probed.least_cost().value_or(0));
        terms.spare.reset();
        Contest contest(std::move(searches), terms);
        contest.run(
            [&](std::span<const Trial> trials, double steps) { return trials_.on_all(trials, steps); });
        for (std::size_t k = 0; k < places.size(); ++k) {
            const Search& search = contest.searches()[k];
            Choice& choice = advice.choices[places[k]];
            if (search.tried().empty()) {
                choice.meets = false;
                choice.reason = fmt::format("too dear already for {} of the members, so not tried on all",
                                            probes_.size());
            } else {
                std::vector<Effort> efforts = std::move(choice.efforts);
                choice = choice_from(search, question_, model_, contest.granted(search));
                choice.efforts = std::move(efforts);
            }
        }
    }

    const Yardstick& worst_for(const Choice& choice) {
        const auto known = std::ranges::find(probes_, choice.verdict.worst_member, &Yardstick::member);
        return known != probes_.end() ? *known
                                      : probes_.emplace_back(trials_.yardstick(choice.verdict.worst_member));
    }

    [[nodiscard]] bool is_on_output(const Bound& bound) const {
        return bound.slice && !is_integrated(model_.groups[model_.columns[bound.slice->first].group]);
    }

    /// Runs a choice on its own, as the user would. Of many members, on the worst.
    bool confirm(Choice& choice) {
        const Trial alone{.settings = choice.settings, .measures_free_states = true};
        Yardstick member = worst_for(choice);
        // Error control holds only the states, so an output is confirmed against the reference itself.
        if (std::ranges::any_of(question_.budget, std::bind_front(&Adviser::is_on_output, this)))
            member.tape.reset();
        Verdict verdict = trials_.on({&member, 1}, {&alone, 1}).front();
        choice.meets = verdict.meets();
        choice.verdict.free_errors = std::move(verdict.free_errors);
        if (!choice.meets) {
            choice.verdict.errors = std::move(verdict.errors);
            choice.substeps.reset();
            choice.most_substeps_tried = 0;
            choice.reason = "missed the budget when run to confirm it";
        }
        return choice.meets;
    }

    /// What the budget lets through, and the user may not expect.
    void add_caveats(Advice& advice) {
        const Choice& best = advice.choices[*advice.best];
        const Truth& truth = worst_for(best).truth;
        for (std::size_t i = 0; i < trials_.free_states().size(); ++i) {
            const std::size_t g = trials_.free_states()[i];
            const Error& error = best.verdict.free_errors[i];
            if (!is_unresolved(error.largest, error.doubt) &&
                error.largest > 0.1 * truth.extent.of(g).magnitude) {
                advice.notes.push_back(
                    fmt::format("The budget doesn't bound {}, which is then off by up to {}.",
                                model_.groups[g].name, in_unit(error.largest, model_.groups[g].unit)));
                break;
            }
        }
        if (best.verdict.steps < 10) {
            advice.notes.emplace_back(
                "So few steps say little about the path between them: errors are measured "
                "at the ends of steps and at events.");
        }
        const auto runner_up = std::ranges::find_if(
            advice.choices, [](const Choice& each) { return each.meets && !each.settings.method->implicit; });
        if (best.settings.method->implicit && runner_up != advice.choices.end()) {
            advice.notes.push_back(
                fmt::format("Evaluations leave out the Jacobians and linear solves of {}; the "
                            "cheapest explicit method is {}.",
                            best.settings.method->name, runner_up->settings.method->name));
        }
    }

    const model::Model& model_;
    const Question& question_;
    double dear_ = is_costly(model_) ? dear_run / evaluation_cost(model_) : unbounded; ///< evaluations
    Pulse pulse_; ///< a search can't tell how far along it is
    Trials trials_;
    std::vector<Yardstick> probes_; ///< the members that the search is made on
};

} // namespace

Advice advise(const Problem& problem, const Question& question, const Pulse& pulse) {
    Advice advice;
    try {
        Adviser(problem, question, pulse).answer(advice);
    } catch (const NoAdvice& why) {
        return {.why_none = why.what(), .holds_until = why.holds_until};
    }
    return advice;
}

} // namespace stepwell::analysis
