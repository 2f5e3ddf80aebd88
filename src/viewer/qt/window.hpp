// The viewer's window: it lays the panels out, and runs the frames.
#pragma once

#include "viewer/core/player.hpp"
#include "viewer/launch.hpp"
#include "viewer/qt/panel.hpp"
#include "viewer/qt/plot_strip.hpp"

#include <QElapsedTimer>
#include <QMainWindow>
#include <QMenu>
#include <QTimer>

#include <functional>
#include <tuple>
#include <vector>

namespace stepwell::viewer {

class Window : public QMainWindow {
public:
    Window(Setup setup, const Opening& opening);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() override;

    /// One frame: lets this much wall time pass, and marks what must be repainted.
    void frame(double seconds);
    /// Calls `frame` sixty times a second from now on.
    void start_frames();

    [[nodiscard]] Player& player() { return player_; }

private:
    void lay_out();
    void follow_player(bool moved);

    // In menus.cpp.
    void add_file_menu();
    void add_play_menu();
    void add_view_menu();
    QAction* add_action(QMenu& menu, const QString& text, const QStringList& keys,
                        const std::function<void()>& action);
    void add_switch(QMenu& menu, const QString& text, const QString& key, bool& value);
    void ask_and_open();
    void ask_and_save_picture();
    void ask_and_save_csv(std::size_t run);
    void copy_command();
    /// Holds the frames while `action` shows dialogs, so that nothing is reloaded under it.
    void with_frames_held(const std::function<void()>& action);

    Player player_;
    std::vector<Panel*> panels_;
    Panel* panes_ = nullptr;
    Panel* sidebar_ = nullptr;
    Panel* step_panel_ = nullptr;
    PlotStrip* plots_ = nullptr;
    QLabel* problem_ = nullptr;
    bool show_sidebar_ = true;
    bool show_plots_ = true;
    bool show_step_panel_ = true;

    QTimer timer_;
    QElapsedTimer since_frame_;
    double since_poll_ = 0;
    int model_edition_ = -1;
    int choice_edition_ = -1;
    bool acted_ = false; ///< a menu or key has changed something since the last frame
    std::tuple<std::int64_t, bool, std::size_t> drawn_{}; ///< tick, playing, error group
};

/// Gives the application the embedded font and a style that is the same everywhere.
void style_application();

} // namespace stepwell::viewer
