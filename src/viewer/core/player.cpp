#include "viewer/core/player.hpp"

#include "draw/plot_choice.hpp"
#include "draw/ticks.hpp"
#include "model/load/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {

Player::Player(Setup setup)
    : session_(std::make_unique<Session>(std::move(setup))), file_(scenario_file(session_->setup().model())),
      watch_(session_->setup().model().files) {
    look.error_group = draw::leading_group(session_->setup().model());
}

bool Player::attempt(const std::function<void()>& action) {
    try {
        action();
        problem_.clear();
        return true;
    } catch (const std::exception& error) {
        problem_ = error.what();
        return false;
    }
}

std::string Player::take_problem() {
    std::string taken = problem();
    problem_.clear();
    file_problem_.clear();
    return taken;
}

void Player::start(Setup setup) {
    auto fresh = std::make_unique<Session>(std::move(setup));
    fresh->set_playing(session_->playing());
    session_ = std::move(fresh);
}

void Player::choose(const std::function<void(Choices&)>& change) {
    attempt([&] {
        Choices choices = setup().job.choices;
        change(choices);
        start(setup().with(std::move(choices)));
    });
    ++choice_edition_; // after a refusal too, so that the controls go back
}

void Player::open(const std::function<Setup()>& load, bool is_new) {
    const std::string error_name = setup().model().groups[look.error_group].name;
    file_problem_.clear();
    if (!attempt([&] { start(load()); })) {
        file_problem_ = std::exchange(problem_, {});
        return;
    }
    const model::Model& model = setup().model();
    look.error_group = draw::leading_group(model);
    if (is_new) {
        look.viewpoint = {};
        session_->set_playing(true);
    } else {
        look.error_group = model.find_group(error_name).value_or(look.error_group);
    }
    file_is_shown_ = true;
    watch_ = FileWatch(model.files);
    ++model_edition_;
    ++choice_edition_;
}

void Player::open_new(const Loader& load) {
    open([&load] { return Setup(load(), {}); }, true);
}

void Player::open_edited(const Loader& load) {
    open([&] { return setup().reloaded(load()); }, false);
}

void Player::open_example(std::string_view name) {
    file_.clear();
    open_new([name] { return model::load_example(name); });
}

void Player::open_file(const std::filesystem::path& path) {
    file_ = path;
    file_is_shown_ = false;
    watch_ = FileWatch({path});
    open_new([&path] { return model::load_file(path); });
}

void Player::reload_if_saved() {
    if (!watch_.poll())
        return;
    if (file_.empty()) {
        if (setup().model().built_in) // with a file of methods
            open_edited([this] { return model::load_example(setup().model().name); });
    } else if (file_is_shown_) {
        open_edited([this] { return model::load_file(file_, setup().job.choices.values("set")); });
    } else {
        open_new([this] { return model::load_file(file_); });
    }
}

bool Player::advance(double frame_seconds, const Patience& patience) {
    if (loop && session_->playing() && session_->finished() && !session_->seeking() &&
        session_->world().ticks() > 0) {
        session_->restart();
    }
    return session_->advance(frame_seconds, patience);
}

void Player::play_or_pause() {
    const bool play = !moving();
    if (play && session_->finished())
        session_->restart();
    session_->set_playing(play);
}

void Player::step(std::int64_t ticks) {
    session_->set_playing(false);
    session_->seek(session_->goal() + ticks);
}

void Player::skip(double fraction) {
    const double ticks = std::ceil(std::abs(fraction) * static_cast<double>(session_->span_in_ticks()));
    session_->seek(session_->goal() + std::llround(std::copysign(ticks, fraction)));
}

void Player::shift_playback(bool faster) {
    const double present = setup().job.playback;
    double next = draw::round_up(faster ? present * 1.01 : present / 2.6);
    if (const double nearer = draw::round_up(next * 1.01); !faster && nearer < present * 0.99)
        next = nearer;
    session_->set_playback(next);
}

void Player::set_steps(double first) {
    std::vector<double> steps = setup().job.steps;
    std::ranges::transform(steps, steps.begin(),
                           [first, was = steps.front()](double step) { return first * (step / was); });
    choose([&steps](Choices& choices) { choices.set("step", fmt::format("{}", fmt::join(steps, ","))); });
}

Choices Player::shown() const {
    Choices choices = setup().in_force();
    if (look.overlay)
        choices.set("overlay", "true");
    if (!session_->playing() && session_->goal() > 0)
        choices.set("at", fmt::format("{:.15g}", session_->world().time_of(session_->goal())));
    return choices;
}

} // namespace stepwell::viewer
