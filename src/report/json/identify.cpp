#include "report/identify.hpp"

#include "report/json/values.hpp"

namespace stepwell::report {

std::string json(const api::IdentifyResult& result) {
    const model::Model& model = *result.job.model;
    Json files = Json::array();
    for (std::size_t i = 0; i < result.files.size(); ++i) {
        const analysis::Identified& file = result.files[i];
        Json matches = Json::array();
        for (const MethodInfo* method : file.matches)
            matches.emplace_back(method->name);
        Json errors = Json::object();
        for (std::size_t group = 0; group < model.groups.size(); ++group)
            if (const std::optional<double> error = file.max_error(group))
                append(errors, model.groups[group].name, *error / model.groups[group].unit.factor);
        files.emplace_back(Json{{"file", result.names[i]},
                                {"status", name_of(file.status)},
                                {"message", file.message()},
                                {"rows", file.printout.rows()},
                                {"step", or_null(file.step)},
                                {"precision", file.precision ? Json(file.precision_name()) : Json()},
                                {"matches", std::move(matches)},
                                {"max_error", std::move(errors)}});
    }
    return dump({{"files", std::move(files)},
                 {"observed_order", or_null(result.observed_order)},
                 {"units", units_json(model)}});
}

} // namespace stepwell::report
