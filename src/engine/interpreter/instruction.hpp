// The bytecode's instructions: one operation of the graph each.
#pragma once

#include "model/graph/graph.hpp"

#include <cstdint>

namespace stepwell::engine {

using Register = std::uint32_t;

/// Operands that the operation doesn't read are register 0.
struct Instruction {
    model::Op op = model::Op::add;
    Register result = 0;
    Register a = 0;
    Register b = 0;
    Register c = 0;
    const model::LookupTable* table = nullptr; ///< if the operation reads one
};

} // namespace stepwell::engine
