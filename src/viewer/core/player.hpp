// Everything that the window's controls can do, without the window.
#pragma once

#include "draw/camera.hpp"
#include "viewer/core/file_watch.hpp"
#include "viewer/core/session.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace stepwell::viewer {

/// How the panes are looked at. None of it changes a number.
struct Look {
    bool overlay = false;
    bool between_ticks = true;
    draw::Viewpoint viewpoint{};
    std::size_t error_group = 0; ///< index into `Model::groups`
};

/// Bad input never gets past it: the last good session stays, and `problem` says what was wrong.
class Player {
public:
    using Loader = std::function<std::shared_ptr<const model::Model>()>;

    explicit Player(Setup setup);

    /// Restarts every run with the changed choices. `change` may throw `model::InputError`.
    void choose(const std::function<void(Choices&)>& change);
    void open_example(std::string_view name);
    void open_file(const std::filesystem::path& path);
    /// Another scenario, or the same after an edit, from a face that holds the text. `load` may throw.
    void open_new(const Loader& load);
    void open_edited(const Loader& load);
    /// Call a few times a second.
    void reload_if_saved();
    /// Runs `action`, and makes what it throws the `problem`.
    bool attempt(const std::function<void()>& action);
    /// The `problem`, which is then forgotten: for a face that keeps its own messages.
    std::string take_problem();

    /// As `Session::advance`, and starts again at the end if looping.
    bool advance(double frame_seconds, const Patience& patience);
    /// Whether time is passing: not paused, and not at the end.
    [[nodiscard]] bool moving() const { return session_->playing() && !session_->finished(); }
    /// At the end, plays from the start.
    void play_or_pause();
    /// Pauses, and goes this many ticks on or back.
    void step(std::int64_t ticks);
    /// Goes on or back by a fraction of the run.
    void skip(double fraction);
    /// To the next playback up or down the ladder 1, 2, 5, 10.
    void shift_playback(bool faster);
    void set_steps(double first);
    /// The choices that open the viewer on what is shown now.
    [[nodiscard]] Choices shown() const;

    [[nodiscard]] Session& session() const { return *session_; }
    [[nodiscard]] const Setup& setup() const { return session_->setup(); }
    [[nodiscard]] const std::string& problem() const {
        return file_problem_.empty() ? problem_ : file_problem_;
    }
    /// These count up, for widgets to see what they must follow.
    [[nodiscard]] int model_edition() const { return model_edition_; }
    [[nodiscard]] int choice_edition() const { return choice_edition_; }

    Look look;
    bool loop = false;

private:
    void start(Setup setup);
    void open(const std::function<Setup()>& load, bool is_new);

    std::unique_ptr<Session> session_;
    std::filesystem::path file_; ///< the last one asked for, even if it is broken
    bool file_is_shown_ = true;
    FileWatch watch_;
    std::string problem_;
    std::string file_problem_; ///< stays until the file is mended
    int model_edition_ = 0;
    int choice_edition_ = 0;
};

} // namespace stepwell::viewer
