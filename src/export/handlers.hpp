// A scenario's contacts, events and switches as the library's handlers.
#pragma once

#include "export/printer.hpp"

#include <string>
#include <vector>

namespace stepwell::exporter {

struct Handlers {
    std::string statements;           ///< they come first
    std::vector<std::string> entries; ///< arguments of `integrator`
};

/// `features` are more handlers, which come last. It reads `Printer::flags`, so the forces and outputs
/// must have been printed. With `crowded`, every fixed step is a crowded one.
Handlers write_handlers(Printer& printer, const std::vector<std::string>& features, bool crowded);

} // namespace stepwell::exporter
