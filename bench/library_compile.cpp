// Row 7: compiling a one-function file, and its speed in a debug build.
#include "harness/harness.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <stdexcept>

namespace stepwell::bench {
namespace {

/// Runs a shell command and gives the first line of its output.
std::string first_line_of(const std::string& command) {
    std::FILE* const pipe = popen(command.c_str(), "r");
    std::array<char, 100> line{};
    const bool printed = pipe != nullptr && std::fgets(line.data(), line.size(), pipe) != nullptr;
    if (pipe == nullptr || pclose(pipe) != 0)
        throw std::runtime_error("this failed: " + command);
    return printed ? line.data() : "";
}

void compile(std::string_view name, std::string_view flags) {
    first_line_of(fmt::format(
        "'{0}' -std=c++20 {1} -I'{2}/include' -I'{3}' '{2}/bench/one_function/{4}.cpp' -o '{5}/{4}'",
        STEPWELL_COMPILER, flags, STEPWELL_SOURCE_DIR, STEPWELL_BOOST_INCLUDE, name, STEPWELL_BENCH_DIR));
}

double run_compiled(std::string_view name) {
    return std::stod(first_line_of(fmt::format("'{}/{}'", STEPWELL_BENCH_DIR, name)));
}

void one_function() {
    const std::string optimised = "-c -O3 -march=native -fno-math-errno";
    const auto builds = race(
        {{"", [&] { compile("with_stepwell", optimised); }},
         {"`odeint.hpp`", [&] { compile("with_odeint", optimised); }},
         {"odeint's stepper alone", [&] { compile("with_odeint", optimised + " -DONLY_THE_STEPPER"); }}});
    report_ratio("Compiling a one-function file that calls `step`", builds[0], builds[1], 8);
    report_ratio("Compiling a one-function file that calls `step`", builds[0], builds[2], 0);

    compile("with_stepwell", "-O0");
    compile("with_odeint", "-O0 -DONLY_THE_STEPPER");
    double ours = 0;
    double theirs = 0;
    const auto runs = race({{"", [&] { ours = run_compiled("with_stepwell"); }},
                            {"odeint", [&] { theirs = run_compiled("with_odeint"); }}},
                           200'000);
    require_agreement("debug builds", {&ours, 1}, {&theirs, 1}, 1e-9);
    report_ratio("That file built with `-O0`: an RK4 step", runs[0], runs[1], 0);
}

const Row row_7{"7", one_function};

} // namespace
} // namespace stepwell::bench
