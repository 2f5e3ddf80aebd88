// The best available truth for a problem, produced as it is asked for, in constant memory.
#pragma once

#include "analysis/problem.hpp"
#include "engine/run/simulation.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::analysis {

enum class ReferenceKind : std::uint8_t { exact, numerical, none };

/// "exact", "numerical" or "none".
std::string_view name_of(ReferenceKind kind);

/// The model's `exact` solution if it satisfies the equations and the start, up to the first event or impact
/// that changes the state. Otherwise a very accurate run, confirmed by a second one with another method.
///
/// It only moves the way the run does; a copy is a snapshot to go back to. It goes on through a `stop`, so
/// that a run which stops a little late still has something to be compared with.
class Reference {
public:
    /// A rough one takes a third of the work, for a question that needs few digits. Only a model of many
    /// scalars has one that differs.
    enum class Grade : std::uint8_t { fine, rough };

    /// Reads only `start`, `duration`, `largest_step` and `max_steps` (if over 2 * 10^7) of the
    /// settings, and always works in double. A model of more than `most_scalars` has a reference only if it
    /// is exact throughout.
    Reference(const Problem& problem, const engine::Settings& settings, std::size_t most_scalars = SIZE_MAX,
              Grade grade = Grade::fine);
    Reference(const Reference& other);
    Reference(Reference&& other) noexcept;
    Reference& operator=(const Reference& other);
    Reference& operator=(Reference&& other) noexcept;
    ~Reference();

    /// Moves on to `t`. False if the truth isn't known there, or if `step_budget` steps weren't enough: then
    /// `trusted()` still holds, and another call goes on from where this one got to.
    bool advance_to(double t, std::uint64_t step_budget = UINT64_MAX);
    [[nodiscard]] double time() const;

    /// The model's columns in SI, as in `Simulation::row`. All NaN unless the last `advance_to` succeeded.
    [[nodiscard]] std::span<const double> row() const;
    /// If the state jumps within rounding of `time()`, the row on the jump's other side, which is as true as
    /// `row()`; otherwise empty. It takes a copy of a run, so ask only when an error looks like a jump.
    [[nodiscard]] std::vector<double> row_across_jump() const;
    /// For each column, the largest estimate so far of the reference's own error.
    [[nodiscard]] std::span<const double> own_error() const;
    /// For each column, the largest magnitude that a numerical reference has passed, asked for or not.
    [[nodiscard]] std::span<const double> peaks() const;

    /// At `time()`: `exact` turns `numerical` at the first event that changes the state.
    [[nodiscard]] ReferenceKind kind() const;
    /// False for `none`, and for good once the two runs have parted or one has failed.
    [[nodiscard]] bool trusted() const;
    /// The last time at which it could be trusted, once that has been passed.
    [[nodiscard]] std::optional<double> trusted_until() const;
    /// When the true motion meets a `stop`, once that has been passed.
    [[nodiscard]] std::optional<double> stop_time() const;

    /// The steps so far of the run that gives its values.
    [[nodiscard]] std::uint64_t steps() const;
    /// The evaluations so far of both its runs, with their linear solves counted as more.
    [[nodiscard]] double work() const;

    /// What it is, such as "the exact solution" or "numerical (dop853 at rtol 1e-14, confirmed by ...)".
    [[nodiscard]] std::string description() const;
    /// Sentences for the user: that `exact` is wrong, why there is no reference, why trust ended.
    [[nodiscard]] std::vector<std::string> notes() const;

    /// Starts keeping the logged firings, up to the stop, for `take_firings`. Call it before moving.
    void keep_firings();
    /// A firing, and how far the confirming run's differs from it.
    struct Firing {
        engine::Firing value;
        double time_error = 0;
        std::vector<double> row_error;
    };
    /// Those that both runs have reached since the last call, in order.
    std::vector<Firing> take_firings();
    /// How often each event, then each contact, has fired, up to the stop.
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const;

private:
    class Source;
    std::unique_ptr<Source> source_;
};

} // namespace stepwell::analysis
