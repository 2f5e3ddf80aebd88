// A guess at what a program did, and the steps that follow from it.
#pragma once

#include "analysis/identify/timeline.hpp"
#include "analysis/problem.hpp"

namespace stepwell::analysis {

/// The velocities are multiplied by a factor at each step.
struct TickDamping {
    enum class When : std::uint8_t { before_step, before_move, after_step };

    double factor = 1;
    When when = When::after_step;
};

struct Guess {
    Problem problem;
    const MethodInfo* method = nullptr;
    StepGrid grid;
    double start_time = 0;
    double direction = 1;
    std::vector<double> start;        ///< empty: the scenario's
    std::vector<double> start_doubts; ///< empty: none
    TickDamping damping;
    /// If not empty, Euler updates the scalars in this order, each from the new values of those before it.
    std::vector<std::size_t> turns;
};

/// A run in double, whose memory (see `engine::Simulation`) can be replaced between steps.
class GuessedRun {
public:
    /// `delay` is added to the times that the model reads.
    GuessedRun(const Guess& guess, std::uint64_t most_steps, double delay = 0);

    /// Empty if the method doesn't apply.
    [[nodiscard]] std::vector<double> memory() { return run_.memory(); }
    void set_memory(std::span<const double> values) { run_.set_memory(values); }
    /// False if the run was refused or has failed.
    bool advance(std::uint64_t steps);
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const { return run_.firing_counts(); }

private:
    void damped_step();
    void step_in_turns();

    engine::Simulation run_;
    TickDamping damping_;
    std::vector<std::size_t> turns_;
    double step_;
    std::size_t positions_;
};

} // namespace stepwell::analysis
