// The parts that results share. Only this folder sees nlohmann_json, which is slow to compile.
#pragma once

#include "report/json.hpp"
#include "report/run_columns.hpp"

#include <nlohmann/json.hpp>

namespace stepwell::report {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json);
/// Adds a member that is known to be new: `[]` would search all the others.
void append(Json& object, const std::string& key, Json value);

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

/// A time in the unit that results show, or null.
Json time_json(const model::Model& model, std::optional<double> t);
/// {t, COLUMN: unit}, and the same for the name of each vector.
Json units_json(const model::Model& model);
/// {status, message, method, step, t, steps, rejected, evaluations, final, events, ...} of a run that has
/// ended or was refused. `firings` are all that were taken from it.
Json run_json(const model::Model& model, const engine::Settings& settings, engine::Simulation& run,
              std::span<const engine::Firing> firings);
/// {NAME: number} for each group, in its own unit.
Json by_group(const model::Model& model, const std::function<double(std::size_t group)>& value_in_si,
              model::Measure measure = model::Measure::difference);
/// reference, reference_error, trusted_until and notes.
Json reference_json(const analysis::Truth& truth, const model::Model& model);
/// {PARAMETER: number} of one member, in the parameters' own units.
Json member_json(const analysis::SweepPlan& plan, std::uint64_t member);

} // namespace stepwell::report
