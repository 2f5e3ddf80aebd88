// Runs the built command as a user would: a new process each time.
#pragma once

#include <string>
#include <vector>

namespace stepwell::bench {

struct CommandRun {
    std::string output; ///< the start of its standard output
    double seconds = 0;
    double peak_megabytes = 0;
};

/// Throws unless the command exits with 0.
CommandRun run_command(std::vector<std::string> arguments);

/// The same for any program.
CommandRun run_program(std::string program, std::vector<std::string> arguments);

/// One column's value after running `scenario(name)` for so long.
double final_value(const std::string& name, double duration, const std::string& column);

/// The path of bench/scenarios/NAME.toml.
std::string scenario(const std::string& name);

/// A path in a folder that is removed at exit.
std::string scratch_file(const std::string& name);

/// Runs a sweep of `scenario("kepler")`, and gives each member's position and velocity at the end.
std::vector<double> final_orbits(std::vector<std::string> sweep);

/// One column of a CSV file of numbers.
std::vector<double> csv_column(const std::string& path, const std::string& name);

} // namespace stepwell::bench
