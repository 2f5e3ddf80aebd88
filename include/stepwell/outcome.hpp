// How a run ended. Failure is a value: the library throws nothing.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace stepwell {

enum class Status : unsigned char {
    running,
    ok,      ///< reached the end
    stopped, ///< an event ended the run
    bad_options,
    too_many_steps,
    tolerance_too_small,
    non_finite,
    step_too_small,
    stiff,
    newton_failed,
    events_pile_up,
    chatter,
    bad_trigger,
    too_many_contacts,
    crowded, ///< under error control, contacts have more impacts than can be located
    constraint_failed,
};

template <std::floating_point Time>
struct [[nodiscard]] BasicOutcome {
    Status status = Status::running;
    Time t = 0; ///< the time reached; the state is the last good one
    std::uint64_t steps = 0;
    std::uint64_t rejected = 0;
    std::uint64_t evaluations = 0; ///< for steps; those for sampling and locating events aren't counted
    /// The scalar at fault, counted through the variables in order; or, if an event stopped or failed the
    /// run, its place among the handlers.
    std::size_t index = 0;
    /// The steps in which bodies were too crowded for each impact to be located.
    std::uint64_t crowded_steps = 0;

    /// True unless the run failed.
    constexpr explicit operator bool() const { return status <= Status::stopped; }

    /// The cause and a remedy.
    [[nodiscard]] constexpr const char* message() const {
        switch (status) {
        case Status::running: return "still running";
        case Status::ok: return "reached the end";
        case Status::stopped: return "stopped by an event";
        case Status::bad_options:
            return "bad options: `to` must be given and finite, a fixed step given and large enough to move "
                   "the time, tolerances and intervals positive, sizes matching, a sparsity complete and not "
                   "too "
                   "large, obstacles of a real size, restitution from 0 to 1 and friction not negative";
        case Status::too_many_steps: return "too many steps: take larger ones, or raise max_steps";
        case Status::tolerance_too_small: return "rtol is below what this precision can give: raise it";
        case Status::non_finite: return "a variable is not finite: check the model, or take a smaller step";
        case Status::step_too_small:
            return "the step fell to nothing: the solution may have a singularity here";
        case Status::stiff: return "the system is stiff: use rodas5p";
        case Status::newton_failed: return "the implicit step found no solution: take a smaller step";
        case Status::events_pile_up: return "events pile up at this time: for a bouncing body, use a contact";
        case Status::chatter: return "a switch flips back and forth without end: smooth it, or use a contact";
        case Status::bad_trigger:
            return "a trigger or guard is NaN, or too noisy or quick to follow: check it, or set "
                   "largest_step";
        case Status::too_many_contacts:
            return "a body touches more than 16 obstacles at once, or in a crowd can reach hundreds of balls "
                   "in "
                   "one step: use fewer, larger obstacles, or a shorter step";
        case Status::crowded: return "bodies are too crowded for each impact to be located: use a fixed step";
        case Status::constraint_failed:
            return "a constraint can't be met, or is singular: check it, or take a smaller step";
        }
        return "";
    }
};

using Outcome = BasicOutcome<double>;

} // namespace stepwell
