// Whether a result may be written where it is asked for. These touch nothing, so call them before any work.
#pragma once

#include "model/model.hpp"

#include <filesystem>
#include <span>
#include <string>

namespace stepwell::report {

/// Throws `model::InputError` if `path` is a folder or can't be written.
void check_writable(const std::filesystem::path& path);
/// The same for a result, which also can't be an input of the model by any name, or be named like a scenario.
void check_output(const std::filesystem::path& path, const model::Model& model);
/// The same for these files in a folder, which need not exist yet.
void check_output_folder(const std::filesystem::path& folder, std::span<const std::string> files,
                         const model::Model& model);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

} // namespace stepwell::report
