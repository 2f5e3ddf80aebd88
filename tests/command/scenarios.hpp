// Small scenarios and checks that several of the command's tests share.
#pragma once

#include "support/command.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

namespace stepwell::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// y' = rate
inline std::string first_order(std::string_view rate, std::string_view start) {
    return fmt::format("[state.y]\nstart = \"{}\"\nrate = \"{}\"\n", start, rate);
}

/// x'' = acceleration
inline std::string second_order(std::string_view acceleration, double start, double velocity) {
    return fmt::format("[state.x]\nstart = {}\nvelocity = {}\nacceleration = \"{}\"\n", start, velocity,
                       acceleration);
}

inline std::string oscillator() {
    return second_order("-x", 1, 0);
}

/// An event called "hit" with these keys.
inline std::string event(std::string_view keys) {
    return fmt::format("[[event]]\nname = \"hit\"\n{}\n", keys);
}

/// The JSON of a run that must succeed.
inline Json run_ok(std::string_view scenario, const std::string& options) {
    const Result result = run_stepwell("run", scenario, options + " --json");
    EXPECT_EQ(result.status, 0) << options << '\n' << result.err;
    return result.json();
}

/// The JSON of a run that must fail.
inline Json run_failing(std::string_view scenario, const std::string& options) {
    const Result result = run_stepwell("run", scenario, options + " --json");
    EXPECT_EQ(result.status, 1) << options << '\n' << result.err;
    Json json = result.json();
    EXPECT_EQ(json["status"].text(), "failed");
    EXPECT_THAT(result.err, HasSubstr(json["message"].text()));
    return json;
}

inline CsvFile rows_of(std::string_view scenario, const std::string& options) {
    return run_stepwell("run", scenario, options + " -o -").csv();
}

inline double final_value(const Json& run, std::string_view column) {
    return run["final"][column].number();
}

inline std::vector<double> event_times(const Json& run) {
    std::vector<double> times;
    for (const Json& firing : run["events"].items())
        times.push_back(firing["t"].number());
    return times;
}

inline auto are_near(const std::vector<double>& expected, double tolerance) {
    return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

/// Bad input: status 2, nothing on standard output, and a message with this in it.
inline void expect_refused(const Result& result, std::string_view cause) {
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(std::string(cause)));
}

/// Shell that waits, for a minute at most, until `condition` holds.
inline std::string wait_until(std::string_view condition) {
    return fmt::format("for i in $(seq 6000); do {} && break; sleep 0.01; done\n", condition);
}

#if STEPWELL_MPI
/// On this machine alone, through shared memory.
inline std::string mpirun(int ranks) {
    return fmt::format(
        "'{}' --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
        "--mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo -n {} ",
        STEPWELL_MPIEXEC, ranks);
}
#endif

} // namespace stepwell::test
