#include "command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace stepwell::bench {
namespace {

/// Reads to the end, and keeps the first megabyte.
std::string drain(int descriptor) {
    std::string text;
    std::array<char, 65536> buffer{};
    for (ssize_t size = 0; (size = read(descriptor, buffer.data(), buffer.size())) > 0;)
        if (text.size() < 1'000'000)
            text.append(buffer.data(), static_cast<std::size_t>(size));
    close(descriptor);
    return text;
}

std::vector<std::string> split_cells(const std::string& line) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');)
        cells.push_back(cell);
    return cells;
}

} // namespace

CommandRun run_command(std::vector<std::string> arguments) {
    return run_program(STEPWELL_COMMAND_PATH, std::move(arguments));
}

CommandRun run_program(std::string program, std::vector<std::string> arguments) {
    std::vector<char*> words{program.data()};
    for (std::string& argument : arguments)
        words.push_back(argument.data());
    words.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw std::runtime_error("can't make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const auto start = std::chrono::steady_clock::now();
    pid_t child = 0;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    CommandRun run{.output = drain(ends[0])};
    int status = 0;
    rusage usage{};
    if (error != 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        throw std::runtime_error(program + " " + arguments.at(0) + " failed");
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    run.peak_megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
    return run;
}

double final_value(const std::string& name, double duration, const std::string& column) {
    const std::string path = scratch_file("final.csv");
    const std::string span = std::to_string(duration);
    run_command(
        {"run", scenario(name), "--duration", span, "--every", span, "--columns", column, "-o", path});
    return csv_column(path, column).back();
}

std::vector<double> final_orbits(std::vector<std::string> sweep) {
    const std::string path = scratch_file("members.csv");
    sweep.insert(sweep.end(), {"-o", path});
    run_command(sweep);
    constexpr std::array columns{"r.x", "r.y", "r'.x", "r'.y"};
    std::vector<double> orbits;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const std::vector<double> column = csv_column(path, columns[k]);
        orbits.resize(columns.size() * column.size());
        for (std::size_t i = 0; i < column.size(); ++i)
            orbits[(i * columns.size()) + k] = column[i];
    }
    return orbits;
}

std::string scenario(const std::string& name) {
    return STEPWELL_SOURCE_DIR "/bench/scenarios/" + name + ".toml";
}

std::string scratch_file(const std::string& name) {
    struct Folder {
        std::string path = std::filesystem::temp_directory_path() / "stepwell-bench-XXXXXX";
        Folder() {
            if (mkdtemp(path.data()) == nullptr)
                throw std::runtime_error("can't make " + path);
        }
        ~Folder() {
            std::error_code ignored;
            std::filesystem::remove_all(path, ignored);
        }
    };
    static const Folder folder;
    return folder.path + "/" + name;
}

std::vector<double> csv_column(const std::string& path, const std::string& name) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> header = split_cells(line);
    const auto column = static_cast<std::size_t>(std::ranges::find(header, name) - header.begin());
    std::vector<double> values;
    while (std::getline(file, line))
        values.push_back(std::stod(split_cells(line).at(column)));
    return values;
}

} // namespace stepwell::bench
