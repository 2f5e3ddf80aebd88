// The bytecode's table instructions, one number at a time.
#pragma once

#include "model/graph/graph.hpp"

namespace stepwell::engine {

/// `Op::table_segment`, `table_slope` or `table_value`. Not inline, as every instruction set calls it.
double table_operation(const model::Table& table, model::Op op, double a, double b);

} // namespace stepwell::engine
