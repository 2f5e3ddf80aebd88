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

    bool run() {
        if (simulation_.status() == RunStatus::refused) {
            result_.status = RunStatus::refused;
            result_.message = simulation_.message();
            result_.row.assign(model_.columns.size(), std::numeric_limits<double>::quiet_NaN());
            return !chunk_.cancelled();
        }
        if (watch_.on_row && !show_steps())
            return false;
        do {
            simulation_.step(batch_);
            if (!poll())
                return false;
        } while (running());
        record();
        return true;
    }

private:
    [[nodiscard]] bool running() const { return simulation_.status() == RunStatus::running; }

    bool show_steps() {
        show_row();
        for (std::uint64_t count = 1; running(); ++count) {
            if (simulation_.step())
                show_row();
            if (count % batch_ == 0 && !poll())
                return false;
        }
        return true;
    }

    void show_row() {
        if (member_.rows_seen > 0)
            --member_.rows_seen;
        else
            watch_.on_row(member_.member, simulation_.time(), simulation_.row());
    }

    /// Takes the new firings. False if cancelled.
    bool poll() {
        for (const Firing& firing : simulation_.take_firings()) {
            if (FirstFiring& first = result_.firings[firing.source]; first.row.empty()) {
                first.t = firing.t;
                first.row = firing.row;
            }
            if (member_.firings_seen > 0)
                --member_.firings_seen;
            else if (watch_.on_firing)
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
    return LoneRun(plan, chunk, member).run();
}

} // namespace stepwell::engine
