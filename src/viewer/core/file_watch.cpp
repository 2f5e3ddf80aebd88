#include "viewer/core/file_watch.hpp"

namespace stepwell::viewer {

FileWatch::FileWatch(std::vector<std::filesystem::path> files)
    : files_(std::move(files)), reported_(stamps()), seen_(reported_) {}

FileWatch::Stamps FileWatch::stamps() const {
    Stamps all;
    for (const std::filesystem::path& file : files_) {
        std::error_code missing; // a missing file has a stamp of its own
        all.emplace_back(std::filesystem::last_write_time(file, missing),
                         std::filesystem::file_size(file, missing));
    }
    return all;
}

bool FileWatch::poll() {
    const Stamps earlier = std::exchange(seen_, stamps());
    return seen_ == earlier && std::exchange(reported_, seen_) != seen_;
}

} // namespace stepwell::viewer
