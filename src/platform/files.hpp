// Files that are written whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace stepwell::platform {

/// A failed write, such as to a full disk. The message names the file and the cause.
struct WriteError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The reader of a pipe has gone, which ends a command quietly.
struct ClosedPipe : WriteError {
    using WriteError::WriteError;
};

/// Why this process may not write to the file or folder, if it exists.
std::optional<std::string> why_unwritable(const std::filesystem::path& path);
/// Makes the folder and its parents.
void make_folder(const std::filesystem::path& folder);

/// Unbuffered. `name` is for the error.
void write_all(int descriptor, std::string_view bytes, std::string_view name);
/// Whether `write_all` is held up by a full pipe. Safe in a signal handler.
bool is_waiting_for_reader();

/// Writes beside `path` and takes its name on `commit`, so an earlier result survives any failure. "-" is
/// standard output; it, pipes and devices are written directly. Throws `WriteError`.
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    /// Discards what wasn't committed.
    ~OutputFile();

    /// Buffered.
    void write(std::string_view bytes);
    void commit();
    /// The same, unless an earlier result has the name: then it takes `partial_path`, and returns that.
    std::filesystem::path commit_unfinished();

private:
    void flush();

    std::string name_;
    std::filesystem::path target_;    ///< empty when written directly
    std::filesystem::path temporary_; ///< empty while the file has no name
    int descriptor_ = -1;
    std::string buffer_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A file that grows in place, unbuffered. `name` is for errors.
class LockedFile {
public:
    LockedFile(const std::filesystem::path& path, std::string name);
    LockedFile(const LockedFile&) = delete;
    LockedFile& operator=(const LockedFile&) = delete;
    ~LockedFile();

    /// False if another process has it.
    [[nodiscard]] bool lock() const;
    void truncate(std::uint64_t bytes) const;
    void append(std::string_view bytes) const { write_all(descriptor_, bytes, name_); }
    /// Once it is all on the disk.
    void rename(const std::filesystem::path& from, const std::filesystem::path& to) const;

private:
    std::string name_;
    int descriptor_;
};

std::filesystem::path folder_of(const std::filesystem::path& path);
/// Whether `path` is "-", a pipe or a device, rather than a file that can be replaced.
bool is_stream(const std::filesystem::path& path);
/// The file that `path` names once symbolic links are followed, whether or not it exists.
std::filesystem::path link_target(const std::filesystem::path& path);
/// FILE.partial, for a result that isn't finished.
std::filesystem::path partial_path(const std::filesystem::path& path);

} // namespace stepwell::platform
