// The command's start-up time, its memory in long runs, and how it grows with the model.
#include "../tests/command/beyond_limits.hpp"
#include "command.hpp"
#include "harness/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace stepwell::bench {
namespace {

void report_start_up() {
    const double seconds = race({{"run", [] { run_command({"run", "spring"}); }}}, 1, 0.5).front().seconds;
    report_figure("`stepwell run spring`", duration_text(seconds), "under 50 ms", seconds < 0.05);
}

void report_memory(std::string_view work, const std::vector<std::string>& arguments) {
    const double megabytes = run_command(arguments).peak_megabytes;
    report_figure(work, fmt::format("{:.0f} MB", megabytes), "under 100 MB", megabytes < 100);
}

void report_long_runs() {
    const auto long_run = [](std::vector<std::string> output) {
        output.insert(output.begin(), {"run", scenario("kepler"), "--method", "semi-implicit-euler", "--step",
                                       "0.0001", "--duration", "10000"});
        return output;
    };
    report_memory("Memory, 10^8 steps to a CSV stream", long_run({"-o", "-", "--columns", "step,r.x"}));
#if STEPWELL_QT
    report_memory("Memory, 10^8 steps to a plot", long_run({"--plot", scratch_file("long.png")}));
#endif
    for (const int power : {4, 7}) {
        report_memory(fmt::format("Memory, a sweep of 10^{} members", power),
                      {"sweep", scenario("kepler"), "--duration", "0.1", "--vary",
                       "eccentricity=0..0.7:1" + std::string(power, '0')});
    }
}

/// Masses on springs between two walls, 1,000 RK4 steps.
std::string chain_scenario(int masses) {
    std::string text = "[run]\nmethod = \"rk4\"\nstep = 0.01\nduration = 10\n";
    const auto name = [&](int i) { return i < 0 || i == masses ? std::string("0") : fmt::format("x{}", i); };
    for (int i = 0; i < masses; ++i) {
        text += fmt::format("[state.{0}]\nstart = {1}\nacceleration = \"{2} - 2*{0} + {3}\"\n", name(i),
                            i % 7, name(i - 1), name(i + 1));
    }
    return text;
}

/// One rate of many distinct terms, 1,000 RK4 steps.
std::string sum_scenario(int terms) {
    std::string text =
        "[run]\nmethod = \"rk4\"\nstep = 0.001\nduration = 1\n[state.y]\nstart = 1\nrate = \"0";
    for (int i = 1; i <= terms; ++i)
        text += fmt::format(" - y/{}", terms + i);
    return text + "\"\n";
}

/// A lag that follows a held value, which each event sets at its own time.
std::string events_scenario(int events) {
    std::string text =
        "run.duration = 10\n[state.x]\nstart = 1\nrate = \"k - x\"\n[state.k]\nstart = 0\nheld = true\n";
    for (int i = 0; i < events; ++i)
        text += fmt::format("[[event]]\nat = {}\nset = \"k = {} + x/2\"\n", 10 * (i + 0.5) / events, i % 7);
    return text;
}

/// Cells that charge at their own rates, each with an event for when it is full.
std::string cells_scenario(int count, std::string_view assignment) {
    return fmt::format(
        "run.duration = 1\n[state.v]\nfor = 'i in 1..{0}'\nstart = 0\nrate = '2 + 2*i/{0} - v[i]'\n"
        "[state.full_at]\nfor = 'i in 1..{0}'\nstart = 0\nheld = true\n"
        "[[event]]\nfor = 'i in 1..{0}'\nrises = 'v[i] - 1'\nset = '{1}'\nlog = false\n",
        count, assignment);
}

/// Proportion is a factor of 10; twice that allows for the larger model leaving the processor's caches.
void report_growth(std::string_view work, std::string (*text)(int), int size, int most_times = 20) {
    const auto measure = [&](int count) {
        const std::string path = scratch_file("large.toml");
        std::ofstream(path) << text(count);
        CommandRun run;
        const auto times = race({{"run", [&] { run = run_command({"run", path}); }}}, 1, 0.5);
        run.seconds = times.front().seconds;
        return run;
    };
    const CommandRun small = measure(size);
    const CommandRun large = measure(10 * size);
    report_figure(work,
                  fmt::format("{} and {}; {:.0f} and {:.0f} MB", duration_text(small.seconds),
                              duration_text(large.seconds), small.peak_megabytes, large.peak_megabytes),
                  fmt::format("ten times the size: under {} times either", most_times),
                  large.seconds < most_times * small.seconds &&
                      large.peak_megabytes < most_times * small.peak_megabytes);
}

void report_refusals() {
    double slowest = 0;
    for (const test::BeyondLimit& input : test::beyond_limits()) {
        std::ofstream(scratch_file("big.toml")) << input.scenario;
        const std::string line =
            fmt::format("cd '{}'; {}; {}; '{}' {} 2>/dev/null; test $? = 2", scratch_file(""), input.prepare,
                        test::memory_cap, STEPWELL_COMMAND_PATH, input.arguments);
        const auto refuse = [&] {
            if (std::system(line.c_str()) != 0)
                throw std::runtime_error("not refused: " + input.cause);
        };
        slowest = std::max(slowest, race({{"refusal", refuse}}, 1, 0).front().seconds);
    }
    report_figure("The slowest refusal of an input beyond a limit, under a 1 GiB cap", duration_text(slowest),
                  "under 1 s", slowest < 1);
}

void start_up_and_memory() {
    report_start_up();
    report_long_runs();
    report_growth("Chains of 1,000 and 10,000 masses", chain_scenario, 1000);
    report_growth("Sums of 5,000 and 50,000 terms", sum_scenario, 5000);
    report_refusals();
}

void many_events() {
    report_growth("1,000 and 10,000 timed events with `set`", events_scenario, 1000, 15);
    report_growth(
        "1,000 and 10,000 crossings that each note their time",
        [](int cells) { return cells_scenario(cells, "full_at[i] = t"); }, 1000, 15);
    // Each begins a step of all the cells, so this is a hundred times the work.
    report_growth(
        "300 and 3,000 crossings that each reset one of as many cells",
        [](int cells) { return cells_scenario(cells, "v[i] = -9"); }, 300, 150);
}

const Row row_13{"13", start_up_and_memory};
const Row row_22{"22", many_events};

} // namespace
} // namespace stepwell::bench
