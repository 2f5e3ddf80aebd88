// The members that are in a block's lanes.
#pragma once

#include "engine/interpreter/block_kernels.hpp"
#include "engine/lanes/lone_member.hpp"
#include "engine/run/peaks.hpp"

#include <array>

namespace stepwell::engine {

struct LaneCrew {
    Chunk chunk;
    std::array<LoneMember, most_lanes> members{};
    std::array<Peaks, most_lanes> peaks{};

    [[nodiscard]] MemberResult& result(std::size_t lane) const { return chunk.results[members[lane].member]; }
};

} // namespace stepwell::engine
