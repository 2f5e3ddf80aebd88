// Times contenders side by side and prints the lines of the table in docs/benchmarks.md.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::bench {

/// Registers a row: `const Row row_5{"5", sweep_from_a_file};` at namespace scope. The harness's `main` runs
/// the rows named on the command line, or all. A row that throws fails the program.
struct Row {
    Row(std::string_view name, void (*run)());
};

struct Contender {
    std::string name;
    std::function<void()> run; ///< does the whole work afresh each time
};

struct Timing {
    std::string name;
    double seconds = 0; ///< for one unit of work
};

/// Runs the contenders in turn, for about `budget` seconds and at least three rounds. Gives each one's best
/// time, divided by `units` (the steps in a run, say).
std::vector<Timing> race(const std::vector<Contender>& contenders, double units = 1, double budget = 5);

/// The largest difference between matching values; NaN if any is NaN or the sizes differ.
double largest_difference(std::span<const double> a, std::span<const double> b);

/// Throws unless the two results agree within `tolerance`: a wrong answer has no speed.
void require_agreement(std::string_view what, std::span<const double> a, std::span<const double> b,
                       double tolerance);

/// Throws with the message of an outcome that failed.
void require_success(const auto& outcome) {
    if (!outcome)
        throw std::runtime_error(outcome.message());
}

/// The loosest tolerance, on a ladder of eight a decade from 1e-3 to 1e-16, at which `error_at` and its next
/// three rungs are all within `wanted`, so that a lucky tolerance doesn't count. Throws if there is none.
double tolerance_for(double wanted, const std::function<double(double tolerance)>& error_at);

/// Prints a line with how many times quicker `ours` is than `peer`. A target of 0 means none.
void report_ratio(std::string_view work, const Timing& ours, const Timing& peer, double target);

/// Prints a line for a figure with no peer, such as memory.
void report_figure(std::string_view work, std::string_view figure, std::string_view target, bool met);

/// Three digits and a unit: "42.1 ns".
std::string duration_text(double seconds);

/// Stops the compiler from dropping the work that made `value`, or from assuming what it holds.
template <class T>
void keep(T& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

} // namespace stepwell::bench
