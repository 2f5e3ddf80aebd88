#include "viewer/core/session.hpp"

#include "draw/plot_choice.hpp"
#include "model/load/values.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::size_t points_on_screen = 2048;

/// A large state has fewer, so that they take about 200 MB at most. The start is always kept.
std::size_t most_checkpoints(const Setup& setup, const World& world) {
    constexpr double bytes_a_column = 250; // a run's rows, stages and dense output
    const double runs = static_cast<double>(world.runs().size() + (world.has_reference() ? 2 : 0));
    const double bytes = bytes_a_column * runs * static_cast<double>(setup.model().columns.size());
    return static_cast<std::size_t>(std::clamp(200e6 / bytes, 1.0, 32.0));
}

draw::RunPlots live_plots(const Setup& setup, const World& world) {
    std::vector<model::Plot> plots = draw::all_plots(setup.model(), world.has_reference());
    std::erase_if(plots, [](const model::Plot& plot) { return !plot.frame; });
    draw::RunPlots recording(setup.model(), {setup.job.settings.start, setup.job.settings.duration},
                             std::move(plots), points_on_screen);
    world.start_recording(recording);
    return recording;
}

} // namespace

Session::Session(Setup setup)
    : setup_(std::move(setup)), scene_(setup_.model(), setup_.job.overrides), world_(setup_, scene_),
      plots_(live_plots(setup_, world_)), checkpoints_{world_},
      clock_({.step = world_.grid().unit(), .playback = setup_.job.playback}) {}

bool Session::advance(double frame_seconds, const Patience& patience) {
    if (goal_) {
        if (work_towards(*goal_, patience)) {
            goal_.reset();
            resume_clock();
        }
        return true;
    }
    if (!playing_ || finished())
        return false;
    const double earlier = world_.time();
    const double dropped = clock_.dropped();
    (void)clock_.advance(frame_seconds);
    behind_ = !work_towards(static_cast<std::int64_t>(drawn_ticks()) + 1, patience);
    if (behind_)
        set_clock_to_world();
    measure_pace(frame_seconds, std::abs(world_.time() - earlier), !behind_ && clock_.dropped() == dropped);
    return true;
}

bool Session::work_towards(std::int64_t tick, const Patience& patience) {
    const auto arrived = [&] { return world_.ticks() >= tick || world_.ended(); };
    while (!arrived()) {
        if (!world_.tick(patience, world_.ticks() == furthest_ ? &plots_ : nullptr))
            return false;
        furthest_ = std::max(furthest_, world_.ticks());
        keep_checkpoint();
        if (!patience())
            break;
    }
    return arrived();
}

void Session::keep_checkpoint() {
    if (world_.ticks() != checkpoints_.back().ticks() + checkpoint_spacing_)
        return;
    if (checkpoints_.size() >= most_checkpoints(setup_, world_)) {
        checkpoint_spacing_ *= 2;
        std::erase_if(checkpoints_,
                      [this](const World& kept) { return kept.ticks() % checkpoint_spacing_ != 0; });
    }
    if (world_.ticks() % checkpoint_spacing_ == 0)
        checkpoints_.push_back(world_);
}

double Session::drawn_ticks() const {
    return world_.grid().ticks_in(static_cast<double>(clock_.ticks()) + clock_.alpha());
}

void Session::set_clock_to_world() {
    clock_.seek(std::llround(world_.grid().units_at(world_.ticks())));
}

void Session::resume_clock() {
    set_clock_to_world();
    behind_ = false;
    pace_ = {};
    reached_.reset();
}

void Session::measure_pace(double frame_seconds, double simulated, bool kept_up) {
    pace_ = {pace_.wall_seconds + frame_seconds, pace_.simulated + simulated, pace_.kept_up && kept_up};
    if (pace_.wall_seconds >= 0.5) {
        const double rate = pace_.simulated / pace_.wall_seconds;
        reached_ = !pace_.kept_up && rate < 0.95 * setup_.job.playback ? std::optional(rate) : std::nullopt;
        pace_ = {};
    }
}

void Session::set_playing(bool playing) {
    playing_ = playing;
    resume_clock();
}

void Session::set_playback(double playback) {
    setup_.job.playback = std::clamp(playback, slowest_playback, fastest_playback(setup_.model()));
    setup_.job.choices.set("playback", model::format_number(setup_.job.playback));
    clock_.set_playback(setup_.job.playback);
    pace_ = {};
    reached_.reset();
}

void Session::seek(std::int64_t tick) {
    goal_ = std::clamp<std::int64_t>(tick, 0, world_.last_tick());
    // The plots need every tick once, so none that they lack may be jumped over.
    const auto index = static_cast<std::size_t>(std::min(*goal_, furthest_) / checkpoint_spacing_);
    const World& nearest = checkpoints_[std::min(index, checkpoints_.size() - 1)];
    if (*goal_ < world_.ticks() || nearest.ticks() > world_.ticks())
        world_ = nearest;
}

void Session::restart() {
    world_ = checkpoints_.front();
    plots_ = live_plots(setup_, world_);
    furthest_ = 0;
    goal_.reset();
    resume_clock();
}

bool Session::finish_at(double t, const Patience& patience) {
    const double count = world_.grid().ticks_until(world_.age_of(t));
    const bool at_end = world_.age_of(t) >= world_.age_of(world_.time_of(world_.last_tick()));
    const bool on_tick = at_end || std::abs(count - std::round(count)) <= 1e-9;
    const std::int64_t tick =
        at_end ? world_.last_tick() : std::llround(std::min(on_tick ? count : std::floor(count), 0x1p53));
    return work_towards(tick, patience) &&
           (on_tick || world_.ended() || world_.move_between_ticks(t, patience));
}

std::int64_t Session::span_in_ticks() const {
    const double expected = std::ceil(world_.grid().ticks_until(1.05 * world_.age_of(world_.expected_end())));
    const double reached = static_cast<double>(furthest_ + (world_.ended() ? 0 : 1));
    return std::llround(
        std::min(std::max({expected, reached, 1.0}), static_cast<double>(world_.last_tick())));
}

double Session::alpha() const {
    if (!playing_ || behind_ || goal_)
        return 1;
    return std::min(1.0, drawn_ticks() - static_cast<double>(world_.ticks() - 1));
}

} // namespace stepwell::viewer
