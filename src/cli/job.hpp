// From the options that commands share to a loaded model and the settings to run it with.
#pragma once

#include "analysis/sweep/plan.hpp"
#include "cli/command.hpp"
#include "engine/run/simulation.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::cli {

/// The shared options of these names, then the command's `own`. List only those that the command obeys:
///   method step duration start every columns precision playback rtol atol first-step largest-step fixed
///   set max-steps threads confirm json vary members seed
/// "settings" stands for method, step, duration, start, precision, rtol, atol, first-step, largest-step,
/// fixed, set and max-steps.
std::vector<Option> shared_options(std::initializer_list<std::string_view> names,
                                   std::vector<Option> own = {});

/// How a command treats the methods and steps of the file's [run].
enum class Takes : std::uint8_t {
    first, ///< the first of each; several on the command line are refused
    all,
    none, ///< only those on the command line
};

/// The scenario's [run] with the command line laid over it. Every number is in SI units.
struct Job {
    std::shared_ptr<const model::Model> model;
    std::shared_ptr<const engine::CompiledModel> compiled;
    std::string origin;         ///< "built-in example spring", "spring.toml" or "standard input"
    std::filesystem::path file; ///< empty for a built-in example or standard input
    std::vector<std::filesystem::path> inputs; ///< the scenario and its tables: never to be written to

    std::vector<const MethodInfo*> methods;  ///< empty if none is named anywhere
    std::vector<double> steps;               ///< empty if none is given anywhere
    engine::Settings settings;               ///< with the first method and step, if any
    std::vector<engine::Override> overrides; ///< --set
    analysis::SweepPlan plan;                ///< --vary, --members, --seed; one member without them

    /// Set only if a time setting follows a varied parameter, as `duration = "2 * period"` may.
    std::function<engine::Settings(std::uint64_t member)> member_settings;

    std::optional<double> every;
    std::vector<std::string> columns; ///< as typed; empty means all
    std::optional<double> playback;
    unsigned threads = 1; ///< --threads, or every core
    bool json = false;
    bool confirms = false;                  ///< the results of an error-controlled run, by a tighter one
    bool chooses_rtol = false;              ///< by confirming, as none is given
    std::shared_ptr<const Job> whole_sweep; ///< that `run --member` repeats a member of

    [[nodiscard]] engine::Settings settings_for(const MethodInfo* method, double step) const;
    /// `overrides`, then those of one member of `plan`.
    [[nodiscard]] std::vector<engine::Override> overrides_for(std::uint64_t member) const;
};

/// Prints the scenario's warnings. Throws `model::InputError` for bad input. But for `Takes::none`, it warns
/// of a typed option that none of the methods would obey, such as --rtol with rk4.
Job load_job(const Arguments& arguments, Takes takes);

/// "rk4, step 0.1 s", "dopri5, rtol 1e-8, in float". Without a method, `chosen` is named.
std::string describe_settings(const Job& job, const MethodInfo& chosen);

/// The title (or else the name) and where the scenario came from: the first line of every summary.
std::string heading(const Job& job);

/// Values for a command's own options. `option` is named in the error, as in "--at".
double parse_time(std::string_view text, std::string_view option);
double parse_number(std::string_view text, std::string_view option);
std::uint64_t parse_count(std::string_view text, std::string_view option);

} // namespace stepwell::cli
