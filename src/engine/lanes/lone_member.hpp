// One member of a chunk, run by a Simulation of its own.
#pragma once

#include "engine/lanes/members.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace stepwell::engine {

/// What all members have in common.
struct MemberPlan {
    std::shared_ptr<const CompiledModel> model;
    Settings settings;
    std::vector<std::size_t> varied;
    std::vector<Override> fixed; ///< none of them is varied
};

/// The arguments of MemberRunner::run.
struct Chunk {
    std::span<const double> values;
    std::span<MemberResult> results;
    const MemberWatch* watch = nullptr;

    [[nodiscard]] bool cancelled() const { return watch->cancelled && watch->cancelled(); }
};

/// A member to run from its start. The watch has seen this many of its rows and firings already.
struct LoneMember {
    std::size_t member = 0;
    std::uint64_t rows_seen = 0;
    std::uint64_t firings_seen = 0;
};

/// Empties a result, and keeps its memory.
void reset(MemberResult& result, std::size_t sources);

/// False if cancelled.
[[nodiscard]] bool run_alone(const MemberPlan& plan, const Chunk& chunk, LoneMember member);
/// The same for a member that the watch hasn't seen, but only until `leaves` is true after a step. Its result
/// is then `running`, and `member` has what the watch saw.
[[nodiscard]] bool run_until(const MemberPlan& plan, const Chunk& chunk, LoneMember& member,
                             const std::function<bool(Simulation&)>& leaves);

} // namespace stepwell::engine
