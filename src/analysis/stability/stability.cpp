#include "analysis/stability/stability.hpp"

#include "analysis/rows.hpp"
#include "analysis/stability/modes.hpp"
#include "analysis/stability/step_map.hpp"
#include "analysis/words.hpp"
#include "engine/compiled_model.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// A failed run's explanation must not take much longer than the run.
constexpr double most_terms_to_explain = 1e6;

const std::string& state_name(const model::Model& model, std::size_t scalar) {
    const model::Group& group = model.groups[model.columns[model.integrated[scalar].column].group];
    return model.states[group.owner].name;
}

MethodStability limit_of(const MethodInfo& method, const Problem& problem, Linearisation& path,
                         const Pulse& pulse) {
    MethodStability result{.method = &method, .max_step = unbounded};
    const model::Model& model = *problem.model;
    StepMap map(method, model::parameter_values(model, problem.overrides));
    for (const CoupledBlock& block : path.blocks) {
        StepLimit limit = map.limit(block, result.max_step * (1 + block.margin));
        limit.step /= 1 + block.margin;
        if (limit.step < result.max_step) {
            if (limit.step < 0.999 * result.max_step) { // of equals, name the first
                result.limited_by = state_name(model, limit.scalar);
                result.limited_at = block.t;
            }
            result.max_step = limit.step;
        }
        if (pulse)
            pulse(-1);
    }
    if (method.implicit || result.max_step == 0 || std::isinf(result.max_step))
        return result;
    for (auto& [field, part] : path.transients) {
        if (const auto lower = part.limit_below(result.max_step, map.stepper(part.time()))) {
            result.max_step = lower->step;
            result.limited_by = state_name(model, lower->scalar);
            result.limited_at = part.time();
            result.transient_margin = lower->margin;
        }
    }
    return result;
}

} // namespace

Stability stability_limits(const Problem& problem, const engine::Settings& span,
                           std::span<const MethodInfo* const> methods, const Pulse& pulse) {
    const model::Model& model = *problem.model;
    if (const double terms = problem.compiled->jacobian_terms; terms > engine::most_jacobian_terms) {
        throw model::InputError(fmt::format("stability needs this model's Jacobian, which has about {:.2g} "
                                            "terms, beyond the limit of 50 million",
                                            terms));
    }
    Linearisation path = linearise(problem, span, pulse);
    Stability result{.estimate = !path.exact};
    if (path.path_failed && !model.depends_on_step()) {
        if (const auto refusal = engine::refusal(*problem.compiled, controlled_settings(span, nullptr, 1e-6),
                                                 problem.overrides))
            throw model::InputError("stability follows the model's path under error control, and can't: " +
                                    *refusal);
    }
    for (const CoupledBlock& block : path.blocks) {
        result.fastest_rate = std::max(result.fastest_rate, block.fastest);
        result.margin = std::max(result.margin, block.margin);
        result.true_growth = result.true_growth || block.growing > 0;
        std::ranges::transform(block.modes, std::back_inserter(result.modes), &Mode::rate);
    }
    if (std::ranges::any_of(path.blocks, &CoupledBlock::wave)) {
        result.notes.push_back(fmt::format(
            "errors can grow as a flow carries them from cell to cell, so the limits are those of an endless "
            "grid, such as Courant's, less {:.1g}% to be safe",
            100 * result.margin));
    } else if (result.margin > 0) {
        result.notes.push_back(
            fmt::format("the model is large, so only its extreme modes were found, and the "
                        "limits were lowered by {:.1g}% to be safe",
                        100 * result.margin));
    }
    if (path.cut_short_at) {
        result.notes.push_back(
            fmt::format("the path was followed only to {}, {}", moment(model, *path.cut_short_at),
                        path.path_failed ? "where an accurate run fails" : "to save time"));
    }
    if (has_jumps(model))
        result.notes.emplace_back("the limits leave out what events and impacts do to the state");
    for (const MethodInfo* method : methods) {
        const engine::Settings one_step = fixed_settings({.start = span.start, .duration = 1}, method, 1);
        if (auto refusal = engine::refusal(*problem.compiled, one_step, problem.overrides))
            result.methods.push_back({.method = method, .refusal = std::move(refusal)});
        else
            result.methods.push_back(limit_of(*method, problem, path, pulse));
    }
    double margin = 0;
    for (const MethodStability& method : result.methods)
        raise_to(margin, method.transient_margin);
    if (margin > 0) {
        raise_to(result.margin, margin);
        result.notes.push_back(fmt::format(
            "errors grow on their way through the model at steps that its modes allow, so limits were "
            "lowered to where noise no more than doubles in the linearised model, less up to {:.2g}% to be "
            "safe",
            100 * margin / (1 + margin)));
    }
    return result;
}

std::optional<std::string> explain_blow_up(const Problem& problem, const engine::Settings& settings) {
    if (settings.error_controlled() || problem.model->is_constrained() ||
        problem.compiled->jacobian_terms > most_terms_to_explain ||
        engine::refusal(*problem.compiled, settings, problem.overrides)) {
        return std::nullopt;
    }
    Linearisation path = linearise(problem, settings, {});
    if (path.path_failed)
        return std::nullopt; // no step would have done
    const MethodStability limit = limit_of(*settings.method, problem, path, {});
    if (limit.max_step == 0) {
        return fmt::format(
            "this method is stable at no step on this model: it makes the undamped motion of {} grow",
            limit.limited_by);
    }
    if (settings.step <= limit.max_step)
        return std::nullopt;
    int digits = 3;
    while (digits < 10 && interval(settings.step, digits) == interval(limit.max_step, digits))
        ++digits;
    return fmt::format("a step of {}{} is above this method's {}limit of {}, set by {}",
                       interval(settings.step, digits),
                       settings.step < 1 ? " (" + frequency(settings.step, digits) + ")" : "",
                       path.exact ? "" : "estimated ", interval(limit.max_step, digits), limit.limited_by);
}

} // namespace stepwell::analysis
