// The part of an exported header that calls the library.
#pragma once

#include "engine/run/simulation.hpp"
#include "export/handlers.hpp"
#include "export/layout.hpp"

#include <string>
#include <vector>

namespace stepwell::exporter {

/// For each state, a call of the function for its acceleration, rate or torque, if it has one.
using Equations = std::vector<std::optional<Code>>;

/// Whether the run needs nothing kept between steps, so that `tick` can be a plain function.
bool is_stateless(const model::Model& model, const engine::Settings& settings);

/// `settings` must name a method.
std::string write_stepping(Printer& printer, const engine::Settings& settings, const Layout& layout,
                           const Equations& equations, const Handlers& handlers);

} // namespace stepwell::exporter
