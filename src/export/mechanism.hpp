// A model with constraints or orientations as calls of the library's `advance` and `spin`.
#pragma once

#include "export/rods.hpp"
#include "export/stepping.hpp"

namespace stepwell::exporter {

/// Its rods. Throws InputError if those calls can't step it.
Linkage checked_mechanism(const model::Model& model, const engine::Settings& settings);

/// Whether it reads a constraint's multiplier, which the library doesn't give.
bool reads_multiplier(const model::Model& model, const model::Definition& definition);

/// `tick`, and what it needs.
std::string write_mechanism(Printer& printer, const engine::Settings& settings, const Equations& equations,
                            const Linkage& linkage);

} // namespace stepwell::exporter
