// Row 17: a large stiff model from a file, against the peers that bench/heat/install provides.
#include "command.hpp"
#include "harness/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numbers>

namespace stepwell::bench {
namespace {

constexpr int cells = 100'000;
constexpr double wanted_error = 1e-8;
const std::string peers_folder = STEPWELL_SOURCE_DIR "/build/heat";

/// A peer times itself, so its start-up is left out.
Timing time_peer(const std::string& name, const std::string& command) {
    const auto run = [&](double tolerance) {
        const std::string path = scratch_file("peer.txt");
        std::pair<double, double> seconds_and_error;
        if (std::system(fmt::format("{} {} > '{}'", command, tolerance, path).c_str()) != 0 ||
            !(std::ifstream(path) >> seconds_and_error.first >> seconds_and_error.second)) {
            throw std::runtime_error(name + " failed");
        }
        return seconds_and_error;
    };
    const double tolerance = tolerance_for(wanted_error, [&](double tried) { return run(tried).second; });
    return {name, std::min({run(tolerance).first, run(tolerance).first, run(tolerance).first})};
}

std::vector<std::string> heat_run(const std::string& method, double rtol) {
    std::vector<std::string> words{"run", scenario("heat"), "--rtol", fmt::format("{}", rtol),
                                   "--confirm=false"};
    if (!method.empty())
        words.insert(words.end(), {"--method", method});
    return words;
}

double heat_error(const std::string& method, double rtol) {
    const std::string path = scratch_file("heat.csv");
    std::vector<std::string> words = heat_run(method, rtol);
    words.insert(words.end(), {"--every", "0.1", "--columns", "u", "-o", path});
    run_command(words);
    std::ifstream file(path);
    std::string skipped;
    std::getline(std::getline(file, skipped), skipped); // the header and the start
    const double angle = std::numbers::pi / (cells + 1);
    const double left = std::exp(-0.4 * std::pow((cells + 1) * std::sin(angle / 2), 2));
    std::vector<double> found;
    std::vector<double> exact;
    for (std::string cell; std::getline(file, cell, ',');)
        found.push_back(std::stod(cell));
    for (int i = 1; i <= cells; ++i)
        exact.push_back(left * std::sin(angle * i));
    return largest_difference(found, exact);
}

void heat_from_a_file() {
    if (!std::filesystem::exists(peers_folder + "/cvode"))
        return; // scripts/bench says why
    const Cores one(1);
    const Timing cvode = time_peer("CVODE", fmt::format("'{}/cvode'", peers_folder));
    const Timing lsoda =
        time_peer("SciPy's LSODA", fmt::format("'{}/environment/bin/python' '{}/bench/heat/lsoda.py'",
                                               peers_folder, STEPWELL_SOURCE_DIR));
    const auto [quicker, slower] = std::ranges::minmax(cvode, lsoda, {}, &Timing::seconds);
    constexpr std::string_view work = "Heat in 100,000 cells from a file, to an error of 1e-8";
    for (const std::string method : {"rodas5p", ""}) {
        const double rtol =
            tolerance_for(wanted_error, [&](double tried) { return heat_error(method, tried); });
        const Timing ours =
            race({{method.empty() ? "automatic" : method, [&] { run_command(heat_run(method, rtol)); }}}, 1,
                 2)
                .front();
        report_ratio(work, ours, quicker, method.empty() ? 0 : 2);
        if (!method.empty())
            report_ratio(work, ours, slower, 0);
    }
}

const Row row_17{"17", heat_from_a_file};

} // namespace
} // namespace stepwell::bench
