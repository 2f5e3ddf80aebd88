// Runs a chunk's members in a block of SIMD lanes. A lane whose member ends takes the next.
#pragma once

#include "engine/lanes/plan.hpp"

#include <memory>
#include <vector>

namespace stepwell::engine {

struct InstructionSet;

class Lanes {
public:
    Lanes() = default;
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;
    virtual ~Lanes() = default;

    /// Adds the members that lanes can't finish to `alone`. False if cancelled.
    [[nodiscard]] virtual bool run(const Chunk& chunk, std::vector<LoneMember>& alone) = 0;
};

/// `width` is a multiple of `lane_group`, up to `most_lanes`. The plan must outlive the lanes.
std::unique_ptr<Lanes> make_lanes(const LanePlan& plan, std::size_t width, const InstructionSet& set);

} // namespace stepwell::engine
