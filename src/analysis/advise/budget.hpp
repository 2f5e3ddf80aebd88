// The errors that a user will accept, and whether a run keeps within them.
#pragma once

#include "analysis/compare/run_errors.hpp"

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::analysis {

/// A bound on a state, velocity or output at every step, or on a value at each firing of an event.
struct Bound {
    std::string name;                  ///< "x", "landing.t"
    std::optional<std::size_t> source; ///< the event or contact
    std::optional<Slice> slice;        ///< nothing for an event's time
    model::Unit unit;
    double value = 0; ///< in SI units, or a fraction if `relative`
    bool relative = false;
    std::size_t sources = 1; ///< how many, from `source` on: the elements of a `for` count as one event

    [[nodiscard]] std::string event() const { return name.substr(0, name.find('.')); }
    /// "1 px", "0.1%"
    [[nodiscard]] std::string size_text() const;
};

using Budget = std::vector<Bound>;

/// From "x=1px", "energy=0.1%", "landing.r.x=1cm". Throws `model::InputError`.
Budget parse_budget(const model::Model& model, std::span<const std::string> bounds);

/// Why nothing can be shown to meet a budget, whatever the method.
struct NoAdvice : std::runtime_error {
    explicit NoAdvice(const std::string& why, std::optional<double> until = {})
        : std::runtime_error(why), holds_until(until) {}

    std::optional<double> holds_until;
};

/// The size of a bound on every step, in SI units.
double limit_of(const Bound& bound, const model::Model& model, const Truth& truth);

/// For the budget's bounds on every step, in order, and then the `free` groups. Without a truth it
/// measures but doesn't judge.
ErrorMeter meter_for(const Budget& budget, const model::Model& model, const Truth* truth,
                     std::span<const std::size_t> free = {});

/// The part of a bound that the reference's own error may take up.
inline constexpr double reference_share = 0.5;

/// Whether the reference is known all the way, and within this part of each bound.
bool supports(const Truth& truth, const Budget& budget, const model::Model& model,
              double share = reference_share);

/// How long a survey's reference stays comfortably within every bound on the steps.
struct Horizon {
    double last = 0;
    std::uint64_t rows = 0; ///< up to then
    bool holds = true;

    void see(double t, const Truth& so_far, const Budget& budget, const model::Model& model);
};

/// Throws `NoAdvice` unless `truth`, the survey of `reference`, can decide the budget in this precision.
void require_support(const Budget& budget, const model::Model& model, const Reference& reference,
                     const Truth& truth, const Horizon& horizon, const engine::Settings& span,
                     const Pulse& pulse);

/// How one choice of method and step fared: on one member, or the worst of several.
struct Verdict {
    engine::RunStatus status = engine::RunStatus::ok; ///< `running` if it was given up as hopeless
    std::string fault;              ///< a refusal, a failure, or an event that fires too often or too seldom
    std::vector<Error> errors;      ///< for each bound; only `largest` and `doubt`
    std::vector<Error> free_errors; ///< if they were asked for
    /// The largest error, with the reference's own added, as a multiple of its bound. Infinite with a fault.
    double excess = 0;
    std::size_t worst_bound = 0;
    std::uint64_t worst_member = 0;
    std::optional<ErrorMeter::Breach> breach;
    std::uint64_t steps = 0; ///< of several members, the most
    std::uint64_t evaluations = 0;

    [[nodiscard]] bool meets() const { return excess <= 1; }
    /// Whether the errors are those of a whole run.
    [[nodiscard]] bool whole() const {
        return status == engine::RunStatus::ok || status == engine::RunStatus::stopped;
    }
    void merge(const Verdict& other);
};

/// Fills in the errors and the excess of a verdict that has a run's status, message (as `fault`) and counts.
void judge(Verdict& verdict, const Budget& budget, const model::Model& model, const Truth& truth,
           const ErrorMeter& meter, std::span<const engine::Firing> firings);

} // namespace stepwell::analysis
