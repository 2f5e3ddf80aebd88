// Handlers for what a step must not pass unawares: the jumps and bends of the rates, and narrow features.
#pragma once

#include "export/printer.hpp"

#include <string>
#include <vector>

namespace stepwell::exporter {

/// At fixed steps, only the narrow features of the triggers.
std::vector<std::string> feature_handlers(Printer& printer, bool error_controlled);

} // namespace stepwell::exporter
