// Bounds on the results of one error-controlled run, from a tighter run that follows it.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/reference/digits.hpp"

#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

/// Of each event and contact, this many firings are confirmed.
inline constexpr std::size_t confirmed_firings = 12;

/// A time, and the model's columns then, in SI units.
struct BoundedRow {
    Bounded t;
    std::vector<Bounded> columns;
};

struct Confirmation {
    engine::RunStatus status = engine::RunStatus::running;
    BoundedRow end;
    std::vector<std::vector<BoundedRow>> firings; ///< the first logged ones of each event, then each contact
    std::vector<Bounded> counts;                  ///< of all their firings
    std::optional<double> trusted_until;          ///< set if some state has no right digit at the end
    std::vector<std::string> warnings;

    /// How many times too large the errors at the end are for six digits; infinite if one is unknown.
    double shortfall = unbounded;
    std::uint64_t evaluations = 0;
    bool out_of_steps = false;   ///< a tighter tolerance can't help
    bool check_got_past = false; ///< the run failed where the tighter one didn't
    bool check_gave_out = false; ///< the tighter run failed, or grew too costly, while the two still agreed
};

struct ConfirmOptions {
    std::shared_ptr<const engine::CompiledModel> check_model; ///< the problem's own, or its nudged twin
    double check_rtol = 0;
    std::uint64_t most_evaluations = UINT64_MAX; ///< beyond which the run is `out_of_steps`
    bool give_up_when_parted = false;            ///< as a tighter attempt will follow anyway
};

/// Makes the run and its check, side by side on two of the present arena's threads once they take a while.
Confirmation confirm_once(const Problem& problem, const engine::Settings& settings,
                          const ConfirmOptions& options, const Pulse& pulse);

} // namespace stepwell::analysis
