// The report and plots of `advise --out`.
#pragma once

#include "cli/advise_report.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace stepwell::cli {

/// Throws `model::InputError` if the report couldn't be written there. Touches nothing.
void check_advice_folder(const std::filesystem::path& folder, const Job& job);

/// Returns the files' names.
std::vector<std::string> write_advice_files(const std::filesystem::path& folder, const AdviceReport& found);

} // namespace stepwell::cli
