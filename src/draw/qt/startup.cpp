#include "draw/qt/startup.hpp"

#include <QGuiApplication>

#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>

namespace stepwell::draw {
namespace {

/// Qt's message handler takes no context.
struct {
    std::string failure;
    std::string advice;
    QString cause;
} startup_notes;

void hear_startup_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (startup_notes.cause.isEmpty() && !message.startsWith("QStandardPaths"))
        startup_notes.cause = message.simplified();
    if (type == QtFatalMsg) {
        (void)std::fprintf(stderr, "error: %s (%s). %s\n", startup_notes.failure.c_str(),
                           qPrintable(startup_notes.cause), startup_notes.advice.c_str());
        std::_Exit(2);
    }
}

} // namespace

void start_qt(const std::function<void()>& create, std::string failure, std::string advice) {
    startup_notes = {std::move(failure), std::move(advice), {}};
    const QtMessageHandler usual = qInstallMessageHandler(hear_startup_message);
    create();
    qInstallMessageHandler(usual);
    (void)std::setlocale(LC_NUMERIC, "C"); // Qt has just set the user's
}

void start_headless() {
    if (QCoreApplication::instance() != nullptr)
        return;
    qunsetenv("QT_QPA_PLATFORMTHEME"); // GTK's theme exits when it finds no display
    static std::array<std::string, 3> words{"stepwell", "-platform", "offscreen"};
    static std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    static int count = 3;
    // Never destroyed: Qt's own statics may be gone by the time ours are.
    start_qt([] { new QGuiApplication(count, arguments.data()); }, "can't start Qt to draw",
             "Install its offscreen plugin (Debian: qt6-qpa-plugins).");
}

} // namespace stepwell::draw
