// `xpbd`, and `xpbd-N` with N iterations. With no constraint it is semi-implicit Euler.
#pragma once

#include <stepwell/catalogue.hpp>

#include <vector>

namespace stepwell::model {

struct Model;

/// Null for any other name.
const MethodInfo* find_xpbd(std::string_view name);
/// All that a list for this model offers: `all_methods`, and if it has constraints, a few of these.
std::vector<const MethodInfo*> methods_for(const Model& model);
/// 0 for any other method.
int xpbd_iterations(const MethodInfo& method);

} // namespace stepwell::model
