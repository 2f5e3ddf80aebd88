// The order at which a method's error falls as its step is halved.
#pragma once

#include "analysis/compare/reference_pass.hpp"

#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

/// One run. Its errors are those at the final time.
struct Level {
    engine::Settings settings;
    engine::RunStatus status = engine::RunStatus::refused;
    std::string message;
    std::uint64_t steps = 0;
    std::uint64_t evaluations = 0;
    double step = unknown;      ///< under error control, the mean
    std::vector<double> row;    ///< at the end
    std::vector<double> errors; ///< for each group; NaN without a reference
    /// Of the whole state, each state and velocity as a fraction of its largest true magnitude.
    double norm = unknown;
    double floor = unknown; ///< the `norm` that rounding, or the reference's own error, could make
    bool fitted = false;

    [[nodiscard]] bool above_floor() const { return norm > floor && std::isfinite(norm); }
};

enum class Finding : std::uint8_t {
    converges,
    exact_to_rounding,
    rounding_floor,
    not_asymptotic,
    discontinuity,
    depends_on_step,
    no_reference,
    failed,
    refused,
};

/// "converges", "exact to rounding", "the model depends on the step" ...
std::string_view name_of(Finding finding);

struct MethodConvergence {
    const MethodInfo* method = nullptr;
    std::vector<Level> levels;
    std::optional<double> observed_order; ///< only where a fit means something
    Finding finding = Finding::refused;
    std::string explanation;
};

struct Convergence {
    Truth truth;
    double final_time = 0;
    std::vector<std::string> notes;
    std::vector<MethodConvergence> methods;
};

/// Each of `first_levels` names a method, and has the step or tolerance to begin with. Without `levels`, it
/// goes on until the order is clear, rounding is reached or the runs grow long.
Convergence converge(const Problem& problem, std::span<const engine::Settings> first_levels,
                     std::optional<std::size_t> levels = {}, const Pulse& pulse = {});

} // namespace stepwell::analysis
