#include "analysis/advise/budget.hpp"

#include "analysis/cost.hpp"
#include "analysis/words.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::analysis {

namespace {

double true_magnitude(const Bound& bound, const model::Model& model, const Truth& truth) {
    return bound.slice->width == 1 ? truth.extent.magnitude(bound.slice->first)
                                   : truth.extent.of(model.columns[bound.slice->first].group).magnitude;
}

double limit_at(const Bound& bound, const engine::Firing& firing) {
    if (!bound.relative)
        return bound.value;
    return bound.value * (bound.slice ? length(firing.row, *bound.slice) : std::abs(firing.t));
}

double doubt_at(const Bound& bound, const Reference::Firing& firing) {
    return bound.slice ? length(firing.row_error, *bound.slice) : firing.time_error;
}

/// The reference's own error where it is too large for the bound, and the bound there.
std::optional<std::pair<double, double>> shortfall(const Bound& bound, const model::Model& model,
                                                   const Truth& truth, double share = reference_share) {
    std::vector<std::pair<double, double>> needs;
    if (bound.source)
        for (const Reference::Firing* firing : firings_of(*bound.source, truth, bound.sources))
            needs.emplace_back(doubt_at(bound, *firing), limit_at(bound, firing->value));
    else
        needs.emplace_back(length(truth.own_error, *bound.slice), limit_of(bound, model, truth));
    const auto found =
        std::ranges::find_if(needs, [share](auto need) { return !(need.first <= share * need.second); });
    return found == needs.end() ? std::nullopt : std::optional(*found);
}

/// The last time at which the reference is still comfortably within every bound.
double last_supported_time(const Budget& budget, const model::Model& model, Reference reference,
                           const Truth& truth, Horizon horizon, engine::Settings span, const Pulse& pulse) {
    if (horizon.rows < 50 && truth.trusted_until) { // too few to place it
        span.duration = *truth.trusted_until - span.start;
        horizon = {.last = span.start};
        Survey look(model, reference, span, pulse, [&](std::uint64_t, double t, const Reference&) {
            horizon.see(t, look.so_far(), budget, model);
        });
        ReferenceReader* const only = &look;
        play_reference(reference, span, {&only, 1}, pulse);
    }
    double last = horizon.last;
    for (const Bound& bound : budget) {
        for (const Reference::Firing* firing :
             firings_of(bound.source.value_or(SIZE_MAX), truth, bound.sources)) {
            const bool vague = doubt_at(bound, *firing) > reference_share * limit_at(bound, firing->value);
            if (vague && (firing->value.t - last) * span.duration <= 0)
                last = span.start + (0.99 * (firing->value.t - span.start));
        }
    }
    return last == span.start ? last : span.start + round_down(last - span.start, 3);
}

void require_representable(const Budget& budget, const model::Model& model, const Truth& truth) {
    for (const Bound& bound : budget) {
        if (bound.source || model.groups[model.columns[bound.slice->first].group].held)
            continue;
        const double spacing = std::numeric_limits<float>::epsilon() * true_magnitude(bound, model, truth);
        if (limit_of(bound, model, truth) < spacing / 8) {
            throw NoAdvice(
                model::worded("no advice is possible in float: where {} is largest, floats are about {} "
                              "apart, which is more than its bound; use <precision double>",
                              bound.name, in_unit(spacing, bound.unit, 2)));
        }
    }
}

double share_of(double amount, double limit) {
    if (amount == 0)
        return 0;
    return std::isnan(amount / limit) ? unbounded : amount / limit;
}

std::string times_text(std::size_t count) {
    return count == 1 ? "once" : fmt::format("{} times", count);
}

/// Returns the excess.
double judge_event(Verdict& verdict, Error& error, const Bound& bound, const Truth& truth,
                   std::span<const engine::Firing> firings) {
    const auto own = firings_of(*bound.source, firings, bound.sources);
    const auto expected = firings_of(*bound.source, truth, bound.sources);
    double excess = 0;
    for (std::size_t k = 0; k < std::min(own.size(), expected.size()); ++k) {
        const engine::Firing& right = expected[k]->value;
        const double value =
            bound.slice ? distance(own[k]->row, right.row, *bound.slice) : std::abs(own[k]->t - right.t);
        raise_to(error.largest, value);
        raise_to(error.doubt, doubt_at(bound, *expected[k]));
        raise_to(excess, share_of(value + doubt_at(bound, *expected[k]), limit_at(bound, right)));
    }
    if (own.size() != expected.size() && verdict.whole()) {
        verdict.fault = fmt::format("{} fires {}, but {} in the true motion", bound.event(),
                                    times_text(own.size()), times_text(expected.size()));
        return unbounded;
    }
    return excess;
}

} // namespace

double limit_of(const Bound& bound, const model::Model& model, const Truth& truth) {
    return bound.relative ? bound.value * true_magnitude(bound, model, truth) : bound.value;
}

ErrorMeter meter_for(const Budget& budget, const model::Model& model, const Truth* truth,
                     std::span<const std::size_t> free) {
    std::vector<Slice> slices;
    std::vector<double> limits;
    for (const Bound& bound : budget) {
        if (!bound.source) {
            slices.push_back(*bound.slice);
            if (truth != nullptr)
                limits.push_back(limit_of(bound, model, *truth));
        }
    }
    for (const std::size_t g : free)
        slices.emplace_back(model.groups[g]);
    if (truth != nullptr)
        limits.resize(slices.size(), unbounded);
    return {model, std::move(slices), std::move(limits)};
}

bool supports(const Truth& truth, const Budget& budget, const model::Model& model, double share) {
    return truth.whole() && std::ranges::none_of(budget, [&](const Bound& b) {
               return shortfall(b, model, truth, share).has_value();
           });
}

void Horizon::see(double t, const Truth& so_far, const Budget& budget, const model::Model& model) {
    holds = holds && std::ranges::all_of(budget, [&](const Bound& bound) {
                return bound.source || length(so_far.own_error, *bound.slice) <=
                                           reference_share / 4 * limit_of(bound, model, so_far);
            });
    last = holds ? t : last;
    rows += holds ? 1 : 0;
}

void require_support(const Budget& budget, const model::Model& model, const Reference& reference,
                     const Truth& truth, const Horizon& horizon, const engine::Settings& span,
                     const Pulse& pulse) {
    if (truth.kind == ReferenceKind::none)
        throw NoAdvice("no advice is possible, as " + truth.notes.front());
    if (supports(truth, budget, model)) {
        if (span.precision == engine::Precision::float32)
            require_representable(budget, model, truth);
        return;
    }
    std::string why = truth.whole() ? "" : truth.notes.back();
    for (const Bound& bound : budget) {
        if (const auto lack = shortfall(bound, model, truth); lack && why.empty()) {
            why =
                fmt::format("{} is to be within {}, but the reference itself is only good to {}", bound.name,
                            in_unit(lack->second, bound.unit), in_unit(lack->first, bound.unit, 2));
        }
    }
    why =
        fmt::format("no advice is possible {}: {}",
                    has_many_scalars(model) ? "from a large model's reference" : "in double precision", why);
    const double until = last_supported_time(budget, model, reference, truth, horizon, span, pulse);
    if (until == span.start)
        throw NoAdvice(why);
    throw NoAdvice(model::worded("{}. The budget can be shown to hold until {}: try <duration {:g}>", why,
                                 moment(model, until), until - span.start),
                   until);
}

void Verdict::merge(const Verdict& other) {
    Verdict merged = other.excess > excess || errors.empty() ? other : *this;
    merged.steps = std::max(steps, other.steps);
    merged.evaluations = std::max(evaluations, other.evaluations);
    for (std::size_t i = 0; i < errors.size(); ++i) {
        for (const Error& error : {errors[i], other.errors[i]}) {
            raise_to(merged.errors[i].largest, error.largest);
            raise_to(merged.errors[i].doubt, error.doubt);
        }
    }
    *this = std::move(merged);
}

void judge(Verdict& verdict, const Budget& budget, const model::Model& model, const Truth& truth,
           const ErrorMeter& meter, std::span<const engine::Firing> firings) {
    const bool failed =
        verdict.status == engine::RunStatus::failed || verdict.status == engine::RunStatus::refused;
    if (!failed)
        verdict.fault.clear();
    verdict.breach = meter.breach();
    verdict.errors.assign(budget.size(), {});
    std::size_t compared = 0;
    for (std::size_t i = 0; i < budget.size(); ++i) {
        Error& error = verdict.errors[i];
        double excess = 0;
        if (budget[i].source) {
            excess = judge_event(verdict, error, budget[i], truth, firings);
        } else {
            error = meter.errors()[compared++];
            excess = share_of(error.largest + error.doubt, limit_of(budget[i], model, truth));
        }
        if (excess > verdict.excess) {
            verdict.excess = excess;
            verdict.worst_bound = i;
        }
    }
    verdict.free_errors.assign(meter.errors().begin() + static_cast<std::ptrdiff_t>(compared),
                               meter.errors().end());
    if (failed)
        verdict.excess = unbounded;
}

} // namespace stepwell::analysis
