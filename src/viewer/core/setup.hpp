// What the viewer runs: a scenario, with the user's choices laid over its [run].
#pragma once

#include "api/job.hpp"

#include <filesystem>
#include <span>
#include <string>

namespace stepwell::viewer {

inline constexpr double slowest_playback = 0.01;
inline constexpr std::size_t most_runs = 32;

using api::Choices;

/// Throws `model::InputError` if there is nothing to run. What isn't chosen follows the file, when that is
/// edited too.
struct Setup {
    explicit Setup(api::Job resolved);
    Setup(const std::shared_ptr<const model::Model>& model, Choices chosen);
    /// The same model with other choices.
    [[nodiscard]] Setup with(Choices other) const;
    /// An edited file. Where the edit changes what the user had chosen, the edit wins.
    [[nodiscard]] Setup reloaded(const std::shared_ptr<const model::Model>& edited) const;

    [[nodiscard]] const model::Model& model() const { return *job.model; }
    [[nodiscard]] bool uses_step() const;
    /// The choices that give the same numbers, less those that no method would obey.
    [[nodiscard]] Choices in_force() const;

    api::Job job; ///< it always has a step
};

/// The choices that give the parameters just these values.
Choices parameter_choices(const model::Model& model, std::span<const model::Override> values);
/// As the choice "method" lists them.
std::string method_list(std::span<const MethodInfo* const> methods);

/// A million, or the file's own if that is more: planets in seconds need it.
double fastest_playback(const model::Model& model);
/// Throws `model::InputError` unless the viewer can play at this multiple. `what` starts the message.
void check_playback(const model::Model& model, double playback, std::string_view what);

/// About how many operations the rates take, with loops written out.
std::uint64_t work_of_an_evaluation(const model::Model& model);

/// Empty for a built-in example or standard input.
std::filesystem::path scenario_file(const model::Model& model);

} // namespace stepwell::viewer
