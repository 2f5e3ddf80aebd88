// Many runs of one model that differ in a few parameters: in SIMD lanes where possible.
#pragma once

#include "engine/run/simulation.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace stepwell::engine {

/// How often an event or contact fired in one member, logged or not, and its first logged firing.
struct FirstFiring {
    std::uint64_t count = 0;
    double t = 0;
    std::vector<double> row; ///< empty if none was logged
};

/// The end of one member's run, with the bits that a Simulation gives.
struct MemberResult {
    RunStatus status = RunStatus::running; ///< `refused` if, say, its start isn't finite
    double t = 0;                          ///< Simulation::time, or failure_time if it failed
    std::uint64_t steps = 0;
    std::uint64_t rejected = 0;
    std::uint64_t evaluations = 0;
    std::vector<double> row;          ///< the last good one; NaN if refused
    std::vector<FirstFiring> firings; ///< the model's events, then its contacts
    std::string message;              ///< only if failed or refused
};

/// Optional ways to follow a chunk. `member` counts from the chunk's start. Members are interleaved, but
/// each one's rows, and each one's firings, come once and in order of time.
struct MemberWatch {
    /// Asked every few milliseconds; true abandons the chunk.
    std::function<bool()> cancelled;
    /// Sees the row at the start and after each step.
    std::function<void(std::size_t member, double t, std::span<const double> row)> on_row;
    /// Sees every logged firing.
    std::function<void(std::size_t member, const Firing& firing)> on_firing;
};

/// Runs chunks of members on the calling thread. Make one, and give each thread a copy.
/// A member's result depends on nothing but its own values.
class MemberRunner {
public:
    /// `fixed` applies to every member; `varied` lists the scalar parameters that each member sets.
    MemberRunner(std::shared_ptr<const CompiledModel> model, const Settings& settings,
                 std::vector<std::size_t> varied, std::vector<Override> fixed = {});
    MemberRunner(const MemberRunner& other);
    MemberRunner(MemberRunner&& other) noexcept;
    MemberRunner& operator=(const MemberRunner& other);
    MemberRunner& operator=(MemberRunner&& other) noexcept;
    ~MemberRunner();

    /// Runs `results.size()` members; member i's values are at `values[i * varied.size()]`. Reusing
    /// `results` saves allocations. A thousand members or more keep the lanes full. False if cancelled.
    [[nodiscard]] bool run(std::span<const double> values, std::span<MemberResult> results,
                           const MemberWatch& watch = {});

    /// Whether this model and method run in SIMD lanes, rather than member by member.
    [[nodiscard]] bool uses_lanes() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace stepwell::engine
