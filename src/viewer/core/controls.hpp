// What a face's controls show and do. Bad input becomes the player's `problem`.
#pragma once

#include "draw/geometry.hpp"
#include "viewer/core/player.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::viewer {

/// A number that the user can type, or slide if it has a range.
struct Control {
    enum class Kind : std::uint8_t { parameter, step, duration };

    Kind kind = Kind::parameter;
    std::size_t scalar = 0; ///< of a parameter: an index into `Model::parameter_scalars`
    std::string name{};
    std::string unit{};
    std::optional<draw::Range> range{};
    bool log = false;
    double value = 0;
    bool enabled = true;

    /// Where the slider stands for a value, from 0 to 1.
    [[nodiscard]] double fraction_at(double shown) const;
    /// The round number at a place on the slider, as `set_control` takes it.
    [[nodiscard]] std::string text_at(double fraction) const;
};

/// The parameters, the step and the duration. Keep a slider's range until the model changes: the step's is
/// laid around its present value.
std::vector<Control> controls_of(const Setup& setup);
/// A bare number is in the control's unit.
void set_control(Player& player, const Control& control, const std::string& typed);

void toggle_method(Player& player, std::string_view name);
void set_single_precision(Player& player, bool single);
void set_playback(Player& player, const std::string& typed);
/// Back to the file's values.
void reset_choices(Player& player);

/// Where the timeline's handle stands, from 0 to 1.
double timeline_fraction(const Session& session);
/// Pauses, and heads for that place on the timeline.
void scrub(Session& session, double fraction);

/// For a wheel or a pinch at `pointer`. `stages` are those that `paint_panes` returned.
void zoom_view(Player& player, std::span<const draw::Rect> stages, draw::Point pointer, double factor);
/// Turns a scene in three dimensions, unless told to `pan`; pans a flat one.
void drag_view(Player& player, std::span<const draw::Rect> stages, draw::Segment drag, bool pan);

/// The first lines of the model's, the reference's and the first run's warnings; five at most.
std::vector<std::string> notes_of(const Session& session);
/// "reaching ×0.4" while the machine can't keep up with the playback; else empty.
std::string pace_text(const Player& player);

} // namespace stepwell::viewer
