// Why a run can't start.
#pragma once

#include "engine/run/launch.hpp"

namespace stepwell::engine {

/// Why the method doesn't apply to the model, whatever the other settings.
std::optional<std::string> method_refusal(const model::Model& model, const MethodInfo& method);
/// The part of `refusal` that doesn't depend on the parameters.
std::optional<std::string> settings_refusal(const model::Model& model, const Settings& settings);
/// The first reason of any kind.
std::optional<std::string> launch_refusal(const CompiledModel& compiled, const Settings& settings,
                                          const Launch& launch);

} // namespace stepwell::engine
