// A [method.NAME] as C++.
#pragma once

#include "export/printer.hpp"

#include <stepwell/catalogue.hpp>

namespace stepwell::exporter {

/// What the header's namespace `library` needs for it: nothing for a built-in. `reads_velocity` is of the
/// header's force.
std::string method_definition(Printer& printer, const MethodInfo& method, bool reads_velocity);

/// The first argument of the library's calls, where `p` is in scope.
std::string method_object(const MethodInfo& method);

} // namespace stepwell::exporter
