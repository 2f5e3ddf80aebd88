// What every analysis starts from.
#pragma once

#include "engine/simulation.hpp"

#include <memory>
#include <vector>

namespace stepwell::analysis {

/// A model with one choice of its parameters. Cheap to copy.
struct Problem {
    std::shared_ptr<const model::Model> model;
    std::shared_ptr<const engine::CompiledModel> compiled;
    std::vector<engine::Override> overrides;
};

} // namespace stepwell::analysis
