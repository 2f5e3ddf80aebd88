// What text and JSON both say of the library's methods.
#pragma once

#include "engine/run/simulation.hpp"

#include <string>
#include <vector>

namespace stepwell::report {

std::vector<std::string> aliases_of(const MethodInfo& method);
/// The C++ that uses the library with this choice; none for a method of the user's own.
std::optional<std::string> cpp_line(const engine::Settings& choice, const model::Model& model);

} // namespace stepwell::report
