// The one function that the page's workers call: see web/src/worker/main.ts.
#include "draw/paint/paint_figure.hpp"
#include "draw/render.hpp"
#include "model/file_text.hpp"
#include "model/load/load.hpp"
#include "report/json.hpp"
#include "web/jobs.hpp"
#include "web/stage.hpp"
#include "web/surface.hpp"

#include <emscripten/bind.h>

#include <map>

namespace stepwell::web {
namespace {

std::unique_ptr<Stage> stage;

/// Returns what it shows in words, if the page has none for it.
std::string paint(draw::Canvas& canvas, const val& picture, const draw::Rect& area) {
    const std::string kind = text_in(picture, "kind");
    if (kind == "figure")
        draw::paint_figure(canvas, job_figure(index_in(picture, "index")), area);
    else if (kind == "example")
        paint_example(canvas, text_in(picture, "name"), area);
    else
        return stage->paint(canvas, picture, area);
    return "";
}

val paint_surface(const val& given) {
    Surface surface(given["surface"]);
    return val(paint(surface, given["picture"], surface.area()));
}

val paint_svg(const val& given) {
    const draw::Rect area{0, 0, number_in(given, "width"), number_in(given, "height")};
    return val(draw::render(given["width"].as<int>(), given["height"].as<int>(), draw::Format::svg,
                            [&](draw::Canvas& canvas) { paint(canvas, given["picture"], area); }));
}

val open_stage(const val& scenario) {
    stage = std::make_unique<Stage>(scenario);
    return val::undefined();
}

val act(const val& action) {
    stage->act(action);
    return val::undefined();
}

/// {value}, or {error}. With {exhausted} the memory ran out, and the worker should be replaced.
val call(const std::string& name, const val& given) {
    static const std::map<std::string, val (*)(const val&)> calls{
        {"schema", [](const val&) { return val(model::json_schema()); }},
        {"examples", [](const val&) { return val(report::examples_json()); }},
        {"example", [](const val& word) { return to_js(model::find_example(word.as<std::string>()).text); }},
        {"decode", [](const val& bytes) { return val(model::decode(bytes.as<std::string>())); }},
        {"open", open_stage},
        {"act", act},
        {"advance", [](const val& seconds) { return val(stage->advance(seconds.as<double>())); }},
        {"lesson", [](const val&) { return stage->lesson(); }},
        {"status", [](const val&) { return stage->status(); }},
        {"paint", paint_surface},
        {"svg", paint_svg},
        {"job", [](const val& both) { return do_job(both["job"], both["progress"]); }},
    };
    try {
        return object({{"value", calls.at(name)(given)}});
    } catch (const std::exception& error) {
        // The player keeps only the words of what it catches.
        return object({{"error", error.what()},
                       {"exhausted", error.what() == std::string_view(std::bad_alloc().what())}});
    }
}

std::string spell_command(std::string_view name) {
    if (name == "methods")
        return "the list of methods";
    return has_job(name) ? fmt::format("the {} tab", name) : fmt::format("stepwell {}", name);
}

std::string spell(std::string_view name, std::string_view value) {
    if (name == "command")
        return spell_command(value);
    if (name == "json" || name == "output")
        return name == "json" ? "the JSON download" : "the CSV download";
    return value.empty() ? std::string(name) : fmt::format("{} = {}", name, value);
}

} // namespace

EMSCRIPTEN_BINDINGS(stepwell) {
    model::spell_with(spell);
    emscripten::function("call", &call);
}

} // namespace stepwell::web
