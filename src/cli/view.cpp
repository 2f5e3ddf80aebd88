// stepwell view: the live viewer, or one picture of it.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "draw/render.hpp"
#include "model/error.hpp"

#if STEPWELL_QT
#include "draw/plot_choice.hpp"
#include "model/load/values.hpp"
#include "report/format.hpp"
#include "report/output.hpp"
#include "viewer/core/readout.hpp"
#include "viewer/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#endif

namespace stepwell::cli {
namespace {

#if STEPWELL_QT

/// Only what was typed, so that the rest follows the file when it is edited.
viewer::Choices typed_choices(const Arguments& arguments, const Job& job) {
    const engine::Settings& settings = job.settings;
    const auto typed = [&arguments](std::string_view option, auto value) {
        return arguments.has(option) ? std::optional(value) : std::nullopt;
    };
    viewer::Choices choices{
        .methods = typed("method", job.methods).value_or(std::vector<const MethodInfo*>()),
        .steps = typed("step", job.steps).value_or(std::vector<double>()),
        .duration = typed("duration", settings.duration),
        .start = typed("start", settings.start),
        .playback = typed("playback", job.playback.value_or(1)),
        .single_precision = typed("precision", settings.precision == engine::Precision::float32),
        .rtol = typed("rtol", settings.rtol),
        .first_step = typed("first-step", settings.first_step),
        .largest_step = typed("largest-step", settings.largest_step),
        .atol = arguments.value("atol").value_or(""),
        .fixed = typed("fixed", settings.fixed),
        .max_steps = settings.max_steps};
    for (const auto& [scalar, value] : job.overrides) {
        choices.parameters[job.model->parameter_scalars[scalar].name] = value;
    }
    if (choices.playback) {
        viewer::check_playback(*choices.playback, "--playback");
    }
    return choices;
}

void read_size(viewer::Opening& opening, const std::string& text) {
    const std::size_t cross = text.find_first_of("xX");
    if (cross == std::string::npos) {
        throw model::InputError(fmt::format("--size is WIDTHxHEIGHT in pixels, such as 1920x1080, not {}",
                                            model::in_quotes(text)));
    }
    const auto side = [](const std::string& digits) {
        return static_cast<int>(std::min<std::uint64_t>(parse_count(digits, "--size"), 1'000'000'000));
    };
    opening.width = side(text.substr(0, cross));
    opening.height = side(text.substr(cross + 1));
    draw::check_size(opening.width, opening.height);
}

/// A time past the file's duration lengthens the run; one outside a typed duration is refused.
void make_room_for(double at, const Job& job, viewer::Choices& choices) {
    const double start = job.settings.start;
    const double duration = job.settings.duration;
    const double elapsed = at - start;
    const bool too_late = std::abs(elapsed) > std::abs(duration) * (1 + 1e-12);
    if (elapsed * duration < 0 || (too_late && choices.duration)) {
        throw model::InputError(fmt::format("--at {} is outside the run, which goes from {} to {}",
                                            report::number(at), report::number(start),
                                            report::number(start + duration)));
    }
    if (too_late) {
        choices.duration = elapsed;
    }
}

void require_a_lane_that_runs(const viewer::Setup& setup) {
    std::optional<std::string> reason;
    for (const engine::Settings& lane : setup.lanes()) {
        reason = engine::refusal(*setup.problem.compiled, lane, setup.problem.overrides);
        if (!reason) {
            return;
        }
    }
    throw model::InputError(*reason);
}

int write_snapshot(const Job& job, viewer::Setup setup, const viewer::Opening& opening,
                   const std::string& path) {
    const draw::Format format = draw::format_of(path);
    report::check_output(path, job.inputs);
    viewer::Session session(std::move(setup));
    const viewer::World& world = session.world();
    const double at = opening.at.value_or(world.time_of(world.last_tick()));
    {
        Progress progress("running");
        unsigned calls = 0;
        const auto patience = [&] {
            return ++calls % 64 != 0 || progress.update(world.age_of(world.time()) / world.age_of(at));
        };
        if (!session.finish_at(at, patience)) {
            throw Interrupted{};
        }
    }
    report::write_file(path, viewer::snapshot(session, opening, format));
    std::string summary = heading(job) + "\n";
    for (const viewer::Lane& lane : world.lanes()) {
        summary += viewer::text_of(viewer::readout_of(session, lane, draw::leading_group(*job.model))) + "\n";
    }
    print(summary);
    for (const std::string& remark : world.reference_of(world.lanes().front()).notes()) {
        note(remark);
    }
    return exit_done;
}

int view_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::all);
    viewer::Choices choices = typed_choices(arguments, job);
    const std::optional<std::string> picture = arguments.value("snapshot");
    viewer::Opening opening{.height = picture ? 720 : 800, .overlay = arguments.has("overlay")};
    if (const std::optional<std::string> size = arguments.value("size")) {
        read_size(opening, *size);
    }
    if (const std::optional<std::string> at = arguments.value("at")) {
        opening.at = model::parse_time(*job.model, *at, "--at", job.overrides);
        make_room_for(*opening.at, job, choices);
    }
    viewer::Setup setup(job.model, std::move(choices));
    require_a_lane_that_runs(setup);
    return picture ? write_snapshot(job, std::move(setup), opening, *picture)
                   : viewer::run_window(std::move(setup), opening);
}

#else

int view_scenario(const Arguments& /*arguments*/) {
    draw::require_available();
    return exit_bad_input;
}

#endif

} // namespace

Command view_command() {
    return {
        .name = "view",
        .summary = "watch the methods drift from the truth, live and side by side",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"settings", "playback"},
            {{.name = "snapshot",
              .value = "FILE",
              .help = "draw the panes to a PNG or SVG file instead, with no display"},
             {.name = "at",
              .value = "TIME",
              .help = "the simulated time of the snapshot (default: the end), or at which to open paused"},
             {.name = "overlay", .help = "all methods in one pane"},
             {.name = "size", .value = "WxH", .help = "of the window or the snapshot, in pixels"}}),
        .examples = {{"stepwell view spring --snapshot spring.png --at 5",
                      "the panes after five seconds; without --snapshot, a window"},
                     {"stepwell view orbit --overlay --snapshot orbit.svg", "three methods in one pane"}},
        .action = view_scenario};
}

} // namespace stepwell::cli
