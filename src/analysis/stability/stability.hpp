// The largest stable step of a method, from its own one-step map on the model linearised along the path.
#pragma once

#include "analysis/problem.hpp"
#include "engine/run/simulation.hpp"

#include <complex>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::analysis {

/// A real run at a step near an exact limit.
struct GrowthCheck {
    double step = 0;
    std::uint64_t steps = 0;
    bool grows = false;
};

/// What real runs over one stretch of time do, beside an estimate.
struct BoundedRuns {
    double duration = 0;
    /// Every step tried up to this one kept within ten times the true motion's size; nothing if none did.
    std::optional<double> bounded_up_to;
    /// The least step tried at which a run left those bounds; nothing if none did.
    std::optional<double> escapes_at;
};

struct MethodStability {
    const MethodInfo* method = nullptr;
    std::optional<std::string> refusal; ///< why the method doesn't apply
    double max_step = 0;                ///< 0: never stable; infinite: no limit
    std::string limited_by;             ///< a state's name
    double limited_at = 0;              ///< the time on the path
    double transient_margin = 0;        ///< 0 unless growth on the way set the limit: see transients.hpp

    // For an exact limit: 5% below and above. Only `above` if never stable; only `below` if there is no
    // limit.
    std::optional<GrowthCheck> below;
    std::optional<GrowthCheck> above;
    std::optional<GrowthCheck> elsewhere; ///< another step beyond the limit that grows, if `above` doesn't
    std::vector<BoundedRuns> real_runs;   ///< for an estimate
};

struct Stability {
    bool estimate = false; ///< unless the model is linear with constant coefficients
    /// If only the extreme modes were found: the share by which the limits were lowered, to be safe.
    double margin = 0;
    double fastest_rate = 0;
    bool true_growth = false;                ///< some mode grows in the true system, and was left out
    std::vector<std::complex<double>> modes; ///< the rates of the others, one of each conjugate pair
    std::vector<std::string> notes;
    std::vector<MethodStability> methods;
};

/// Throws `model::InputError` if the model's Jacobian is too large.
Stability stability_limits(const Problem& problem, const engine::Settings& span,
                           std::span<const MethodInfo* const> methods, const Pulse& pulse = {});

/// Adds what real runs do.
void check_with_runs(Stability& stability, const Problem& problem, const engine::Settings& span,
                     const Pulse& pulse = {});

/// For a fixed-step run that failed or grew without bound: "a step of 16.7 ms (60 Hz) is above this method's
/// limit of 13.8 ms, set by x". Nothing if the step is within the limit or the limit can't be found. It does
/// bounded work and never throws.
std::optional<std::string> explain_blow_up(const Problem& problem, const engine::Settings& settings);

} // namespace stepwell::analysis
