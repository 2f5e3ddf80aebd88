#include "cli/console.hpp"

#include "engine/run/interrupt.hpp"
#include "report/format.hpp"
#include "report/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

#include <sys/time.h>
#include <unistd.h>

namespace stepwell::cli {
namespace {

using namespace std::chrono_literals;

using engine::interrupt_seen;
std::atomic<bool> progress_visible = false;
std::atomic<bool> messages_muted = false;

void write_error_stream(std::string_view text) {
    try {
        report::write_all(STDERR_FILENO, messages_muted ? "" : text, "to standard error");
    } catch (const report::WriteError&) { // NOLINT(bugprone-empty-catch): there is nowhere left to say so
    }
}

void erase_progress() {
    if (progress_visible.exchange(false))
        write_error_stream("\r\x1b[K");
}

void write_results(std::string_view text) {
    erase_progress();
    report::write_all(STDOUT_FILENO, text, "to standard output");
}

std::string time_left(double seconds) {
    if (seconds < 100)
        return fmt::format("{:.0f} s", seconds);
    return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

/// Ticks after an interrupt: the rows so far can't be finished while nobody reads them.
void on_tick(int /*signal*/) {
    const int error = errno;
    if (report::is_waiting_for_reader())
        end_if_interrupted();
    errno = error;
}

/// `timeout` and job systems may send one interrupt twice, so only a later one ends the process.
void on_interrupt(int /*signal*/) {
    static std::atomic<std::chrono::steady_clock::time_point> first;
    const auto now = std::chrono::steady_clock::now();
    if (!interrupt_seen) {
        first = now;
        interrupt_seen = true;
        constexpr itimerval ticks{.it_interval = {.tv_usec = 200'000}, .it_value = {.tv_usec = 200'000}};
        std::signal(SIGALRM, on_tick);
        ::setitimer(ITIMER_REAL, &ticks, nullptr);
    } else if (now - first.load() > 300ms) {
        end_if_interrupted();
    }
}

} // namespace

void print(std::string_view text) {
    write_results(report::printable(text));
}

void print_json(const report::Json& json) {
    write_results(json.dump() + '\n');
}

void note(std::string_view message) {
    erase_progress();
    write_error_stream(report::printable(message) + '\n');
}

void warn(std::string_view message) {
    note(fmt::format("warning: {}", message));
}

void complain(std::string_view message) {
    note(fmt::format("error: {}", message));
}

void mute_messages() {
    messages_muted = true;
}

void catch_interrupts() {
    std::signal(SIGINT, on_interrupt);
}

bool interrupted() {
    return interrupt_seen.load(std::memory_order_relaxed);
}

void end_if_interrupted() {
    if (interrupted()) {
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    }
}

Progress::Progress(std::string label)
    : label_(std::move(label)), start_(std::chrono::steady_clock::now()),
      next_draw_(::isatty(STDERR_FILENO) != 0 ? start_ + 1s : std::chrono::steady_clock::time_point::max()) {
    catch_interrupts();
}

Progress::~Progress() {
    erase_progress();
}

bool Progress::update(double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= next_draw_) {
        next_draw_ = now + 100ms;
        const double elapsed = std::chrono::duration<double>(now - start_).count();
        std::string line = report::one_line(label_);
        if (fraction > 0) {
            const double done = std::min(fraction, 1.0);
            line +=
                fmt::format(": {:.0f}%, about {} left", 100 * done, time_left(elapsed * (1 - done) / done));
        } else {
            line += fmt::format(": {} so far", time_left(elapsed));
        }
        write_error_stream(fmt::format("\r{}\x1b[K", line));
        progress_visible = true;
    }
    return !interrupted();
}

void Progress::update_or_throw(double fraction) {
    if (!update(fraction))
        throw Interrupted{};
}

} // namespace stepwell::cli
