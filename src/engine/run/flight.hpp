// All that a run goes on from between two routine steps, when its bodies are clear of their contacts.
#pragma once

#include "engine/run/gap.hpp"
#include "engine/run/hysteresis.hpp"
#include "engine/run/peaks.hpp"

#include <stepwell/control/driver.hpp>

#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
struct Flight {
    // The driver's.
    Outcome so_far;
    std::vector<T> y;
    std::vector<T> carry; ///< empty in float
    detail::Controller controller;
    double planned_step = 0;
    detail::DriverMemory<double, T> memory;

    // The scenario's.
    /// Those of the crossings, the switches, the gaps and the narrow quantities.
    std::vector<detail::Watch<double>> watches;
    std::vector<T> held;
    std::vector<T> modes;
    Hysteresis hysteresis;
    Peaks peaks;

    // The contacts'.
    std::vector<Gap<T>> gaps;
    std::int64_t readings_left = 0; ///< of the gaps, before the bound on their work could be felt
};

} // namespace stepwell::engine
