#include "report/json/values.hpp"

#include "model/method/own_method.hpp"

namespace stepwell::report {

std::string json(const api::ConvergeResult& result) {
    const model::Model& model = *result.job.model;
    Json methods = Json::array();
    for (const analysis::MethodConvergence& method : result.methods) {
        Json levels = Json::array();
        for (const analysis::Level& level : method.levels)
            levels.emplace_back(
                Json{{"step", level.step},
                     {"rtol", level.settings.error_controlled() ? Json(level.settings.rtol) : Json()},
                     {"status", status_name(level.status)},
                     {"steps", level.steps},
                     {"evaluations", level.evaluations},
                     {"error", by_group(model, [&](std::size_t g) { return level.errors[g]; })},
                     {"norm", level.norm},
                     {"fitted", level.fitted}});
        methods.emplace_back(Json{{"method", method.method->name},
                                  {"order", model::claimed_order(*method.method)},
                                  {"observed_order", or_null(method.observed_order)},
                                  {"finding", analysis::name_of(method.finding)},
                                  {"message", method.explanation},
                                  {"levels", std::move(levels)}});
    }
    Json json = reference_json(result.truth, model);
    json.update(
        {{"t", time_json(model, result.final_time)}, {"methods", methods}, {"units", units_json(model)}});
    return dump(json);
}

std::string json(const api::StabilityResult& result) {
    Json methods = Json::array();
    for (const analysis::MethodStability& method : result.methods) {
        Json real_runs = Json::array();
        for (const analysis::BoundedRuns& runs : method.real_runs)
            real_runs.emplace_back(Json{{"duration", runs.duration},
                                        {"bounded_up_to", or_null(runs.bounded_up_to)},
                                        {"escapes_at", or_null(runs.escapes_at)}});
        methods.emplace_back(
            Json{{"method", method.method->name},
                 {"status", method.refusal ? "refused" : "ok"},
                 {"message", method.refusal.value_or("")},
                 {"max_step", method.max_step}, // 0 if refused, as null would read as "no limit"
                 {"limited_by", method.limited_by.empty() ? Json() : Json(method.limited_by)},
                 {"estimate", result.estimate},
                 {"confirmed", or_null(api::confirmed(method))},
                 {"real_runs", std::move(real_runs)}});
    }
    return dump(
        {{"methods", std::move(methods)}, {"notes", result.notes}, {"units", units_json(*result.job.model)}});
}

} // namespace stepwell::report
