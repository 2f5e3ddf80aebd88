// Runs the real `stepwell` in a folder of its own. Link `stepwell_test_support`.
#pragma once

#include "support/json.hpp"

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::test {

/// A parsed CSV file. Asking for a missing row or column throws.
struct CsvFile {
    explicit CsvFile(std::string_view text);

    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;

    [[nodiscard]] const std::string& cell(std::size_t row, std::string_view column) const;
    [[nodiscard]] double number(std::size_t row, std::string_view column) const;
    [[nodiscard]] double last(std::string_view column) const;
    [[nodiscard]] std::vector<double> column(std::string_view name) const;
};

struct Result {
    int status = 0; ///< 128 + N if signal N ended it
    std::string out;
    std::string err;

    /// Of standard output. If that isn't JSON, the exception quotes standard error.
    [[nodiscard]] Json json() const;
    [[nodiscard]] CsvFile csv() const;
};

/// A temporary folder, removed with this object.
class Sandbox {
public:
    Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    /// `stepwell ARGUMENTS`, as the shell reads them.
    Result run(std::string_view arguments) const; // NOLINT(modernize-use-nodiscard)
    /// Any shell line, with the built `stepwell` first on the PATH and no display. A process that hangs
    /// ends after two minutes of CPU time.
    Result shell(std::string_view line) const; // NOLINT(modernize-use-nodiscard)

    void write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    [[nodiscard]] bool exists(const std::string& name) const;
    /// The names in the folder, sorted.
    [[nodiscard]] std::vector<std::string> files() const;
    [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

private:
    std::filesystem::path root_;
    std::filesystem::path folder_;
};

/// `stepwell ARGUMENTS` in an empty folder.
Result run_stepwell(std::string_view arguments);
/// `stepwell COMMAND model.toml OPTIONS` on this scenario text.
Result run_stepwell(std::string_view command, std::string_view scenario, std::string_view options);

std::filesystem::path command_path();

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace stepwell::test
