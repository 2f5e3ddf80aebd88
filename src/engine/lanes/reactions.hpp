// What ScenarioSystem::react does, in many lanes at once: `when`, `set`, the log and the switches' modes.
#pragma once

#include "engine/lanes/crew.hpp"
#include "engine/lanes/system.hpp"

#include <optional>

namespace stepwell::engine {

/// What a stop has done to the lanes.
struct LaneEffects {
    LaneMask changed = 0;
    LaneMask stopped = 0;
    LaneMask trouble = 0;
};

template <std::floating_point T>
class LaneReactions {
public:
    LaneReactions(const LanePlan& plan, LaneInputs<T>& inputs, LaneCrew& crew, const InstructionSet& set)
        : compiled_(&plan.compiled()), dynamics_(plan.dynamics), events_(plan.scenario().events),
          inputs_(&inputs), crew_(&crew), set_(&set), functions_(compiled_->programs.size()),
          spent_(events_.size()), state_(plan.atol.size(), inputs.held.lanes()) {}

    // The instant that each lane reacts to.
    LaneRow<double>& time() { return time_; }
    LaneRows<T>& state() { return state_; }

    /// For each event, the lanes in which it has had its one firing.
    [[nodiscard]] std::span<const LaneMask> spent() const { return spent_; }
    void reset(LaneMask fresh) {
        for (std::size_t i = 0; i < events_.size(); ++i) {
            const auto has_fired = [&](std::size_t lane) {
                return crew_->result(lane).firings[i].count != 0;
            };
            spent_[i] = (spent_[i] & ~fresh) | lanes_where(events_[i].once ? fresh : 0, has_fired);
        }
    }

    /// In the lanes `among`. `due` has the lanes for each event.
    LaneEffects fire(LaneMask among, std::span<const LaneMask> due) {
        LaneEffects effects;
        for (std::size_t i = 0; i < events_.size(); ++i) {
            const LaneMask lanes = allowed(i, among & due[i] & ~spent_[i] & ~effects.trouble, effects);
            if (lanes == 0)
                continue;
            for (std::size_t line = 0; line < events_[i].set.size(); ++line)
                effects.trouble |= assign(events_[i].set[line], compiled_->reactions[i].set[line], lanes);
            if (!events_[i].set.empty() && !compiled_->model->peaks.empty())
                note_peaks(lanes);
            effects.changed |= events_[i].set.empty() ? 0 : lanes;
            effects.stopped |= events_[i].stop ? lanes : 0;
            spent_[i] |= events_[i].once ? lanes : 0;
            log(i, lanes & ~effects.trouble);
        }
        return effects;
    }

    /// Those of `lanes` in which the state `y` asks for other modes.
    LaneMask want_new_modes(LaneMask lanes, const LaneRows<T>& y) {
        if (lanes == 0 || dynamics_->switches.empty())
            return 0;
        const LaneRows<T>& wanted = evaluate(dynamics_->modes, y);
        LaneMask found = 0;
        for (std::size_t row = 0; row < inputs_->modes.rows(); ++row) {
            found |= lanes_where(lanes, [&](std::size_t lane) {
                const T mode = wanted[row][lane];
                const T old = inputs_->modes[row][lane];
                return mode != old && !(std::isnan(mode) && std::isnan(old));
            });
        }
        return found;
    }

    /// Gives those of `lanes` in which a mode has changed.
    LaneMask choose_modes(LaneMask lanes) {
        const LaneMask changed = want_new_modes(lanes, state_);
        for_each_lane(changed, [&](std::size_t lane) {
            copy_lane(functions_[dynamics_->modes]->values, inputs_->modes, lane);
        });
        return changed;
    }

    /// Calls `place(lane)` for where each of these lanes' rows is to go.
    void write_rows(LaneMask lanes, const auto& place) {
        if (lanes == 0)
            return;
        const LaneRows<T>& rows = evaluate(compiled_->row, state_);
        for_each_lane(lanes, [&](std::size_t lane) {
            std::vector<double>& row = place(lane);
            read_lane(rows, lane, row);
            crew_->peaks[lane].write(row);
        });
    }

private:
    struct Function {
        LaneFunction<T> function;
        LaneRows<T> values;
    };

    const LaneRows<T>& evaluate(ProgramId id, const LaneRows<T>& y) {
        std::optional<Function>& made = functions_[id];
        if (!made) {
            const std::shared_ptr<const Program>& program = compiled_->programs[id];
            made.emplace(
                Function{{program, state_.lanes(), *set_}, {program->outputs.size(), state_.lanes()}});
        }
        inputs_->give_to(made->function);
        made->function(time_.data(), y.data(), made->values.data());
        return made->values;
    }

    LaneMask allowed(std::size_t event, LaneMask lanes, LaneEffects& effects) {
        const std::optional<ProgramId>& when = compiled_->reactions[event].when;
        if (lanes == 0 || !when)
            return lanes;
        const T* const holds = evaluate(*when, state_).data();
        effects.trouble |= lanes_where(lanes, [&](std::size_t lane) { return std::isnan(holds[lane]); });
        return lanes_where(lanes, [&](std::size_t lane) { return holds[lane] > 0; });
    }

    /// Gives the lanes whose value isn't finite.
    LaneMask assign(const model::Assignment& assignment, ProgramId program, LaneMask lanes) {
        const LaneRows<T>& values = evaluate(program, state_);
        LaneRows<T>& target = assignment.held ? inputs_->held : state_;
        for (std::size_t row = 0; row < values.rows(); ++row)
            for_each_lane(
                lanes, [&](std::size_t lane) { target[assignment.first + row][lane] = values[row][lane]; });
        return lanes & kernels_of<T>(*set_).non_finite(values.data(), values.size(), values.lanes());
    }

    void note_peaks(LaneMask lanes) {
        const LaneRows<T>& values = evaluate(compiled_->peak_values, state_);
        for_each_lane(lanes, [&](std::size_t lane) {
            crew_->peaks[lane].note_jump([&](std::size_t peak) { return values[peak][lane]; });
        });
    }

    void log(std::size_t event, LaneMask lanes) {
        const auto firing_of = [&](std::size_t lane) -> FirstFiring& {
            return crew_->result(lane).firings[event];
        };
        const LaneMask first =
            lanes_where(lanes, [&](std::size_t lane) { return ++firing_of(lane).count == 1; });
        if (!events_[event].log)
            return;
        write_rows(first, [&](std::size_t lane) -> std::vector<double>& {
            firing_of(lane).t = time_[lane];
            return firing_of(lane).row;
        });
        const auto& on_firing = crew_->chunk.watch->on_firing;
        if (!on_firing)
            return;
        write_rows(lanes, [&](std::size_t lane) -> std::vector<double>& { return shown_[lane].row; });
        for_each_lane(lanes, [&](std::size_t lane) {
            shown_[lane].source = event;
            shown_[lane].t = time_[lane];
            ++crew_->members[lane].firings_seen;
            on_firing(crew_->members[lane].member, shown_[lane]);
        });
    }

    LaneRow<double> time_{};
    const CompiledModel* compiled_;
    const Dynamics* dynamics_;
    std::span<const model::Event> events_;
    LaneInputs<T>* inputs_;
    LaneCrew* crew_;
    const InstructionSet* set_;
    std::vector<std::optional<Function>> functions_; ///< by program, each made when first needed
    std::vector<LaneMask> spent_;
    LaneRows<T> state_;
    std::array<Firing, most_lanes> shown_;
};

} // namespace stepwell::engine
