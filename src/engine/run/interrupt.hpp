// Lets Ctrl-C reach into a step that holds a great many events.
#pragma once

#include <atomic>

namespace stepwell::engine {

/// Once it is set, `Simulation::step` and `advance_to` return early from such a step, with the run still
/// going.
inline std::atomic<bool> interrupt_seen = false;

} // namespace stepwell::engine
