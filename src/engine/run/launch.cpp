#include "engine/run/launch.hpp"

#include "engine/run/refusals.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::engine {

namespace {

/// Nystrom pairs have no polynomial between their steps, which makes it dear to watch anything there.
bool suits_nystrom(const CompiledModel& compiled) {
    const model::Model& model = *compiled.model;
    const auto crosses = [](const model::Event& event) {
        return event.trigger <= model::Event::Trigger::becomes;
    };
    return !needs_velocity(model) && model.positions != 0 && model.contacts.empty() && model.peaks.empty() &&
           std::ranges::none_of(model.events, crosses) && compiled.located.switches.empty() &&
           compiled.located.narrows.empty();
}

} // namespace

const MethodInfo& named_or_general_method(const Settings& settings) {
    static const MethodInfo& loose = *find_method("tsit5");
    static const MethodInfo& tight = *find_method("dop853");
    if (settings.method != nullptr)
        return *settings.method;
    return settings.rtol < 1e-6 ? tight : loose;
}

const MethodInfo& first_method(const CompiledModel& compiled, const Settings& settings) {
    static const MethodInfo& loose = *find_method("rkn6");
    static const MethodInfo& tight = *find_method("rkn12");
    // Beyond 1e-3, rkn6 takes steps so long that a plain oscillation would look stiff.
    if (settings.method != nullptr || settings.rtol > 1e-3 || !suits_nystrom(compiled))
        return named_or_general_method(settings);
    return settings.rtol < 1e-6 ? tight : loose;
}

detail::StiffnessCheck stiffness_check(const CompiledModel& compiled, const Settings& settings) {
    if (settings.method != nullptr)
        return {};
    // The largest stable h * omega of rkn12 and rkn6 on x'' = -omega^2 x.
    const double limit = first_method(compiled, settings).name == "rkn12" ? 8 : 3.1;
    return {.patience = automatic_patience, .unlisted_limit = limit, .eager = true};
}

bool needs_velocity(const model::Model& model) {
    return model.forces_read_velocity || model.first_order_count() != 0 || model.on_manifold();
}

bool has_whole_steps(const Settings& settings) {
    const detail::Grid<double> grid(settings.start, settings.start + settings.duration, settings.step);
    return grid.count() == 0 || std::abs(grid.stride<double>(grid.count() - 1).dt) == settings.step;
}

detail::WatchKind watch_kind(model::Event::Trigger trigger) {
    using enum model::Event::Trigger;
    switch (trigger) {
    case falls: return detail::WatchKind::falls;
    case rises: return detail::WatchKind::rises;
    case crosses: return detail::WatchKind::crosses;
    case becomes: return detail::WatchKind::becomes;
    case each_step: return detail::WatchKind::each_step;
    default: return detail::WatchKind::timed;
    }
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

std::string time_text(const model::Model& model, double t) {
    return fmt::format("t = {:.10g}{}{}", model.shown_time.shown(t), model.has_units ? " " : "",
                       model.shown_time.text);
}

} // namespace stepwell::engine
