// Starting Qt without its noise, and without its abort.
#pragma once

#include <functional>
#include <string>

namespace stepwell::draw {

/// Runs `create`, which makes the application object. If Qt can't start, which it only reports by aborting,
/// this prints "error: FAILURE (Qt's cause). ADVICE" and ends the process with status 2.
void start_qt(const std::function<void()>& create, std::string failure, std::string advice);

/// Starts Qt with no display, unless it is running already.
void start_headless();

} // namespace stepwell::draw
