// The window's menus, which also hold all its keys.
#include "cli/shell_line.hpp"
#include "draw/qt/qt_canvas.hpp"
#include "draw/render.hpp"
#include "model/load/load.hpp"
#include "platform/files.hpp"
#include "report/output_checks.hpp"
#include "viewer/core/controls.hpp"
#include "viewer/core/paint/panes.hpp"
#include "viewer/core/save_csv.hpp"
#include "viewer/qt/window.hpp"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMenuBar>
#include <QProgressDialog>
#include <QToolTip>

namespace stepwell::viewer {
namespace {

/// Empty if the user thinks better of it. A name without an extension gets the chosen kind's.
std::filesystem::path ask_for_new_file(QWidget* parent, const std::string& name, const QStringList& kinds) {
    QFileDialog dialog(parent, "Save as");
    const auto default_to = [&dialog](const QString& kind) {
        dialog.setDefaultSuffix(kind.right(4).left(3));
    };
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(kinds);
    default_to(kinds.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, default_to);
    dialog.selectFile(draw::to_qt(name));
    return dialog.exec() == QDialog::Accepted
               ? QFile::encodeName(dialog.selectedFiles().front()).toStdString()
               : "";
}

} // namespace

QAction* Window::add_action(QMenu& menu, const QString& text, const QStringList& keys,
                            const std::function<void()>& action) {
    QAction* item = menu.addAction(text);
    item->setShortcuts({keys.begin(), keys.end()});
    connect(item, &QAction::triggered, this, [this, action] {
        action();
        acted_ = true;
    });
    return item;
}

void Window::add_switch(QMenu& menu, const QString& text, const QString& key, bool& value) {
    QAction* item = add_action(menu, text, {key}, [&value] { value = !value; });
    item->setCheckable(true);
    item->setChecked(value);
}

void Window::add_file_menu() {
    QMenu& menu = *menuBar()->addMenu("&File");
    add_action(menu, "&Open…", {"Ctrl+O"}, [this] { with_frames_held([this] { ask_and_open(); }); });
    QMenu& examples = *menu.addMenu("Open &example");
    for (const model::Example& example : model::examples()) {
        add_action(examples, draw::to_qt(example.name), {}, [this, name = example.name] {
            player_.open_example(name);
            follow_player(true);
        });
    }
    menu.addSeparator();
    add_action(menu, "&Save picture…", {"Ctrl+S"},
               [this] { with_frames_held([this] { ask_and_save_picture(); }); });
    QMenu* runs = menu.addMenu("Save CS&V of");
    connect(&menu, &QMenu::aboutToShow, this, [this, runs] {
        runs->clear();
        const std::vector<MethodRun>& shown = player_.session().world().runs();
        for (std::size_t i = 0; i < shown.size(); ++i) {
            add_action(*runs, draw::to_qt(shown[i].label) + "…", {},
                       [this, i] { with_frames_held([this, i] { ask_and_save_csv(i); }); });
        }
    });
    add_action(menu, "&Copy the command line", {"Ctrl+C"}, [this] { copy_command(); });
    menu.addSeparator();
    add_action(menu, "&Quit", {"Ctrl+Q"}, [this] { close(); });
}

void Window::add_play_menu() {
    QMenu& menu = *menuBar()->addMenu("&Play");
    add_action(menu, "Play or pause", {"Space"}, [this] { player_.play_or_pause(); });
    add_action(menu, "Step", {"Right", "."}, [this] { player_.step(1); });
    add_action(menu, "Step back", {"Left", ","}, [this] { player_.step(-1); });
    add_action(menu, "Restart", {"R", "Home"}, [this] { player_.session().restart(); });
    add_action(menu, "Skip on", {"Shift+Right"}, [this] { player_.skip(0.05); });
    add_action(menu, "Skip back", {"Shift+Left"}, [this] { player_.skip(-0.05); });
    add_action(menu, "Go to the end", {"End"},
               [this] { player_.session().seek(player_.session().world().last_tick()); });
    add_switch(menu, "Loop", "L", player_.loop);
    menu.addSeparator();
    add_action(menu, "Faster", {"+", "="}, [this] { player_.shift_playback(true); });
    add_action(menu, "Slower", {"-"}, [this] { player_.shift_playback(false); });
    menu.addSeparator();
    add_action(menu, "Halve the step", {"H"},
               [this] { player_.set_steps(player_.setup().job.steps.front() / 2); });
    add_action(menu, "Double the step", {"D"},
               [this] { player_.set_steps(player_.setup().job.steps.front() * 2); });
    add_action(menu, "Float or double", {"F"}, [this] {
        set_single_precision(player_, player_.setup().job.settings.precision != engine::Precision::float32);
    });
}

void Window::add_view_menu() {
    QMenu& menu = *menuBar()->addMenu("&View");
    add_switch(menu, "All methods in one pane", "O", player_.look.overlay);
    add_switch(menu, "Draw between ticks", "B", player_.look.between_ticks);
    menu.addSeparator();
    add_action(menu, "Zoom in", {"Z"}, [this] { player_.look.viewpoint.zoom_by(1.5, {}); });
    add_action(menu, "Zoom out", {"X"}, [this] { player_.look.viewpoint.zoom_by(1 / 1.5, {}); });
    add_action(menu, "Fit the motion", {"0"}, [this] { player_.look.viewpoint = {}; });
    menu.addSeparator();
    add_switch(menu, "Controls", "C", show_sidebar_);
    add_switch(menu, "Plots", "P", show_plots_);
    add_switch(menu, "Next step, when paused", "N", show_step_panel_);
    add_action(menu, "Full screen", {"F11"},
               [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
}

void Window::ask_and_open() {
    const QString name =
        QFileDialog::getOpenFileName(this, "Open a scenario", {}, "Scenarios (*.toml);;All files (*)");
    if (!name.isEmpty()) {
        player_.open_file(QFile::encodeName(name).toStdString());
        follow_player(true);
    }
}

void Window::ask_and_save_picture() {
    const model::Model& model = player_.setup().model();
    const std::filesystem::path path = ask_for_new_file(this, model.name, {"PNG (*.png)", "SVG (*.svg)"});
    if (path.empty())
        return;
    const int width = panes_->parentWidget()->width();
    const int height = panes_->height() + 40 + (show_plots_ ? plots_->height() : 0);
    const draw::Rect panes{0, 0, 1.0 * width, panes_->height() + 40.0};
    const auto paint = [&](draw::Canvas& canvas) {
        paint_titled_panes(canvas, player_.session(), player_.look, panes);
        if (show_plots_)
            plots_->paint_plots(canvas, {0, panes.bottom, panes.right, 1.0 * height});
    };
    player_.attempt([&] {
        report::check_output(path, model);
        platform::write_file(path, draw::render(width, height, draw::format_of(path.string()), paint));
    });
}

void Window::ask_and_save_csv(std::size_t run) {
    const std::vector<MethodRun>& runs = player_.session().world().runs();
    if (run >= runs.size())
        return; // the file was reloaded while the menu was open
    const std::string name = player_.setup().model().name + "_" + std::string(runs[run].method_name());
    const std::filesystem::path path = ask_for_new_file(this, name, {"CSV (*.csv)"});
    if (path.empty())
        return;
    constexpr int whole = 1000;
    QProgressDialog progress("Writing the rows…", "Cancel", 0, whole, this);
    progress.setWindowModality(Qt::WindowModal);
    progress.setMinimumDuration(500);
    player_.attempt([&] {
        save_csv(player_.setup(), runs[run].settings, path, [&progress](double fraction) {
            progress.setValue(static_cast<int>(fraction * (whole - 1)));
            if (progress.isVisible())
                QApplication::processEvents();
            return !progress.wasCanceled();
        });
    });
}

void Window::copy_command() {
    player_.attempt([this] {
        const model::Model& model = player_.setup().model();
        const std::filesystem::path file = scenario_file(model);
        const std::string scenario = !file.empty()    ? std::filesystem::absolute(file).string()
                                     : model.built_in ? model.name
                                                      : "-";
        const QString command = QString::fromStdString(cli::shell_line("view", scenario, player_.shown()));
        QApplication::clipboard()->setText(command);
        QToolTip::showText(panes_->mapToGlobal(QPoint(20, 20)),
                           "<p>Copied: " + command.toHtmlEscaped() + "</p>");
    });
}

} // namespace stepwell::viewer
