// An order for a listing's lines that keeps the divider busy.
#pragma once

#include "engine/native/listing.hpp"

namespace stepwell::engine::native {

/// The needed lines, each after its operands, for `copies` vectors at a time. Roots and divisions are slow
/// enough that the processor can't see past them, so later work that doesn't wait for them is moved up.
std::vector<Value> schedule(const Listing& listing, std::size_t copies);

} // namespace stepwell::engine::native
