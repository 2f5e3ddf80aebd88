// stepwell view: the live viewer, or one picture of it.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "draw/plot_choice.hpp"
#include "draw/render.hpp"
#include "model/error.hpp"
#include "model/load/values.hpp"
#include "platform/files.hpp"
#include "report/format.hpp"
#include "report/output_checks.hpp"
#include "report/text.hpp"
#include "viewer/core/paint/panes.hpp"
#include "viewer/core/readout.hpp"
#include "viewer/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::cli {
namespace {

void read_size(viewer::Opening& opening, const std::string& text) {
    const std::size_t cross = text.find_first_of("xX");
    if (cross == std::string::npos) {
        throw model::InputError(fmt::format("--size is WIDTHxHEIGHT in pixels, such as 1920x1080, not {}",
                                            model::in_quotes(text)));
    }
    const auto side = [](const std::string& digits) {
        return static_cast<int>(std::min<std::uint64_t>(api::parse_count(digits, "--size"), 1'000'000'000));
    };
    opening.width = side(text.substr(0, cross));
    opening.height = side(text.substr(cross + 1));
    draw::check_size(opening.width, opening.height);
}

/// A time past the file's duration lengthens the run; one outside a typed duration is refused.
viewer::Setup with_room_for(double at, const viewer::Setup& setup) {
    const api::Job& job = setup.job;
    const double start = job.settings.start;
    const double duration = job.settings.duration;
    const double elapsed = at - start;
    const bool too_late = std::abs(elapsed) > std::abs(duration) * (1 + 1e-12);
    if (elapsed * duration < 0 || (too_late && job.choices.has("duration"))) {
        throw model::InputError(fmt::format("--at {} is outside the run, which goes from {} to {}",
                                            report::number(at), report::number(start),
                                            report::number(start + duration)));
    }
    return too_late ? setup.with(job.choices.under({{{"duration", model::format_number(elapsed)}}})) : setup;
}

int write_snapshot(viewer::Setup setup, const viewer::Opening& opening, const std::string& path,
                   const api::Host& host) {
    const draw::Format format = draw::format_of(path);
    report::check_output(path, setup.model());
    viewer::Session session(std::move(setup));
    const viewer::World& world = session.world();
    const double at = opening.at.value_or(world.time_of(world.last_tick()));
    unsigned calls = 0;
    const auto patience = [&] {
        return ++calls % 64 != 0 || host.go_on("running", world.age_of(world.time()) / world.age_of(at));
    };
    if (!session.finish_at(at, patience))
        throw api::Cancelled{};
    const api::Job& job = session.setup().job;
    const viewer::Look look{.overlay = opening.overlay, .error_group = draw::leading_group(*job.model)};
    platform::write_file(path, draw::render(opening.width, opening.height, format, [&](draw::Canvas& canvas) {
                             viewer::paint_titled_panes(canvas, session, look,
                                                        {0, 0, 1.0 * opening.width, 1.0 * opening.height});
                         }));
    std::string summary = report::heading(job) + "\n";
    for (const viewer::MethodRun& run : world.runs())
        summary += viewer::text_of(viewer::readout_of(session, run, look.error_group)) + "\n";
    print(summary);
    for (const std::string& remark : world.reference_of(world.runs().front()).notes())
        note(remark);
    return exit_done;
}

int view_scenario(const Arguments& arguments) {
    api::Request request = arguments.request();
    request.choices = arguments.without({"snapshot", "at", "overlay", "size"});
    const api::Host host = console_host();
    viewer::Setup setup(api::resolve(request, api::Takes::all, host));
    const std::optional<std::string> picture = arguments.value("snapshot");
    viewer::Opening opening{.height = picture ? 720 : 800, .overlay = arguments.has("overlay")};
    if (const std::optional<std::string> size = arguments.value("size"))
        read_size(opening, *size);
    if (const std::optional<std::string> at = arguments.value("at")) {
        opening.at = model::parse_time(setup.model(), *at, "--at", setup.job.overrides);
        setup = with_room_for(*opening.at, setup);
    }
    setup.job.require_a_start(setup.job.runs());
    if (picture)
        return write_snapshot(std::move(setup), opening, *picture, host);
#if STEPWELL_QT
    return viewer::run_window(std::move(setup), opening);
#else
    throw model::InputError(
        "this stepwell was built without Qt, so it has no window. Add --snapshot FILE.svg, or "
        "install Qt 6 (Debian: qt6-base-dev) and build it again");
#endif
}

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
