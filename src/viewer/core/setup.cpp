#include "viewer/core/setup.hpp"

#include "draw/ticks.hpp"
#include "model/load/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

double round_fraction_of(double duration) {
    return std::abs(duration) > 1e-290 ? draw::round_up(std::abs(duration) / 4000) : 1;
}

const model::ParameterScalar* scalar_named(const model::Model& model, const std::string& name) {
    const auto found = std::ranges::find(model.parameter_scalars, name, &model::ParameterScalar::name);
    return found == model.parameter_scalars.end() ? nullptr : &*found;
}

} // namespace

Setup::Setup(const std::shared_ptr<const model::Model>& model, Choices chosen)
    : problem{model, engine::compile(model), {}}, choices(std::move(chosen)) {
    resolve();
}

Setup Setup::with(Choices other) const {
    Setup changed = *this;
    changed.choices = std::move(other);
    changed.resolve();
    return changed;
}

Setup Setup::reloaded(const std::shared_ptr<const model::Model>& edited) const {
    Choices kept = choices;
    std::erase_if(kept.parameters, [&](const auto& chosen) {
        const model::ParameterScalar* before = scalar_named(model(), chosen.first);
        const model::ParameterScalar* after = scalar_named(*edited, chosen.first);
        return after == nullptr || after->value != before->value ||
               edited->parameters[after->owner].unit.dimension !=
                   model().parameters[before->owner].unit.dimension;
    });
    const auto yield = [&](auto& choice, auto model::RunDefaults::* setting) {
        if (model().run.*setting != edited->run.*setting) {
            choice = {};
        }
    };
    yield(kept.methods, &model::RunDefaults::methods);
    yield(kept.steps, &model::RunDefaults::steps);
    yield(kept.duration, &model::RunDefaults::duration);
    yield(kept.start, &model::RunDefaults::start);
    yield(kept.playback, &model::RunDefaults::playback);
    yield(kept.single_precision, &model::RunDefaults::single_precision);
    yield(kept.rtol, &model::RunDefaults::rtol);
    yield(kept.atol, &model::RunDefaults::atol);
    yield(kept.first_step, &model::RunDefaults::first_step);
    yield(kept.largest_step, &model::RunDefaults::largest_step);
    return {edited, std::move(kept)};
}

void Setup::resolve() {
    problem.overrides.clear();
    for (const auto& [name, value] : choices.parameters) {
        problem.overrides.push_back({model::find_parameter(model(), name, "--set"), value});
    }
    const model::RunDefaults file = model::run_defaults(model(), problem.overrides);
    if (!choices.duration && !file.duration) {
        throw model::InputError(fmt::format("{} gives no duration: add one to its [run], or use --duration",
                                            model::in_quotes(model().name)));
    }
    const bool single = choices.single_precision.value_or(file.single_precision);
    settings = {.precision = single ? engine::Precision::float32 : engine::Precision::float64,
                .start = choices.start.value_or(file.start),
                .duration = choices.duration ? *choices.duration : *file.duration,
                .fixed = choices.fixed.value_or(file.fixed),
                .rtol = choices.rtol.value_or(model::default_rtol(model(), single)),
                .atol = choices.atol.empty() ? file.atol : model::parse_atol(model(), choices.atol),
                .first_step = choices.first_step.value_or(file.first_step.value_or(0)),
                .largest_step = choices.largest_step.value_or(file.largest_step.value_or(0)),
                .max_steps = choices.max_steps};
    playback = std::clamp(choices.playback.value_or(file.playback), slowest_playback, fastest_playback);
    methods = choices.methods;
    if (methods.empty()) {
        std::ranges::transform(file.methods, std::back_inserter(methods),
                               [](const std::string& name) { return find_method(name); });
    }
    if (methods.empty()) {
        methods.push_back(nullptr);
    }
    steps = choices.steps.empty() ? file.steps : choices.steps;
    if (steps.empty()) {
        steps.push_back(round_fraction_of(settings.duration));
    }
    if (const std::size_t count = lanes().size(); count > most_lanes) {
        throw model::InputError(
            fmt::format("these methods and steps make {} panes; at most {} fit", count, most_lanes));
    }
}

std::vector<engine::Settings> Setup::lanes() const {
    std::vector<engine::Settings> all;
    for (const MethodInfo* method : methods) {
        engine::Settings lane = settings;
        lane.method = method;
        for (const double step : std::span(steps).first(lane.error_controlled() ? 1 : steps.size())) {
            lane.step = step;
            all.push_back(lane);
        }
    }
    return all;
}

void check_playback(double playback, std::string_view what) {
    if (!(playback >= slowest_playback && playback <= fastest_playback)) {
        throw model::InputError(fmt::format("{} must be from 0.01 to 1000000, not {}", what, playback));
    }
}

std::filesystem::path scenario_file(const model::Model& model) {
    const bool has_file = !model.files.empty() && model.files.front().stem() == model.name;
    return has_file ? model.files.front() : std::filesystem::path();
}

bool Setup::uses_step() const {
    return !std::ranges::all_of(lanes(), &engine::Settings::error_controlled);
}

} // namespace stepwell::viewer
