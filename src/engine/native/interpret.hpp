// A listing for one member, where there is no machine code. It has the same bits.
#pragma once

#include "engine/native/listing.hpp"
#include "engine/native/routine.hpp"

namespace stepwell::engine::native {

/// The routine can't run if the listing is long.
template <std::floating_point T>
Routine interpret(const Listing& listing);

} // namespace stepwell::engine::native
