#include "viewer/core/controls.hpp"

#include "draw/paint/axes.hpp"
#include "model/load/values.hpp"
#include "model/method/own_method.hpp"
#include "model/text.hpp"
#include "report/format.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::size_t most_parameter_controls = 500;

/// The file's `min` and `max`, or else from 0 to about twice the value.
draw::Range slider_range(const model::Parameter& parameter, double value) {
    const model::Unit& unit = parameter.unit;
    if (parameter.slider)
        return {unit.shown(parameter.slider->low), unit.shown(parameter.slider->high)};
    value = unit.shown(value);
    const double size = std::abs(value);
    const double reach = size > 1e-290 && size < 1e290 ? draw::round_up(1.5 * size) : 1;
    return {value < 0 || parameter.width > 1 ? -reach : 0, value < 0 && parameter.width == 1 ? 0 : reach};
}

void set_parameter(Player& player, const Control& control, const std::string& typed) {
    const model::Model& model = player.setup().model();
    const bool is_bare = model::to_number(model::plain_text(typed)).has_value();
    const std::string text = is_bare && !control.unit.empty() ? typed + " " + control.unit : typed;
    player.choose([&](Choices& choices) {
        std::vector<model::Override> values = player.setup().job.overrides;
        std::erase_if(values,
                      [&](const model::Override& given) { return given.parameter == control.scalar; });
        values.push_back(
            {control.scalar, model::parse_parameter_value(model, control.scalar, text, control.name)});
        choices = choices.under(parameter_choices(model, values));
    });
}

/// The one under the pointer, or else the first.
std::optional<draw::Rect> stage_at(std::span<const draw::Rect> stages, draw::Point pointer) {
    const auto found =
        std::ranges::find_if(stages, [&](const draw::Rect& stage) { return stage.contains(pointer); });
    if (stages.empty() || stages.front().empty())
        return std::nullopt;
    return found != stages.end() ? *found : stages.front();
}

} // namespace

double Control::fraction_at(double shown) const {
    return draw::Scale(*range, log, 0, 1)(std::clamp(shown, range->low, range->high));
}

// Rounded to about a two-hundredth of the range, or to two digits, so that one can land on 45 or 0.05.
std::string Control::text_at(double fraction) const {
    const auto [low, high] = *range;
    if (fraction <= 0 || fraction >= 1)
        return report::number(fraction <= 0 ? low : high, 12);
    const double exact = log ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
    const double grain = draw::round_up(log ? exact / 60 : (high - low) / 300);
    return report::number(std::clamp(std::round(exact / grain) * grain + 0.0, low, high), 12);
}

std::vector<Control> controls_of(const Setup& setup) {
    const model::Model& model = setup.model();
    const std::vector<double> values = model::parameter_values(model, setup.job.overrides);
    std::vector<Control> controls;
    for (const model::Parameter& parameter : model.parameters) {
        for (std::size_t i = parameter.first;
             i < parameter.first + parameter.width && controls.size() < most_parameter_controls; ++i) {
            controls.push_back(
                {.scalar = i,
                 .name = model.parameter_scalars[i].name,
                 .unit = parameter.unit.text,
                 .range = model.parameter_scalars[i].fixed
                              ? std::nullopt
                              : std::optional(slider_range(parameter, model.parameter_scalars[i].value)),
                 .value = parameter.unit.shown(values[i])});
        }
    }
    const double step = setup.job.steps.front();
    controls.push_back({.kind = Control::Kind::step,
                        .name = "step",
                        .unit = model.time_unit.text,
                        .range = draw::Range{step / 100, step * 20},
                        .log = true,
                        .value = step,
                        .enabled = setup.uses_step()});
    controls.push_back({.kind = Control::Kind::duration,
                        .name = "duration",
                        .unit = model.time_unit.text,
                        .value = setup.job.settings.duration});
    return controls;
}

void set_control(Player& player, const Control& control, const std::string& typed) {
    const api::Job& job = player.setup().job;
    switch (control.kind) {
    case Control::Kind::parameter: set_parameter(player, control, typed); break;
    case Control::Kind::step:
        if (double first = 0;
            player.attempt([&] { first = model::parse_interval(*job.model, typed, "step", job.overrides); }))
            player.set_steps(first);
        break;
    case Control::Kind::duration:
        player.choose([&](Choices& choices) {
            choices.set("duration", model::format_number(
                                        model::parse_time(*job.model, typed, "duration", job.overrides)));
        });
        break;
    }
}

void toggle_method(Player& player, std::string_view name) {
    player.choose([&](Choices& choices) {
        const MethodInfo* method = model::find_method(name, player.setup().model().methods);
        if (method == nullptr)
            throw model::InputError("there is no method " + model::in_quotes(name));
        std::vector<const MethodInfo*> methods = player.setup().job.methods;
        if (std::erase(methods, method) == 0)
            methods.push_back(method);
        if (methods.empty())
            throw model::InputError("That is the only method: add another before removing it.");
        choices.set("method", method_list(methods));
    });
}

void set_single_precision(Player& player, bool single) {
    player.choose([single](Choices& choices) { choices.set("precision", single ? "float" : "double"); });
}

void set_playback(Player& player, const std::string& typed) {
    player.attempt([&] {
        const double playback = model::parse_number(typed, "playback");
        check_playback(player.setup().model(), playback, "playback");
        player.session().set_playback(playback);
    });
}

void reset_choices(Player& player) {
    const bool file_has_duration = player.setup().model().run.duration.has_value();
    player.choose([file_has_duration](Choices& choices) {
        choices = file_has_duration ? choices.only({"playback"}) : choices.only({"playback", "duration"});
    });
}

double timeline_fraction(const Session& session) {
    return std::min(1.0, static_cast<double>(session.goal()) / static_cast<double>(session.span_in_ticks()));
}

void scrub(Session& session, double fraction) {
    session.set_playing(false);
    session.seek(std::llround(static_cast<double>(session.span_in_ticks()) * fraction));
}

void zoom_view(Player& player, std::span<const draw::Rect> stages, draw::Point pointer, double factor) {
    draw::Point fixed;
    if (const auto stage = stage_at(stages, pointer); stage && stage->contains(pointer))
        fixed = {(pointer.x - stage->centre().x) / stage->width(),
                 (pointer.y - stage->centre().y) / stage->height()};
    player.look.viewpoint.zoom_by(factor, fixed);
}

void drag_view(Player& player, std::span<const draw::Rect> stages, draw::Segment drag, bool pan) {
    const draw::Point shift = drag.to - drag.from;
    draw::Viewpoint& viewpoint = player.look.viewpoint;
    if (!pan && player.session().scene().parts().dimensions == 3)
        viewpoint.turn_by(0.01 * shift.x, 0.01 * shift.y);
    else if (const auto stage = stage_at(stages, drag.to))
        viewpoint.pan = viewpoint.pan + draw::Point{shift.x / stage->width(), shift.y / stage->height()};
}

std::vector<std::string> notes_of(const Session& session) {
    constexpr std::size_t most_notes = 5;
    const MethodRun& first = session.world().runs().front();
    std::vector<std::string> notes;
    for (const std::vector<std::string>& some :
         {session.setup().model().warnings, session.world().reference_of(first).notes(),
          first.simulation.warnings()}) {
        for (const std::string& note : some)
            if (notes.size() < most_notes)
                notes.push_back(note.substr(0, note.find('\n')));
    }
    return notes;
}

std::string pace_text(const Player& player) {
    const std::optional<double> reached = player.session().reached_playback();
    if (!player.moving() || !reached)
        return "";
    return "reaching ×" + (*reached >= 100 ? report::count(static_cast<std::uint64_t>(*reached))
                                           : report::number(*reached, 2));
}

} // namespace stepwell::viewer
