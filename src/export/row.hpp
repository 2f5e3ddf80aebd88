// The exported `columns` and `row`.
#pragma once

#include "export/printer.hpp"

namespace stepwell::exporter {

std::string row_function(Printer& printer);

} // namespace stepwell::exporter
