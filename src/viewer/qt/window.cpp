#include "viewer/qt/window.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "report/format.hpp"
#include "viewer/qt/pane_area.hpp"
#include "viewer/qt/sidebar.hpp"
#include "viewer/qt/step_panel.hpp"
#include "viewer/qt/transport.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QSplitter>
#include <QVBoxLayout>

#include <chrono>
#include <cmath>

namespace stepwell::viewer {
namespace {

using namespace std::chrono_literals;

constexpr auto frame_interval = 16ms;
constexpr auto work_a_frame = 7ms; // the rest is for drawing
constexpr double seconds_between_polls = 0.1;

QSplitter* split(Qt::Orientation orientation, QWidget* main, QWidget* side, const QList<int>& sizes) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(main);
    splitter->addWidget(side);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace

void style_application() {
    QApplication::setStyle("Fusion");
    QApplication::setFont(draw::font_of(13));
}

Window::Window(Setup setup, const Opening& opening) : player_(std::move(setup)) {
    player_.look.overlay = opening.overlay;
    Session& session = player_.session();
    if (opening.at) {
        const double ticks = session.world().grid().ticks_until(session.world().age_of(*opening.at));
        session.seek(std::llround(std::min(ticks, 0x1p53)));
    } else {
        session.set_playing(true);
    }
    resize(opening.width, opening.height);
    lay_out();
    add_file_menu();
    add_play_menu();
    add_view_menu();
    follow_player(true);
    setFocusProxy(panes_);
    panes_->setFocus();
    timer_.setTimerType(Qt::PreciseTimer);
    connect(&timer_, &QTimer::timeout, this, [this] {
        const double seconds = 1e-9 * static_cast<double>(since_frame_.nsecsElapsed());
        since_frame_.start();
        frame(seconds);
    });
}

Window::~Window() {
    delete takeCentralWidget(); // the panels go before the player that they use
}

void Window::lay_out() {
    panes_ = new PaneArea(player_);
    step_panel_ = new StepPanel(player_);
    sidebar_ = new Sidebar(player_);
    plots_ = new PlotStrip(player_);
    auto* transport = new Transport(player_);
    panels_ = {panes_, step_panel_, sidebar_, plots_, transport};

    problem_ = plain_label();
    problem_->setObjectName("problem");
    problem_->setStyleSheet("background: #ffeeeb; color: #961e14; padding: 6px");
    problem_->setFont(
        QFont({"DejaVu Sans Mono", QFontDatabase::systemFont(QFontDatabase::FixedFont).family()}, 10));
    problem_->setWordWrap(true);
    problem_->setMinimumWidth(1);
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);

    QSplitter* top = split(Qt::Horizontal, panes_, step_panel_, {6400, 3600});
    auto* main = new QWidget;
    auto* column = new QVBoxLayout(main);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(problem_);
    column->addWidget(split(Qt::Vertical, top, plots_, {6800, 3200}), 1);
    column->addWidget(transport);
    constexpr int sidebar_width = 250;
    QSplitter* whole =
        split(Qt::Horizontal, main, sidebar_, {std::max(width() - sidebar_width, 1), sidebar_width});
    whole->setStretchFactor(0, 1);
    setCentralWidget(whole);
}

void Window::start_frames() {
    since_frame_.start();
    timer_.start(frame_interval);
}

void Window::with_frames_held(const std::function<void()>& action) {
    const bool was_running = timer_.isActive();
    timer_.stop();
    action();
    if (was_running)
        start_frames();
}

void Window::frame(double seconds) {
    since_poll_ += seconds;
    if (since_poll_ >= seconds_between_polls) {
        since_poll_ = 0;
        player_.reload_if_saved();
    }
    const auto deadline = std::chrono::steady_clock::now() + work_a_frame;
    follow_player(
        player_.advance(seconds, [deadline] { return std::chrono::steady_clock::now() < deadline; }));
}

void Window::follow_player(bool moved) {
    const Session& session = player_.session();
    const auto drawing = std::tuple(session.world().ticks(), session.playing(), player_.look.error_group);
    Changes changes;
    changes.model = std::exchange(model_edition_, player_.model_edition()) != player_.model_edition();
    changes.choices = std::exchange(choice_edition_, player_.choice_edition()) != player_.choice_edition();
    changes.picture = moved || changes.choices || acted_ || drawn_ != drawing;
    drawn_ = drawing;
    acted_ = false;
    if (changes.model) {
        // Qt takes [*] in a title for a placeholder, unless it is doubled.
        setWindowTitle(draw::to_qt(player_.setup().model().title).replace("[*]", "[*][*]") + " – Stepwell");
    }
    problem_->setText(QString::fromStdString(report::printable(player_.problem())).trimmed());
    problem_->setHidden(player_.problem().empty());
    sidebar_->setHidden(!show_sidebar_);
    plots_->setHidden(!show_plots_);
    step_panel_->setHidden(session.playing() || !show_step_panel_);
    for (Panel* panel : panels_)
        panel->refresh(changes);
}

} // namespace stepwell::viewer
