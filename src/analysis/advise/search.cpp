#include "analysis/advise/search.hpp"

#include <algorithm>
#include <ranges>

namespace stepwell::analysis {

namespace {

/// After this many trials an erratic error is no longer narrowed down; after twice as many, not searched.
constexpr std::size_t patience = 48;

bool is_measured(const Verdict& verdict) {
    return verdict.whole() && std::isfinite(verdict.excess);
}

Rung nearest_rung(double rung, Rung least, Rung most) {
    return static_cast<Rung>(
        std::clamp(std::ceil(rung), static_cast<double>(least), static_cast<double>(most)));
}

} // namespace

Search Search::after(const Search& earlier) {
    Search search(earlier.ladder);
    search.thrifty_ = true;
    search.start_ = search.lowest_ = earlier.answer().value_or(1);
    search.assured_ = earlier.answer() ? earlier.assured_ : 0;
    search.start_cost_ = static_cast<double>(earlier.tried_.at(search.start_).evaluations);
    return search;
}

/// The coarsest rung that passes with no failure among those up to twice as fine.
std::optional<Rung> Search::candidate() const {
    if (ladder.starts_at_given() && tried_.contains(1) && tried_.at(1).meets())
        return 1;
    for (auto at = tried_.begin(); at != tried_.end(); ++at) {
        const auto end = tried_.upper_bound(ladder.last_witness(at->first));
        if (std::all_of(at, end, [](const auto& each) { return each.second.meets(); }))
            return at->first;
    }
    return std::nullopt;
}

std::optional<double> Search::passing_cost() const {
    const std::optional<Rung> rung = candidate();
    return rung ? std::optional(static_cast<double>(tried_.at(*rung).evaluations)) : std::nullopt;
}

bool Search::is_narrowing() const {
    const std::optional<Rung> rung = candidate();
    return rung && downward(*rung);
}

bool Search::is_dear(Rung rung) const {
    return static_cast<double>(tried_.at(rung).evaluations) > dear_;
}

std::vector<Rung> Search::untried_witnesses(Rung rung) const {
    const bool few = thrifty_ || tried_.at(rung).steps > 2000 || is_dear(rung);
    std::vector<Rung> rungs = ladder.witnesses(rung, few && tried_.size() < 16);
    const auto finer = tried_.lower_bound(ladder.finer(rung, 1.15));
    const bool has_witness =
        is_dear(rung) && finer != tried_.end() && finer->first <= ladder.last_witness(rung);
    std::erase_if(rungs, [&](Rung each) { return has_witness || tried_.contains(each); });
    return rungs;
}

std::optional<Rung> Search::verified() const {
    const std::optional<Rung> rung = candidate();
    return rung && untried_witnesses(*rung).empty() ? rung : std::nullopt;
}

bool Search::stalled() const {
    constexpr std::size_t tries = 3;
    constexpr std::uint64_t too_coarse = 16; // a breach within so few steps says nothing about a floor
    if (tried_.size() <= tries)
        return false;
    const auto recent = std::prev(tried_.end(), tries);
    double least = unbounded;
    std::optional<ErrorMeter::Breach> latest;
    const double duration = ladder.settings(1).duration;
    for (const auto& [rung, verdict] : std::ranges::subrange(tried_.begin(), recent)) {
        least = is_measured(verdict) ? std::min(least, verdict.excess) : least;
        if (verdict.breach && (!latest || (verdict.breach->t - latest->t) / duration > 0))
            latest = verdict.breach;
    }
    const auto improves = [&](const auto& each) {
        const Verdict& verdict = each.second;
        if (verdict.status == engine::RunStatus::failed)
            return !ladder.by_tolerance(); // a smaller step may yet be stable
        const bool coarse = verdict.breach && verdict.breach->rows < too_coarse && !ladder.by_tolerance() &&
                            (!verdict.whole() || verdict.steps < 50'000);
        const bool holds_longer =
            coarse || (verdict.breach && (!latest || (verdict.breach->t - latest->t) / duration > 0.002));
        return holds_longer || (is_measured(verdict) && verdict.excess < 0.8 * least);
    };
    const Rung top = tried_.rbegin()->first;
    const bool far_enough = top >= ladder.finer(std::prev(recent)->first, 8) &&
                            (ladder.by_tolerance() || ladder.steps(top) >= 4096);
    return far_enough && std::none_of(recent, tried_.end(), improves);
}

std::optional<double> Search::extrapolated() const {
    if (tried_.size() < 2 || ladder.by_tolerance())
        return std::nullopt;
    const auto& [top, fine] = *tried_.rbegin();
    const auto& [below, coarse] = *std::next(tried_.rbegin());
    if (!is_measured(fine) || !is_measured(coarse) || fine.meets())
        return std::nullopt;
    const double order =
        std::log(coarse.excess / fine.excess) / std::log(ladder.steps(top) / ladder.steps(below));
    const bool as_claimed = std::abs(order / std::max(ladder.method().order, 1) - 1) < 0.15;
    return as_claimed ? std::optional(ladder.predict(top, fine.excess)) : std::nullopt;
}

std::optional<Rung> Search::upward() const {
    const auto& [top, verdict] = *tried_.rbegin();
    if (top == ladder.last() || verdict.status == engine::RunStatus::refused || stalled())
        return std::nullopt;
    // If the last two tries were near each other and still failed, theory is a poor guide here.
    const bool crawling = tried_.size() > 2 && top < ladder.finer(std::next(tried_.rbegin(), 2)->first, 1.5);
    const Rung least = ladder.finer(top, crawling ? 2 : 1.01);
    if (!is_measured(verdict))
        return ladder.finer(top, 4);
    const bool rose = tried_.size() > 1 && verdict.excess > 0.8 * std::next(tried_.rbegin())->second.excess &&
                      verdict.excess > 1.5;
    const double margin = is_dear(top) ? 1.07 : 1; // a near miss would take another run
    return nearest_rung(ladder.predict(top, margin * verdict.excess), rose ? ladder.finer(top, 3) : least,
                        ladder.finer(top, 8));
}

/// Aims a little short of the bound, by the slope that it has seen, so as to pass with its next trial.
std::optional<Rung> Search::downward_cheaply(Rung passing) const {
    constexpr double aim = 0.93;
    const auto at = tried_.find(passing);
    const double excess = at->second.excess;
    const double cost = foreseen_cost(passing, 0);
    if (std::pow(excess, 1.0 / std::max(ladder.method().order, 1)) > (ladder.by_tolerance() ? 0.9 : 0.94))
        return std::nullopt;
    const double guess = ladder.predict(passing, excess / aim);
    if (at == tried_.begin())
        return nearest_rung(guess, std::clamp(ladder.finer(passing, 0.125), lowest_, passing - 1),
                            passing - 1);
    const auto& [failing, failed] = *std::prev(at);
    if (failing + 1 == passing ||
        (foreseen_cost(failing, 0) > 0.9 * cost && (failed.whole() || !ladder.by_tolerance())))
        return std::nullopt;
    // Past a limit of stability the error leaps, and only halving the gap finds it.
    const double seen = std::log(failed.excess / aim) / std::log(failed.excess / excess);
    const double share = is_measured(failed) && failed.excess < 30 ? std::clamp(seen, 0.15, 0.85) : 0.5;
    const auto from = static_cast<double>(failing);
    const double between = from * std::pow(static_cast<double>(passing) / from, share);
    return nearest_rung(share == 0.5 ? std::max(between, guess) : between, failing + 1, passing - 1);
}

std::optional<Rung> Search::downward(Rung passing) const {
    const auto at = tried_.find(passing);
    if (passing <= lowest_ || tried_.size() >= patience)
        return std::nullopt;
    if (is_dear(passing))
        return downward_cheaply(passing);
    const double guess = ladder.predict(passing, at->second.excess);
    if (at == tried_.begin()) {
        const Rung most = tried_.size() > 3 ? ladder.finer(passing, 0.7) : passing;
        return nearest_rung(guess, std::clamp(ladder.finer(passing, 0.125), lowest_, passing - 1),
                            std::clamp(most, lowest_, passing - 1));
    }
    const auto& [failing, failed] = *std::prev(at);
    const double close_enough = thrifty_ || ladder.steps(passing) > 50'000 ? 0.01 : 0;
    if (static_cast<double>(passing - failing - 1) <= close_enough * static_cast<double>(passing))
        return std::nullopt;
    const bool failure_is_nearer = is_measured(failed) && failed.excess * at->second.excess < 1;
    const double from_nearer = failure_is_nearer ? ladder.predict(failing, failed.excess) : guess;
    const bool trust_theory = from_nearer > static_cast<double>(failing) &&
                              from_nearer <= static_cast<double>(passing) &&
                              (tried_.size() < 10 || tried_.size() % 2 == 0);
    const double middle = std::sqrt(static_cast<double>(failing) * static_cast<double>(passing));
    return nearest_rung(trust_theory ? from_nearer : middle, failing + 1, passing - 1);
}

std::vector<Rung> Search::next() const {
    if (ladder.starts_at_given() && !tried_.contains(1))
        return {1};
    if (!tried_.contains(start_))
        return {start_};
    if (tried_.size() >= 2 * patience)
        return {};
    const std::optional<Rung> passing = candidate();
    if (const std::optional<Rung> rung = passing ? downward(*passing) : upward())
        return {tried_.rbegin()->first < assured_ ? std::min(*rung, assured_) : *rung};
    return passing ? untried_witnesses(*passing) : std::vector<Rung>{};
}

double Search::cost(double rung) const {
    if (ladder.by_tolerance())
        return std::max(start_cost_, outgrew_);
    double a_step = std::max(ladder.method().evaluations, 1);
    if (!tried_.empty() && tried_.rbegin()->second.steps > 0) {
        const Verdict& finest = tried_.rbegin()->second;
        a_step = static_cast<double>(finest.evaluations) / static_cast<double>(finest.steps);
    }
    return a_step * ladder.steps(1) * rung;
}

std::vector<Rung> Search::wanted(double allowance) const {
    std::vector<Rung> rungs = next();
    if (rungs.empty() || (ladder.starts_at_given() && rungs.front() == 1))
        return rungs;
    // What has passed is seen through, unless a trial was cut off.
    const double aim = std::max(static_cast<double>(rungs.front()), extrapolated().value_or(0));
    const bool affordable =
        aim <= static_cast<double>(assured_) || cost(aim) < allowance || (candidate() && outgrew_ == 0);
    if (affordable)
        return rungs;
    // Above an unstable step the search leaps, perhaps over all that it can afford.
    const auto dearest = static_cast<Rung>(std::min(allowance / cost(1), aim));
    const bool leaps_over = !ladder.by_tolerance() && !tried_.empty() && !candidate() && !extrapolated() &&
                            dearest > ladder.finer(tried_.rbegin()->first, 1.2);
    return leaps_over ? std::vector{dearest} : std::vector<Rung>{};
}

double Search::foreseen_cost(Rung rung, double allowance) const {
    if (!ladder.by_tolerance())
        return cost(static_cast<double>(rung));
    const auto nearest = tried_.lower_bound(rung);
    if (tried_.empty())
        return allowance / 2;
    return static_cast<double>((nearest == tried_.end() ? std::prev(nearest) : nearest)->second.evaluations);
}

/// It begins very loose: where stability sets the steps, that one run shows what any tolerance costs.
std::vector<Rung> Search::tolerance_to_beat(double bar, Rung rung, Rung failing) const {
    constexpr Rung very_loose = 12;
    const Rung too_dear =
        std::min(outgrew_ >= bar ? outgrown_ : UINT64_MAX, candidate().value_or(UINT64_MAX));
    if (failing == 0)
        return too_dear > very_loose ? std::vector{very_loose} : std::vector<Rung>{};
    if (rung < too_dear)
        return {rung};
    return too_dear > failing + 2 ? std::vector{(failing + too_dear) / 2} : std::vector<Rung>{};
}

std::vector<Rung> Search::wanted_to_beat(double bar) const {
    const std::vector<Rung> rungs = next();
    const std::optional<Rung> passing = candidate();
    if (rungs.empty() || bar == 0 || (passing && rungs.front() > *passing))
        return {};
    // Any answer costs more than the finest failure below it.
    const auto above = passing ? tried_.find(*passing) : tried_.end();
    const Rung failing = above == tried_.begin() ? 0 : std::prev(above)->first;
    if (failing != 0 && 1.03 * foreseen_cost(failing, bar) >= bar)
        return {};
    if (ladder.by_tolerance())
        return tolerance_to_beat(bar, rungs.front(), failing);
    // A leap in the dark that nearly reaches the bar may as well go all the way.
    const auto dearest = static_cast<Rung>(bar / cost(1));
    const bool leaps =
        failing != 0 && !passing && !is_measured(tried_.at(failing)) && 2 * rungs.front() > dearest;
    const Rung rung = leaps ? dearest : std::min(rungs.front(), dearest);
    if (rung <= failing || tried_.contains(rung) ||
        (!passing && cost(extrapolated().value_or(0)) > 1.5 * bar))
        return {};
    return {rung};
}

void Search::record(Rung rung, Verdict verdict, double allowance) {
    const bool cut_off = ladder.by_tolerance() && verdict.status == engine::RunStatus::failed &&
                         static_cast<double>(verdict.evaluations) >= allowance;
    if (cut_off) {
        outgrew_ = allowance;
        outgrown_ = rung;
        return;
    }
    start_ = tried_.empty() && !ladder.starts_at_given() ? rung : start_;
    tried_[rung] = std::move(verdict);
}

} // namespace stepwell::analysis
