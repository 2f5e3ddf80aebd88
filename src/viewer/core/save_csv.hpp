// A run's rows as a file.
#pragma once

#include "viewer/core/setup.hpp"

#include <filesystem>
#include <functional>

namespace stepwell::viewer {

/// Runs the method afresh to its end, and writes the rows that `stepwell run -o` would. `progress` gets the
/// fraction done; if it returns false nothing is written. Throws if the file can't be, or is the scenario.
void save_csv(const Setup& setup, const engine::Settings& run, const std::filesystem::path& path,
              const std::function<bool(double)>& progress);

} // namespace stepwell::viewer
