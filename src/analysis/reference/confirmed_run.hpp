// Two very accurate runs of one problem, side by side: one gives the values, the other their error.
#pragma once

#include "analysis/reference/agreement.hpp"
#include "analysis/reference/reference.hpp"

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

/// dop853 confirmed by tsit5; or, from when the problem proves stiff, rodas5p at two tolerances.
class ConfirmedRun {
public:
    /// `problem` must have no stops.
    ConfirmedRun(const Problem& problem, const engine::Settings& settings, Reference::Grade grade);

    /// False if the budget ran out, or trust has ended.
    bool advance_to(double t, std::uint64_t step_budget);

    /// The last time at which the two runs were seen to agree.
    [[nodiscard]] double time() const { return time_; }
    [[nodiscard]] Row row() { return main_.row(); }
    [[nodiscard]] Row own_error() const { return own_error_; }
    [[nodiscard]] Row magnitude() const { return agreement_.magnitude(); }
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const { return main_.firing_counts(); }
    [[nodiscard]] std::uint64_t steps() const { return main_.steps(); }
    [[nodiscard]] double work() const;
    [[nodiscard]] bool trusted() const { return doubt_.empty(); }
    /// Why trust ended.
    [[nodiscard]] const std::string& doubt() const { return doubt_; }
    [[nodiscard]] std::string description() const;

    /// A copy of the run that gives the values.
    [[nodiscard]] engine::Simulation snapshot() const { return main_; }
    /// Those since the last call that both runs have reached.
    std::vector<Reference::Firing> take_firings();

private:
    enum class Leg : std::uint8_t { done, unchecked, out_of_budget, failed };

    [[nodiscard]] engine::Simulation start(bool stiff, bool confirms) const;
    [[nodiscard]] bool may_leave_unchecked() const;
    Leg move_both(double t, std::uint64_t& budget);
    bool restart_as_stiff();
    void compare();
    void pair_firings();

    Problem problem_;
    engine::Settings span_;
    Reference::Grade grade_;
    bool stiff_ = false;
    engine::Simulation main_;
    engine::Simulation check_;

    double time_ = 0;
    std::optional<double> awaited_;    ///< where the main run is waiting for the other
    std::uint64_t steps_compared_ = 0; ///< the main run's, at the last comparison
    std::string doubt_;
    Agreement agreement_;
    std::vector<double> own_error_;

    struct Unpaired {
        std::deque<engine::Firing> main;
        std::deque<engine::Firing> check;
        std::uint64_t paired = 0;
        std::uint64_t to_skip = 0; ///< those that a restart repeats
    };
    std::vector<Unpaired> unpaired_; ///< for each event and contact
    std::vector<Reference::Firing> firings_;
};

} // namespace stepwell::analysis
