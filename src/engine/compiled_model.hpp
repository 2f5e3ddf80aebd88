// Every program that a run of a model needs.
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "engine/loops/jacobian.hpp"
#include "engine/solver_plan.hpp"
#include "model/graph/narrows.hpp"
#include "model/graph/switches.hpp"
#include "model/model.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace stepwell::engine {

using model::Switch;

/// A place in CompiledModel::programs.
using ProgramId = std::size_t;

/// The partial derivatives of the rates.
struct JacobianProgram : JacobianShape {
    std::shared_ptr<const Program> program;
    /// For a model with loops. Otherwise the program's outputs are the entries.
    std::optional<Assembly> assembly;
    bool constant = false; ///< all through a run
};

/// Beyond this `CompiledModel::jacobian_terms`, the Jacobian would take gigabytes.
inline constexpr double most_jacobian_terms = 5e7;
/// Beyond so many events, a trigger is worth reading by itself.
inline constexpr std::size_t few_events = 64;
/// Of the switches and narrow features that error control follows.
inline constexpr std::size_t most_watches = 4'000'000;

/// The model as one kind of step sees it.
struct Dynamics {
    std::vector<model::Batch> rate_nodes;  ///< a value for each integrated scalar
    std::vector<model::Batch> force_nodes; ///< what `forces` computes, which may round otherwise
    bool locked = false;                   ///< the rates read modes
    ProgramId rates = 0;
    ProgramId forces = 0; ///< the rates of all but the positions
    std::vector<Switch> switches;
    ProgramId modes = 0;
    ProgramId operands = 0;
    std::vector<model::NodeId> operand_nodes; ///< what the switches compare
    /// Those of the rates, under error control; then those of the triggers and switches.
    std::vector<model::Narrow> narrows;
    std::size_t rate_narrows = 0;
    ProgramId narrow_values = 0;
    std::size_t narrow_count = 0; ///< of their elements
};

/// What an event or contact does.
struct ReactionPrograms {
    std::optional<ProgramId> when; ///< 1, 0 or NaN
    std::vector<ProgramId> set;
    std::shared_ptr<const Program> times; ///< of `at`, or the interval of `every`; always run in double
    std::optional<ProgramId> trigger;     ///< of one among many events
    bool onlooker = false;                ///< see run/onlookers.hpp

    /// But for `times`.
    void each_program(const auto& use) const {
        for (const std::optional<ProgramId>& id : {trigger, when})
            if (id)
                use(*id);
        for (const ProgramId id : set)
            use(id);
    }
};

class ConstraintPrograms;

struct CompiledModel {
    explicit CompiledModel(std::shared_ptr<const model::Model> source);

    std::shared_ptr<const model::Model> model;
    model::Graph graph; ///< the model's, with the locked nodes added
    /// Those that run in the simulation's own precision.
    std::vector<std::shared_ptr<const Program>> programs;

    Dynamics
        sampled; ///< for fixed steps: `if` is evaluated where it is sampled; only a contact's `when` switches
    Dynamics located; ///< under error control
    ProgramId row = 0;
    ProgramId triggers = 0; ///< one for each event; 0 for those without a trigger
    /// The events but those whose times depend only on parameters, and their triggers.
    std::vector<std::size_t> watched_events;
    ProgramId watched_triggers = 0;
    ProgramId peak_values = 0; ///< the outputs with `peak`, then `peak_narrows`
    std::vector<model::Narrow> peak_narrows;
    std::vector<ReactionPrograms> reactions; ///< the events, then the contacts
    std::shared_ptr<const Program> paths;    ///< each contact's `path` in turn; null if no obstacle moves
    std::shared_ptr<const Program> starts;   ///< the integrated scalars, then the held; run in double
    std::shared_ptr<const Program> exact;    ///< a row; run in double
    double jacobian_terms = 0;               ///< of loops: about the size of the Jacobian, or more
    bool has_onlookers = false;

    std::shared_ptr<const ConstraintPrograms> constraints; ///< if the model `is_constrained`

    /// Made when first asked for, as only implicit methods and `stability` need it.
    [[nodiscard]] const JacobianProgram& jacobian(const Dynamics& dynamics) const;
    [[nodiscard]] const SolverPlan& solver_plan(const Dynamics& dynamics) const;
    /// Adds one or two drifts c v to the positions; for none, a kick c a to the velocities. The factors c
    /// follow the parameters.
    [[nodiscard]] const std::shared_ptr<const Program>& splitting_pass(std::size_t drifts,
                                                                       bool carries) const;

private:
    [[nodiscard]] std::shared_ptr<const Program> program_of(model::Graph& nodes,
                                                            std::span<const model::Batch> batches) const;
    ProgramId add_program(std::span<const model::Batch> batches);
    ProgramId add_program(const std::vector<model::NodeId>& nodes) {
        return add_program(std::array{model::Batch{nodes}});
    }
    Dynamics make_dynamics(bool lock_rates);
    void add_narrows(Dynamics& dynamics, std::span<const model::NodeId> rates,
                     std::span<const model::NodeId> watched);
    void add_peaks();
    void add_lone_triggers(std::span<const model::NodeId> nodes);
    ReactionPrograms make_reaction(const model::Reaction& reaction);

    template <class Value>
    struct Lazy {
        std::once_flag once;
        Value value;
    };
    mutable std::array<Lazy<JacobianProgram>, 2> jacobians_;
    mutable std::array<Lazy<SolverPlan>, 2> solver_plans_;
    mutable std::array<Lazy<std::shared_ptr<const Program>>, 6> splitting_passes_;
};

} // namespace stepwell::engine
