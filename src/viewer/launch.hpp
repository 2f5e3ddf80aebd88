// The two ways in: a window, or one picture. Neither header nor caller needs Qt.
#pragma once

#include "draw/render.hpp"
#include "viewer/core/session.hpp"
#include "viewer/core/setup.hpp"

#include <optional>
#include <string>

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

/// The bytes of a picture of the session's panes. It needs no display.
std::string snapshot(const Session& session, const Opening& opening, draw::Format format);

} // namespace stepwell::viewer
