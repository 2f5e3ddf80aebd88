#include "analysis/advise/choices.hpp"

#include "analysis/cost.hpp"
#include "analysis/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace stepwell::analysis {

namespace {

std::string rough(double value) {
    std::string digits = fmt::format("{:.0f}", round_down(value * 1.0001, 2));
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3)
        digits.insert(digits.begin() + at, ',');
    return value < 1e12 ? digits : fmt::format("{:.0e}", value);
}

/// "x is off by 104 px (bound 1 px)"
std::string miss_text(const Verdict& verdict, const Question& question) {
    std::string text = verdict.fault;
    if (text.empty()) {
        const Bound& bound = question.budget[verdict.worst_bound];
        const double error = verdict.errors[verdict.worst_bound].largest;
        text = fmt::format("{} is off by {}{}", bound.name, verdict.whole() ? "" : "at least ",
                           in_unit(error, bound.unit));
        if (!std::isfinite(error)) {
            text = bound.name + " is not a finite number at some step";
        } else if (std::isfinite(verdict.excess)) {
            text += fmt::format(", {} times its bound",
                                in_unit(verdict.excess, {}, verdict.excess < 1.1 ? 5 : 2));
        }
    }
    const bool names_member = !question.plan.varied().empty() && verdict.status != engine::RunStatus::refused;
    return names_member ? fmt::format("{} with {}", text, question.plan.describe(verdict.worst_member))
                        : text;
}

/// Whole runs before unfinished ones, then by excess, and among equals the finest.
Rung nearest_miss(const Search& search) {
    const auto nearest = std::ranges::min_element(search.tried(), {}, [](const auto& each) {
        const Verdict& verdict = each.second;
        return std::tuple(verdict.meets(), !verdict.whole(), verdict.whole() ? verdict.excess : 0,
                          -static_cast<double>(each.first));
    });
    return nearest->first;
}

std::string none_found(double allowance) {
    return allowance == 0 ? "left out unless named: its linear solves are dear"
                          : fmt::format("no choice found within {} evaluations", rough(allowance));
}

std::string why_no_answer(const Search& search, const Question& question, double allowance) {
    const Verdict& nearest = search.tried().at(nearest_miss(search));
    if (const std::optional<double> rung = search.extrapolated(); rung && !search.over())
        return fmt::format("would need about {} evaluations, by extrapolation", rough(search.cost(*rung)));
    if (const std::optional<double> cost = search.passing_cost(); cost && !search.over())
        return fmt::format("passes with about {} evaluations; not searched to the end", rough(*cost));
    if (!search.over())
        return none_found(allowance);
    if (std::ranges::any_of(search.tried(), [](const auto& each) { return each.second.meets(); }))
        return "meets the budget only by luck: finer choices miss it";
    if (!nearest.fault.empty())
        return miss_text(nearest, question);
    const bool in_float = question.span.precision == engine::Precision::float32;
    return fmt::format("{}: at best {}",
                       in_float ? "rounding in float sets a floor" : "refining stops helping",
                       miss_text(nearest, question));
}

/// What keeps the answer from being cheaper, if it isn't plain accuracy.
std::string what_binds(const Search& search, Rung answer) {
    const auto at = search.tried().find(answer);
    if (at == search.tried().begin() || search.ladder.by_tolerance())
        return "";
    const Verdict& coarser = std::prev(at)->second;
    if (std::any_of(search.tried().begin(), at, [](const auto& each) { return each.second.meets(); }))
        return "a larger step passes, but only by luck";
    const bool cliff =
        coarser.status == engine::RunStatus::failed || (coarser.fault.empty() && coarser.excess > 30);
    return cliff && answer > 16 ? "a larger step is unstable" : "";
}

std::uint64_t cost_of(const Verdict& verdict, const Search& search, const model::Model& model) {
    const bool in_a_loop = search.ladder.starts_at_given() && !search.ladder.by_tolerance();
    const int a_step = in_a_loop ? evaluations_in_a_loop(search.ladder.method(), model) : 0;
    return a_step == 0 ? verdict.evaluations : verdict.steps * static_cast<std::uint64_t>(a_step);
}

void sort_choices(std::vector<Choice>& choices, const std::vector<double>& ticks) {
    // A method with several ticks is ranked as a whole.
    std::map<const MethodInfo*, std::tuple<int, double, double>> keys;
    for (const Choice& choice : choices) {
        auto& [tier, cost, excess] = keys[choice.settings.method];
        const bool refused = choice.verdict.status == engine::RunStatus::refused;
        const int missing_tier = choice.substeps ? 1 : 2 + static_cast<int>(refused);
        tier = std::max(tier, choice.meets ? 0 : missing_tier);
        if (choice.meets || choice.substeps) {
            cost +=
                static_cast<double>(choice.meets ? choice.verdict.evaluations : choice.substep_evaluations);
        }
        excess = std::max(excess, choice.verdict.whole() ? choice.verdict.excess : unbounded);
    }
    std::ranges::sort(choices, {}, [&](const Choice& choice) {
        const auto& [tier, cost, excess] = keys.at(choice.settings.method);
        return std::tuple(tier, tier < 2 ? cost : 0, excess, choice.settings.method->name,
                          std::ranges::find(ticks, choice.settings.step));
    });
}

void explain_none(Advice& advice, const Question& question, const model::Model& model) {
    const Choice& first = advice.choices.front();
    const std::string_view tried = is_costly(model) ? " that was tried" : "";
    if (advice.choices.size() == 1) {
        advice.why_none =
            fmt::format("{} doesn't meet the budget: {}", first.settings.method->name, first.reason);
    } else if (!question.ticks.empty()) {
        advice.why_none = fmt::format("no method{} meets the budget at {} without substeps", tried,
                                      question.ticks.size() == 1 ? "this step" : "all of these steps");
    } else {
        advice.why_none = fmt::format("no choice{} meets the budget. Nearest is {}: {}", tried,
                                      first.settings.method->name, first.reason);
    }
    if (advice.holds_until && (*advice.holds_until - question.span.start) * question.span.duration > 0) {
        advice.why_none +=
            fmt::format(". {} until {}", advice.choices.size() == 1 ? "It holds" : "At best it holds",
                        moment(model, *advice.holds_until, 3));
    }
}

} // namespace

Choice choice_from(const Search& search, const Question& question, const model::Model& model,
                   double allowance) {
    const Ladder& ladder = search.ladder;
    if (search.tried().empty()) {
        return {.settings = ladder.settings(ladder.first()),
                .verdict = {.status = engine::RunStatus::running,
                            .errors = std::vector<Error>(question.budget.size()),
                            .excess = unbounded},
                .reason = none_found(allowance)};
    }
    const std::optional<Rung> answer = search.answer();
    const Rung shown = ladder.starts_at_given() ? 1 : answer.value_or(nearest_miss(search));
    Choice choice{
        .settings = ladder.settings(shown), .verdict = search.tried().at(shown), .meets = answer == shown};
    choice.verdict.evaluations = cost_of(choice.verdict, search, model);
    if (choice.meets)
        choice.reason = what_binds(search, shown);
    else if (ladder.starts_at_given() || choice.verdict.status == engine::RunStatus::refused)
        choice.reason = miss_text(choice.verdict, question);
    else
        choice.reason = why_no_answer(search, question, allowance);
    if (answer && ladder.starts_at_given() && !ladder.by_tolerance()) {
        choice.substeps = answer;
        choice.substep_evaluations = cost_of(search.tried().at(*answer), search, model);
    }
    choice.substeps_foreseen = search.over() ? std::nullopt : search.extrapolated();
    choice.most_substeps_tried = search.tried().rbegin()->first;
    for (const auto& [rung, verdict] : search.tried())
        if (verdict.whole() && std::isfinite(verdict.excess))
            choice.efforts.push_back({static_cast<double>(cost_of(verdict, search, model)), verdict.excess});
    return choice;
}

void rank(Advice& advice, const Question& question, const model::Model& model) {
    std::vector<Choice>& choices = advice.choices;
    sort_choices(choices, question.ticks);
    const std::size_t ticks = std::max<std::size_t>(question.ticks.size(), 1);
    if (std::ranges::all_of(std::span(choices).first(ticks), &Choice::meets)) {
        advice.best = 0;
        advice.holds_until.reset();
    } else {
        explain_none(advice, question, model);
    }
    const char* const cheapest = is_costly(model) ? "the cheapest found" : "the cheapest";
    for (std::size_t i = 0; i < choices.size(); ++i) {
        Choice& choice = choices[i];
        if (!choice.meets)
            continue;
        const auto least = static_cast<double>(choices[i % ticks].verdict.evaluations);
        const double ratio = static_cast<double>(choice.verdict.evaluations) / least;
        std::string place = fmt::format("{} times the work", in_unit(ratio, {}, ratio < 1.1 ? 3 : 2));
        if (!std::ranges::all_of(std::span(choices).subspan(i - (i % ticks), ticks), &Choice::meets))
            place = "meets the budget here, but not at every step given";
        else if (i < ticks)
            place = choices.size() == ticks ? "meets the budget" : cheapest;
        else if (ratio == 1)
            place = "as cheap, but no more accurate";
        choice.reason = choice.reason.empty() ? place : fmt::format("{}; {}", place, choice.reason);
    }
}

} // namespace stepwell::analysis
