// All runs and their reference, moving together tick by tick.
#pragma once

#include "analysis/reference/reference.hpp"
#include "draw/run_plots.hpp"
#include "draw/scene.hpp"
#include "viewer/core/method_run.hpp"
#include "viewer/core/setup.hpp"
#include "viewer/core/tick_grid.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace stepwell::viewer {

/// Asked between small pieces of work. False puts the rest off.
using Patience = std::function<bool()>;

/// A copy is a snapshot to go back to. The setup and the scene must outlive it.
class World {
public:
    /// At tick 0.
    World(const Setup& setup, draw::Scene& scene);

    /// Gives `plots` its runs and the rows of tick 0.
    void start_recording(draw::RunPlots& plots) const;
    /// Takes one tick, and gives its rows to `plots` unless that is null. False if patience ran out first:
    /// what is shown is then unchanged, and another call goes on from there.
    bool tick(const Patience& patience, draw::RunPlots* plots);
    /// The same to a time within the next tick, on the methods' dense output. No tick may follow.
    bool move_between_ticks(double t, const Patience& patience);

    [[nodiscard]] std::int64_t ticks() const { return ticks_; }
    [[nodiscard]] std::int64_t last_tick() const { return grid_.last(); }
    [[nodiscard]] const TickGrid& grid() const { return grid_; }
    [[nodiscard]] double time_of(std::int64_t tick) const;
    [[nodiscard]] double time() const { return time_; }
    /// How long after the start `t` is, whichever way the run goes.
    [[nodiscard]] double age_of(double t) const;
    /// Whether every run has finished, stopped or failed.
    [[nodiscard]] bool ended() const { return ended_; }

    [[nodiscard]] const std::vector<MethodRun>& runs() const { return runs_; }
    [[nodiscard]] const analysis::Reference& reference_of(const MethodRun& run) const {
        return references_[run.reference];
    }
    /// Whether there was one at the start.
    [[nodiscard]] bool has_reference() const { return has_reference_; }
    [[nodiscard]] const draw::Trails& true_trails() const { return true_trails_; }
    /// What a pane of these runs should show. A run that has strayed widens only its own pane.
    [[nodiscard]] draw::Bounds bounds(std::span<const MethodRun> shown) const;
    /// When the true motion meets a `stop`, if that could be foreseen; else the end of the run.
    [[nodiscard]] double expected_end() const { return expected_end_; }
    /// How much simulated time a trail shows where it streams sideways.
    [[nodiscard]] double stream_time() const;

private:
    void add_runs();
    void survey();
    bool advance_run(MethodRun& run, std::int64_t tick, const Patience& patience) const;
    bool find_truths(const Patience& patience);
    void commit(draw::RunPlots* plots);
    void take_firings(MethodRun& run, draw::RunPlots* plots);
    [[nodiscard]] const Moment* latest_truth() const;
    void leave_footprints();

    const Setup* setup_;
    draw::Scene* scene_;
    TickGrid grid_;
    std::int64_t trail_stride_ = 1; ///< ticks from one footprint to the next
    std::int64_t ticks_ = 0;
    double time_;
    double expected_end_;
    bool ended_ = false;
    bool has_reference_ = false;

    std::vector<MethodRun> runs_;
    /// One for each step, the shortest first: a reference only moves forward, and a coarse run lags.
    std::vector<analysis::Reference> references_;
    draw::Trails true_trails_;
    draw::Bounds motion_{}; ///< of the truth
    draw::Bounds scenery_{};
};

} // namespace stepwell::viewer
