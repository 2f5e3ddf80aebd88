// One run of a model with one method: the library's driver over the model's bytecode.
#pragma once

#include "engine/run/impact.hpp"
#include "model/model.hpp"

#include <stepwell/catalogue.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::engine {

/// A model's programs. Immutable, so threads and simulations share one.
struct CompiledModel;
std::shared_ptr<const CompiledModel> compile(std::shared_ptr<const model::Model> model);

using model::Override;

enum class Precision : std::uint8_t { float32, float64 };

/// How to run. Every number is in SI units.
struct Settings {
    const MethodInfo* method = nullptr; ///< null: explicit at first, rodas5p once the model proves stiff
    Precision precision = Precision::float64;
    double start = 0;
    double duration = 0; ///< negative runs backward
    double step = 0;     ///< a length; an error-controlled method ignores it unless `fixed`
    bool fixed = false;
    double rtol = 1e-8;
    std::vector<double> atol;    ///< one for each integrated scalar; 0, or none at all, is automatic
    double first_step = 0;       ///< 0: automatic
    double largest_step = 0;     ///< 0: no limit
    std::uint64_t max_steps = 0; ///< 0: 10^9 fixed or 10^7 error-controlled
    /// Moves the state by a rounding every few error-controlled steps. A run that confirms another then can't
    /// stick, as that may, to an equilibrium that the true motion only comes very close to.
    bool jogged = false;

    [[nodiscard]] bool error_controlled() const {
        return method == nullptr || (method->error_controlled() && !fixed);
    }
};

/// Why these settings can't run on this model (a method that doesn't apply, a missing step, too many steps,
/// a start that isn't finite ...), with the remedy; nothing if they can.
std::optional<std::string> refusal(const CompiledModel& model, const Settings& settings,
                                   std::span<const Override> overrides = {});

enum class RunStatus : std::uint8_t { running, ok, stopped, failed, refused };

/// A logged event or impact. One of a contact that is `in_bulk` stands for all its impacts at that instant.
struct Firing {
    std::size_t source = 0; ///< counts the model's events, then its contacts
    double t = 0;
    std::vector<double> row;       ///< just after it
    std::vector<Impact> impacts{}; ///< none for an event

    [[nodiscard]] std::size_t count() const { return impacts.empty() ? 1 : impacts.size(); }
};

/// Points at which the next step evaluates the model, for drawing how a step is made.
struct Stage {
    double t = 0;
    std::vector<double> row;
    std::vector<double> slope; ///< of each state and velocity column, per second; 0 for outputs
};

/// d(rate of `row`)/d(`column`). Entries for the same place add up.
struct JacobianEntry {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    double value = 0;

    bool operator==(const JacobianEntry&) const = default;
};

template <std::floating_point T>
struct Flight;

/// A copy is a snapshot: it goes on with the same bits. However a run is paced or sampled, its steps are
/// the same. A "row" holds the model's columns (states and velocities in file order, then outputs) in SI.
class Simulation {
public:
    /// Starts as `refused`, with the message, if `refusal` has one. Events at the start have fired.
    Simulation(std::shared_ptr<const CompiledModel> model, const Settings& settings,
               std::span<const Override> overrides = {});
    Simulation(const Simulation& other);
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(const Simulation& other);
    Simulation& operator=(Simulation&& other) noexcept;
    ~Simulation();

    /// Completes up to `count` more steps, fewer if the run ends. False if time didn't move.
    bool step(std::uint64_t count = 1);
    /// Moves on to time `t`, between steps if need be, and past the events at `t`. False if the run ended
    /// earlier, or `step_budget` steps weren't enough (the status is then still `running`).
    bool advance_to(double t, std::uint64_t step_budget = UINT64_MAX);

    [[nodiscard]] double time() const;
    /// The row at `time()`: after a failure, the last good one. Valid until the next call.
    [[nodiscard]] std::span<const double> row();
    /// The row of the model's `exact` solutions at any time; NaN in the columns that have none.
    [[nodiscard]] std::span<const double> exact_row(double t);

    [[nodiscard]] RunStatus status() const;
    /// Why it stopped, failed or was refused: the time, the variable and a remedy.
    [[nodiscard]] std::string message() const;
    [[nodiscard]] bool failed_as_stiff() const;
    /// Whether it failed for its limit of steps, which a tighter tolerance would only reach sooner.
    [[nodiscard]] bool ran_out_of_steps() const;
    /// When it failed: for a fixed step, the end of the step that went wrong.
    [[nodiscard]] double failure_time() const;
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// The method. An automatic choice counts as rodas5p from when it first changed to that.
    [[nodiscard]] const MethodInfo& method() const;
    [[nodiscard]] std::optional<double> switched_at() const;

    [[nodiscard]] std::uint64_t steps() const;
    [[nodiscard]] std::uint64_t rejected() const;
    /// Evaluations made for steps. Those for sampling and for locating events aren't counted.
    [[nodiscard]] std::uint64_t evaluations() const;

    /// The logged firings since the last call, in order. Take them as you go to keep memory flat.
    std::vector<Firing> take_firings();
    /// How often each event, then each contact, has fired, logged or not.
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const;
    [[nodiscard]] std::uint64_t total_firings() const;
    /// The deepest overlap of a body with an obstacle at any step's end; 0 without contacts.
    [[nodiscard]] double deepest_penetration() const;
    /// The largest size of a constraint's `zero` at any step's end.
    [[nodiscard]] double worst_violation() const;
    /// The steps in which bodies were too crowded for each impact to be located.
    [[nodiscard]] std::uint64_t crowded_steps() const;

    /// The evaluations of the next step, in order, made on a copy.
    [[nodiscard]] std::vector<Stage> next_stages() const;
    /// The integrated scalars in the model's order, and their Jacobian's nonzero entries, at `time()`.
    /// Rows and columns past the scalars stand for shared sums, each of the scalars and of earlier sums.
    [[nodiscard]] std::vector<double> state();
    [[nodiscard]] std::vector<JacobianEntry> jacobian();
    /// All that the next step starts from: `state()`, then what the method's `keep` has from the last step.
    [[nodiscard]] std::vector<double> memory();
    /// Goes on from these values. Given only a state, the method starts afresh.
    void set_memory(std::span<const double> values);
    /// The absolute tolerance of each integrated scalar that was given none: 0, unless it has no size of its
    /// own.
    [[nodiscard]] std::vector<double> floors() const;
    /// In a `jogged` run, a bound on the error from rounding the time, as a share of the states' sizes.
    [[nodiscard]] double time_rounding() const;
    /// The rates of the integrated scalars at any time and state.
    [[nodiscard]] std::vector<double> rates(double t, std::span<const double> state);
    /// If SIMD lanes could take this run on from here, fills in `flight`. `T` is the run's precision.
    template <std::floating_point T>
    [[nodiscard]] bool describe_flight(Flight<T>& flight);

    class Run;

private:
    std::unique_ptr<Run> run_;
};

} // namespace stepwell::engine
