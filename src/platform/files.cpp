#include "platform/files.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stepwell::platform {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_buffer_bytes = std::size_t{1} << 16U;
constexpr mode_t new_file_mode = 0666;

std::atomic<int> descriptor_in_write = -1;

bool takes_more(int descriptor, int milliseconds) {
    pollfd request{.fd = descriptor, .events = POLLOUT};
    return ::poll(&request, 1, milliseconds) != 0;
}

std::string last_system_error() {
    return std::generic_category().message(errno);
}

[[noreturn]] void throw_write_error(std::string_view name) {
    const bool closed = errno == EPIPE;
    const std::string cause = last_system_error();
    const std::string message = fmt::format("can't write {}: {}", name, cause);
    if (closed)
        throw ClosedPipe(message);
    throw WriteError(message);
}

/// Flushes the file `from`, open as `descriptor`, to the disk, then gives it the name and permissions of
/// `to`.
void replace_file(int descriptor, const fs::path& from, const fs::path& to) {
    struct stat earlier{};
    if (::stat(to.c_str(), &earlier) == 0)
        ::fchmod(descriptor, earlier.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    if (::fsync(descriptor) != 0 && errno != EINVAL)
        throw_write_error(to.string());
    // A network file system reports a full disk only when a descriptor is closed.
    if (::close(::dup(descriptor)) != 0 || ::rename(from.c_str(), to.c_str()) != 0)
        throw_write_error(to.string());
}

fs::path temporary_beside(const fs::path& target) {
    static std::atomic<unsigned> made = 0;
    return folder_of(target) / fmt::format(".stepwell-{}-{}.tmp", ::getpid(), made++);
}

/// A file with no name leaves nothing behind, however the process ends. Negative where there are none.
int open_unnamed([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
    if (::access("/proc/self/fd", X_OK) == 0)
        return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
#endif
    return -1;
}

} // namespace

fs::path folder_of(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

bool is_stream(const fs::path& path) {
    const std::string name = path.string();
    if (name == "-" || name == "/dev/stdout" || name == "/dev/stderr" || name.starts_with("/dev/fd/"))
        return true;
    std::error_code ignored;
    return fs::is_other(fs::status(path, ignored));
}

fs::path link_target(const fs::path& path) {
    constexpr int most_links = 40;
    fs::path target = path;
    std::error_code ignored;
    for (int i = 0; i < most_links && fs::is_symlink(target, ignored); ++i)
        target = target.parent_path() / fs::read_symlink(target, ignored);
    return target;
}

std::optional<std::string> why_unwritable(const fs::path& path) {
    std::error_code ignored;
    const bool allowed = ::access(path.c_str(), fs::is_directory(path, ignored) ? W_OK | X_OK : W_OK) == 0;
    return allowed || errno == ENOENT ? std::nullopt : std::optional(last_system_error());
}

void make_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error)
        throw WriteError(fmt::format("can't make the folder {}: {}", folder.string(), error.message()));
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
    while (!bytes.empty()) {
        descriptor_in_write = descriptor;
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        const bool full = written < 0 && errno == EAGAIN; // whoever shares it has made it non-blocking
        if (full)
            takes_more(descriptor, -1);
        descriptor_in_write = -1;
        if (written >= 0)
            bytes.remove_prefix(static_cast<std::size_t>(written));
        else if (!full && errno != EINTR)
            throw_write_error(name);
    }
}

bool is_waiting_for_reader() {
    const int descriptor = descriptor_in_write;
    return descriptor >= 0 && !takes_more(descriptor, 0);
}

fs::path partial_path(const fs::path& path) {
    return link_target(path).string() + ".partial";
}

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "to standard output" : path.string()) {
    if (path == "-") {
        descriptor_ = ::dup(STDOUT_FILENO);
    } else if (is_stream(path)) {
        descriptor_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        target_ = link_target(path);
        descriptor_ = open_unnamed(folder_of(target_));
        if (descriptor_ < 0) {
            temporary_ = temporary_beside(target_);
            descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, new_file_mode);
        }
    }
    if (descriptor_ < 0)
        throw_write_error(name_);
}

OutputFile::~OutputFile() {
    ::close(descriptor_);
    if (!temporary_.empty())
        ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > output_buffer_bytes)
        flush();
    if (bytes.size() > output_buffer_bytes)
        write_all(descriptor_, bytes, name_);
    else
        buffer_ += bytes;
}

void OutputFile::flush() {
    write_all(descriptor_, buffer_, name_);
    buffer_.clear();
}

void OutputFile::commit() {
    flush();
    if (target_.empty())
        return;
    if (temporary_.empty()) {
        const fs::path named = temporary_beside(target_);
        const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
        if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, named.c_str(), AT_SYMLINK_FOLLOW) != 0)
            throw_write_error(name_);
        temporary_ = named;
    }
    replace_file(descriptor_, temporary_, target_);
    temporary_.clear();
}

fs::path OutputFile::commit_unfinished() {
    std::error_code ignored;
    const bool aside = fs::exists(target_, ignored);
    target_ = aside ? partial_path(target_) : target_;
    commit();
    return aside ? target_ : fs::path();
}

LockedFile::LockedFile(const fs::path& path, std::string name)
    : name_(std::move(name)),
      descriptor_(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, new_file_mode)) {
    if (descriptor_ < 0)
        throw_write_error(name_);
}

LockedFile::~LockedFile() {
    ::close(descriptor_);
}

bool LockedFile::lock() const {
    return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK; // some file systems have no locks
}

void LockedFile::truncate(std::uint64_t bytes) const {
    if (::ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0)
        throw_write_error(name_);
}

void LockedFile::rename(const fs::path& from, const fs::path& to) const {
    replace_file(descriptor_, from, to);
}

void write_file(const fs::path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace stepwell::platform
