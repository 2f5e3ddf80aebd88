// The path of a moving obstacle as C++.
#pragma once

#include "export/printer.hpp"

#include <string>

namespace stepwell::exporter {

/// A lambda of the time, for `along`. It is printed from the graph, as the derivatives have no syntax.
std::string path_function(Printer& printer, const model::Contact& contact);

} // namespace stepwell::exporter
