#include "viewer/desktop.hpp"

#include <QApplication>
#include <QEventLoop>
#include <QProcess>
#include <QScreen>
#include <QWindow>

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace stepwell::test {
namespace {

/// Returns its display's name.
std::string start_x_server() {
    std::array<int, 2> channel{};
    if (pipe(channel.data()) != 0)
        throw std::runtime_error("can't make a pipe");
    const std::string descriptor = std::to_string(channel[1]);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp("Xvfb", "Xvfb", "-displayfd", descriptor.c_str(), "-screen", "0", "1500x1000x24", "-nolisten",
               "tcp", "-noreset", nullptr);
        _exit(1);
    }
    close(channel[1]);
    std::string name = ":";
    for (char digit = 0; read(channel[0], &digit, 1) == 1 && digit != '\n';)
        name += digit;
    close(channel[0]);
    if (name == ":")
        throw std::runtime_error("Xvfb did not start; is it installed?");
    return name;
}

void run_events_for(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
}

QStringList move_to(const QWidget& target, QPoint at) {
    const QPoint global = target.mapToGlobal(at);
    return {"mousemove", QString::number(global.x()), QString::number(global.y())};
}

} // namespace

bool eventually(const std::function<bool()>& done) {
    for (int round = 0; round < 3000 && !done(); ++round)
        run_events_for(10);
    return done();
}

void xdotool(const QStringList& arguments) {
    if (QProcess::execute("xdotool", arguments) != 0)
        throw std::runtime_error("xdotool failed: " + arguments.join(u' ').toStdString());
}

void Desktop::SetUpTestSuite() {
    if (QCoreApplication::instance() != nullptr)
        return;
    qputenv("DISPLAY", start_x_server().c_str());
    qputenv("QT_QPA_PLATFORM", "xcb");
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:"); // nothing here may reach the developer's own desktop
    for (const char* name : {"WAYLAND_DISPLAY", "SESSION_MANAGER", "QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR",
                             "XDG_CURRENT_DESKTOP"}) {
        qunsetenv(name);
    }
    static std::string program = "test_viewer";
    static std::array<char*, 2> arguments{program.data(), nullptr};
    static int count = 1;
    [[maybe_unused]] static const auto* const application = new QApplication(count, arguments.data());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setQuitOnLastWindowClosed(false);
    viewer::style_application();
}

void Desktop::open(const std::shared_ptr<const model::Model>& model, const viewer::Opening& opening) {
    window = std::make_unique<viewer::Window>(viewer::Setup(model, {}), opening);
    window->show();
    window->start_frames();
    ASSERT_TRUE(eventually([this] { return window->windowHandle()->isExposed(); }));
    window->activateWindow(); // there is no window manager to do it
    ASSERT_TRUE(eventually([this] { return window->isActiveWindow(); }));
    wait_until_idle();
}

void Desktop::wait_until_idle() const {
    QGuiApplication::sync(); // the server has sent all that xdotool did
    QEventLoop loop;
    QTimer::singleShot(0, &loop, &QEventLoop::quit);
    loop.exec();
    do {
        window->frame(0);
    } while (window->player().session().seeking());
    QGuiApplication::sync();
}

void Desktop::press(const QString& keys) const {
    xdotool(QStringList{"key", "--delay", "1"} + keys.split(u' '));
    wait_until_idle();
}

void Desktop::type(const QString& text) const {
    xdotool({"type", "--delay", "1", "--", text});
    wait_until_idle();
}

void Desktop::click(const QWidget& target, QPoint at, const QString& button) const {
    xdotool(move_to(target, at) + QStringList{"mousedown", button, "mouseup", button});
    wait_until_idle();
}

void Desktop::click(const QString& name) const {
    click(widget(name), widget(name).rect().center());
}

void Desktop::drag(const QWidget& target, QPoint from, QPoint to) const {
    xdotool(move_to(target, from) + QStringList{"mousedown", "1"} + move_to(target, to) +
            QStringList{"mouseup", "1"});
    wait_until_idle();
}

void Desktop::enter(const QString& name, const QString& text) const {
    click(name + " field");
    press("ctrl+a");
    type(text);
    press("Return");
}

QStringList Desktop::readouts() const {
    return widget("panes").accessibleDescription().split(u'\n');
}

std::string Desktop::reading(int run, const QString& label) const {
    return readouts().value(run).section("; " + label + ": ", 1).section(u';', 0, 0).toStdString();
}

QImage Desktop::panes() const {
    const QWidget& area = widget("panes");
    const QPoint corner = area.mapTo(window.get(), QPoint());
    return window->screen()
        ->grabWindow(window->winId(), corner.x(), corner.y(), area.width(), area.height())
        .toImage();
}

} // namespace stepwell::test
