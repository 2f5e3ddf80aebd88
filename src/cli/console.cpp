#include "cli/console.hpp"

#include "engine/run/interrupt.hpp"
#include "platform/process.hpp"
#include "report/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace stepwell::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> progress_visible = false;
std::atomic<bool> messages_muted = false;

void write_message(std::string_view text) {
    platform::write_error(messages_muted ? "" : text);
}

std::string time_left(double seconds) {
    if (seconds < 100)
        return fmt::format("{:.0f} s", seconds);
    return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

class Progress {
public:
    bool operator()(std::string_view task, double fraction) {
        const auto now = Clock::now();
        if (task != task_) {
            platform::catch_interrupts(engine::interrupt_seen);
            erase_progress();
            task_ = task;
            start_ = now;
            next_draw_ = platform::error_is_terminal() ? now + 1s : Clock::time_point::max();
        }
        if (now >= next_draw_) {
            next_draw_ = now + 100ms;
            draw(std::chrono::duration<double>(now - start_).count(), std::min(fraction, 1.0));
        }
        return !engine::interrupt_seen;
    }

private:
    using Clock = std::chrono::steady_clock;

    void draw(double elapsed, double done) const {
        const std::string news = done > 0 ? fmt::format("{:.0f}%, about {} left", 100 * done,
                                                        time_left(elapsed * (1 - done) / done))
                                          : time_left(elapsed) + " so far";
        write_message(fmt::format("\r{}: {}\x1b[K", report::one_line(task_), news));
        progress_visible = true;
    }

    std::string task_;
    Clock::time_point start_;
    Clock::time_point next_draw_;
};

} // namespace

void erase_progress() {
    if (progress_visible.exchange(false))
        write_message("\r\x1b[K");
}

void print(std::string_view text) {
    erase_progress();
    platform::write_output(report::printable(text));
}

void note(std::string_view message) {
    erase_progress();
    write_message(report::printable(message) + '\n');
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

api::Host console_host() {
    return {.go_on = Progress(), .warn = warn, .note = note};
}

} // namespace stepwell::cli
