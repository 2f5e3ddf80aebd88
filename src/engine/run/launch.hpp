// From settings and overrides to what a run starts with.
#pragma once

#include "engine/compiled_model.hpp"
#include "engine/run/simulation.hpp"

#include <stepwell/control/stiffness.hpp>
#include <stepwell/control/watch.hpp>
#include <stepwell/methods/run_time_weights.hpp>
#include <stepwell/options.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::engine {

/// A stiff run with no named method changes to rodas5p if it foresees more explicit steps than this.
inline constexpr double automatic_patience = 1000;

/// How an explicit method watches for stiffness.
detail::StiffnessCheck stiffness_check(const CompiledModel& compiled, const Settings& settings);
/// The named method, or the explicit one that an automatic choice starts with.
const MethodInfo& first_method(const CompiledModel& compiled, const Settings& settings);
/// The named method, or an automatic choice that suits any model.
const MethodInfo& named_or_general_method(const Settings& settings);
/// Whether a second-order method must use its table for forces that read velocity.
bool needs_velocity(const model::Model& model);
/// Whether a fixed-step run's last step is as long as the others.
bool has_whole_steps(const Settings& settings);
detail::WatchKind watch_kind(model::Event::Trigger trigger);
/// The driver's options; it completes them.
Options driver_options(const Settings& settings);

/// A table's weights, made once for each method.
template <std::floating_point T>
const detail::RunTimeWeights<T>& weights_of(const MethodInfo& method, bool reads_velocity);

/// One member's numbers, in double.
struct Launch {
    std::vector<double> parameters;
    std::vector<double> state;
    std::vector<double> held;
    std::optional<std::string> refusal;
};
Launch make_launch(const CompiledModel& compiled, const Settings& settings,
                   std::span<const Override> overrides);

/// "t = 1.03 s"
std::string time_text(const model::Model& model, double t);

} // namespace stepwell::engine
