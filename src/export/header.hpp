// A scenario as one C++ header for the library.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/model.hpp"

#include <span>
#include <string>

namespace stepwell::exporter {

struct Header {
    std::string text;
    std::string scope; ///< the namespace that everything is in: "scenario::thin_wall"
};

/// `settings` must name a method. `overrides` become the parameters' default values. Throws InputError for
/// the few scenarios that the library has no form for.
Header write_header(const model::Model& whole, const engine::Settings& settings,
                    std::span<const model::Override> overrides = {});

} // namespace stepwell::exporter
