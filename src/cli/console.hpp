// Results go to standard output; messages and progress go to standard error.
#pragma once

#include "api/request.hpp"

#include <string_view>

namespace stepwell::cli {

/// Writes text as it is but for control characters, which are made visible. Throws if the write fails.
void print(std::string_view text);

/// One line each on standard error, the last two after "warning: " and "error: ".
void note(std::string_view message);
void warn(std::string_view message);
void complain(std::string_view message);
/// For all but the first process of a cluster, which would only repeat it.
void mute_messages();

/// Shows progress on a terminal once a task has taken a second. From its first news on, Ctrl-C cancels, so
/// that the command can finish its row.
api::Host console_host();
void erase_progress();

} // namespace stepwell::cli
