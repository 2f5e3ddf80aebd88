// The instruction set that runs blocks of members.
#pragma once

#include <string>
#include <string_view>

namespace stepwell::engine {

struct InstructionSet;

/// "avx512", "avx2", "sse2" or "portable": the widest that this CPU has, or the one STEPWELL_SIMD names.
/// Throws model::InputError if that variable names an unknown set or one that the CPU lacks.
std::string_view instruction_set();
const InstructionSet& chosen_instruction_set();
/// "machine code", or "interpreter" and the reason.
std::string evaluator_in_use();

/// Null if this CPU or this build lacks it.
const InstructionSet* find_instruction_set(std::string_view name);

} // namespace stepwell::engine
