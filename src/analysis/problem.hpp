// What every analysis starts from.
#pragma once

#include "engine/run/simulation.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace stepwell::analysis {

/// A model with one choice of its parameters. Cheap to copy.
struct Problem {
    std::shared_ptr<const model::Model> model;
    std::shared_ptr<const engine::CompiledModel> compiled;
    std::vector<engine::Override> overrides;

    [[nodiscard]] engine::Simulation start(const engine::Settings& settings) const {
        return {compiled, settings, overrides};
    }
};

/// Called every so often during long work with the fraction done, negative if unknown. It throws to cancel.
using Pulse = std::function<void(double fraction)>;

/// The same problem, but that no event or contact ends the run.
Problem without_stops(const Problem& problem);

/// Whether this event or contact (see `engine::Firing::source`) changes the state when it fires.
bool makes_jump(const model::Model& model, std::size_t source);
bool has_jumps(const model::Model& model);
bool has_stops(const model::Model& model);

/// The span of `settings`, under error control in double.
engine::Settings controlled_settings(const engine::Settings& settings, const MethodInfo* method, double rtol);
/// The span and precision of `settings`, with this method at a fixed step. Its limit of steps can only be
/// raised.
engine::Settings fixed_settings(const engine::Settings& settings, const MethodInfo* method, double step);

} // namespace stepwell::analysis
