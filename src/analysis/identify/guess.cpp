#include "analysis/identify/guess.hpp"

namespace stepwell::analysis {

GuessedRun::GuessedRun(const Guess& guess, std::uint64_t most_steps, double delay)
    : run_(guess.problem.start(fixed_settings(
          {.start = guess.start_time + delay,
           .duration = guess.direction * guess.grid.step * static_cast<double>(most_steps + 1)},
          guess.method, guess.grid.step))),
      damping_(guess.damping), turns_(guess.turns), step_(guess.direction * guess.grid.step),
      positions_(guess.problem.model->positions) {
    if (!guess.start.empty())
        run_.set_memory(guess.start);
}

bool GuessedRun::advance(std::uint64_t steps) {
    const auto running = [this] { return run_.status() == engine::RunStatus::running; };
    if (damping_.factor == 1 && turns_.empty())
        run_.step(steps);
    else
        for (; steps > 0 && running(); --steps)
            turns_.empty() ? damped_step() : step_in_turns();
    run_.take_firings();
    return running();
}

/// Euler's step.
void GuessedRun::step_in_turns() {
    const double from = run_.time();
    std::vector<double> state = run_.state();
    run_.step();
    for (const std::size_t i : turns_)
        state[i] += step_ * run_.rates(from, state)[i];
    run_.set_memory(state);
}

void GuessedRun::damped_step() {
    using When = TickDamping::When;
    const std::vector<double> before = run_.memory();
    if (damping_.when != When::before_step)
        run_.step();
    std::vector<double> now = run_.memory();
    for (std::size_t i = 0; i < positions_; ++i) {
        now[positions_ + i] *= damping_.factor;
        if (damping_.when == When::before_move)
            now[i] = before[i] + (damping_.factor * (now[i] - before[i]));
    }
    run_.set_memory(now);
    if (damping_.when == When::before_step)
        run_.step();
}

} // namespace stepwell::analysis
