#include "viewer/core/setup.hpp"

#include "api/method_words.hpp"
#include "draw/ticks.hpp"
#include "model/load/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

double round_fraction_of(double duration) {
    return std::abs(duration) > 1e-290 ? draw::round_up(std::abs(duration) / 4000) : 1;
}

/// In the file's unit if that reads back to the same bits, else in SI.
std::string parameter_text(const model::Model& model, std::size_t scalar, double value) {
    const model::Unit& unit = model.parameters[model.parameter_scalars[scalar].owner].unit;
    if (unit.text.empty())
        return model::format_number(value);
    std::string own = fmt::format("{:.15g} {}", unit.shown(value), unit.text);
    if (model::parse_parameter_value(model, scalar, own, "set") == value)
        return own;
    return model::format_number(value) + " " +
           (unit.dimension.none() ? "rad" : model::si_unit(unit.dimension).text);
}

} // namespace

Setup::Setup(api::Job resolved) : job(std::move(resolved)) {
    if (job.choices.has("playback"))
        check_playback(model(), job.playback, model::setting("playback"));
    job.playback = std::clamp(job.playback, slowest_playback, fastest_playback(model()));
    if (job.steps.empty())
        job.steps.push_back(round_fraction_of(job.settings.duration));
    if (const std::size_t count = job.runs().size(); count > most_runs) {
        throw model::InputError(
            fmt::format("these methods and steps make {} panes; at most {} fit", count, most_runs));
    }
}

Setup::Setup(const std::shared_ptr<const model::Model>& model, Choices chosen)
    : Setup(api::resolve({model, std::move(chosen)}, api::Takes::all, {})) {}

Setup Setup::with(Choices other) const {
    return Setup(api::resolve({job.model, std::move(other), job.compiled}, api::Takes::all, {}));
}

Setup Setup::reloaded(const std::shared_ptr<const model::Model>& edited) const {
    std::vector<model::Override> values;
    for (const auto& [scalar, value] : job.overrides) {
        const model::ParameterScalar& before = model().parameter_scalars[scalar];
        const auto after =
            std::ranges::find(edited->parameter_scalars, before.name, &model::ParameterScalar::name);
        if (after != edited->parameter_scalars.end() && after->value == before.value &&
            edited->parameters[after->owner].unit.dimension ==
                model().parameters[before.owner].unit.dimension) {
            values.push_back({static_cast<std::size_t>(after - edited->parameter_scalars.begin()), value});
        }
    }
    Choices kept = job.choices.without({"set"}).under(parameter_choices(*edited, values));
    const auto yield = [&](std::string_view name, auto model::RunDefaults::* setting) {
        if (model().run.*setting != edited->run.*setting)
            kept = kept.without({name});
    };
    yield("method", &model::RunDefaults::methods);
    yield("step", &model::RunDefaults::steps);
    yield("duration", &model::RunDefaults::duration);
    yield("start", &model::RunDefaults::start);
    yield("playback", &model::RunDefaults::playback);
    yield("precision", &model::RunDefaults::single_precision);
    yield("rtol", &model::RunDefaults::rtol);
    yield("atol", &model::RunDefaults::atol);
    yield("first-step", &model::RunDefaults::first_step);
    yield("largest-step", &model::RunDefaults::largest_step);
    return {edited, std::move(kept)};
}

Choices Setup::in_force() const {
    Choices all;
    if (!job.methods.empty())
        all.set("method", method_list(job.methods));
    if (uses_step())
        all.set("step", fmt::format("{}", fmt::join(job.steps, ",")));
    all = all.under(job.choices.without({"method", "step"}));
    return std::ranges::any_of(job.runs(), &engine::Settings::error_controlled)
               ? all
               : all.without({"rtol", "atol", "first-step", "largest-step"});
}

Choices parameter_choices(const model::Model& model, std::span<const model::Override> values) {
    Choices choices;
    for (const auto& [scalar, value] : values) {
        choices.entries.emplace_back("set", model.parameter_scalars[scalar].name + "=" +
                                                parameter_text(model, scalar, value));
    }
    return choices;
}

std::string method_list(std::span<const MethodInfo* const> methods) {
    std::string names;
    for (const MethodInfo* method : methods)
        names += fmt::format("{}{}", names.empty() ? "" : ",", api::method_word(*method));
    return names;
}

double fastest_playback(const model::Model& model) {
    return std::clamp(model.run.playback, 1e6, 1e15);
}

void check_playback(const model::Model& model, double playback, std::string_view what) {
    if (!(playback >= slowest_playback && playback <= fastest_playback(model)))
        throw model::InputError(
            fmt::format("{} must be from 0.01 to {:.0f}, not {}", what, fastest_playback(model), playback));
}

std::uint64_t work_of_an_evaluation(const model::Model& model) {
    const model::Graph& graph = model.graph;
    constexpr std::uint64_t operations_a_term = 10;
    std::uint64_t terms = graph.has_loops() ? model.integrated.size() : 0;
    for (model::NodeId id = 0; id < graph.size(); ++id)
        if (graph[id].op == model::Op::sum || graph[id].op == model::Op::least)
            terms += model::count_of(graph, graph.loop(graph[id].index).axes);
    return graph.size() + operations_a_term * terms;
}

std::filesystem::path scenario_file(const model::Model& model) {
    const bool has_file = !model.built_in && !model.files.empty() && model.files.front().stem() == model.name;
    return has_file ? model.files.front() : std::filesystem::path();
}

bool Setup::uses_step() const {
    return !std::ranges::all_of(job.runs(), &engine::Settings::error_controlled);
}

} // namespace stepwell::viewer
