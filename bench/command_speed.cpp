// Scenario files through the whole command, start-up included, beside the same equations compiled for odeint.
#include "command.hpp"
#include "harness/harness.hpp"
#include "peers/kepler.hpp"
#include "peers/projectile.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <future>
#include <numbers>

namespace stepwell::bench {
namespace {

using Arguments = std::vector<std::string>;

const std::array<std::string, 4> orbit_columns{"r.x", "r.y", "r'.x", "r'.y"};

Arguments with(Arguments arguments, const Arguments& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

Contender command(std::string name, const Arguments& arguments) {
    return {std::move(name), [arguments] { run_command(arguments); }};
}

/// Runs a sweep once more, untimed, for its members' rows.
std::string sweep_to_file(const Arguments& sweep) {
    std::string path = scratch_file("members.csv");
    run_command(with(sweep, {"-o", path}));
    return path;
}

void sweep_fixed_steps() {
    constexpr std::size_t members = 65536;
    constexpr int steps = 1000;
    const Arguments sweep{"sweep", scenario("kepler"), "--vary",
                          fmt::format("eccentricity=0..0.7:{}", members)};
    std::vector<Orbit> orbits;
    const auto peer = [&] {
        orbits = orbit_starts(members, 0.7);
        odeint_rk4_orbit_by_orbit(orbits, 0.01, steps);
    };
    std::vector<Orbit> by_hand;
    const auto ceiling = [&] { rk4_by_hand(by_hand = orbit_starts(members, 0.7), 0.01, steps); };
    const auto times = race({command("sweep, 1 thread", with(sweep, {"--threads", "1"})),
                             {"odeint, orbit by orbit", peer},
                             {"a hand-written kernel", ceiling}},
                            double{members} * steps);
    require_agreement("swept orbits", final_orbits(sweep), flat(orbits), 1e-10);
    require_agreement("orbits by hand", flat(by_hand), flat(orbits), 1e-10);
    report_ratio("65,536 Kepler orbits from a scenario file, RK4, a step", times[0], times[1], 0);
    report_ratio("65,536 Kepler orbits from a scenario file, RK4, a step", times[0], times[2], 0.8);

    // What the machine allows: two processes that share nothing, each with half of the members.
    const Arguments half{"sweep",     scenario("kepler"),
                         "--vary",    fmt::format("eccentricity=0..0.7:{}", members / 2),
                         "--threads", "1"};
    const auto halves = [&] {
        auto other = std::async(std::launch::async, run_command, half);
        run_command(half);
        other.get();
    };
    const auto shared = race({command("sweep, 2 threads", with(sweep, {"--threads", "2"})),
                              command("sweep, 1 thread", with(sweep, {"--threads", "1"})),
                              {"two processes with half each", halves}},
                             double{members} * steps, 10);
    report_ratio("The same on two threads", shared[0], shared[1], 1.8);
    report_ratio("The same on two threads", shared[0], shared[2], 0);
}

void run_one_orbit() {
    constexpr int steps = 10'000'000;
    const Arguments run{"run", scenario("kepler"), "--step", "0.0001", "--duration", "1000", "--json"};
    std::string output;
    Orbit orbit{};
    const auto peer = [&] {
        orbit = orbit_start(0.3);
        odeint_rk4_orbit_by_orbit({&orbit, 1}, 0.0001, steps);
    };
    Orbit by_hand{};
    const auto ceiling = [&] { rk4_by_hand(by_hand = orbit_start(0.3), 0.0001, steps); };
    const auto times = race({{"run", [&] { output = run_command(run).output; }},
                             {"odeint", peer},
                             {"a hand-written kernel", ceiling}},
                            steps, 10);
    const nlohmann::json result = nlohmann::json::parse(output);
    Orbit ours{};
    for (std::size_t k = 0; k < ours.size(); ++k)
        ours[k] = result.at("final").at(orbit_columns[k]);
    require_agreement("one orbit", ours, orbit, 1e-7);
    report_ratio("One Kepler orbit from a scenario file, RK4, a step", times[0], times[1], 0.9);
    require_agreement("one orbit by hand", ours, by_hand, 1e-7);
    report_ratio("One Kepler orbit from a scenario file, RK4, a step", times[0], times[2], 0);
}

void sweep_to_a_tolerance() {
    constexpr std::size_t members = 4096;
    constexpr double wanted = 1e-9;
    constexpr double ten_periods = 20 * std::numbers::pi;
    const auto sweep = [](std::size_t count, double tolerance) {
        const std::string text = fmt::format("{}", tolerance);
        return with({"sweep", scenario("kepler"), "--vary", fmt::format("eccentricity=0..0.7:{}", count)},
                    {"--method", "dop853", "--duration", "20*pi", "--rtol", text, "--atol", text,
                     "--confirm=false", "--threads", "1"});
    };
    const auto peer = [&](std::size_t count, double tolerance) {
        std::vector<Orbit> orbits = orbit_starts(count, 0.7);
        odeint_fehlberg78_orbits(orbits, ten_periods, tolerance);
        return flat(orbits);
    };
    // Whole periods bring each orbit back to its start. A sample of the orbits sets the tolerances.
    const std::vector<double> sample = flat(orbit_starts(64, 0.7));
    const double ours = tolerance_for(wanted, [&](double tolerance) {
        return largest_difference(final_orbits(sweep(64, tolerance)), sample);
    });
    const double theirs = tolerance_for(
        wanted, [&](double tolerance) { return largest_difference(peer(64, tolerance), sample); });

    std::vector<double> peer_orbits;
    const auto times = race({command("sweep, dop853", sweep(members, ours)),
                             {"odeint fehlberg78", [&] { peer_orbits = peer(members, theirs); }}});
    const std::vector<double> exact = flat(orbit_starts(members, 0.7));
    require_agreement("swept orbits", final_orbits(sweep(members, ours)), exact, wanted);
    require_agreement("odeint's orbits", peer_orbits, exact, wanted);
    report_ratio("4,096 Kepler orbits to 1e-9 from a scenario file", times[0], times[1], 3);
}

using Ranges = std::function<void(std::span<const double> angles, std::span<double> ranges)>;

Ranges one_by_one(const auto& landing) {
    return [=](std::span<const double> angles, std::span<double> ranges) {
        std::ranges::transform(angles, ranges.begin(), [&](double angle) { return landing(angle).range; });
    };
}

/// The target is for the first peer.
void race_to_landing(const std::string& method, const Arguments& options, double target,
                     const std::vector<std::pair<std::string, Ranges>>& peers) {
    constexpr std::size_t members = 100'000;
    const Arguments sweep =
        with({"sweep", scenario("shell"), "--vary", fmt::format("angle=0.3..1.3:{}", members), "--threads",
              "1", "--method", method},
             options);
    std::vector<double> angles(members);
    for (std::size_t i = 0; i < members; ++i)
        angles[i] = 0.3 + (static_cast<double>(i) / (members - 1));
    std::vector ranges(peers.size(), angles);
    std::vector contenders{command("sweep", sweep)};
    for (std::size_t i = 0; i < peers.size(); ++i)
        contenders.push_back({peers[i].first, [&, i] { peers[i].second(angles, ranges[i]); }});
    const auto times = race(contenders);
    const std::vector<double> ours = csv_column(sweep_to_file(sweep), "landing.r.x");
    for (std::size_t i = 0; i < peers.size(); ++i) {
        require_agreement("ranges", ours, ranges[i], 1e-5);
        report_ratio("100,000 projectiles with drag to their landing, " + method, times[0], times[1 + i],
                     i == 0 ? target : 0);
    }
}

void sweep_to_an_event() {
    const auto by_dopri5 = [](double angle) { return odeint_dopri5_landing(angle, 1e-8, 1e-10); };
    const auto by_hand = [](auto angles, auto ranges) { ranges_by_hand(angles, 1e-8, 1e-10, ranges); };
    race_to_landing("dopri5", {"--confirm=false"}, 5,
                    {{"odeint and bisection", one_by_one(by_dopri5)}, {"a hand-written kernel", by_hand}});
    // No target: RK4 has no dense output, so following the trigger within a step costs three shorter steps.
    const auto by_rk4 = [](double angle) { return odeint_rk4_landing(angle, 0.02); };
    race_to_landing("rk4", {"--step", "0.02"}, 0, {{"odeint and bisection", one_by_one(by_rk4)}});
}

const Row row_5{"5", sweep_fixed_steps};
const Row row_6{"6", run_one_orbit};
const Row row_10{"10", sweep_to_a_tolerance};
const Row row_12{"12", sweep_to_an_event};

} // namespace
} // namespace stepwell::bench
