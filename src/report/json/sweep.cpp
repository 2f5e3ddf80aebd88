#include "report/json/values.hpp"

namespace stepwell::report {
namespace {

/// {member, PARAMETER: value}
Json numbered_member_json(const analysis::SweepPlan& plan, std::uint64_t member) {
    Json values{{"member", member}};
    for (std::size_t which = 0; which < plan.varied().size(); ++which)
        append(values, plan.varied()[which].name, plan.shown(which, member));
    return values;
}

Json percentiles_json(const analysis::Percentiles& percentiles, double analysis::Bounded::* part) {
    Json json = Json::object();
    for (std::size_t i = 0; i < percentiles.size(); ++i)
        append(json, std::string(analysis::reported_percentiles.at(i).name), percentiles.at(i).*part);
    return json;
}

Json statistics_json(const analysis::SweepPlan& plan, const analysis::Statistics& field,
                     const analysis::BoundedStatistics* bounds) {
    Json json{{"min", field.min()},
              {"max", field.max()},
              {"mean", field.mean()},
              {"sd", field.sd()},
              {"min_at", field.defined() ? numbered_member_json(plan, field.min_member()) : Json()},
              {"max_at", field.defined() ? numbered_member_json(plan, field.max_member()) : Json()}};
    const analysis::Percentiles percentiles = field.percentiles();
    json.update(percentiles_json(percentiles, &analysis::Bounded::value));
    json["binning_error"] = percentiles_json(percentiles, &analysis::Bounded::error);
    if (bounds != nullptr) {
        json["error"] = {{"min", bounds->min.error},
                         {"max", bounds->max.error},
                         {"mean", bounds->mean.error},
                         {"sd", bounds->sd.error}};
        json["error"].update(percentiles_json(bounds->percentiles, &analysis::Bounded::error));
    }
    return json;
}

} // namespace

std::string json(const api::SweepResult& result) {
    const analysis::Sweep& sweep = result.sweep;
    const analysis::SweepTally& tally = result.tally;
    const std::vector<analysis::SweepField>& fields = sweep.layout.fields();
    const auto with_statistics = [&](Json object, const analysis::SweepBlock& block) {
        for (std::size_t i = block.first_tallied(); i < block.first + block.width; ++i)
            append(object, fields[i].key,
                   statistics_json(sweep.plan, tally.field(i),
                                   result.bounds.empty() ? nullptr : &result.bounds[i]));
        return object;
    };
    Json events = Json::object();
    for (std::size_t b = 1; b < tally.blocks.size(); ++b)
        append(events, tally.blocks[b].event,
               with_statistics({{"members", tally.fired[b]}}, tally.blocks[b]));
    Json units = Json::object();
    for (const analysis::SweepField& field : std::span(fields).subspan(analysis::SweepLayout::first_varied))
        append(units, field.name, field.unit);
    return dump({{"members", tally.members},
                 {"failed", tally.failed},
                 {"stopped", tally.stopped},
                 {"seed", sweep.plan.seed()},
                 {"rtol", sweep.settings.error_controlled() ? Json(sweep.settings.rtol) : Json()},
                 {"final", with_statistics(Json::object(), tally.blocks.front())},
                 {"events", std::move(events)},
                 {"units", std::move(units)}});
}

} // namespace stepwell::report
