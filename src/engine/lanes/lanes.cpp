#include "engine/lanes/lanes.hpp"

#include "engine/lanes/events.hpp"
#include "engine/lanes/launcher.hpp"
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
          rounds_between_polls_(1 + (4096 / (plan.programs[plan.force]->body.size() + plan.atol.size()))) {
        flights_.resize(plan.gaps != 0 ? width : 0);
        if (!plan.watched.empty())
            events_.emplace(plan, launcher_, stepper_, probe_, crew_, set);
    }

    bool run(const Chunk& chunk, std::vector<LoneMember>& alone) override {
        crew_.chunk = chunk;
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
                if (flights_.empty())
                    refill(idle);
                else if (!board(idle))
                    return false;
                idle_steps = 0;
            }
            if (active_ != 0)
                advance();
            if (!events_ && !chunk.watch->on_row)
                round += pacer_.march(active_, rounds_between_polls_ - 1 - (round % rounds_between_polls_));
        }
        return true;
    }

private:
    void seat(std::size_t lane, LoneMember member) {
        launcher_.assign(lane, crew_.chunk.values.data() + (member.member * plan_->members.varied.size()));
        crew_.members[lane] = member;
    }

    void refill(LaneMask idle) {
        const LaneMask fresh = lanes_where(idle, [&](std::size_t lane) {
            if (next_member_ == crew_.chunk.results.size())
                return false;
            reset(crew_.chunk.results[next_member_], plan_->scenario().events.size());
            seat(lane, {.member = next_member_++});
            return true;
        });
        LaneMask unfit = launcher_.prepare(fresh) & fresh;
        if (events_)
            unfit |= events_->start(fresh & ~unfit);
        stepper_.adopt(fresh, events_ ? events_->state() : launcher_.state(), launcher_.inputs());
        pacer_.start(fresh, active_);
        active_ |= fresh;
        hand_over(unfit);
        show_rows(fresh & active_);
    }

    /// `refill` for a model with contacts. Each member runs alone until it is in free flight, if it ever is.
    /// False if cancelled.
    bool board(LaneMask idle) {
        // Where most members come back to a contact, their time in lanes is lost.
        const bool worth_it = 2 * alone_->size() <= next_member_;
        LaneMask fresh = 0;
        while (fresh != idle && next_member_ < crew_.chunk.results.size()) {
            const auto lane = static_cast<std::size_t>(std::countr_zero(idle & ~fresh));
            LoneMember member{.member = next_member_++};
            const auto flies = [&](Simulation& run) { return run.describe_flight(flights_[lane]); };
            if (!worth_it) {
                alone_->push_back(member);
            } else if (!run_until(plan_->members, crew_.chunk, member, flies)) {
                return false;
            } else if (crew_.chunk.results[member.member].status == RunStatus::running) {
                seat(lane, member);
                fresh |= lane_bit(lane);
            }
        }
        LaneMask unfit = launcher_.prepare(fresh) & fresh;
        unfit |= events_->board(fresh, flights_);
        stepper_.adopt(fresh, events_->state(), launcher_.inputs());
        pacer_.start(0, active_);
        for_each_lane(fresh, [&](std::size_t lane) { pacer_.board(lane, flights_[lane]); });
        active_ |= fresh;
        hand_over(unfit);
        return true;
    }

    /// One trial step in every active lane.
    void advance() {
        Round round = pacer_.attempt(active_, events_ ? events_->limits() : nullptr);
        const EventOutcome events =
            events_ && round.accepted != 0 ? events_->scan(round, pacer_) : EventOutcome{};
        hand_over(round.trouble | events.trouble);
        stepper_.commit(active_ & ~round.accepted);
        const LaneMask unfinished = round.partial | (events.early & ~(plan_->options.fixed ? 0 : events.cut));
        pacer_.discount(unfinished & active_);

        for_each_lane(events.stopped, [&](std::size_t lane) {
            const MemberResult& result = finish(lane, RunStatus::stopped);
            if (crew_.chunk.watch->on_row)
                crew_.chunk.watch->on_row(crew_.members[lane].member, result.t, result.row);
        });
        if (const LaneMask changed = events.changed & active_; changed != 0) {
            stepper_.adopt(changed, events_->state(), launcher_.inputs());
            for_each_lane(changed,
                          [&](std::size_t lane) { stepper_.strides().t[lane] = events_->time()[lane]; });
        }
        show_rows(round.accepted & ~unfinished & active_);
        for_each_lane(round.at_end & ~events.early & active_, [&](std::size_t lane) {
            MemberResult& result = finish(lane, RunStatus::ok);
            result.t = row_now(lane, result.row);
        });
        hand_over(pacer_.stiff((round.accepted | round.retaken) & ~events.changed & active_, probe_));
        pacer_.resume(events.changed & active_, events.distrusted & active_);
    }

    MemberResult& finish(std::size_t lane, RunStatus status) {
        active_ &= ~lane_bit(lane);
        MemberResult& result = crew_.result(lane);
        result.status = status;
        result.steps = pacer_.steps(lane);
        result.rejected = pacer_.rejected(lane);
        result.evaluations = pacer_.evaluations(lane);
        return result;
    }

    void hand_over(LaneMask lanes) {
        active_ &= ~lanes;
        for_each_lane(lanes, [&](std::size_t lane) { alone_->push_back(crew_.members[lane]); });
    }

    /// Writes the lane's row between rounds, and gives its time.
    double row_now(std::size_t lane, std::vector<double>& row) {
        const double t = stepper_.strides().t[lane];
        probe_.select(lane);
        probe_.row(t, probe_.state_in(stepper_.start()), row);
        crew_.peaks[lane].write(row);
        return t;
    }

    void show_rows(LaneMask lanes) {
        for_each_lane(crew_.chunk.watch->on_row ? lanes : 0, [&](std::size_t lane) {
            const double t = row_now(lane, row_);
            crew_.chunk.watch->on_row(crew_.members[lane].member, t, row_);
            ++crew_.members[lane].rows_seen;
        });
    }

    LaneLauncher<T> launcher_;
    LaneStepper<T> stepper_;
    LanePacer<T> pacer_;
    LaneProbe<T> probe_;
    LaneCrew crew_;
    std::optional<LaneEvents<T>> events_;
    const LanePlan* plan_;
    std::size_t rounds_between_polls_;
    std::vector<LoneMember>* alone_ = nullptr;
    std::vector<Flight<T>> flights_; ///< for each lane, if there are contacts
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
