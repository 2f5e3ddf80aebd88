#include "report/output_checks.hpp"

#include "model/text.hpp"
#include "platform/files.hpp"

#include <fmt/format.h>

namespace stepwell::report {
namespace {

namespace fs = std::filesystem;
using platform::folder_of;
using platform::is_stream;
using platform::link_target;

[[noreturn]] void refuse_output(const fs::path& path, std::string_view cause) {
    throw model::InputError(fmt::format("can't write {}: {}", path.string(), cause));
}

void refuse_scenario_name(const fs::path& path) {
    if (extension_of(path) == ".toml" || extension_of(link_target(path)) == ".toml")
        refuse_output(path, "a .toml file is a scenario, and this is a result; choose another name");
}

void check_writable_folder(const fs::path& folder, const fs::path& output) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        refuse_output(output, fmt::format("there is no folder {}", folder.string()));
    if (const auto cause = platform::why_unwritable(folder))
        refuse_output(output, *cause);
}

} // namespace

std::string extension_of(const fs::path& path) {
    return model::lower_case(path.extension().string());
}

void check_writable(const fs::path& path) {
    if (path.empty())
        throw model::InputError("the name of the output file is empty");
    if (is_stream(path))
        return;
    std::error_code ignored;
    if (fs::is_directory(path, ignored) || !path.has_filename())
        refuse_output(path, "it is a folder; name a file");
    check_writable_folder(folder_of(link_target(path)), path);
    if (const auto cause = platform::why_unwritable(path))
        refuse_output(path, *cause);
}

void check_output(const fs::path& path, const model::Model& model) {
    if (is_stream(path))
        return;
    std::error_code ignored;
    std::vector<fs::path> inputs = model.files;
    if (model.source.name() == "stdin")
        inputs.emplace_back("/dev/stdin");
    for (const fs::path& input : inputs)
        if (fs::equivalent(path, input, ignored))
            refuse_output(path, fmt::format("that would overwrite the input {}", input.string()));
    refuse_scenario_name(path);
    check_writable(path);
}

void check_output_folder(const fs::path& folder, std::span<const std::string> files,
                         const model::Model& model) {
    if (folder.empty())
        throw model::InputError("the name of the output folder is empty");
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        refuse_scenario_name(folder);
    fs::path existing = folder;
    while (!fs::exists(existing, ignored) && existing != folder_of(existing))
        existing = folder_of(existing);
    if (!fs::is_directory(existing, ignored))
        refuse_output(folder, fmt::format("{} is a file, not a folder", existing.string()));
    check_writable_folder(existing, folder);
    if (existing == folder)
        for (const std::string& file : files)
            check_output(folder / file, model);
}

} // namespace stepwell::report
