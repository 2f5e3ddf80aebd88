#include "report/json/values.hpp"

namespace stepwell::report {

std::string dump(const Json& json) {
    // Escaping all but ASCII keeps users' control characters away from the terminal.
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

void append(Json& object, const std::string& key, Json value) {
    object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json time_json(const model::Model& model, std::optional<double> t) {
    return t ? Json(model.shown_time.shown(*t)) : Json();
}

Json units_json(const model::Model& model) {
    Json units{{"t", model.shown_time.text}};
    for (const model::Column& column : model.columns)
        append(units, column.name(), column.unit.text);
    for (const model::Group& group : model.groups)
        if (group.width > 1 || !group.domain.axes.empty())
            append(units, group.name, group.unit.text);
    return units;
}

Json by_group(const model::Model& model, const std::function<double(std::size_t group)>& value_in_si,
              model::Measure measure) {
    Json values = Json::object();
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        const model::Unit& unit = model.groups[g].unit;
        append(values, model.groups[g].name,
               measure == model::Measure::value ? unit.shown(value_in_si(g)) : value_in_si(g) / unit.factor);
    }
    return values;
}

Json reference_json(const analysis::Truth& truth, const model::Model& model) {
    return Json{
        {"reference", analysis::name_of(truth.kind)},
        {"reference_error",
         by_group(model, [&](std::size_t g) { return analysis::length(truth.own_error, model.groups[g]); })},
        {"trusted_until", time_json(model, truth.trusted_until)},
        {"notes", truth.notes}};
}

Json member_json(const analysis::SweepPlan& plan, std::uint64_t member) {
    Json values = Json::object();
    for (std::size_t i = 0; i < plan.varied().size(); ++i)
        append(values, plan.varied()[i].name, plan.varied()[i].scale.shown(plan.value(i, member)));
    return values;
}

} // namespace stepwell::report
