// The instruction set that runs blocks of members.
#pragma once

#include <string_view>

namespace stepwell::engine {

/// "avx512", "avx2", "sse2" or "portable": the widest that this CPU has, or the one STEPWELL_SIMD names.
/// Throws model::InputError if that variable names an unknown set or one that the CPU lacks.
std::string_view instruction_set();

} // namespace stepwell::engine
