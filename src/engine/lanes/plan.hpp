// Whether members can run in SIMD lanes, and what every block of them shares.
//
// Lanes make the ordinary steps of explicit methods, and handle events and switches. A member that
// meets anything else, a failure above all, is run again from its start by a Simulation. One with
// contacts starts in a Simulation, and moves to a lane once its bodies are clear of them.
#pragma once

#include "engine/lanes/lone_member.hpp"
#include "engine/run/launch.hpp"

#include <memory>
#include <vector>

namespace stepwell::engine {

/// Consecutive rows of a block.
struct RowRange {
    std::size_t first = 0;
    std::size_t count = 0;
};

struct LanePlan {
    /// A parameter that follows a varied one.
    struct Derived {
        std::size_t parameter = 0;
        std::shared_ptr<const Program> program;
    };

    MemberPlan members;
    const MethodInfo* method = nullptr;
    const Dynamics* dynamics = nullptr;
    Options options; ///< complete
    detail::StiffnessCheck stiffness;
    std::vector<double> atol; ///< one for each integrated scalar
    std::size_t positions = 0;
    bool reads_velocity = false;
    std::vector<double> parameters; ///< right for those that no member changes
    std::vector<Derived> derived;   ///< in evaluation order
    /// The model's, then the plan's own.
    std::vector<std::shared_ptr<const Program>> programs;
    ProgramId force = 0;
    std::size_t gaps = 0; ///< the pairs of all contacts

    /// The programs of the triggers, the switches' operands, the bodies' positions, the narrow quantities and
    /// the peaks, where the model has such things. Their outputs in turn are the readings.
    std::vector<ProgramId> watched;
    std::size_t first_operand = 0;
    std::size_t first_position = 0;
    std::size_t first_narrow = 0;
    std::size_t first_peak = 0;
    std::size_t readings = 0;
    RowRange watched_rows;          ///< holds every scalar that they read
    bool samples_start = false;     ///< the readings at a step's start are needed, and not carried over
    bool checks_every_step = false; ///< for more than crossings

    std::size_t widest = 0; ///< the most lanes whose block still suits the caches

    [[nodiscard]] const CompiledModel& compiled() const { return *members.model; }
    [[nodiscard]] const model::Model& scenario() const { return *members.model->model; }
};

/// Null if the members must run one by one.
std::shared_ptr<const LanePlan> plan_lanes(const MemberPlan& members);

} // namespace stepwell::engine
