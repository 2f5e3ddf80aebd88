#include "engine/native/assemble.hpp"

namespace stepwell::engine::native {

Routine assemble(const Loop& /*loop*/, std::size_t /*scalar_bytes*/) {
    return {};
}

std::string_view obstacle(const InstructionSet& /*set*/) {
    return "machine code needs a build for x86-64 with asmjit";
}

} // namespace stepwell::engine::native
