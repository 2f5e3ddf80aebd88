// Files that are written whole or not at all.
#pragma once

#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace stepwell::report {

/// A failed write, such as to a full disk. The message names the file and the cause.
struct WriteError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The reader of a pipe has gone, which ends a command quietly.
struct ClosedPipe : WriteError {
    using WriteError::WriteError;
};

/// Throws `model::InputError` if `path` is a folder or can't be written.
void check_writable(const std::filesystem::path& path);
/// The same for a result, which also can't be one of `inputs` by any name, or be named like a scenario.
/// Touches nothing, so call it for every output before any work.
void check_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);
/// The same for a folder of results, which need not exist yet.
void check_output_folder(const std::filesystem::path& folder);
/// Makes the folder and its parents.
void make_folder(const std::filesystem::path& folder);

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

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);
/// Whether `path` is "-", a pipe or a device, rather than a file that can be replaced.
bool is_stream(const std::filesystem::path& path);
/// The file that `path` names once symbolic links are followed, whether or not it exists.
std::filesystem::path link_target(const std::filesystem::path& path);
/// FILE.partial, for a result that isn't finished.
std::filesystem::path partial_path(const std::filesystem::path& path);
/// Flushes the file `from`, open as `descriptor`, to the disk, then gives it the name and permissions of
/// `to`.
void replace_file(int descriptor, const std::filesystem::path& from, const std::filesystem::path& to);

/// Throws the `WriteError` for `errno`.
[[noreturn]] void throw_write_error(std::string_view name);
/// Unbuffered. `name` is for the error.
void write_all(int descriptor, std::string_view bytes, std::string_view name);
/// Whether `write_all` is held up by a full pipe. Safe in a signal handler.
bool is_waiting_for_reader();
/// Fills the descriptor of a closed standard stream, or the next file opened would get what is printed.
void reserve_standard_streams();

} // namespace stepwell::report
