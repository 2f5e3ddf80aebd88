// The viewer's frame time with four panes, and its memory over an hour. The window is the real one, drawn
// by the same software rasteriser as on a screen; only the final copy to a display is left out.
#include "harness/harness.hpp"
#include "model/load/load.hpp"
#include "viewer/qt/window.hpp"

#include <QApplication>
#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <stdexcept>

namespace stepwell::bench {
namespace {

constexpr int frames_a_second = 60;
constexpr double frame_seconds = 1.0 / frames_a_second;

viewer::Setup four_methods_for_an_hour(std::string_view example) {
    const std::shared_ptr<const model::Model> model = model::load_example(example);
    return {model,
            {{{"method", "semi-implicit-euler,verlet,heun,rk4"},
              {"duration", std::to_string(3700 * model->run.playback)}}}};
}

double resident_megabytes() {
    std::size_t size = 0;
    std::size_t resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return static_cast<double>(resident) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Plays this many frames, of which one a while is painted.
void play(viewer::Window& window, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
        window.player().advance(frame_seconds, [] { return true; });
        if (frame % 1000 == 0) {
            window.frame(0);
            QApplication::processEvents();
        }
    }
    if (!window.player().moving())
        throw std::runtime_error("the run ended early, so there was nothing to measure");
}

void time_frames(viewer::Window& window, const std::string& what) {
    const viewer::Session& session = window.player().session();
    const double from = session.world().time();
    std::vector<double> times(200);
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        window.frame(frame_seconds);
        QApplication::processEvents();
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    const double slow = times[times.size() * 95 / 100];
    // A frame's work is limited, so a heavy model keeps its frames and slows down instead.
    const double pace = (session.world().time() - from) /
                        (static_cast<double>(times.size()) * frame_seconds * session.setup().job.playback);
    report_figure(fmt::format("A frame of {}, {} x {}", what, window.width(), window.height()),
                  fmt::format("{} median, {} at the 95th percentile{}",
                              duration_text(times[times.size() / 2]), duration_text(slow),
                              pace < 0.95 ? fmt::format(", at {:.2f} of its playback", pace) : ""),
                  "16.7 ms", slow <= frame_seconds);
}

void frame_time(std::string_view example, const viewer::Opening& opening) {
    viewer::Window window(four_methods_for_an_hour(example), opening);
    window.show();
    play(window, 20 * frames_a_second); // the trails and plots are full
    time_frames(window, fmt::format("`view {}`, four panes", example));
}

/// As the example is set up, from its second second on.
void crowd_frame_time(std::string_view example, const viewer::Choices& choices, std::string_view size) {
    viewer::Window window({model::load_example(example), choices}, {});
    window.show();
    play(window, frames_a_second);
    time_frames(window, fmt::format("`view {}`, {}", example, size));
}

void memory_over_an_hour() {
    viewer::Window window(four_methods_for_an_hour("spring"), {});
    window.show();
    play(window, 600 * frames_a_second);
    const double early = resident_megabytes();
    play(window, 3000 * frames_a_second);
    const double late = resident_megabytes();
    report_figure("Memory of `view spring`, four panes",
                  fmt::format("{:.1f} MB after 10 minutes, {:.1f} MB after 60", early, late), "within 10%",
                  late <= 1.1 * early);
}

void viewer_row() {
    std::array<std::string, 3> words{"bench_viewer", "-platform", "offscreen"};
    std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    int count = 3;
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
        if (type != QtWarningMsg) // the offscreen platform warns of each window
            fmt::print(stderr, "{}\n", message.toStdString());
    });
    const QApplication application(count, arguments.data());
    viewer::style_application();
    memory_over_an_hour();
    frame_time("spring", {});
    frame_time("orbit", {});
    frame_time("orbit", {.width = 1920, .height = 1080});
    crowd_frame_time("ball-pit", {}, "2,000 balls");
    crowd_frame_time("star-cluster", {{{"set", "N=2000"}}}, "2,000 stars");
    crowd_frame_time("cloth", {{{"set", "N=50"}, {"duration", "60"}}}, "2,500 points and 4,900 rods");
    crowd_frame_time("gray-scott", {{{"set", "N=256"}}}, "256 x 256 cells");
}

const Row row_14{"14", viewer_row};

} // namespace
} // namespace stepwell::bench
