// Runs a scenario's text through the engine.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace stepwell::engine::trial {

inline Settings controlled(const char* method, double duration, double rtol = 1e-10) {
    return {.method = find_method(method), .duration = duration, .rtol = rtol};
}

inline Settings fixed(const char* method, double duration, double step) {
    return {.method = find_method(method), .duration = duration, .step = step, .fixed = true};
}

inline Simulation started(const std::string& text, const Settings& settings) {
    return {compile(model::load_text(text)), settings};
}

inline Simulation finished(const std::string& text, const Settings& settings) {
    Simulation run = started(text, settings);
    run.step(UINT64_MAX);
    return run;
}

inline std::string first_order(const std::string& start, const std::string& rate) {
    return "[state.y]\nstart = " + start + "\nrate = \"" + rate + "\"\n";
}

inline std::vector<double> row_of(Simulation& run) {
    const std::span<const double> row = run.row();
    return {row.begin(), row.end()};
}

inline std::vector<double> firing_times(Simulation& run) {
    std::vector<double> times;
    for (const Firing& firing : run.take_firings())
        times.push_back(firing.t);
    return times;
}

/// Runs a test for each error-controlled method that takes a first-order system.
class EachPair : public testing::TestWithParam<const char*> {};
inline const auto pairs = testing::Values("bs3", "dopri5", "tsit5", "dop853", "rodas5p");

} // namespace stepwell::engine::trial
