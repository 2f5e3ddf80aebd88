#include "analysis/reference/confirm.hpp"

#include "analysis/reference/nudged.hpp"
#include "platform/threads.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace stepwell::analysis {
namespace {

using engine::RunStatus;

constexpr double tightest_check = detail::smallest_rtol<double>;

double tightest_rtol(const engine::Settings& settings) {
    return settings.precision == engine::Precision::float32 ? detail::smallest_rtol<float> : 1e-13;
}

void widen(Bounded& number, const Bounded& other) {
    number.error = other.is_bounded() && number.is_bounded() ? std::max(number.error, other.error) : unknown;
}

/// Calls `visit` with the matching numbers of two confirmations of one model.
void each_number(Confirmation& one, const Confirmation& other, const auto& visit) {
    const auto visit_row = [&](BoundedRow& row, const BoundedRow& twin) {
        visit(row.t, twin.t);
        for (std::size_t i = 0; i < row.columns.size(); ++i)
            visit(row.columns[i], twin.columns[i]);
    };
    visit_row(one.end, other.end);
    for (std::size_t source = 0; source < one.firings.size(); ++source)
        for (std::size_t n = 0; n < std::min(one.firings[source].size(), other.firings[source].size()); ++n)
            visit_row(one.firings[source][n], other.firings[source][n]);
}

/// Rounding can defeat a tight check where a looser one gets through. One that is hardly better than the run,
/// for that reason or near the limit of double precision, takes a second.
Confirmation confirm_at(const Problem& problem, const engine::Settings& settings, ConfirmOptions options,
                        const Pulse& pulse) {
    options.check_rtol = std::clamp(1e-3 * settings.rtol, tightest_check, 1e-9);
    Confirmation first = confirm_once(problem, settings, options, pulse);
    if (first.check_gave_out && options.check_model != problem.compiled) {
        options.check_model = problem.compiled; // a nudge can take a root's argument below zero
        first = confirm_once(problem, settings, options, pulse);
    }
    const bool gave_out = first.check_gave_out;
    while (first.check_gave_out && options.check_rtol < 1e-9) {
        options.check_rtol = std::min(300 * options.check_rtol, 3e-9);
        first = confirm_once(problem, settings, options, pulse);
    }
    if (settings.rtol < 99 * options.check_rtol &&
        std::ranges::any_of(first.end.columns, &Bounded::is_bounded)) {
        options.check_rtol *= 2;
        const Confirmation second = confirm_once(problem, settings, options, pulse);
        each_number(first, second, widen);
        first.trusted_until = first.trusted_until ? first.trusted_until : second.trusted_until;
    }
    first.check_gave_out = gave_out;
    return first;
}

/// Runs `work(i, pulse)` for each of `count`, and makes one fraction of their progress.
void in_parallel(std::size_t count, unsigned threads, const Pulse& pulse, const auto& work) {
    std::mutex mutex;
    std::vector<double> done(count);
    double total = 0;
    platform::parallel_for(count, threads, [&](std::size_t i) {
        work(i, [&](double fraction) {
            const std::lock_guard lock(mutex);
            total += fraction - std::exchange(done[i], fraction);
            pulse(total / static_cast<double>(count));
        });
    });
}

bool has_failed(const Confirmation& run) {
    return run.status == RunStatus::failed || run.status == RunStatus::refused || run.out_of_steps;
}

/// The factor by which the tolerance should fall for this run's sake.
double tightening_for(const Confirmation& run) {
    if (has_failed(run))
        return run.check_got_past && !run.out_of_steps ? 1e3 : 1;
    return run.shortfall <= 1 || run.check_gave_out ? 1 : std::min(3 * run.shortfall, 1e5);
}

bool is_setback(const Confirmation& tighter, const Confirmation& looser) {
    return has_failed(tighter) && !has_failed(looser);
}

Confirmed tighten(std::span<const RunToConfirm> runs, unsigned threads, const Pulse& pulse) {
    const double tightest = tightest_rtol(runs.front().settings);
    const auto twin = with_nudged_terms(runs.front().problem).compiled;
    Confirmed best;
    for (double rtol = runs.front().settings.rtol;;) {
        std::vector<Confirmation> found(runs.size());
        in_parallel(runs.size(), threads, pulse, [&](std::size_t i, const Pulse& own) {
            engine::Settings settings = runs[i].settings;
            settings.rtol = rtol;
            const bool first = best.runs.empty();
            const bool was_cut_short = !first && best.runs[i].status == RunStatus::running;
            found[i] = confirm_at(runs[i].problem, settings,
                                  {.check_model = twin,
                                   .most_evaluations = first || was_cut_short
                                                           ? UINT64_MAX
                                                           : 2'000'000 + (100 * best.runs[i].evaluations),
                                   .give_up_when_parted = rtol > tightest},
                                  own);
        });
        if (!best.runs.empty() && !std::ranges::equal(found, best.runs, std::not_fn(is_setback)))
            return best;
        best = {rtol, std::move(found)};
        double factor = 1;
        for (const Confirmation& run : best.runs)
            factor = std::max(factor, tightening_for(run));
        if (factor == 1 || rtol <= tightest)
            return best;
        // Through its text, as a power of ten should be the one that a user would type.
        const double exponent = std::floor(std::log10(rtol / factor) + 1e-9);
        rtol = std::max(std::strtod(fmt::format("1e{}", exponent).c_str(), nullptr), tightest);
    }
}

/// A run at a loose tolerance, or in float, can part from its check where better runs still agree. Its errors
/// are then its distances from those.
void bound_by_better_runs(Confirmation& loose, const RunToConfirm& run, const Pulse& pulse) {
    const bool could_be_better = run.settings.rtol > 1e-11 ||
                                 std::ranges::any_of(run.settings.atol, [](double atol) { return atol > 0; });
    if (!loose.trusted_until || has_failed(loose) || loose.check_gave_out || !could_be_better)
        return;
    engine::Settings settings = controlled_settings(run.settings, nullptr, detail::default_rtol<double>);
    settings.atol.clear();
    const RunToConfirm better_run{run.problem, settings};
    const Confirmation better = std::move(tighten({&better_run, 1}, 1, pulse).runs.front());
    if (better.status == loose.status) {
        each_number(loose, better, [](Bounded& number, const Bounded& truth) {
            if (!number.is_bounded()) {
                number.error = std::abs(number.value - truth.value) + truth.error;
                number.negligible = false;
            }
        });
    }
}

} // namespace

std::vector<Confirmation> confirm(std::span<const RunToConfirm> runs, unsigned threads, const Pulse& pulse) {
    std::vector<Confirmation> found(runs.size());
    const auto twin = runs.empty() ? nullptr : with_nudged_terms(runs.front().problem).compiled;
    in_parallel(runs.size(), threads, pulse, [&](std::size_t i, const Pulse& own) {
        found[i] = confirm_at(runs[i].problem, runs[i].settings, {.check_model = twin}, own);
        bound_by_better_runs(found[i], runs[i], own);
    });
    return found;
}

Confirmed choose_tolerance(std::span<const RunToConfirm> runs, unsigned threads, const Pulse& pulse) {
    Confirmed chosen = tighten(runs, threads, pulse);
    in_parallel(runs.size(), threads, pulse, [&](std::size_t i, const Pulse& own) {
        RunToConfirm run = runs[i];
        run.settings.rtol = chosen.rtol;
        if (chosen.runs[i].status ==
            RunStatus::running) { // it gave up for a tighter run, which was no better
            chosen.runs[i] = confirm_at(run.problem, run.settings,
                                        {.check_model = with_nudged_terms(run.problem).compiled}, own);
        }
        bound_by_better_runs(chosen.runs[i], run, own);
    });
    return chosen;
}

} // namespace stepwell::analysis
