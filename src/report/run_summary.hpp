// One run, for people to read.
#pragma once

#include "engine/simulation.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace stepwell::report {

/// A summary lists this many events and impacts, and counts the rest.
inline constexpr std::size_t listed_firings = 12;

/// "t = 4.41399 s"
std::string time_text(const model::Model& model, double t);

/// How it ended, its cost, each column at the start and the end, and its first `firings`.
std::string run_summary(const model::Model& model, engine::Simulation& run, std::span<const double> first_row,
                        std::span<const engine::Firing> firings);

} // namespace stepwell::report
