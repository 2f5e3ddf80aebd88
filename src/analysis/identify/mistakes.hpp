// The wrong methods that people write: the files of mistakes/.
#pragma once

#include "model/method/own_method.hpp"
#include "model/model.hpp"

namespace stepwell::analysis {

/// Those of mistakes/drag are right unless a force reads the velocity, so only such a model gets them.
/// They last as long as the process.
model::OwnMethods known_mistakes(const model::Model& model);
bool is_known_mistake(const MethodInfo& method);

} // namespace stepwell::analysis
