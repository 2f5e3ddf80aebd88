#include "engine/lanes/members.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "engine/interpreter/simd.hpp"
#include "engine/lanes/lanes.hpp"
#include "engine/lanes/lone_member.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::engine {

namespace {

/// Even the narrowest block costs as much as a few members on their own.
constexpr std::size_t fewest_in_lanes = 3;

} // namespace

struct MemberRunner::Parts {
    MemberPlan plan;
    std::shared_ptr<const LanePlan> lane_plan = plan_lanes(plan);
    std::unique_ptr<Lanes> lanes{}; ///< made when first needed
    std::size_t width = 0;

    Lanes& lanes_for(std::size_t members) {
        const std::size_t wanted =
            std::min(lane_plan->widest, (members + lane_group - 1) / lane_group * lane_group);
        if (wanted > width) {
            lanes = make_lanes(*lane_plan, wanted, chosen_instruction_set());
            width = wanted;
        }
        return *lanes;
    }
};

MemberRunner::MemberRunner(std::shared_ptr<const CompiledModel> model, const Settings& settings,
                           std::vector<std::size_t> varied, std::vector<Override> fixed) {
    std::erase_if(fixed, [&](const Override& one) { return std::ranges::count(varied, one.parameter) > 0; });
    parts_ =
        std::make_unique<Parts>(MemberPlan{std::move(model), settings, std::move(varied), std::move(fixed)});
}

MemberRunner::MemberRunner(const MemberRunner& other)
    : parts_(std::make_unique<Parts>(other.parts_->plan, other.parts_->lane_plan)) {}
MemberRunner::MemberRunner(MemberRunner&& other) noexcept = default;
MemberRunner& MemberRunner::operator=(MemberRunner&& other) noexcept = default;
MemberRunner::~MemberRunner() = default;

MemberRunner& MemberRunner::operator=(const MemberRunner& other) {
    return *this = MemberRunner(other);
}

bool MemberRunner::run(std::span<const double> values, std::span<MemberResult> results,
                       const MemberWatch& watch) {
    const Chunk chunk{.values = values, .results = results, .watch = &watch};
    std::vector<LoneMember> alone;
    if (!uses_lanes() || results.size() < fewest_in_lanes)
        for (std::size_t member = 0; member < results.size(); ++member)
            alone.push_back({.member = member});
    else if (!parts_->lanes_for(results.size()).run(chunk, alone))
        return false;
    return std::ranges::all_of(alone,
                               [&](LoneMember member) { return run_alone(parts_->plan, chunk, member); });
}

bool MemberRunner::uses_lanes() const {
    return parts_->lane_plan != nullptr;
}

} // namespace stepwell::engine
