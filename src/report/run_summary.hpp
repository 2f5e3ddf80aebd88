// One run, for people to read.
#pragma once

#include "analysis/reference/confirmation.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace stepwell::report {

/// A summary lists this many events and impacts, and counts the rest.
inline constexpr std::size_t listed_firings = analysis::confirmed_firings;

/// "t = 4.41399 s"
std::string time_text(const model::Model& model, double t);

/// What the confirmation comes to, in a sentence or two.
std::string confirmation_text(const model::Model& model, const analysis::Confirmation& confirmation);

/// How it ended, its cost, each column at the start and the end, and its first `firings`. With a
/// `confirmation`, only the digits that it confirms.
std::string run_summary(const model::Model& model, engine::Simulation& run, std::span<const double> first_row,
                        std::span<const engine::Firing> firings, const analysis::Confirmation* confirmation);

} // namespace stepwell::report
