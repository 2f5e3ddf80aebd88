#include "harness/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
#include <stdexcept>

namespace stepwell::bench {

namespace {

struct Registered {
    std::string_view name;
    void (*run)();
};

std::vector<Registered>& registered_rows() {
    static std::vector<Registered> rows;
    return rows;
}

std::string_view current_row;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string timing_text(const Timing& timing) {
    return (timing.name.empty() ? "" : timing.name + ": ") + duration_text(timing.seconds);
}

std::string verdict(std::string_view target, bool met) {
    return met ? std::string(target) : fmt::format("{}, **missed**", target);
}

bool run_row(const Registered& row) {
    current_row = row.name;
    try {
        row.run();
    } catch (const std::exception& error) {
        fmt::print(stderr, "row {} failed: {}\n", row.name, error.what());
        return false;
    }
    return std::fflush(stdout) == 0;
}

} // namespace

Row::Row(std::string_view name, void (*run)()) {
    registered_rows().push_back({name, run});
}

std::vector<Timing> race(const std::vector<Contender>& contenders, double units, double budget) {
    std::vector<Timing> best;
    best.reserve(contenders.size());
    for (const Contender& contender : contenders)
        best.push_back({contender.name, std::numeric_limits<double>::infinity()});
    const auto race_start = std::chrono::steady_clock::now();
    for (int round = 0; round < 3 || seconds_since(race_start) < budget; ++round) {
        for (std::size_t i = 0; i < contenders.size(); ++i) {
            const auto start = std::chrono::steady_clock::now();
            contenders[i].run();
            best[i].seconds = std::min(best[i].seconds, seconds_since(start) / units);
        }
    }
    return best;
}

double largest_difference(std::span<const double> a, std::span<const double> b) {
    if (a.size() != b.size() || a.empty())
        return std::nan("");
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double difference = std::abs(a[i] - b[i]);
        if (std::isnan(difference))
            return difference;
        largest = std::max(largest, difference);
    }
    return largest;
}

void require_agreement(std::string_view what, std::span<const double> a, std::span<const double> b,
                       double tolerance) {
    const double difference = largest_difference(a, b);
    if (!(difference <= tolerance)) {
        throw std::runtime_error(
            fmt::format("{}: the results differ by {:.3g}, more than {:.3g}", what, difference, tolerance));
    }
}

double tolerance_for(double wanted, const std::function<double(double tolerance)>& error_at) {
    constexpr int rungs_a_decade = 8;
    constexpr int rungs_needed = 4;
    const auto tolerance = [](int rung) {
        return std::pow(10.0, -static_cast<double>(rung) / rungs_a_decade);
    };
    int good = 0;
    for (int rung = 3 * rungs_a_decade; rung <= 16 * rungs_a_decade; ++rung) {
        const double error = error_at(tolerance(rung));
        good = error <= wanted ? good + 1 : 0;
        if (good == rungs_needed)
            return tolerance(rung - rungs_needed + 1);
        if (error > 1000 * wanted)
            rung += rungs_a_decade - 1; // far off: go down a decade
    }
    throw std::runtime_error(fmt::format("no tolerance gives an error of {:.3g}", wanted));
}

std::string duration_text(double seconds) {
    const auto text = [](double value, std::string_view unit) {
        return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : static_cast<int>(value < 99.95), unit);
    };
    if (seconds < 1e-6)
        return text(seconds * 1e9, "ns");
    if (seconds < 1e-3)
        return text(seconds * 1e6, "µs");
    return seconds < 1 ? text(seconds * 1e3, "ms") : text(seconds, "s");
}

void report_ratio(std::string_view work, const Timing& ours, const Timing& peer, double target) {
    const double ratio = peer.seconds / ours.seconds;
    fmt::print("| {} | {} | {} | {} | {:.{}f}x | {} |\n", current_row, work, timing_text(ours),
               timing_text(peer), ratio, ratio < 10 ? 2 : 1,
               target > 0 ? verdict(fmt::format("{}x", target), ratio >= target) : "");
}

void report_figure(std::string_view work, std::string_view figure, std::string_view target, bool met) {
    fmt::print("| {} | {} | {} | | | {} |\n", current_row, work, figure, verdict(target, met));
}

} // namespace stepwell::bench

/// PROGRAM [--list | ROW...]. Rows that another program holds are passed over.
int main(int argc, char** argv) {
    const std::vector<std::string_view> asked(argv + 1, argv + argc);
    const auto is_asked = [&](std::string_view name) {
        return std::ranges::find(asked, name) != asked.end();
    };
    bool ok = true;
    for (const auto& row : stepwell::bench::registered_rows())
        if (is_asked("--list"))
            fmt::print("{}\n", row.name);
        else if (asked.empty() || is_asked(row.name))
            ok = stepwell::bench::run_row(row) && ok;
    return ok ? 0 : 1;
}
