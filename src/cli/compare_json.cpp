#include "cli/compare_report.hpp"

#include "report/run_report.hpp"

#include <algorithm>

namespace stepwell::cli {

namespace {

using report::Json;

Json ratios_json(const model::Model& model, const analysis::Extent& extent) {
    Json::Object ratios;
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        if (model.groups[g].kind != model::Group::Kind::output)
            continue;
        const analysis::Extent::Values values = extent.of(g);
        const double low = values.least / values.first;
        const double high = values.most / values.first;
        ratios.emplace_back(model.groups[g].name, Json::Object{{"final", values.last / values.first},
                                                               {"min", values.first < 0 ? high : low},
                                                               {"max", values.first < 0 ? low : high}});
    }
    return ratios;
}

Json event_errors_json(const model::Model& model, std::span<const analysis::EventErrors> events) {
    Json::Object by_name;
    for (const analysis::EventErrors& event : events) {
        Json largest = by_group(model, [&](std::size_t g) { return event.groups[g].largest; });
        by_name.emplace_back(
            model.reaction(event.source).name,
            Json::Object{{"count", event.count},
                         {"reference_count", event.true_count},
                         {"max_error", largest.set("t", event.time.largest / model.shown_time.factor)}});
    }
    return by_name;
}

Json compared_run_json(const model::Model& model, analysis::ComparedRun& run) {
    analysis::GaugedRun& measured = run.measured;
    const std::vector<analysis::Error>& errors = measured.gauge.errors();
    const bool failed = measured.run.status() == engine::RunStatus::failed;
    Json json = report::run_json(model, measured.settings, measured.run, measured.firings);
    if (run.explanation)
        json.set("message", (failed ? measured.run.message() + "; " : "") + *run.explanation);
    Json::Array unresolved;
    for (std::size_t g = 0; g < errors.size(); ++g)
        if (analysis::is_unresolved(errors[g].largest, errors[g].doubt))
            unresolved.emplace_back(model.groups[g].name);
    return json.set("max_error", by_group(model, [&](std::size_t g) { return errors[g].largest; }))
        .set("final_error",
             by_group(model, [&](std::size_t g) { return failed ? analysis::unknown : errors[g].last; }))
        .set("unresolved", std::move(unresolved))
        .set("compared_until", report::time_json(model, measured.gauge.compared_until()))
        .set("ratio", ratios_json(model, measured.extent))
        .set("event_errors", event_errors_json(model, run.events))
        .set("blew_up", run.blew_up)
        .set("seconds", run.seconds);
}

} // namespace

report::Json comparison_json(const Job& job, std::span<ComparedMember> members) {
    const model::Model& model = *job.model;
    const bool varied = !job.plan.varied().empty();
    Json::Array runs;
    Json::Array references;
    for (std::size_t i = 0; i < members.size(); ++i) {
        for (analysis::ComparedRun& run : members[i].comparison.runs) {
            runs.push_back(compared_run_json(model, run));
            if (varied)
                runs.back().set("member", i).set("parameters", member_json(job.plan, i));
        }
        const std::vector<analysis::Error>& change = members[i].change;
        references.push_back(reference_json(members[i].comparison.truth, model)
                                 .set("parameters", member_json(job.plan, i))
                                 .set("max_change", by_group(model, [&](std::size_t g) {
                                          return i == 0 ? 0 : change[g].largest;
                                      })));
    }
    Json json = reference_json(members.front().comparison.truth, model);
    if (varied)
        json.set("members", std::move(references)).set("seed", job.plan.seed());
    return json.set("runs", std::move(runs)).set("units", report::units_json(model));
}

} // namespace stepwell::cli
