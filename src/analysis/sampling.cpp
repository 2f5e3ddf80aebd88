#include "analysis/sampling.hpp"

#include "analysis/rows.hpp"

#include <chrono>

namespace stepwell::analysis {

Sampler::Sampler(const engine::Settings& span, SaveAt save)
    : save_(save), grid_(span, save.every.value_or(unbounded)), last_row_(0, span.start) {
    grid_.advance();
}

bool Sampler::take_row(const engine::Simulation& run) {
    const std::pair now(run.steps(), run.time());
    return std::exchange(last_row_, now) != now;
}

bool Sampler::advance(engine::Simulation& run, std::uint64_t budget) {
    budget = save_.steps ? 1 : budget;
    if (grid_.at_end()) {
        run.step(budget);
    } else if (run.advance_to(grid_.time(), budget)) {
        grid_.advance();
        take_row(run);
        return true;
    }
    const bool made_step = save_.steps && run.time() != last_row_.second;
    return (made_step || run.status() != engine::RunStatus::running) && take_row(run);
}

void sample(engine::Simulation& run, const engine::Settings& span, SaveAt save,
            const std::function<void(bool at_row)>& keep, const std::function<bool(double)>& go_on) {
    using Clock = std::chrono::steady_clock;
    constexpr std::uint64_t largest_batch = 16384; // bounds the firings that wait to be taken
    const auto running = [&run] { return run.status() == engine::RunStatus::running; };
    Sampler sampler(span, save);
    keep(true);
    for (std::uint64_t batch = 1; running() && go_on((run.time() - span.start) / span.duration);) {
        const auto begun = Clock::now();
        const std::uint64_t first_step = run.steps();
        for (std::uint64_t rows = 0; rows + run.steps() - first_step < batch && running(); ++rows)
            keep(sampler.advance(run, batch));
        // A large state is checked once for each batch, which should therefore have a few dozen steps.
        const bool quick = Clock::now() - begun < std::chrono::milliseconds(batch < 64 ? 100 : 1);
        batch = std::clamp<std::uint64_t>(quick ? 2 * batch : batch / 2, 1, largest_batch);
    }
    if (sampler.take_row(run))
        keep(true);
}

} // namespace stepwell::analysis
