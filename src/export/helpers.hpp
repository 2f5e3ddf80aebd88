// The vector types and functions that an exported header brings along, if it uses them.
#pragma once

#include <functional>
#include <set>
#include <string>

namespace stepwell::exporter {

/// Such as "Vec2", "norm" or "Table".
using Helpers = std::set<std::string, std::less<>>;

std::string helper_definitions(const Helpers& used);

} // namespace stepwell::exporter
