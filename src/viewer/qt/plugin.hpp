// Loading Qt takes longer than most runs, so the command keeps all that needs it in a plug-in, which calls
// back into the command for everything else.
#pragma once

#include "draw/qt/qt_png.hpp"
#include "viewer/launch.hpp"

namespace stepwell::viewer {

/// The type of the plug-in's symbol `stepwell_qt`.
struct QtPlugin {
    decltype(&draw::paint_png) paint_png;
    decltype(&viewer::run_window) run_window;
};

} // namespace stepwell::viewer
