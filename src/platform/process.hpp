// The process's standard streams, its signals, and the program that it runs.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace stepwell::platform {

/// From here on a closed pipe or a file size limit fails the write instead of ending the process, and no file
/// can take the place of a closed standard stream.
void guard_writes();

/// Throws `WriteError`.
void write_output(std::string_view bytes);
void write_error(std::string_view bytes);
[[nodiscard]] bool error_is_terminal();

/// From here on Ctrl-C only sets `seen`; a second one ends the process.
void catch_interrupts(std::atomic<bool>& seen);
/// After Ctrl-C, dies by that signal: a shell leaves its loop or script only then.
void end_if_interrupted();

/// Bytes that differ between any two builds of the program.
std::string program_fingerprint();

} // namespace stepwell::platform
