#include "platform/process.hpp"

#include "platform/files.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <span>

#include <fcntl.h>
#include <link.h>
#include <sys/time.h>
#include <unistd.h>

namespace stepwell::platform {
namespace {

using namespace std::chrono_literals;

std::atomic<bool>* interrupt_seen = nullptr;

/// Ticks after an interrupt: the rows so far can't be finished while nobody reads them.
void on_tick(int /*signal*/) {
    const int error = errno;
    if (is_waiting_for_reader())
        end_if_interrupted();
    errno = error;
}

/// `timeout` and job systems may send one interrupt twice, so only a later one ends the process.
void on_interrupt(int /*signal*/) {
    static std::atomic<std::chrono::steady_clock::time_point> first;
    const auto now = std::chrono::steady_clock::now();
    if (!*interrupt_seen) {
        first = now;
        *interrupt_seen = true;
        constexpr itimerval ticks{.it_interval = {.tv_usec = 200'000}, .it_value = {.tv_usec = 200'000}};
        std::signal(SIGALRM, on_tick);
        ::setitimer(ITIMER_REAL, &ticks, nullptr);
    } else if (now - first.load() > 300ms) {
        end_if_interrupted();
    }
}

/// The linker's build ID is in the notes of the first loaded object, which is the program itself.
int append_program_notes(dl_phdr_info* program, std::size_t /*size*/, void* text) {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const auto* bytes = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
        if (segment.p_type == PT_NOTE)
            static_cast<std::string*>(text)->append(bytes, segment.p_memsz);
        else // without a build ID, the sizes of the code and data still tell most builds apart
            static_cast<std::string*>(text)->append(std::to_string(segment.p_memsz));
    }
    return 1;
}

} // namespace

void guard_writes() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(descriptor, F_GETFD) < 0) // opened the wrong way round, so that using it still fails
            ::open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void write_output(std::string_view bytes) {
    write_all(STDOUT_FILENO, bytes, "to standard output");
}

void write_error(std::string_view bytes) {
    try {
        write_all(STDERR_FILENO, bytes, "to standard error");
    } catch (const WriteError&) { // NOLINT(bugprone-empty-catch): there is nowhere left to say so
    }
}

bool error_is_terminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

void catch_interrupts(std::atomic<bool>& seen) {
    interrupt_seen = &seen;
    std::signal(SIGINT, on_interrupt);
}

void end_if_interrupted() {
    if (interrupt_seen != nullptr && *interrupt_seen) {
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    }
}

std::string program_fingerprint() {
    std::string notes;
    ::dl_iterate_phdr(append_program_notes, &notes);
    return notes;
}

} // namespace stepwell::platform
