// One setup being played: the clock, the way back to any tick, and the plots so far.
#pragma once

#include "draw/run_plots.hpp"
#include "draw/scene.hpp"
#include "viewer/core/setup.hpp"
#include "viewer/core/world.hpp"

#include <stepwell/clock.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace stepwell::viewer {

class Session {
public:
    /// Paused at the start.
    explicit Session(Setup setup);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() = default;

    /// Lets a frame of wall time pass, and works for as long as `patience` allows. While playing, ticks that
    /// don't fit are dropped from the clock, never from the run; a seek goes on in later frames. False if
    /// there is nothing new to draw.
    bool advance(double frame_seconds, const Patience& patience);

    void set_playing(bool playing);
    void set_playback(double playback);
    /// Heads for this tick; `advance` does the work.
    void seek(std::int64_t tick);
    /// Back to tick 0, with empty plots.
    void restart();
    /// Goes to any time of the run, between ticks too, for a picture. False if patience ran out.
    bool finish_at(double t, const Patience& patience);

    [[nodiscard]] bool playing() const { return playing_; }
    /// The tick that is being sought, or else the present one.
    [[nodiscard]] std::int64_t goal() const { return goal_.value_or(world_.ticks()); }
    [[nodiscard]] bool seeking() const { return goal_.has_value(); }
    /// Whether the run has ended and its last tick is fully drawn.
    [[nodiscard]] bool finished() const { return world_.ended() && alpha() >= 1; }
    /// How far to draw from the previous tick towards the present one.
    [[nodiscard]] double alpha() const;
    /// The playback really reached of late, if the machine couldn't keep up.
    [[nodiscard]] std::optional<double> reached_playback() const { return reached_; }

    [[nodiscard]] const Setup& setup() const { return setup_; }
    [[nodiscard]] const World& world() const { return world_; }
    [[nodiscard]] draw::Scene& scene() const { return scene_; }
    /// They go up to the furthest tick reached, which after a seek may be ahead of the world.
    [[nodiscard]] const draw::RunPlots& plots() const { return plots_; }
    [[nodiscard]] std::int64_t furthest_tick() const { return furthest_; }
    /// The length of the timeline: the run, or a little past the stop that is expected.
    [[nodiscard]] std::int64_t span_in_ticks() const;

private:
    bool work_towards(std::int64_t tick, const Patience& patience);
    void keep_checkpoint();
    [[nodiscard]] double drawn_ticks() const;
    void set_clock_to_world();
    void resume_clock();
    void measure_pace(double frame_seconds, double simulated, bool kept_up);

    Setup setup_;
    mutable draw::Scene scene_; ///< posing it only uses its scratch space
    World world_;
    draw::RunPlots plots_;
    std::int64_t furthest_ = 0;

    /// The world at every multiple of the spacing, which doubles whenever there are too many.
    std::vector<World> checkpoints_;
    std::int64_t checkpoint_spacing_ = 64;

    FixedClock clock_; ///< at the time that is drawn; the world is at the next tick
    bool playing_ = false;
    bool behind_ = false;
    std::optional<std::int64_t> goal_;

    struct Pace {
        double wall_seconds = 0;
        double simulated = 0;
        bool kept_up = true;
    };
    Pace pace_;
    std::optional<double> reached_;
};

} // namespace stepwell::viewer
