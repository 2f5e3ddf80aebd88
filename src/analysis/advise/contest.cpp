#include "analysis/advise/contest.hpp"

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// A run that is this far over the budget says nothing of how many steps would do.
constexpr double hopeless_excess = 100;

bool is_implicit(const Search& search) {
    return search.ladder.method().implicit;
}

std::uint64_t steps_within(double evaluations, const Search& search) {
    return static_cast<std::uint64_t>(evaluations / search.ladder.method().evaluations) + 1;
}

} // namespace

Contest::Contest(std::vector<Search> searches, const Terms& terms)
    : searches_(std::move(searches)), terms_(terms),
      races_(terms.spare && std::ranges::none_of(searches_, &Ladder::starts_at_given, &Search::ladder)) {
    terms_.allowance = std::min(terms.allowance, terms.most);
}

void Contest::run(const Evaluator& evaluate) {
    while (true) {
        std::vector<Entry> entries = races_ ? race() : std::vector<Entry>{};
        if (entries.empty() && (!races_ || least_cost()))
            entries = follow_up();
        if (!entries.empty())
            play(std::move(entries), evaluate);
        else if (least_cost() || terms_.allowance >= terms_.most ||
                 std::ranges::all_of(searches_, &Search::over))
            return;
        else
            terms_.allowance = std::min(4 * terms_.allowance, terms_.most);
    }
}

std::optional<double> Contest::least_cost(bool of_explicit) const {
    double least = unknown;
    for (const Search& search : searches_)
        if (const auto answer = search.answer(); answer && !(of_explicit && is_implicit(search)))
            lower_to(least, static_cast<double>(search.tried().at(*answer).evaluations));
    return std::isnan(least) ? std::nullopt : std::optional(least);
}

/// The least cost that passes so far, which may yet prove lucky.
std::optional<double> Contest::leader(std::optional<bool> implicit) const {
    double least = unknown;
    for (const Search& search : searches_)
        if (implicit.value_or(is_implicit(search)) == is_implicit(search))
            lower_to(least, search.passing_cost().value_or(unknown));
    return std::isnan(least) ? std::nullopt : std::optional(least);
}

/// An implicit method that nobody asked for is held to time, as well as to evaluations.
bool Contest::is_rationed(const Search& search) const {
    return terms_.spare && is_implicit(search) && !terms_.methods_named;
}

/// The evaluations that an implicit method can make, with their solves, in the time that others are given.
double Contest::implicit_ceiling() const {
    constexpr double fewest_useful = 64;
    const double time = std::max(leader(false).value_or(terms_.allowance), terms_.spare.value_or(0) / 8);
    const double own = time / terms_.overhead;
    return std::max(own < fewest_useful ? 0 : own, 2 * leader(true).value_or(0));
}

double Contest::allowance_of(const Search& search) const {
    if (is_rationed(search))
        return implicit_ceiling();
    const double overhead = is_implicit(search) && !terms_.spare ? terms_.overhead : 1;
    const double own = terms_.allowance >= terms_.most ? terms_.most : terms_.allowance / overhead;
    return std::max(own, 2 * least_cost(!is_implicit(search)).value_or(least_cost().value_or(0)));
}

/// What a search has to beat. An explicit method is worth naming if it is quicker than an implicit leader.
double Contest::bar_for(const Search& search) const {
    const std::optional<double> least = leader();
    if (!least)
        return allowance_of(search);
    const double bar = is_implicit(search)
                           ? std::min(*least, is_rationed(search) ? implicit_ceiling() : unbounded)
                           : leader(false).value_or(std::min(*least * terms_.overhead, terms_.most));
    return bar > terms_.dear ? 0.9 * bar : bar;
}

double Contest::granted(const Search& search) const {
    if (races_)
        return bar_for(search);
    return is_rationed(search) && search.tried().empty() ? 0 : allowance_of(search);
}

/// Error control finds its own steps, so its highest order is the surest way to a first leader.
Search* Contest::scout(bool implicit) {
    Search* best = nullptr;
    for (Search& search : searches_) {
        if (search.ladder.by_tolerance() && is_implicit(search) == implicit && !search.over() &&
            (best == nullptr || search.ladder.method().order > best->ladder.method().order)) {
            best = &search;
        }
    }
    return best;
}

void Contest::enter(Search& search, double allowance, std::vector<Entry>& entries) const {
    const Ladder& ladder = search.ladder;
    const bool rationed = is_rationed(search);
    // A run that is far over the budget still shows, if finished, how many steps would do.
    const double worth_finishing = terms_.spare ? 0 : least_cost() ? 4096 : 300'000;
    for (const Rung rung : search.wanted(allowance)) {
        if (rationed && !search.passing_cost() && search.cost(static_cast<double>(rung)) >= allowance)
            continue;
        const bool given = rung == 1 && ladder.starts_at_given();
        const bool unlimited = given && !rationed;
        const bool may_give_up = !given && (terms_.spare || ladder.steps(rung) > worth_finishing);
        Trial trial{ladder.settings(rung), may_give_up ? hopeless_excess : unbounded};
        const double room = std::max(allowance, rationed ? search.passing_cost().value_or(0) : 0);
        if (ladder.by_tolerance() && !unlimited)
            trial.settings.max_steps = steps_within(4 * room, search);
        entries.push_back({&search, rung, std::move(trial), unlimited ? unbounded : 2 * room,
                           search.foreseen_cost(rung, allowance)});
    }
}

void Contest::enter_race(Search& search, std::vector<Entry>& entries) const {
    const double bar = bar_for(search);
    if (!leader())
        return enter(search, bar, entries);
    const Ladder& ladder = search.ladder;
    const std::optional<double> passing = search.passing_cost();
    if (passing && passing == (is_implicit(search) ? leader() : leader(false))) {
        // What may lower the bar goes early, and the witnesses last.
        for (const Rung rung : search.wanted(unbounded)) {
            Trial trial{ladder.settings(rung), hopeless_excess};
            if (ladder.by_tolerance())
                trial.settings.max_steps = steps_within(8 * *passing, search);
            entries.push_back(
                {&search, rung, std::move(trial), unbounded, *passing * (search.is_narrowing() ? 0.5 : 8)});
        }
        return;
    }
    for (const Rung rung : search.wanted_to_beat(bar)) {
        Trial trial{ladder.settings(rung), hopeless_excess};
        double turn = 2 * bar; // a fixed step is quicker to fail
        if (ladder.by_tolerance()) {
            trial.settings.max_steps = steps_within(1.1 * bar, search);
        } else {
            turn = search.cost(static_cast<double>(rung));
            // Beyond twice what the remaining work could mend, the size of a miss is of no use.
            const double mendable = std::pow(bar / turn, std::max(ladder.method().order, 1));
            trial.give_up_at = std::clamp((2 * mendable) - 1, 1.0, hopeless_excess);
        }
        entries.push_back({&search, rung, std::move(trial), bar, turn, true});
    }
}

std::vector<Contest::Entry> Contest::race() {
    std::vector<Entry> entries;
    if (!leader(false)) {
        for (const bool implicit : {false, true})
            if (Search* search = scout(implicit))
                enter_race(*search, entries);
        if (!entries.empty() || (!leader() && scout(false) != nullptr && terms_.allowance < terms_.most))
            return entries;
    }
    for (Search& search : searches_)
        enter_race(search, entries);
    return entries;
}

std::vector<Contest::Entry> Contest::follow_up() {
    const bool is_spent = least_cost() && spent_ >= terms_.spare.value_or(unbounded);
    std::vector<Entry> entries;
    for (Search& search : searches_)
        if (!is_spent || (!races_ && (search.tried().empty() || search.passing_cost())))
            enter(search, allowance_of(search), entries);
    return entries;
}

void Contest::play(std::vector<Entry> entries, const Evaluator& evaluate) {
    if (terms_.spare) { // the cheap ones may make the others needless
        std::ranges::sort(entries, {},
                          [](const Entry& each) { return std::tuple(each.turn, each.search, each.rung); });
        while (entries.back().turn > (entries.size() > 2 ? 1.3 : 3) * entries.front().turn)
            entries.pop_back();
    }
    std::vector<Trial> trials;
    double steps = 0;
    for (Entry& entry : entries) {
        const Search& search = *entry.search;
        steps += search.ladder.by_tolerance() ? search.cost(0) : search.ladder.steps(entry.rung);
        trials.push_back(std::move(entry.trial));
    }
    std::vector<Verdict> verdicts = evaluate(trials, steps);
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const Entry& entry = entries[i];
        spent_ +=
            static_cast<double>(verdicts[i].evaluations) * (is_implicit(*entry.search) ? terms_.overhead : 1);
        const bool lost_anyway = entry.racing && verdicts[i].breach;
        entry.search->record(entry.rung, std::move(verdicts[i]), lost_anyway ? unbounded : entry.cut_off);
    }
}

} // namespace stepwell::analysis
