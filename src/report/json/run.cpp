#include "report/json/values.hpp"

namespace stepwell::report {
namespace {

Json row_json(const model::Model& model, std::span<const double> row) {
    Json values = Json::object();
    for (std::size_t i = 0; i < row.size(); ++i)
        append(values, model.columns[i].name(), model.columns[i].unit.shown(row[i]));
    return values;
}

/// Each impact in bulk has only its own bodies' columns.
Json impact_json(const model::Model& model, const engine::Firing& firing, const engine::Impact& impact,
                 bool in_bulk) {
    Json names = Json::array();
    Json values = in_bulk ? Json::object() : row_json(model, firing.row);
    for (const auto& body : {std::optional(impact.body), impact.other}) {
        if (!body)
            continue;
        const model::State& state = model.states[body->state];
        names.push_back(state.name_of(body->element));
        const std::size_t first = state.first + (body->element * state.width);
        for (std::size_t i = 0; in_bulk && i < 2 * state.width; ++i) {
            const std::size_t column =
                model.integrated[first + (i % state.width) + (i / state.width * model.positions)].column;
            append(values, model.columns[column].name(),
                   model.columns[column].unit.shown(firing.row[column]));
        }
    }
    return {{"name", model.reaction(firing.source).name},
            {"t", model.shown_time.shown(firing.t)},
            {"bodies", std::move(names)},
            {"state", std::move(values)}};
}

Json firings_json(const model::Model& model, std::span<const engine::Firing> firings) {
    Json events = Json::array();
    for (const engine::Firing& firing : firings) {
        const model::Contact* contact =
            firing.impacts.empty() ? nullptr : &model.contacts[firing.source - model.events.size()];
        if (contact != nullptr && contact->indexed) {
            for (const engine::Impact& impact : firing.impacts)
                events.push_back(impact_json(model, firing, impact, contact->in_bulk));
        } else {
            events.emplace_back(Json{{"name", model.reaction(firing.source).name},
                                     {"t", model.shown_time.shown(firing.t)},
                                     {"state", row_json(model, firing.row)}});
        }
    }
    return events;
}

Json counts_json(const model::Model& model, std::span<const std::uint64_t> counts) {
    Json by_name = Json::object();
    for (std::size_t source = 0; source < counts.size(); ++source)
        append(by_name, model.reaction(source).name, counts[source]);
    return by_name;
}

} // namespace

Json run_json(const model::Model& model, const engine::Settings& settings, engine::Simulation& run,
              std::span<const engine::Firing> firings) {
    const bool refused = run.status() == engine::RunStatus::refused;
    const bool controlled = settings.error_controlled();
    Json json{
        {"status", status_name(run.status())},
        {"message", run.message()},
        {"method", settings.method != nullptr ? settings.method->name : run.method().name},
        {"step", controlled ? Json() : Json(settings.step)},
        {"rtol", controlled ? Json(settings.rtol) : Json()},
        {"t", time_json(model, refused ? settings.start : run.time())},
        {"steps", run.steps()},
        {"rejected", run.rejected()},
        {"evaluations", run.evaluations()},
    };
    json["final"] = row_json(model, refused ? std::span<const double>() : run.row());
    json["events"] = firings_json(model, firings);
    if (refused)
        return json;
    json["event_counts"] = counts_json(model, run.firing_counts());
    if (!model.contacts.empty())
        json.update(
            {{"deepest_penetration", run.deepest_penetration()}, {"crowded_steps", run.crowded_steps()}});
    if (!model.constraints.empty())
        json["worst_violation"] = run.worst_violation();
    if (run.switched_at())
        json["switched_at"] = time_json(model, run.switched_at());
    return json;
}

std::string json(api::RunResult& result) {
    const model::Model& model = *result.job.model;
    Json json = run_json(model, result.job.settings, result.run, result.firings);
    if (const auto& confirmation = result.confirmation) {
        Json& errors = json["error"] = Json::object();
        for (std::size_t i = 0; i < model.columns.size(); ++i)
            append(errors, model.columns[i].name(),
                   confirmation->end.columns[i].shown_in(model.columns[i].unit).error);
        json["trusted_until"] = time_json(model, confirmation->trusted_until);
    }
    json.update({{"message", result.message}, {"warnings", result.warnings}, {"units", units_json(model)}});
    return dump(json);
}

} // namespace stepwell::report
