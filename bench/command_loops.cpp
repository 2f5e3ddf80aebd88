// Scenarios with indexed states, beside the same loops written by hand.
#include "command.hpp"
#include "harness/steps.hpp"
#include "peers/loops.hpp"

#include <fmt/format.h>

namespace stepwell::bench {
namespace {

Stepping on_cores(int cores, const std::string& name, double step) {
    return {cores == 1 ? "run" : fmt::format("run, {} threads", cores), [=](int steps) {
                const Cores limit(cores);
                return final_value(name, step * steps, "squared_speed");
            }};
}

void softened_bodies() {
    const auto times = race_steps({on_cores(1, "cluster", 0.001),
                                   {"a hand-written kernel", cluster_by_hand},
                                   on_cores(2, "cluster", 0.001)},
                                  100);
    report_ratio("1,000 softened bodies from a file, leapfrog: a step", times[0], times[1], 0);
    report_ratio("The same on two threads", times[2], times[0], 1.8);
}

void wave_on_a_grid() {
    const auto times = race_steps({on_cores(1, "wave", 0.5),
                                   {"plain loops", wave_by_plain_loops},
                                   {"the same, compensated", wave_by_hand}},
                                  500);
    report_ratio("A wave on a 1,000 x 1,000 grid from a file, leapfrog: a step", times[0], times[1], 0.8);
    report_ratio("A wave on a 1,000 x 1,000 grid from a file, leapfrog: a step", times[0], times[2], 0);
    CommandRun run;
    const auto one_step = [&] { run = run_command({"run", scenario("wave"), "--duration", "0.5"}); };
    const double seconds = race({{"run", one_step}}, 1, 1).front().seconds;
    report_figure("That wave, loaded and run for one step",
                  fmt::format("{}; {:.0f} MB", duration_text(seconds), run.peak_megabytes),
                  "under 0.3 s and 200 MB", seconds < 0.3 && run.peak_megabytes < 200);
}

const Row row_16{"16", softened_bodies};
const Row row_18{"18", wave_on_a_grid};

} // namespace
} // namespace stepwell::bench
