// A part of a program's outputs by itself, so that several passes can go over it while it is in the cache.
//
// A kernel is cut into slabs across its outermost axis. A slab's place is that of its first output.
#pragma once

#include "engine/loops/plan.hpp"

#include <optional>

namespace stepwell::engine {

/// The entries of the state that a slab reads, and the outputs that it writes, are closer than this to its
/// place. Nothing if that isn't known, or if what every slice must compute is much or reads the state.
std::optional<std::int64_t> reach_of(const LoopProgram& program);

/// With only the slabs whose places are in [from, to).
LoopProgram slice_of(const LoopProgram& program, std::int64_t from, std::int64_t to);

} // namespace stepwell::engine
