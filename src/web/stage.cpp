#include "web/stage.hpp"

#include "draw/palette.hpp"
#include "model/load/load.hpp"
#include "model/method/own_method.hpp"
#include "model/method/xpbd.hpp"
#include "report/format.hpp"
#include "viewer/core/paint/live_plots.hpp"
#include "viewer/core/paint/next_step.hpp"
#include "viewer/core/paint/panes.hpp"
#include "viewer/core/readout.hpp"
#include "web/surface.hpp"

#include <emscripten.h>

#include <algorithm>
#include <map>

namespace stepwell::web {
namespace {

using viewer::Player;

constexpr double milliseconds_of_work_a_frame = 22; // a heavy run gives up some frames before it slows down
constexpr double milliseconds_for_a_thumbnail = 400;
constexpr double seconds_to_read_the_end = 2.5;

viewer::Patience patience_for(double milliseconds) {
    return [deadline = emscripten_get_now() + milliseconds] { return emscripten_get_now() < deadline; };
}

val colors_of(draw::Color color) {
    return object(
        {{"light", css_color(color, draw::Theme::light)}, {"dark", css_color(color, draw::Theme::dark)}});
}

val control_to_js(const viewer::Control& control, const model::Model& model) {
    const bool is_parameter = control.kind == viewer::Control::Kind::parameter;
    const bool is_bounded =
        is_parameter && model.parameters[model.parameter_scalars[control.scalar].owner].slider;
    return object({{"name", control.name},
                   {"unit", control.unit},
                   {"text", report::number(control.value)},
                   {"isParameter", is_parameter},
                   {"isBounded", is_bounded},
                   {"enabled", control.enabled},
                   {"fraction", control.range ? val(control.fraction_at(control.value)) : val::undefined()},
                   {"range", control.range ? to_js(std::array{control.range->low, control.range->high})
                                           : val::undefined()}});
}

val method_to_js(const MethodInfo& method, const Player& player) {
    const std::vector<viewer::MethodRun>& runs = player.session().world().runs();
    const auto run =
        std::ranges::find_if(runs, [&](const auto& one) { return one.settings.method == &method; });
    return object(
        {{"name", method.name},
         {"about", method.about},
         {"shown", run != runs.end()},
         {"color", colors_of(run != runs.end() ? run->style.color : draw::method_style(method.name).color)}});
}

/// Those that need only the player, and perhaps a `value`.
const std::map<std::string, void (*)(Player&, const val&)>& plain_actions() {
    static const std::map<std::string, void (*)(Player&, const val&)> all{
        {"play", [](Player& p, const val&) { p.play_or_pause(); }},
        {"restart", [](Player& p, const val&) { p.session().restart(); }},
        {"end", [](Player& p, const val&) { p.session().seek(p.session().world().last_tick()); }},
        {"tick", [](Player& p, const val& value) { p.step(value.as<int>()); }},
        {"skip", [](Player& p, const val& value) { p.skip(value.as<double>()); }},
        {"scrub", [](Player& p, const val& value) { viewer::scrub(p.session(), value.as<double>()); }},
        {"faster", [](Player& p, const val& value) { p.shift_playback(value.isTrue()); }},
        {"playback", [](Player& p, const val& value) { viewer::set_playback(p, value.as<std::string>()); }},
        {"scaleStep",
         [](Player& p, const val& value) { p.set_steps(p.setup().job.steps.front() * value.as<double>()); }},
        {"method", [](Player& p, const val& value) { viewer::toggle_method(p, value.as<std::string>()); }},
        {"float", [](Player& p, const val& value) { viewer::set_single_precision(p, value.isTrue()); }},
        {"reset", [](Player& p, const val&) { viewer::reset_choices(p); }},
        {"overlay", [](Player& p, const val& value) { p.look.overlay = value.isTrue(); }},
        {"between", [](Player& p, const val& value) { p.look.between_ticks = value.isTrue(); }},
        {"fit", [](Player& p, const val&) { p.look.viewpoint = {}; }},
        {"readOut",
         [](Player& p, const val& value) {
             p.look.error_group = std::min(value.as<std::size_t>(), p.setup().model().groups.size() - 1);
         }},
    };
    return all;
}

} // namespace

std::shared_ptr<const model::Model> load(const val& scenario) {
    return model::load_text(text_in(scenario, "text"), text_in(scenario, "name") + ".toml");
}

Stage::Stage(const val& scenario) : player_(viewer::Setup(load(scenario), choices_in(scenario))) {
    player_.session().set_playing(true);
    lay_out_controls();
}

void Stage::lay_out_controls() {
    laid_out_ = viewer::controls_of(player_.setup());
}

std::vector<viewer::Control> Stage::controls() const {
    std::vector<viewer::Control> all = viewer::controls_of(player_.setup());
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i].range = laid_out_.at(i).range;
    return all;
}

void Stage::act(const val& action) {
    const std::string name = text_in(action, "do");
    const val value = action["value"];
    if (name == "edit") {
        player_.open_edited([&] { return load(value); });
        if (player_.problem().empty())
            lay_out_controls();
    } else if (name == "choose") {
        player_.choose([&](api::Choices& choices) {
            choices = choices.without({"step", "rtol", "fixed"}).under(choices_in(value));
        });
    } else if (name == "type" || name == "slide") {
        const viewer::Control control = controls().at(index_in(value, "control"));
        viewer::set_control(player_, control,
                            name == "type" ? text_in(value, "text")
                                           : control.text_at(number_in(value, "fraction")));
    } else if (name == "zoom") {
        viewer::zoom_view(player_, stages_, {number_in(value, "x"), number_in(value, "y")},
                          number_in(value, "factor"));
    } else if (name == "drag") {
        const draw::Point from{number_in(value, "x"), number_in(value, "y")};
        const draw::Point shift{number_in(value, "dx"), number_in(value, "dy")};
        viewer::drag_view(player_, stages_, {from, from + shift}, value["pan"].isTrue());
    } else if (name == "loop") {
        loop_ = value.isTrue();
    } else {
        plain_actions().at(name)(player_, value);
    }
    if (const std::string problem = player_.take_problem(); !problem.empty())
        throw model::InputError(problem);
}

bool Stage::advance(double seconds) {
    seconds_at_end_ = player_.session().finished() ? seconds_at_end_ + seconds : 0;
    player_.loop = loop_ && seconds_at_end_ > seconds_to_read_the_end;
    return player_.advance(seconds, patience_for(milliseconds_of_work_a_frame));
}

void Stage::paint_poster(draw::Canvas& canvas, const val& plots, const draw::Rect& area) const {
    const std::vector<std::size_t> shown = emscripten::vecFromJSArray<std::size_t>(plots);
    const double strip = shown.empty() ? 0 : std::round(0.33 * area.height());
    viewer::paint_titled_panes(canvas, player_.session(), player_.look, area.inset(0, 0, 0, strip));
    const double width = area.width() / static_cast<double>(shown.size());
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const double left = width * static_cast<double>(i);
        viewer::paint_live_plot(
            canvas, player_.session(), shown[i],
            {std::round(left), area.bottom - strip, std::round(left + width), area.bottom});
    }
}

std::string Stage::paint(draw::Canvas& canvas, const val& picture, const draw::Rect& area) {
    const viewer::Session& session = player_.session();
    const model::Model& model = session.setup().model();
    const std::vector<viewer::MethodRun>& runs = session.world().runs();
    const std::string kind = text_in(picture, "kind");
    std::string words;
    // The page learns of a new model a frame late, so until then it may ask for what is gone.
    if (kind == "panes") {
        stages_ = viewer::paint_panes(canvas, session, player_.look, area);
        for (const viewer::MethodRun& run : runs)
            words += viewer::text_of(viewer::readout_of(session, run, player_.look.error_group)) + '\n';
    } else if (kind == "plot" && index_in(picture, "index") < session.plots().plots().size()) {
        viewer::paint_live_plot(canvas, session, index_in(picture, "index"), area);
        words = "Plot of " + session.plots().plots()[index_in(picture, "index")].name;
    } else if (kind == "step" && index_in(picture, "run") < runs.size() &&
               index_in(picture, "scalar") < viewer::scalars_to_show(model).size()) {
        const std::size_t scalar = viewer::scalars_to_show(model)[index_in(picture, "scalar")];
        const auto diagram = viewer::diagram_of_next_step(model, runs[index_in(picture, "run")], scalar,
                                                          picture["magnify"].isTrue());
        viewer::paint_next_step(canvas, diagram, area);
        words = diagram ? viewer::text_of(*diagram) : "This run has no next step.";
    } else if (kind == "poster") {
        paint_poster(canvas, picture["plots"], area);
    }
    return words;
}

val Stage::lesson() const {
    const viewer::Session& session = player_.session();
    const api::Job& job = session.setup().job;
    const model::Model& model = *job.model;
    const auto run_to_js = [&](const viewer::MethodRun& run) {
        const api::Choices choices = job.choices.without({"step"}).under(api::method_and_pace(run.settings));
        return object(
            {{"label", run.label}, {"method", run.method_name()}, {"choices", choices_to_js(choices)}});
    };
    return object({
        {"title", model.title},
        {"about", model.about},
        {"warnings", model.warnings},
        {"choices", choices_to_js(job.choices)},
        {"controls",
         array_of(controls(), [&](const viewer::Control& one) { return control_to_js(one, model); })},
        {"methods", array_of(model::methods_for(model),
                             [this](const MethodInfo* method) { return method_to_js(*method, player_); })},
        {"runs", array_of(session.world().runs(), run_to_js)},
        {"float", job.settings.precision == engine::Precision::float32},
        {"playback", report::number(job.playback)},
        {"groups", array_of(std::span(model.groups).first(std::min(model.groups.size(), longest_list)),
                            &model::Group::name)},
        {"readOut", player_.look.error_group},
        {"scalars",
         array_of(viewer::scalars_to_show(model), [&](std::size_t i) { return model.integrated[i].name(); })},
        {"firstScalar", viewer::first_scalar_to_show(model)},
        {"plots", array_of(session.plots().plots(), &model::Plot::name)},
        {"preferredPlots", viewer::preferred_plots(session)},
    });
}

val Stage::status() const {
    const viewer::Session& session = player_.session();
    return object({{"time", viewer::time_text(session, session.world().time())},
                   {"fraction", viewer::timeline_fraction(session)},
                   {"playing", session.playing()},
                   {"moving", player_.moving()},
                   {"seeking", session.seeking()},
                   {"pace", viewer::pace_text(player_)},
                   {"notes", viewer::notes_of(session)}});
}

void paint_example(draw::Canvas& canvas, std::string_view name, const draw::Rect& area) {
    viewer::Session session(viewer::Setup(model::load_example(name), {}));
    session.seek(session.span_in_ticks() * 7 / 10);
    session.advance(0, patience_for(milliseconds_for_a_thumbnail));
    viewer::paint_thumbnail(canvas, session, area);
}

} // namespace stepwell::web
