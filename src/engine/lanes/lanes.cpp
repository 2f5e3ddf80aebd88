#include "engine/lanes/lanes.hpp"

#include "engine/lanes/events.hpp"
#include "engine/lanes/launcher.hpp"
#include "engine/lanes/narrows.hpp"
#include "engine/lanes/pacer.hpp"

#include <optional>

namespace stepwell::engine {
namespace {

template <std::floating_point T>
class LanesOf final : public Lanes {
public:
    LanesOf(const LanePlan& plan, std::size_t width, const InstructionSet& set)
        : launcher_(plan, width, set), stepper_(plan, width, set), pacer_(plan, stepper_),
          probe_(plan, stepper_, launcher_.inputs()), plan_(&plan),
          rounds_between_polls_(1 + (4096 / (plan.force->body.size() + plan.atol.size()))) {
        if (!plan.scenario().events.empty())
            events_.emplace(plan, stepper_, probe_, set);
        if (!plan.dynamics->narrows.empty())
            narrows_.emplace(plan, stepper_, set);
    }

    bool run(const Chunk& chunk, std::vector<LoneMember>& alone) override {
        chunk_ = chunk;
        alone_ = &alone;
        active_ = 0;
        next_member_ = 0;
        std::size_t idle_steps = 0;
        for (std::size_t round = 0; active_ != 0 || next_member_ < chunk.results.size(); ++round) {
            if (round % rounds_between_polls_ == 0 && chunk.cancelled())
                return false;
            // A refill costs about two rounds, however few lanes it fills, so wait until as much is wasted.
            const LaneMask idle = pacer_.all() & ~active_;
            idle_steps += idle == 0 ? 0 : std::popcount(idle);
            if (next_member_ < chunk.results.size() && (active_ == 0 || idle_steps > 2 * stepper_.lanes())) {
                refill(idle);
                idle_steps = 0;
            }
            if (active_ != 0)
                advance();
            if (!events_ && !narrows_ && !chunk.watch->on_row)
                round += pacer_.march(active_, rounds_between_polls_ - 1 - (round % rounds_between_polls_));
        }
        return true;
    }

private:
    void refill(LaneMask idle) {
        LaneMask fresh = 0;
        for_each_lane(idle, [&](std::size_t lane) {
            if (next_member_ < chunk_.results.size()) {
                launcher_.assign(lane, chunk_.values.data() + (next_member_ * plan_->members.varied.size()));
                reset(chunk_.results[next_member_], plan_->scenario().events.size());
                members_[lane] = {.member = next_member_++};
                fresh |= lane_bit(lane);
            }
        });
        LaneMask unfit = launcher_.prepare() & fresh;
        stepper_.adopt(fresh, launcher_.state(), launcher_.inputs());
        pacer_.start(fresh, active_);
        if (narrows_)
            narrows_->set_inputs(launcher_.inputs());
        if (events_)
            unfit |= events_->start(fresh, launcher_.inputs());
        active_ |= fresh;
        hand_over(unfit);
        show_rows(fresh & active_);
    }

    /// One trial step in every active lane.
    void advance() {
        Round round = pacer_.attempt(active_);
        if (narrows_ && round.accepted != 0) {
            round.trouble |= narrows_->in_sight(round.accepted);
            round.accepted &= ~round.trouble;
        }
        const EventOutcome events =
            events_ && round.accepted != 0 ? events_->scan(round.accepted, chunk_, members_) : EventOutcome{};
        hand_over(round.trouble | events.trouble);
        stepper_.commit(active_ & ~round.accepted);

        for_each_lane(events.stopped, [&](std::size_t lane) {
            MemberResult& result = finish(lane, RunStatus::stopped);
            result.steps -= (events.early & lane_bit(lane)) != 0 ? 1 : 0;
            if (chunk_.watch->on_row)
                chunk_.watch->on_row(members_[lane].member, result.t, result.row);
        });
        show_rows(round.accepted & active_);
        for_each_lane(round.at_end & active_, [&](std::size_t lane) {
            MemberResult& result = finish(lane, RunStatus::ok);
            result.t = row_now(lane, result.row);
        });
        hand_over(pacer_.stiff(round.accepted & active_, probe_));
    }

    MemberResult& finish(std::size_t lane, RunStatus status) {
        active_ &= ~lane_bit(lane);
        MemberResult& result = chunk_.results[members_[lane].member];
        result.status = status;
        result.steps = pacer_.steps(lane);
        result.rejected = pacer_.rejected(lane);
        result.evaluations = pacer_.evaluations(lane);
        return result;
    }

    void hand_over(LaneMask lanes) {
        active_ &= ~lanes;
        for_each_lane(lanes, [&](std::size_t lane) { alone_->push_back(members_[lane]); });
    }

    /// Writes the lane's row between rounds, and gives its time.
    double row_now(std::size_t lane, std::vector<double>& row) {
        const double t = stepper_.strides().t[lane];
        probe_.select(lane);
        probe_.row(t, probe_.state_in(stepper_.start()), row);
        return t;
    }

    void show_rows(LaneMask lanes) {
        for_each_lane(chunk_.watch->on_row ? lanes : 0, [&](std::size_t lane) {
            const double t = row_now(lane, row_);
            chunk_.watch->on_row(members_[lane].member, t, row_);
            ++members_[lane].rows_seen;
        });
    }

    LaneLauncher<T> launcher_;
    LaneStepper<T> stepper_;
    LanePacer<T> pacer_;
    std::optional<LaneEvents<T>> events_;
    std::optional<LaneNarrows<T>> narrows_;
    LaneProbe<T> probe_;
    LaneMembers members_{};
    const LanePlan* plan_;
    std::size_t rounds_between_polls_;
    Chunk chunk_;
    std::vector<LoneMember>* alone_ = nullptr;
    std::vector<double> row_;
    LaneMask active_ = 0;
    std::size_t next_member_ = 0;
};

} // namespace

std::unique_ptr<Lanes> make_lanes(const LanePlan& plan, std::size_t width, const InstructionSet& set) {
    if (plan.members.settings.precision == Precision::float32)
        return std::make_unique<LanesOf<float>>(plan, width, set);
    return std::make_unique<LanesOf<double>>(plan, width, set);
}

} // namespace stepwell::engine
