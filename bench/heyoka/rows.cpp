// Rows 8, 9 and 10 against heyoka, at equal measured error, and row 16 against REBOUND.
#include "command.hpp"
#include "harness/solvers.hpp"
#include "harness/steps.hpp"
#include "peer.hpp"

#include <stepwell/ensemble.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numbers>

namespace stepwell::bench {
namespace {

struct Entrant {
    std::string name;
    std::function<Run(double tolerance)> prepare; ///< outside the race
    double target = 0;
};

/// Stepwell has nothing to prepare.
template <std::ranges::range Values>
Entrant ours(std::string name, Values (*solve)(double tolerance), double target) {
    const auto run = [solve](double tolerance) {
        const Values end = solve(tolerance);
        return std::vector<double>(end.begin(), end.end());
    };
    return {std::move(name), [run](double tolerance) { return std::bind_front(run, tolerance); }, target};
}

/// Prints each of `methods` against the quickest of `peers`, all at the loosest tolerance that ends within
/// `error` of `reference`.
void compare(std::string_view work, const std::vector<Entrant>& methods, const std::vector<Entrant>& peers,
             std::span<const double> reference, double error) {
    std::vector<Entrant> entrants = methods;
    entrants.insert(entrants.end(), peers.begin(), peers.end());
    std::vector<Contender> contenders;
    std::vector<std::vector<double>> ends(entrants.size());
    std::vector<double> preparing(entrants.size());
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        const Entrant& entrant = entrants[i];
        const double tolerance = tolerance_for(
            error, [&](double tried) { return largest_difference(entrant.prepare(tried)(), reference); });
        heyoka_forget_code();
        const auto start = std::chrono::steady_clock::now();
        Run run = entrant.prepare(tolerance);
        preparing[i] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        contenders.push_back({entrant.name, [&end = ends[i], run = std::move(run)] { end = run(); }});
    }
    const std::vector<Timing> times = race(contenders);
    for (std::size_t i = 0; i < entrants.size(); ++i)
        require_agreement(entrants[i].name, ends[i], reference, error);
    const auto best =
        std::ranges::min_element(times.begin() + std::ssize(methods), times.end(), {}, &Timing::seconds);
    const Timing peer{
        fmt::format("{}, after {} compiling", best->name, duration_text(preparing[best - times.begin()])),
        best->seconds};
    for (std::size_t i = 0; i < methods.size(); ++i)
        report_ratio(work, times[i], peer, methods[i].target);
}

constexpr double ten_periods = 20 * std::numbers::pi;
const std::vector<Orbit> starts = orbit_starts(4096, 0.7);

auto pull_at(const auto& x, const auto& y) {
    const auto r2 = (x * x) + (y * y);
    return -1 / (r2 * stepwell::sqrt(r2));
}

std::vector<double> orbits_by_dop853(double tolerance) {
    const auto rates = []<class Y>(const auto& /*t*/, const Y& y) {
        const auto pull = pull_at(y[0], y[1]);
        return Y{y[2], y[3], pull * y[0], pull * y[1]};
    };
    std::vector<Orbit> orbits = starts;
    require_success(integrate_all(dop853, rates, Members{orbits},
                                  {.to = ten_periods, .rtol = tolerance, .atol = tolerance}));
    return flat(orbits);
}

std::vector<double> orbits_by_rkn12(double tolerance) {
    const auto gravity = []<class X>(const auto& /*t*/, const X& x) {
        const auto pull = pull_at(x[0], x[1]);
        return X{pull * x[0], pull * x[1]};
    };
    std::vector<std::array<double, 2>> x(starts.size());
    std::vector<std::array<double, 2>> v(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
        x[i] = {starts[i][0], starts[i][1]};
        v[i] = {starts[i][2], starts[i][3]};
    }
    require_success(integrate_all(rkn12, gravity, Members{x, v},
                                  {.to = ten_periods, .rtol = tolerance, .atol = tolerance}));
    std::vector<Orbit> orbits(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i)
        orbits[i] = {x[i][0], x[i][1], v[i][0], v[i][1]};
    return flat(orbits);
}

std::vector<double> orbits_by_kernel(double tolerance) {
    return orbits_by_hand(starts, ten_periods, tolerance);
}

/// The time includes starting the command, but not writing each member's result to a file.
Run sweep_of_orbits(double tolerance) {
    const std::string text = fmt::format("{}", tolerance);
    const std::vector<std::string> sweep{"sweep",
                                         scenario("kepler-to-tolerance"),
                                         "--vary",
                                         "eccentricity=0..0.7:4096",
                                         "--rtol",
                                         text,
                                         "--atol",
                                         text,
                                         "--confirm=false",
                                         "--threads",
                                         "1"};
    return [sweep, orbits = final_orbits(sweep)] {
        run_command(sweep);
        return orbits;
    };
}

void arenstorf_against_heyoka() {
    compare("Arenstorf orbit to an error of 1e-6", {ours("`dop853`", by_dop853<Arenstorf>, 1)},
            {{"heyoka", heyoka_arenstorf}}, Arenstorf::reference, 1e-6);
}

void pleiades_against_heyoka() {
    compare("Pleiades to an error of 1e-10",
            {ours("`rkn12`", pleiades_by_rkn12, 1.5), ours("`dop853`", by_dop853<Pleiades>, 0)},
            {{"heyoka", heyoka_pleiades}}, Pleiades::reference, 1e-10);
}

void orbits_against_heyoka() {
    // heyoka recommends one register's width, but several registers can hide latency.
    std::vector<Entrant> batches;
    for (const std::uint32_t registers : {1, 2, 4}) {
        const std::uint32_t batch = registers * heyoka_simd_size();
        batches.push_back({fmt::format("heyoka in batches of {}", batch), [batch](double tolerance) {
                               return heyoka_orbits(starts, ten_periods, batch, tolerance);
                           }});
    }
    compare("4,096 Kepler orbits, 10 periods, worst error 1e-9",
            {ours("`rkn12`", orbits_by_rkn12, 1),
             ours("`dop853`", orbits_by_dop853, 1),
             {"sweep of a file, method left to it", sweep_of_orbits, 2},
             ours("a hand-written kernel", orbits_by_kernel, 0)},
            batches, flat(starts), 1e-9);
}

void bodies_against_rebound() {
    const Cores limit(1);
    const auto from_file = [](int steps) { return final_value("cluster", 0.001 * steps, "squared_speed"); };
    const auto rebound = [](int steps) {
        const std::string script = STEPWELL_SOURCE_DIR "/bench/heyoka/cluster.py";
        return std::stod(run_program(STEPWELL_PYTHON, {script, std::to_string(steps)}).output);
    };
    const auto times = race_steps({{"run", from_file}, {"REBOUND", rebound}}, 200);
    report_ratio("1,000 softened bodies from a file, leapfrog: a step", times[0], times[1], 2);
}

const Row row_8{"8", arenstorf_against_heyoka};
const Row row_9{"9", pleiades_against_heyoka};
const Row row_10{"10", orbits_against_heyoka};
const Row row_16{"16", bodies_against_rebound};

} // namespace
} // namespace stepwell::bench
