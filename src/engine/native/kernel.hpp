// The body of a loop's kernel (engine/loops) as machine code. Its arrays are the rows of the body's
// registers.
#pragma once

#include "engine/interpreter/bytecode.hpp"

#include <span>

namespace stepwell::engine::native {

/// With no `terms`, the routine runs the body along its rows, as `BlockKernels::interpret` does.
///
/// With them, it runs the body again and again on one group of lanes. Those inputs are then alike in every
/// lane, and are read in turn from one more array, which follows the rows. A body has only one such list.
///
/// Of the rows of `uniform` inputs it reads only the first lane.
Routine assemble_kernel(const Program& body, std::size_t scalar_bytes, std::span<const Program::Input> terms,
                        std::span<const Register> uniform);

} // namespace stepwell::engine::native
