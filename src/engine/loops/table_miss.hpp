// Kernels don't note where a table is read beyond its ends, so once a rate is NaN this looks for it.
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "model/model.hpp"

#include <optional>

namespace stepwell::engine {

std::optional<TableMiss> find_table_miss(const model::Model& model, const model::Inputs& inputs);

} // namespace stepwell::engine
