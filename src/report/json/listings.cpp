#include "report/json/values.hpp"

#include "model/load/load.hpp"
#include "report/library_words.hpp"

namespace stepwell::report {
namespace {

Json checks_json(std::span<const analysis::MethodCheck> checks) {
    Json all = Json::array();
    for (const auto& [method, traits, warning] : checks) {
        const model::MethodDefinition& definition = method->definition();
        all.push_back(
            Json{{"name", method->name},
                 {"order", model::whole_order(traits.order)},
                 {"observed_order", traits.order},
                 {"order_with_velocity", model::whole_order(traits.order_with_velocity)},
                 {"claimed_order", or_null(definition.claimed_order)},
                 {"failed_condition", definition.update ? Json() : Json(definition.failed_condition)},
                 {"error_controlled", method->error_controlled()},
                 {"symplectic", traits.symplectic},
                 {"reversible", traits.reversible},
                 {"evaluations", method->evaluations},
                 {"evaluations_with_velocity", method->evaluations_with_velocity}});
    }
    return all;
}

} // namespace

std::string json(std::span<const analysis::MethodCheck> methods) {
    Json warnings = Json::array();
    for (const analysis::MethodCheck& check : methods)
        if (check.warning)
            warnings.push_back(*check.warning);
    return dump({{"status", "ok"}, {"warnings", warnings}, {"methods", checks_json(methods)}});
}

std::string json(const api::CheckResult& result) {
    const model::Model& model = *result.job.model;
    Json tables = Json::object();
    for (std::size_t i = 0; i < model.graph.table_count(); ++i) {
        const model::LookupTable& data = model.graph.table(i);
        append(tables, data.name, {{"rows", data.rows}, {"missing", data.missing}});
    }
    return dump({{"status", "ok"},
                 {"title", model.title},
                 {"warnings", result.warnings},
                 {"tables", tables},
                 {"methods", checks_json(result.methods)},
                 {"units", units_json(model)}});
}

std::string methods_json() {
    Json methods = Json::array();
    for (const MethodInfo& method : catalogue) {
        methods.push_back(Json{{"name", method.name},
                               {"aliases", aliases_of(method)},
                               {"about", method.about},
                               {"order", method.order},
                               {"evaluations", method.evaluations > 0 ? Json(method.evaluations) : Json()},
                               {"error_controlled", method.error_controlled()},
                               {"implicit", method.implicit},
                               {"symplectic", method.symplectic},
                               {"reversible", method.reversible},
                               {"accepts_velocity", method.accepts_velocity},
                               {"second_order_only", method.second_order_only}});
    }
    return dump({{"methods", methods}});
}

std::string examples_json() {
    Json all = Json::array();
    for (const model::Example& example : model::examples()) {
        const auto model = model::load_example(example.name);
        all.push_back(Json{{"name", example.name}, {"title", model->title}, {"about", model->about}});
    }
    return dump({{"examples", all}});
}

} // namespace stepwell::report
