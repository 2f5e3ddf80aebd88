// The Jacobian's pattern, for a large model's implicit method.
#pragma once

#include "engine/run/simulation.hpp"

#include <string>

namespace stepwell::exporter {

/// The definition of `sparsity()`. Empty if the method is explicit or its matrix dense.
std::string sparsity_function(const model::Model& model, const engine::Settings& settings);

} // namespace stepwell::exporter
