#include "engine/lanes/lone_member.hpp"

#include "engine/compiled_model.hpp"
#include "model/model.hpp"
#include "model/work.hpp"

#include <algorithm>
#include <limits>

namespace stepwell::engine {
namespace {

std::vector<Override> member_overrides(const MemberPlan& plan, const Chunk& chunk, std::size_t member) {
    std::vector<Override> overrides = plan.fixed;
    const double* value = chunk.values.data() + (member * plan.varied.size());
    for (const std::size_t parameter : plan.varied)
        overrides.push_back({.parameter = parameter, .value = *value++});
    return overrides;
}

/// Steps that take a few milliseconds at most.
std::uint64_t steps_between_polls(const MemberPlan& plan) {
    const model::Model& model = *plan.model->model;
    const bool may_solve = plan.settings.method == nullptr || plan.settings.method->implicit;
    const double work =
        (model::work_of(model) + 1) * static_cast<double>(may_solve ? model.integrated.size() + 1 : 1);
    return static_cast<std::uint64_t>(std::max(1.0, 65536 / work));
}

class LoneRun {
public:
    LoneRun(const MemberPlan& plan, const Chunk& chunk, LoneMember member)
        : model_(*plan.model->model), chunk_(chunk), watch_(*chunk.watch), member_(member),
          result_(chunk.results[member.member]), batch_(steps_between_polls(plan)),
          simulation_(plan.model, plan.settings, member_overrides(plan, chunk, member.member)) {
        reset(result_, model_.events.size() + model_.contacts.size());
    }

    bool run(const std::function<bool(Simulation&)>& leaves) {
        if (simulation_.status() == RunStatus::refused) {
            result_.status = RunStatus::refused;
            result_.message = simulation_.message();
            result_.row.assign(model_.columns.size(), std::numeric_limits<double>::quiet_NaN());
            return !chunk_.cancelled();
        }
        show_row();
        const std::uint64_t stride = watch_.on_row || leaves ? 1 : batch_;
        for (std::uint64_t count = stride; running(); count += stride) {
            if (simulation_.step(stride))
                show_row();
            if (leaves && leaves(simulation_))
                break;
            if (count % batch_ == 0 && !poll())
                return false;
        }
        record();
        return poll();
    }

    /// With what the watch has seen by now.
    [[nodiscard]] LoneMember member() const { return {member_.member, rows_, firings_}; }

private:
    [[nodiscard]] bool running() const { return simulation_.status() == RunStatus::running; }

    void show_row() {
        if (watch_.on_row && ++rows_ > member_.rows_seen)
            watch_.on_row(member_.member, simulation_.time(), simulation_.row());
    }

    /// Takes the new firings. False if cancelled.
    bool poll() {
        for (const Firing& firing : simulation_.take_firings()) {
            if (FirstFiring& first = result_.firings[firing.source]; first.row.empty()) {
                first.t = firing.t;
                first.row = firing.row;
            }
            if (++firings_ > member_.firings_seen && watch_.on_firing)
                watch_.on_firing(member_.member, firing);
        }
        return !chunk_.cancelled();
    }

    void record() {
        result_.status = simulation_.status();
        const bool failed = result_.status == RunStatus::failed;
        result_.t = failed ? simulation_.failure_time() : simulation_.time();
        if (failed)
            result_.message = simulation_.message();
        result_.steps = simulation_.steps();
        result_.rejected = simulation_.rejected();
        result_.evaluations = simulation_.evaluations();
        const std::span<const double> row = simulation_.row();
        result_.row.assign(row.begin(), row.end());
        for (std::size_t source = 0; source < result_.firings.size(); ++source)
            result_.firings[source].count = simulation_.firing_counts()[source];
    }

    const model::Model& model_;
    const Chunk& chunk_;
    const MemberWatch& watch_;
    LoneMember member_;
    MemberResult& result_;
    std::uint64_t batch_;
    std::uint64_t rows_ = 0;
    std::uint64_t firings_ = 0;
    Simulation simulation_;
};

} // namespace

void reset(MemberResult& result, std::size_t sources) {
    result.status = RunStatus::running;
    result.t = 0;
    result.steps = result.rejected = result.evaluations = 0;
    result.message.clear();
    result.firings.resize(sources);
    for (FirstFiring& first : result.firings) {
        first.count = 0;
        first.t = 0;
        first.row.clear();
    }
}

bool run_alone(const MemberPlan& plan, const Chunk& chunk, LoneMember member) {
    return LoneRun(plan, chunk, member).run({});
}

bool run_until(const MemberPlan& plan, const Chunk& chunk, LoneMember& member,
               const std::function<bool(Simulation&)>& leaves) {
    LoneRun alone(plan, chunk, member);
    const bool went_on = alone.run(leaves);
    member = alone.member();
    return went_on;
}

} // namespace stepwell::engine
