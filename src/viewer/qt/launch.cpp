#include "viewer/launch.hpp"

#include "draw/qt/startup.hpp"
#include "viewer/qt/plugin.hpp"
#include "viewer/qt/window.hpp"

#include <QApplication>
#include <QScreen>

#include <array>
#include <optional>

namespace stepwell::viewer {
namespace {

constexpr const char* without_a_display = "To draw the same panes to a file instead, add --snapshot FILE.png "
                                          "--at TIME. Over ssh, log in with ssh -X.";

bool may_have_display() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_DARWIN)
    const QByteArray platform = qgetenv("QT_QPA_PLATFORM");
    const bool named =
        !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
    return platform != "offscreen" && platform != "minimal" && (named || !platform.isEmpty());
#else
    return true;
#endif
}

} // namespace

int run_window(Setup setup, const Opening& opening) {
    if (!may_have_display())
        throw model::InputError(std::string("there is no display to open a window on. ") + without_a_display);
    std::string program = "stepwell";
    std::array<char*, 2> arguments{program.data(), nullptr};
    int count = 1;
    std::optional<QApplication> application;
    draw::start_qt([&] { application.emplace(count, arguments.data()); }, "can't open a window",
                   without_a_display);
    style_application();

    Window window(std::move(setup), opening);
    window.resize(window.size().boundedTo(window.screen()->availableSize()));
    window.show();
    window.start_frames();
    return QApplication::exec();
}

extern "C" const QtPlugin stepwell_qt{.paint_png = draw::paint_png, .run_window = run_window};

} // namespace stepwell::viewer
