// Notices that files have been saved.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

namespace stepwell::viewer {

/// Looks at the files by name, so it follows editors that save by renaming, and works on network drives.
class FileWatch {
public:
    explicit FileWatch(std::vector<std::filesystem::path> files = {});

    /// True once for each change, at the first call that finds the files the same as the call before did:
    /// a file that is half written isn't read.
    bool poll();

private:
    using Stamps = std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;
    [[nodiscard]] Stamps stamps() const;

    std::vector<std::filesystem::path> files_;
    Stamps reported_;
    Stamps seen_;
};

} // namespace stepwell::viewer
