// The real runs that stand beside a linear stability limit.
#include "analysis/stability/stability.hpp"

#include "analysis/compare/reference_pass.hpp"
#include "analysis/words.hpp"

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// The steps that one method may spend on one question.
std::uint64_t step_allowance(const model::Model& model, const MethodInfo& method) {
    const auto n = static_cast<double>(model.integrated.size());
    const double cost = method.implicit ? 20 + (n * std::min(n, 200.0)) : method.evaluations * (1 + (n / 8));
    return static_cast<std::uint64_t>(std::max(2e6 / cost, 400.0));
}

double largest_integrated(const model::Model& model, Row row) {
    double largest = 0;
    for (const model::Scalar& scalar : model.integrated)
        raise_to(largest, std::abs(row[scalar.column]));
    return largest;
}

/// Whether an accurate run gets to the end in so many steps, and stays below a size all the way.
bool truly_stays_below(const Problem& problem, const engine::Settings& span, std::uint64_t steps,
                       double size) {
    engine::Settings settings = controlled_settings(span, nullptr, 1e-4);
    settings.max_steps = steps;
    engine::Simulation run = problem.start(settings);
    while (run.step() && largest_integrated(*problem.model, run.row()) < size)
        run.take_firings();
    return run.status() == engine::RunStatus::ok;
}

/// Each stretch of the run is as long as all before it. Drift and resonance grow as a power of time, so by a
/// small factor a stretch; only exponential growth can reach a factor of a million. In a flow that may be
/// over too soon to show so, and then the peak is held against the true motion.
GrowthCheck watch_growth(const Problem& problem, engine::Settings settings) {
    const model::Model& model = *problem.model;
    // At 5% above a limit, it takes about 600 steps for rounding errors to grow that far.
    const std::uint64_t allowance = std::max<std::uint64_t>(step_allowance(model, *settings.method) / 8,
                                                            settings.method->implicit ? 0 : 768);
    settings.duration = std::copysign(settings.step * static_cast<double>(allowance), settings.duration);
    engine::Simulation run = problem.start(settings);
    GrowthCheck check{.step = settings.step};
    double earlier = 0;
    double first = 0;
    double largest = 0;
    double peak_time = settings.start;
    for (std::uint64_t stretch_end = 32; !check.grows && run.step();) {
        const double size = largest_integrated(model, run.row());
        peak_time = size > largest ? run.time() : peak_time;
        raise_to(largest, size);
        first = first > 0 ? first : size;
        check.grows = earlier > 0 && largest > 1e6 * earlier;
        if (run.steps() == stretch_end) {
            earlier = largest;
            stretch_end *= 2;
        }
        run.take_firings();
    }
    check.grows = check.grows || (run.status() == engine::RunStatus::failed && largest > 1e30);
    check.steps = run.steps();
    settings.duration = peak_time - settings.start;
    check.grows = check.grows || (largest > 1e3 * first &&
                                  truly_stays_below(problem, settings, 4 * allowance, largest / 1e3));
    return check;
}

void confirm_limit(MethodStability& result, const Problem& endless, const engine::Settings& span,
                   double fastest_rate) {
    const auto at = [&](double step) {
        return watch_growth(endless, fixed_settings(span, result.method, step));
    };
    if (result.max_step == 0) {
        result.above = at(0.5 / fastest_rate);
    } else if (std::isinf(result.max_step)) {
        result.below = at(100 / fastest_rate);
    } else {
        result.below = at(0.95 * result.max_step);
        result.above = at(1.05 * result.max_step);
    }
    // The unstable steps may be a narrow band, or the growth too slow to see so near the limit.
    const double from = result.max_step == 0 ? 1 / fastest_rate : result.max_step;
    for (const double factor : {1.0002, 1.002, 1.02, 1.25, 1.5, 2.0, 3.0, 4.0}) {
        if (result.above && !result.above->grows && !result.elsewhere) {
            const GrowthCheck check = at(factor * from);
            result.elsewhere = check.grows ? std::optional(check) : std::nullopt;
        }
    }
}

/// The true motion over a stretch of time, roughly.
struct Envelope {
    engine::Settings span;
    std::vector<double> sizes; ///< of each group; 0 for those that set no bound
};

std::optional<Envelope> envelope_of(const Problem& problem, const engine::Settings& span) {
    const model::Model& model = *problem.model;
    engine::Settings settings = controlled_settings(span, nullptr, 1e-7);
    settings.max_steps = step_allowance(model, *find_method("dop853"));
    engine::Simulation run = problem.start(settings);
    Extent extent;
    while (run.status() != engine::RunStatus::refused) {
        extent.add(model, run.row());
        run.take_firings();
        if (!run.step())
            break;
    }
    if (run.status() != engine::RunStatus::ok && run.status() != engine::RunStatus::stopped)
        return std::nullopt;
    Envelope envelope{span, {}};
    envelope.span.duration = run.time() - span.start;
    for (std::size_t g = 0; g < model.groups.size(); ++g)
        envelope.sizes.push_back(is_integrated(model.groups[g]) ? extent.of(g).magnitude : 0);
    return envelope;
}

/// Nothing if the allowance runs out first.
std::optional<bool> stays_bounded(const Problem& problem, const Envelope& envelope, const MethodInfo& method,
                                  double step, std::uint64_t& allowance) {
    const model::Model& model = *problem.model;
    engine::Simulation run = problem.start(fixed_settings(envelope.span, &method, step));
    for (; allowance > 0 && run.step(); --allowance) {
        const Row row = run.row();
        for (std::size_t g = 0; g < model.groups.size(); ++g)
            if (envelope.sizes[g] > 0 && length(row, model.groups[g]) > 10 * envelope.sizes[g])
                return false;
        run.take_firings();
    }
    if (run.status() == engine::RunStatus::running || run.status() == engine::RunStatus::refused)
        return std::nullopt;
    return run.status() != engine::RunStatus::failed;
}

/// Comes down from `step` until the runs stay bounded over a whole octave of steps.
BoundedRuns search_bounded(const Problem& problem, const Envelope& envelope, const MethodInfo& method,
                           double step) {
    constexpr int tries_an_octave = 6;
    BoundedRuns result{.duration = envelope.span.duration};
    std::uint64_t allowance = step_allowance(*problem.model, method);
    step = std::min(step, std::abs(envelope.span.duration) / 8);
    for (int in_a_row = 0; in_a_row < tries_an_octave; step *= std::exp2(-1.0 / tries_an_octave)) {
        const double tried = round_down(step, 3);
        const std::optional<bool> bounded = stays_bounded(problem, envelope, method, tried, allowance);
        if (!bounded)
            break;
        if (*bounded) {
            result.bounded_up_to = result.bounded_up_to.value_or(tried);
            ++in_a_row;
        } else {
            result = {.duration = result.duration, .escapes_at = tried};
            in_a_row = 0;
        }
    }
    return result;
}

std::vector<Envelope> envelopes_of(const Problem& problem, const engine::Settings& span) {
    std::vector<Envelope> envelopes;
    for (const double times : {1.0, 100.0}) {
        engine::Settings longer = span;
        longer.duration *= times;
        std::optional<Envelope> envelope = envelope_of(problem, longer);
        if (!envelope || envelope->span.duration == 0)
            break;
        const bool stopped = std::abs(envelope->span.duration) < 0.999 * std::abs(longer.duration);
        envelopes.push_back(std::move(*envelope));
        if (stopped)
            break;
    }
    return envelopes;
}

} // namespace

void check_with_runs(Stability& stability, const Problem& problem, const engine::Settings& span,
                     const Pulse& pulse) {
    if (stability.fastest_rate == 0 || (stability.true_growth && !stability.estimate))
        return; // no step is large beside the motion, or any run must grow
    if (problem.model->integrated.size() * stability.methods.size() > 150'000) {
        stability.notes.emplace_back(
            "real runs are left out, as the scalars times the methods are over 150,000");
        return;
    }
    const Problem endless = without_stops(problem);
    const std::vector<Envelope> envelopes =
        stability.estimate ? envelopes_of(problem, span) : std::vector<Envelope>{};
    for (std::size_t i = 0; i < stability.methods.size(); ++i) {
        MethodStability& result = stability.methods[i];
        if (result.refusal)
            continue;
        if (!stability.estimate)
            confirm_limit(result, endless, span, stability.fastest_rate);
        const double from =
            std::max(std::isinf(result.max_step) ? 0 : 2 * result.max_step, 8 / stability.fastest_rate);
        for (const Envelope& envelope : envelopes)
            result.real_runs.push_back(search_bounded(problem, envelope, *result.method, from));
        if (pulse)
            pulse(static_cast<double>(i + 1) / static_cast<double>(stability.methods.size()));
    }
}

} // namespace stepwell::analysis
