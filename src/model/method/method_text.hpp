// A built-in method as a [method.NAME] section, to copy and change.
#pragma once

#include <stepwell/catalogue.hpp>

#include <string>

namespace stepwell::model {

/// Whether it is explicit and has a fixed step.
constexpr bool has_method_text(const MethodInfo& method) {
    return !method.implicit && !method.error_controlled();
}

/// Its name is the built-in's after "my-". Read back, it gives the built-in's numbers.
std::string method_text(const MethodInfo& method);

} // namespace stepwell::model
