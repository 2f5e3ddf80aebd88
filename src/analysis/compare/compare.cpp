#include "analysis/compare/compare.hpp"

#include "analysis/cost.hpp"
#include "analysis/stability/stability.hpp"

#include <algorithm>
#include <chrono>

namespace stepwell::analysis {

namespace {

/// The best of a few tries, if they are short.
double time_alone(const Problem& problem, const engine::Settings& settings, const Pulse& pulse) {
    using Clock = std::chrono::steady_clock;
    double best = unbounded;
    double spent = 0;
    for (int attempt = 0; attempt < 5 && spent < 0.01; ++attempt) {
        engine::Simulation run = problem.start(settings);
        const auto begin = Clock::now();
        while (run.step(4096) && run.status() == engine::RunStatus::running)
            if (pulse)
                pulse((run.time() - settings.start) / settings.duration);
        const double seconds = std::chrono::duration<double>(Clock::now() - begin).count();
        best = std::min(best, seconds);
        spent += seconds;
    }
    return best;
}

/// Far beyond the true motion, or where that isn't known, absurdly far beyond the start.
bool has_blown_up(const model::Model& model, const MeasuredRun& measured, const Truth& truth) {
    double largest = 0;
    double largest_start = 0;
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        if (!is_integrated(model.groups[g]))
            continue;
        const Extent::Values own = measured.extent.of(g);
        const double true_size = truth.extent.of(g).magnitude;
        if (truth.whole() && true_size > 1e3 * length(truth.own_error, model.groups[g]) &&
            measured.meter.errors()[g].largest > 10 * true_size) {
            return true;
        }
        raise_to(largest, own.magnitude);
        raise_to(largest_start, std::abs(own.first));
    }
    return measured.run.status() == engine::RunStatus::failed ||
           (!truth.whole() && largest > 1e12 * std::max(largest_start, 1.0));
}

/// Whether the reference's own error leaves three digits of each state's error so far.
bool is_well_resolved(const model::Model& model, const MeasuredRun& measured) {
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        const Error& error = measured.meter.errors()[g];
        const double least = measured.next_time() ? error.largest : std::min(error.largest, error.last);
        if (is_integrated(model.groups[g]) && least < 1e3 * error.doubt)
            return false;
    }
    return true;
}

/// Nothing if the reference is `rough` and proves too much so.
std::optional<Comparison> measure_runs(const Problem& problem, Reference reference, bool rough,
                                       std::span<const engine::Settings> runs, const ComparisonWatch& watch,
                                       const Pulse& pulse) {
    const model::Model& model = *problem.model;
    Comparison result;
    result.runs.reserve(runs.size());
    const auto suffices = [&] {
        return std::ranges::all_of(result.runs, std::bind_front(is_well_resolved, std::cref(model)),
                                   &ComparedRun::measured);
    };
    bool too_rough = false;
    Survey look(
        model, reference, runs.front(), pulse, [&](std::uint64_t index, double t, const Reference& now) {
            if (watch.reference)
                watch.reference(index, t, now);
            too_rough = rough && (t - runs.front().start) / runs.front().duration > 0.1 && !suffices();
            if (too_rough) {
                look.abandon();
                std::ranges::for_each(result.runs, &MeasuredRun::abandon, &ComparedRun::measured);
            }
        });
    std::vector<ReferenceReader*> readers = watch.others;
    readers.push_back(&look);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        result.runs.push_back({.measured = MeasuredRun(problem, runs[i], ErrorMeter(model))});
        MeasuredRun& measured = result.runs.back().measured;
        measured.observer = watch.runs.empty() ? nullptr : watch.runs[i];
        readers.push_back(&measured);
    }
    play_reference(reference, runs.front(), readers, pulse);
    result.truth = look.finish(reference);
    if (too_rough || (rough && !(result.truth.whole() && suffices())))
        return std::nullopt;

    for (ComparedRun& each : result.runs) {
        const MeasuredRun& measured = each.measured;
        if (measured.run.status() == engine::RunStatus::refused)
            continue;
        each.events = event_errors(model, measured.firings, result.truth);
        each.seconds = time_alone(problem, measured.settings, pulse);
        each.blew_up = has_blown_up(model, measured, result.truth);
        if (each.blew_up)
            each.explanation = explain_blow_up(problem, measured.settings);
    }
    return result;
}

} // namespace

Comparison compare(const Problem& problem, Reference reference, std::span<const engine::Settings> runs,
                   const ComparisonWatch& watch, const Pulse& pulse) {
    return measure_runs(problem, std::move(reference), false, runs, watch, pulse).value_or(Comparison{});
}

Comparison compare(const Problem& problem, const engine::Settings& span,
                   std::span<const engine::Settings> runs, const Pulse& pulse) {
    const model::Model& model = *problem.model;
    if (has_many_scalars(model) && model.events.empty() && model.contacts.empty()) {
        Reference reference(problem, span, SIZE_MAX, Reference::Grade::rough);
        const bool rough = reference.kind() == ReferenceKind::numerical;
        if (std::optional<Comparison> found =
                measure_runs(problem, std::move(reference), rough, runs, {}, pulse))
            return std::move(*found);
    }
    return compare(problem, Reference(problem, span), runs, {}, pulse);
}

std::vector<Error> model_change(const model::Model& model, Reference from, Reference to,
                                const engine::Settings& span, const Pulse& pulse) {
    const Truth first = survey(model, from, span, pulse);
    const Truth second = survey(model, to, span, pulse);
    engine::Settings shared = span;
    shared.duration = std::abs(first.end - span.start) < std::abs(second.end - span.start)
                          ? first.end - span.start
                          : second.end - span.start;
    ErrorMeter meter(model);
    survey(model, std::move(to), shared, pulse, [&](std::uint64_t, double t, const Reference& changed) {
        const bool known = from.advance_to(t);
        meter.add(t, changed.row(), from, known);
    });
    std::vector<Error> change = meter.errors();
    for (std::size_t g = 0; g < change.size(); ++g) {
        change[g].doubt += length(second.own_error, model.groups[g]);
        change[g].last = second.whole() ? change[g].last : unknown;
    }
    return change;
}

} // namespace stepwell::analysis
