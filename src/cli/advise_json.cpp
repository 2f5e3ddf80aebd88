#include "cli/advise_report.hpp"

#include "report/run_report.hpp"

#include <algorithm>

namespace stepwell::cli {

namespace {

report::Json choice_json(const analysis::Choice& choice, const AdviceReport& found) {
    using report::Json;
    const analysis::Question& question = found.question;
    const analysis::Verdict& verdict = choice.verdict;
    Json::Object errors;
    for (std::size_t i = 0; i < question.budget.size(); ++i) {
        const analysis::Bound& bound = question.budget[i];
        errors.emplace_back(bound.name,
                            verdict.whole() ? Json(verdict.errors[i].largest / bound.unit.factor) : Json());
    }
    Json json = Json::Object{{"method", choice.settings.method->name}};
    if (choice.settings.error_controlled())
        json.set("rtol", choice.settings.rtol).set("atol", std::abs(std::ranges::min(choice.settings.atol)));
    else
        json.set("step", choice.settings.step);
    json.set("steps", verdict.whole() ? Json(verdict.steps) : Json())
        .set("evaluations", verdict.whole() ? Json(verdict.evaluations) : Json())
        .set("error", std::move(errors))
        .set("meets", choice.meets)
        .set("reason", choice.reason);
    if (!question.ticks.empty())
        json.set("substeps", choice.substeps)
            .set("substep_evaluations", choice.substeps ? Json(choice.substep_evaluations) : Json());
    if (!question.plan.varied().empty() && verdict.whole())
        json.set("worst_member", verdict.worst_member)
            .set("parameters", member_json(question.plan, verdict.worst_member));
    return json;
}

report::Json behaviour_json(const analysis::Comparison& behaviour, const model::Model& model) {
    constexpr model::Measure value = model::Measure::value;
    report::Json::Array runs;
    for (const analysis::ComparedRun& run : behaviour.runs) {
        const analysis::Extent& extent = run.measured.extent;
        runs.emplace_back(report::Json::Object{
            {"method", run.measured.settings.method->name},
            {"step", run.measured.settings.step},
            {"status", report::status_name(run.measured.run.status())},
            {"min", by_group(
                        model, [&](std::size_t g) { return extent.of(g).least; }, value)},
            {"max", by_group(
                        model, [&](std::size_t g) { return extent.of(g).most; }, value)},
            {"final", by_group(model, [&](std::size_t g) { return extent.of(g).last; }, value)}});
    }
    return runs;
}

} // namespace

report::Json advice_json(const AdviceReport& found) {
    using report::Json;
    const analysis::Advice& advice = found.advice;
    const model::Model& model = *found.job.model;
    Json::Array candidates;
    for (const analysis::Choice& choice : advice.choices)
        candidates.push_back(choice_json(choice, found));
    Json json = Json::Object{{"best", advice.best ? candidates[*advice.best] : Json()},
                             {"candidates", candidates},
                             {"message", advice.why_none},
                             {"holds_until", report::time_json(model, advice.holds_until)},
                             {"notes", Json::Array(advice.notes.begin(), advice.notes.end())}};
    if (advice.best)
        json.set("cpp", cpp_line(advice.choices[*advice.best].settings, model));
    if (!found.question.plan.varied().empty())
        json.set("members", found.question.plan.members()).set("seed", found.question.plan.seed());
    if (found.behaviour)
        json.set("behaviour", behaviour_json(*found.behaviour, model));
    Json units = report::units_json(model);
    for (const analysis::Bound& bound : found.question.budget)
        units.set(bound.name, bound.unit.text);
    return json.set("units", std::move(units));
}

} // namespace stepwell::cli
