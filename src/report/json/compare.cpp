#include "report/json/values.hpp"

namespace stepwell::report {
namespace {

Json ratios_json(const model::Model& model, const analysis::Extent& extent) {
    Json ratios = Json::object();
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        if (model.groups[g].kind != model::Group::Kind::output)
            continue;
        const analysis::Extent::Values values = extent.of(g);
        const double low = values.least / values.first;
        const double high = values.most / values.first;
        append(ratios, model.groups[g].name,
               Json{{"final", values.last / values.first},
                    {"min", values.first < 0 ? high : low},
                    {"max", values.first < 0 ? low : high}});
    }
    return ratios;
}

Json event_errors_json(const model::Model& model, std::span<const analysis::EventErrors> events) {
    Json by_name = Json::object();
    for (const analysis::EventErrors& event : events) {
        Json largest = by_group(model, [&](std::size_t g) { return event.groups[g].largest; });
        largest["t"] = event.time.largest / model.shown_time.factor;
        append(by_name, model.reaction(event.source).name,
               Json{{"count", event.count},
                    {"reference_count", or_null(event.true_count)},
                    {"max_error", largest}});
    }
    return by_name;
}

Json compared_run_json(const model::Model& model, analysis::ComparedRun& run) {
    analysis::MeasuredRun& measured = run.measured;
    const std::vector<analysis::Error>& errors = measured.meter.errors();
    const bool failed = measured.run.status() == engine::RunStatus::failed;
    Json json = run_json(model, measured.settings, measured.run, measured.firings);
    if (run.explanation)
        json["message"] = (failed ? measured.run.message() + "; " : "") + *run.explanation;
    Json unresolved = Json::array();
    for (std::size_t g = 0; g < errors.size(); ++g)
        if (analysis::is_unresolved(errors[g].largest, errors[g].doubt))
            unresolved.emplace_back(model.groups[g].name);
    json.update(
        {{"max_error", by_group(model, [&](std::size_t g) { return errors[g].largest; })},
         {"final_error",
          by_group(model, [&](std::size_t g) { return failed ? analysis::unknown : errors[g].last; })},
         {"unresolved", unresolved},
         {"compared_until", time_json(model, measured.meter.compared_until())},
         {"ratio", ratios_json(model, measured.extent)},
         {"event_errors", event_errors_json(model, run.events)},
         {"blew_up", run.blew_up},
         {"seconds", run.seconds}});
    return json;
}

} // namespace

std::string json(api::CompareResult& result) {
    const api::Job& job = result.job;
    const model::Model& model = *job.model;
    const bool varied = !job.plan.varied().empty();
    Json runs = Json::array();
    Json references = Json::array();
    for (std::size_t i = 0; i < result.members.size(); ++i) {
        api::ComparedMember& member = result.members[i];
        for (analysis::ComparedRun& run : member.comparison.runs) {
            runs.push_back(compared_run_json(model, run));
            if (varied)
                runs.back().update({{"member", i}, {"parameters", member_json(job.plan, i)}});
        }
        Json& reference = references.emplace_back(reference_json(member.comparison.truth, model));
        reference["parameters"] = member_json(job.plan, i);
        reference["max_change"] =
            by_group(model, [&](std::size_t g) { return i == 0 ? 0 : member.change[g].largest; });
    }
    Json json = reference_json(result.members.front().comparison.truth, model);
    if (varied)
        json.update({{"members", references}, {"seed", job.plan.seed()}});
    json["runs"] = std::move(runs);
    json["units"] = units_json(model);
    return dump(json);
}

} // namespace stepwell::report
