#include "report/json/values.hpp"

#include "report/library_words.hpp"

#include <algorithm>

namespace stepwell::report {
namespace {

Json choice_json(const analysis::Choice& choice, const api::AdviseResult& found) {
    const analysis::Question& question = found.question;
    const analysis::Verdict& verdict = choice.verdict;
    Json errors = Json::object();
    for (std::size_t i = 0; i < question.budget.size(); ++i) {
        const analysis::Bound& bound = question.budget[i];
        append(errors, bound.name,
               verdict.whole() ? Json(verdict.errors[i].largest / bound.unit.factor) : Json());
    }
    Json json{{"method", choice.settings.method->name}};
    if (choice.settings.error_controlled())
        json.update(
            {{"rtol", choice.settings.rtol}, {"atol", std::abs(std::ranges::min(choice.settings.atol))}});
    else
        json["step"] = choice.settings.step;
    json.update({{"steps", verdict.whole() ? Json(verdict.steps) : Json()},
                 {"evaluations", verdict.whole() ? Json(verdict.evaluations) : Json()},
                 {"error", errors},
                 {"meets", choice.meets},
                 {"reason", choice.reason}});
    if (!question.ticks.empty())
        json.update({{"substeps", or_null(choice.substeps)},
                     {"substep_evaluations", choice.substeps ? Json(choice.substep_evaluations) : Json()}});
    if (!question.plan.varied().empty() && verdict.whole())
        json.update({{"worst_member", verdict.worst_member},
                     {"parameters", member_json(question.plan, verdict.worst_member)}});
    return json;
}

Json behaviour_json(const analysis::Comparison& behaviour, const model::Model& model) {
    constexpr model::Measure value = model::Measure::value;
    Json runs = Json::array();
    for (const analysis::ComparedRun& run : behaviour.runs) {
        const analysis::Extent& extent = run.measured.extent;
        runs.emplace_back(
            Json{{"method", run.measured.settings.method->name},
                 {"step", run.measured.settings.step},
                 {"status", status_name(run.measured.run.status())},
                 {"min", by_group(
                             model, [&](std::size_t g) { return extent.of(g).least; }, value)},
                 {"max", by_group(
                             model, [&](std::size_t g) { return extent.of(g).most; }, value)},
                 {"final", by_group(model, [&](std::size_t g) { return extent.of(g).last; }, value)}});
    }
    return runs;
}

} // namespace

std::string json(const api::AdviseResult& result) {
    const analysis::Advice& advice = result.advice;
    const model::Model& model = *result.job.model;
    Json candidates = Json::array();
    for (const analysis::Choice& choice : advice.choices)
        candidates.push_back(choice_json(choice, result));
    Json json{{"best", advice.best ? candidates[*advice.best] : Json()},
              {"candidates", candidates},
              {"message", advice.why_none},
              {"holds_until", time_json(model, advice.holds_until)},
              {"notes", advice.notes}};
    if (advice.best)
        json["cpp"] = or_null(cpp_line(advice.choices[*advice.best].settings, model));
    if (!result.question.plan.varied().empty())
        json.update({{"members", result.question.plan.members()}, {"seed", result.question.plan.seed()}});
    if (result.behaviour)
        json["behaviour"] = behaviour_json(*result.behaviour, model);
    Json& units = json["units"] = units_json(model);
    for (const analysis::Bound& bound : result.question.budget)
        units[bound.name] = bound.unit.text;
    return dump(json);
}

} // namespace stepwell::report
