#include "engine/run/launch.hpp"

#include "engine/run/refusals.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::engine {

detail::StiffnessCheck stiffness_check(const model::Model& model, const Settings& settings) {
    if (settings.method != nullptr)
        return {};
    return {.patience = automatic_patience, .eager = model.integrated.size() > detail::always_dense};
}

const MethodInfo& first_method(const Settings& settings) {
    static const MethodInfo& loose = *find_method("tsit5");
    static const MethodInfo& tight = *find_method("dop853");
    if (settings.method != nullptr)
        return *settings.method;
    return settings.rtol < 1e-6 ? tight : loose;
}

bool needs_velocity(const model::Model& model) {
    return model.forces_read_velocity || model.first_order_count() != 0;
}

bool has_whole_steps(const Settings& settings) {
    const detail::Grid<double> grid(settings.start, settings.start + settings.duration, settings.step);
    return grid.count() == 0 || std::abs(grid.stride<double>(grid.count() - 1).dt) == settings.step;
}

Options driver_options(const Settings& settings) {
    return {.from = settings.start,
            .to = settings.start + settings.duration,
            .step = settings.step,
            .rtol = settings.rtol,
            .first_step = settings.first_step,
            // The model's narrow features are known, so its steps need no limit of the library's.
            .largest_step = settings.largest_step == 0 ? detail::huge<double> : settings.largest_step,
            .fixed = !settings.error_controlled(),
            .max_steps = settings.max_steps};
}

template <std::floating_point T>
const detail::RunTimeWeights<T>& weights_of(const MethodInfo& method, bool reads_velocity) {
    if (const model::OwnMethod* own = model::as_own(method))
        return own->weights<T>();
    struct Slot {
        std::once_flag once;
        std::optional<detail::RunTimeWeights<T>> weights;
    };
    static std::array<std::array<Slot, 2>, catalogue.size()> slots;
    const auto place = std::ranges::find(catalogue, method.detail_table, &MethodInfo::detail_table);
    Slot& slot = slots.at(static_cast<std::size_t>(place - catalogue.begin()))[reads_velocity ? 1 : 0];
    std::call_once(slot.once, [&] {
        slot.weights.emplace(reads_velocity ? *method.detail_velocity_table : *method.detail_table);
    });
    return *slot.weights; // NOLINT(bugprone-unchecked-optional-access): filled just above
}
template const detail::RunTimeWeights<float>& weights_of(const MethodInfo&, bool);
template const detail::RunTimeWeights<double>& weights_of(const MethodInfo&, bool);

Launch make_launch(const CompiledModel& compiled, const Settings& settings,
                   std::span<const Override> overrides) {
    const model::Model& model = *compiled.model;
    Launch launch;
    launch.parameters = model::parameter_values(model, overrides);
    Interpreter<double> starts(compiled.starts);
    starts.set_parameters(launch.parameters);
    launch.state.resize(starts.output_count());
    starts.evaluate(settings.start, nullptr, launch.state.data());
    launch.held.assign(launch.state.end() - std::ssize(model.held), launch.state.end());
    launch.state.resize(model.integrated.size());

    launch.refusal = launch_refusal(compiled, settings, launch);
    return launch;
}

std::function<double(model::NodeId)> parameter_reader(const model::Model& model,
                                                      std::span<const double> parameters) {
    return [&model, parameters](model::NodeId node) {
        return model::evaluate(model.graph, {&node, 1}, {.parameters = parameters}).front();
    };
}

std::string time_text(const model::Model& model, double t) {
    return fmt::format("t = {:.10g}{}{}", model.shown_time.shown(t), model.has_units ? " " : "",
                       model.shown_time.text);
}

} // namespace stepwell::engine
