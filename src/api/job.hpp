// The scenario's [run] with a request's choices laid over it, resolved and checked.
#pragma once

#include "analysis/sweep/plan.hpp"
#include "api/request.hpp"

#include <span>

namespace stepwell::api {

/// How a command treats the methods and steps of the file's [run].
enum class Takes : std::uint8_t {
    first, ///< the first of each; several among the choices are refused
    all,
    all_with_no_run, ///< so there need be no duration
    none,            ///< only those among the choices
};

/// Its overrides are those of "set". Every number is in SI units.
struct Job : analysis::Problem {
    Choices choices;
    std::string origin; ///< "built-in example spring", "spring.toml" or "standard input"

    std::vector<const MethodInfo*> methods; ///< empty if none is named anywhere
    std::vector<double> steps;              ///< empty if none is given anywhere
    engine::Settings settings;              ///< with the first method and step, if any
    analysis::SweepPlan plan;               ///< one member if nothing is varied

    /// Set only if a time setting follows a varied parameter, as `duration = "2 * period"` may.
    std::function<engine::Settings(std::uint64_t member)> member_settings;

    std::optional<double> every;
    std::vector<std::string> columns; ///< as typed; empty means all
    double playback = 1;
    unsigned threads = 1;
    bool confirms = false;                  ///< the results of an error-controlled run, by a tighter one
    bool chooses_rtol = false;              ///< by confirming, as none is given
    std::shared_ptr<const Job> whole_sweep; ///< that "member" picks this one from

    [[nodiscard]] engine::Settings settings_for(const MethodInfo* method, double step) const;
    /// Every method at every step, but an error-controlled one only once.
    [[nodiscard]] std::vector<engine::Settings> runs() const;
    /// With the values of one member of `plan` too.
    [[nodiscard]] analysis::Problem member(std::uint64_t index) const;

    /// Throws `InputError` unless one of these can start.
    void require_a_start(std::span<const engine::Settings> candidates) const;
    /// The same for a table in which a method that doesn't apply is only a row that says so.
    void require_a_table(std::vector<engine::Settings> candidates) const;
    /// Throws `InputError` if a method with `keep` would end on a shorter step.
    void require_whole_steps() const;
};

/// Throws `InputError` for bad input, and warns of choices that are likely not what was meant.
Job resolve(const Request& request, Takes takes, const Host& host);

/// Every method of the catalogue over `span` at this fixed step, or in one step if that is 0.
std::vector<engine::Settings> every_method(const engine::Settings& span, double step = 0);

} // namespace stepwell::api
