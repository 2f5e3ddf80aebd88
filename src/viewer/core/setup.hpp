// What the viewer runs: a scenario, with the user's choices laid over its [run].
#pragma once

#include "analysis/problem.hpp"
#include "engine/run/simulation.hpp"
#include "model/model.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::viewer {

inline constexpr double slowest_playback = 0.01;
inline constexpr double fastest_playback = 1e6;
inline constexpr std::size_t most_lanes = 32;

/// Made on the command line or in the window. What is absent or empty follows the file, when that is edited
/// too. Every number is in SI units.
struct Choices {
    std::vector<const MethodInfo*> methods{};
    std::vector<double> steps{};
    std::map<std::string, double> parameters{}; ///< by the scalar's name
    std::optional<double> duration{};
    std::optional<double> start{};
    std::optional<double> playback{};
    std::optional<bool> single_precision{};
    std::optional<double> rtol{};
    std::optional<double> first_step{};
    std::optional<double> largest_step{};
    std::string atol{}; ///< as typed
    std::optional<bool> fixed{};
    std::uint64_t max_steps = 0;
};

struct Setup {
    /// Throws `model::InputError` if there is nothing to run.
    Setup(const std::shared_ptr<const model::Model>& model, Choices chosen);
    /// The same model with other choices.
    [[nodiscard]] Setup with(Choices other) const;
    /// An edited file. Where the edit changes what the user had chosen, the edit wins.
    [[nodiscard]] Setup reloaded(const std::shared_ptr<const model::Model>& edited) const;

    [[nodiscard]] const model::Model& model() const { return *problem.model; }
    /// One for each pane: every method at every step, but an error-controlled one only once.
    [[nodiscard]] std::vector<engine::Settings> lanes() const;
    [[nodiscard]] bool uses_step() const;

    analysis::Problem problem;
    Choices choices;
    std::vector<const MethodInfo*> methods; ///< never empty; null is the automatic choice
    std::vector<double> steps;              ///< never empty
    engine::Settings settings;              ///< what all lanes share
    double playback = 1;

private:
    void resolve();
};

/// Throws `model::InputError` unless the viewer can play at this multiple. `what` starts the message.
void check_playback(double playback, std::string_view what);

/// Empty for a built-in example or standard input.
std::filesystem::path scenario_file(const model::Model& model);

/// The shell command that opens the viewer on the same numbers.
std::string command_line(const Setup& setup);

} // namespace stepwell::viewer
