// The exported `columns` and `row`.
#pragma once

#include "export/printer.hpp"

namespace stepwell::exporter {

std::string row_function(Printer& printer);

/// Statements that add the name of each scalar to a vector called `names`.
std::string name_loops(const model::Strip& strip);

} // namespace stepwell::exporter
