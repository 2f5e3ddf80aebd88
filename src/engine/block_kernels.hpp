// The loops that are compiled once for each instruction set.
#pragma once

#include "engine/instruction.hpp"

#include <concepts>
#include <cstddef>

namespace stepwell::engine {

/// A block holds one row for each scalar and one lane for each member. Lanes come in multiples of this.
inline constexpr std::size_t lane_group = 16;

/// Every set gives the same bits. Only pointers and numbers cross this boundary, so that no inline function
/// is compiled for two sets and then merged by the linker.
template <std::floating_point T>
struct BlockKernels {
    /// Runs `count` instructions on the rows that `rows` gives for each register.
    void (*interpret)(const Instruction* code, std::size_t count, T* const* rows, std::size_t lanes,
                      const model::Table* const* tables);
};

struct InstructionSet {
    const char* name;
    BlockKernels<float> float32;
    BlockKernels<double> float64;
};

extern const InstructionSet portable_set;
extern const InstructionSet sse2_set;
extern const InstructionSet avx2_set;
extern const InstructionSet avx512_set;

} // namespace stepwell::engine
