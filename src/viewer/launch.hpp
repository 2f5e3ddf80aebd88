// The window. Neither header nor caller needs Qt.
#pragma once

#include "viewer/core/setup.hpp"

#include <optional>

namespace stepwell::viewer {

struct Opening {
    int width = 1280;
    int height = 800;
    bool overlay = false;       ///< all methods in one pane
    std::optional<double> at{}; ///< open paused at this time
};

/// Returns once the window is closed. Throws `model::InputError` if there is no display; where only Qt can
/// tell that, it prints the same explanation and ends the process with status 2.
int run_window(Setup setup, const Opening& opening);

} // namespace stepwell::viewer
