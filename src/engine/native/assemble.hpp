// From a listing to machine code. A build has assemble_x86.cpp or assemble_nothing.cpp.
#pragma once

#include "engine/native/listing.hpp"
#include "engine/native/routine.hpp"

#include <string_view>

namespace stepwell::engine {

struct InstructionSet;

namespace native {

/// The scalars have this many bytes. The routine can't run if it would need too much stack, or if the system
/// refuses to execute it.
Routine assemble(const Loop& loop, std::size_t scalar_bytes);

/// Why the interpreter runs in place of machine code with this set; empty if it doesn't.
std::string_view obstacle(const InstructionSet& set);

} // namespace native
} // namespace stepwell::engine
