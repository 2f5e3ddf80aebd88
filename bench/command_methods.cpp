// A [method.NAME] beside the built-in method that it spells out.
#include "command.hpp"
#include "harness/harness.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace stepwell::bench {
namespace {

constexpr std::string_view rk4_lines = R"toml([method.lines]
update = ["k1 = f(t, y)", "k2 = f(t + h/2, y + h/2*k1)", "k3 = f(t + h/2, y + h/2*k2)", "k4 = f(t + h, y + h*k3)",
          "y += h/6 * (k1 + 2*k2 + 2*k3 + k4)"]
)toml";

/// `result` points to a number in the JSON, on which the two must agree.
void race_with_built_in(const std::string& work, std::vector<std::string> arguments,
                        const std::string& result, double steps, const std::string& name,
                        const std::string& form) {
    std::array<double, 2> found{};
    arguments.insert(arguments.end(), {"--json", "--method"});
    const auto run = [&](const std::string& method, double& number) {
        std::vector<std::string> all = arguments;
        all.push_back(method);
        number = nlohmann::json::parse(run_command(all).output).at(nlohmann::json::json_pointer(result));
    };
    const auto times = race({{form, [&] { run(scratch_file("own.toml"), found[0]); }},
                             {"built in", [&] { run(name, found[1]); }}},
                            steps, 2);
    require_agreement(name, std::span(found).first(1), std::span(found).last(1), 0);
    report_ratio(fmt::format("{}, a step of your own {}", work, name), times[0], times[1], 0.7);
}

void race_own_method(const std::string& name, const std::string& form, std::string_view text) {
    std::ofstream(scratch_file("own.toml")) << text;
    race_with_built_in("One Kepler orbit",
                       {"run", scenario("kepler"), "--step", "0.0001", "--duration", "500"}, "/final/r.x",
                       5e6, name, form);
    race_with_built_in("32,768 orbits",
                       {"sweep", scenario("kepler"), "--vary", "eccentricity=0..0.7:32768", "--threads", "1"},
                       "/final/r.x/mean", 32768e3, name, form);
}

void own_methods() {
    for (const std::string name : {"semi-implicit-euler", "verlet", "rk4"})
        race_own_method(name, name == "rk4" ? "table" : "lines", run_command({"methods", name}).output);
    race_own_method("rk4", "lines", rk4_lines);
}

const Row row_25{"25", own_methods};

} // namespace
} // namespace stepwell::bench
