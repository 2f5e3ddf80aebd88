#include "analysis/advise/advise.hpp"

#include "analysis/advise/choices.hpp"
#include "analysis/advise/trials.hpp"
#include "analysis/compare/compare.hpp"
#include "analysis/words.hpp"
#include "model/method/xpbd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace stepwell::analysis {

namespace {

using Evaluator = std::function<std::vector<Verdict>(std::span<const Trial> trials, double steps)>;

/// Runs many searches a round at a time, so that each round needs the reference only once.
class Contest {
public:
    /// Any method may spend `allowance` evaluations on a run, or twice what the leader does; an explicit one,
    /// the explicit leader. While there is no leader, that grows to `most`.
    Contest(std::vector<Search> searches, const model::Model& model, double allowance, double most)
        : searches_(std::move(searches)), scalars_(static_cast<double>(model.integrated.size())),
          allowance_(std::min(allowance, most)), most_(most) {}

    void run(const Evaluator& evaluate) {
        while (true) {
            if (play_round(evaluate))
                continue;
            if (least_cost() || allowance_ >= most_ || std::ranges::all_of(searches_, &Search::over))
                return;
            allowance_ = std::min(4 * allowance_, most_);
        }
    }

    [[nodiscard]] const std::vector<Search>& searches() const { return searches_; }

    [[nodiscard]] double allowance_of(const Search& search) const {
        // An implicit method's Jacobians and solves cost more than its evaluations.
        const double overhead = search.ladder.method().implicit ? 4 + (scalars_ / 4) : 1;
        const double own = allowance_ >= most_ ? most_ : allowance_ / overhead;
        return std::max(own,
                        2 * least_cost(!search.ladder.method().implicit).value_or(least_cost().value_or(0)));
    }

    [[nodiscard]] std::optional<double> least_cost(bool of_explicit = false) const {
        double least = unknown;
        for (const Search& search : searches_)
            if (const auto answer = search.answer();
                answer && !(of_explicit && search.ladder.method().implicit))
                lower_to(least, static_cast<double>(search.tried().at(*answer).evaluations));
        return std::isnan(least) ? std::nullopt : std::optional(least);
    }

private:
    struct Entry {
        Search* search;
        Rung rung;
        double cut_off;
    };

    bool play_round(const Evaluator& evaluate) {
        std::vector<Entry> entries;
        std::vector<Trial> trials;
        double steps = 0;
        // A run that is far over the budget still shows, if finished, how many steps would do.
        const double worth_finishing = least_cost() ? 4096 : 300'000;
        for (Search& search : searches_) {
            const Ladder& ladder = search.ladder;
            const double allowance = allowance_of(search);
            for (const Rung rung : search.wanted(allowance)) {
                const bool given = rung == 1 && ladder.starts_at_given();
                Trial trial{ladder.settings(rung), !given && ladder.steps(rung) > worth_finishing};
                if (ladder.by_tolerance() && !given) {
                    trial.settings.max_steps =
                        static_cast<std::uint64_t>(4 * allowance / ladder.method().evaluations) + 1;
                }
                steps += ladder.by_tolerance() ? search.cost(0) : ladder.steps(rung);
                entries.push_back({&search, rung, given ? unbounded : 2 * allowance});
                trials.push_back(std::move(trial));
            }
        }
        if (trials.empty())
            return false;
        std::vector<Verdict> verdicts = evaluate(trials, steps);
        for (std::size_t i = 0; i < entries.size(); ++i)
            entries[i].search->record(entries[i].rung, std::move(verdicts[i]), entries[i].cut_off);
        return true;
    }

    std::vector<Search> searches_;
    double scalars_;
    double allowance_;
    double most_;
};

class Adviser {
public:
    Adviser(const Problem& problem, const Question& question, const Pulse& pulse)
        : model_(*problem.model), question_(question),
          pulse_([pulse](double) { pulse ? pulse(-1) : void(); }),
          trials_(problem, question.plan, question.span, question.budget, pulse_) {}

    void answer(Advice& advice) {
        const std::uint64_t last = question_.plan.members() - 1;
        for (const std::uint64_t member : std::set<std::uint64_t>{0, last / 2, last})
            probes_.push_back(trials_.yardstick(member));
        advice.truth = probes_.front().truth;
        note_idle_events(advice);

        const double size = std::max(1.0, static_cast<double>(model_.integrated.size()) / 4);
        const double allowance = 6e4 / size / static_cast<double>(probes_.size());
        Contest contest(first_searches(), model_, allowance, most_evaluations(size));
        contest.run([&](std::span<const Trial> trials, double) { return trials_.on(probes_, trials); });
        for (const Search& search : contest.searches()) {
            advice.choices.push_back(choice_from(search, question_, model_, contest.allowance_of(search)));
            note_breaches(advice, search);
        }
        if (question_.plan.members() > probes_.size())
            hold_to_all_members(advice, contest, allowance, most_evaluations(size));
        rank(advice, question_, model_);
        while (advice.best && !confirm(advice.choices[*advice.best])) {
            advice.best.reset();
            rank(advice, question_, model_);
        }
        if (advice.best)
            add_caveats(advice);
    }

private:
    [[nodiscard]] double most_evaluations(double size) const {
        if (question_.span.max_steps > 0)
            return static_cast<double>(question_.span.max_steps);
        return (question_.ticks.empty() ? 8e6 : 1e6) / size;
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
                searches.emplace_back(ladder);
        return searches;
    }

    /// What a few members need is a lower bound for all, so only what is still in the running is tried on
    /// all.
    void hold_to_all_members(Advice& advice, const Contest& probed, double allowance, double most) const {
        std::vector<Search> searches;
        std::vector<std::size_t> places;
        for (std::size_t i = 0; i < probed.searches().size(); ++i) {
            const Search& search = probed.searches()[i];
            const bool refused = advice.choices[i].verdict.status == engine::RunStatus::refused;
            if (search.answer() || (search.ladder.starts_at_given() && !refused)) {
                searches.push_back(Search::after(search));
                places.push_back(i);
            }
        }
        const double each = 8 * allowance / static_cast<double>(question_.plan.members());
        Contest contest(std::move(searches), model_, std::max(each, 2 * probed.least_cost().value_or(0)),
                        most);
        contest.run([&](std::span<const Trial> trials, double steps) {
            return trials_.on_all(trials, steps, question_.threads);
        });
        for (std::size_t k = 0; k < places.size(); ++k) {
            const Search& search = contest.searches()[k];
            Choice& choice = advice.choices[places[k]];
            if (search.tried().empty()) {
                choice.meets = false;
                choice.reason = fmt::format("too dear already for {} of the members, so not tried on all",
                                            probes_.size());
            } else {
                std::vector<Effort> efforts = std::move(choice.efforts);
                choice = choice_from(search, question_, model_, contest.allowance_of(search));
                choice.efforts = std::move(efforts);
            }
        }
    }

    /// Runs a choice on its own, as the user would, with a fresh reference. Of many members, on the worst.
    bool confirm(Choice& choice) const {
        const Yardstick worst = trials_.yardstick(choice.verdict.worst_member);
        const Trial alone{choice.settings};
        choice.meets = trials_.on({&worst, 1}, {&alone, 1}).front().meets();
        if (!choice.meets)
            choice.reason = "missed the budget when run to confirm it";
        return choice.meets;
    }

    /// What the budget lets through, and the user may not expect.
    void add_caveats(Advice& advice) const {
        const Choice& best = advice.choices[*advice.best];
        const Yardstick worst = trials_.yardstick(best.verdict.worst_member);
        const Comparison seen = compare(worst.problem, worst.reference, {&best.settings, 1}, {}, pulse_);
        for (std::size_t g = 0; g < model_.groups.size(); ++g) {
            const model::Group& group = model_.groups[g];
            const Error& error = seen.runs.front().measured.meter.errors()[g];
            const bool bounded = std::ranges::count(question_.budget, group.name, &Bound::name) > 0;
            if (group.kind == model::Group::Kind::state && !bounded &&
                !is_unresolved(error.largest, error.doubt) &&
                error.largest > 0.1 * seen.truth.extent.of(g).magnitude) {
                advice.notes.push_back(
                    fmt::format("The budget doesn't bound {}, which is then off by up to {}.", group.name,
                                in_unit(error.largest, group.unit)));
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
