// Results go to standard output; messages and progress go to standard error.
#pragma once

#include "report/json.hpp"

#include <chrono>
#include <concepts>
#include <string>
#include <string_view>

namespace stepwell::cli {

/// Writes text as it is but for control characters, which are made visible. Throws if the write fails.
void print(std::string_view text);
void print_json(const report::Json& json);
/// A template, as text converts to JSON too.
template <std::same_as<report::Json> T>
void print(const T& json) {
    print_json(json);
}

/// One line each on standard error, the last two after "warning: " and "error: ".
void note(std::string_view message);
void warn(std::string_view message);
void complain(std::string_view message);
/// For all but the first process of a cluster, which would only repeat it.
void mute_messages();

/// From here on Ctrl-C only sets `interrupted`, so that the command can finish its row; a second one ends
/// the process. A `Progress` calls it. Otherwise Ctrl-C ends the process at once.
void catch_interrupts();
[[nodiscard]] bool interrupted();
/// After Ctrl-C, dies by that signal: a shell leaves its loop or script only then.
void end_if_interrupted();

/// Thrown to leave a command after Ctrl-C. Prints "interrupted" and gives `exit_interrupted`.
struct Interrupted {};

/// A line that appears on a terminal once the work has taken a second, and is erased at the end.
class Progress {
public:
    explicit Progress(std::string label);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// `fraction` is from 0 to 1, or negative if unknown. False after Ctrl-C. It reads the clock, so call it
    /// some thousands of times a second at most, from one thread at a time.
    [[nodiscard]] bool update(double fraction);
    /// The same, but throws `Interrupted`.
    void update_or_throw(double fraction);

private:
    std::string label_;
    std::chrono::steady_clock::time_point start_;
    std::chrono::steady_clock::time_point next_draw_;
};

} // namespace stepwell::cli
