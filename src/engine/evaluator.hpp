// Computes a compiled model's programs for one member. `Equations` knows no other way to a number.
#pragma once

#include "engine/compiled_model.hpp"
#include "engine/native/function.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
class Evaluator {
public:
    Evaluator(const CompiledModel& compiled, std::span<const double> parameters)
        : programs_(compiled.programs.begin(), compiled.programs.end()) {
        for (Interpreter<T>& program : programs_)
            program.set_parameters(parameters);
        std::vector<bool> of_event(programs_.size());
        for (const ReactionPrograms& event :
             std::span(compiled.reactions).first(compiled.model->events.size())) {
            event.each_program([&](ProgramId id) { of_event[id] = true; });
        }
        for (ProgramId id = 0; id < programs_.size(); ++id)
            if (!of_event[id])
                standing_.push_back(id);
    }

    /// Takes on a program that was compiled later. Its discrete inputs must then be set.
    ProgramId add(std::shared_ptr<const Program> program, std::span<const double> parameters) {
        programs_.emplace_back(std::move(program)).set_parameters(parameters);
        return standing_.emplace_back(programs_.size() - 1);
    }

    /// The inputs that change only between steps. Events may be thousands, so their programs are left out,
    /// and each is given them when it is needed.
    void set_discrete(const auto& held, const auto& modes, const auto& touching) {
        for (const ProgramId id : standing_)
            set_discrete(id, held, modes, touching);
    }
    void set_discrete(ProgramId id, const auto& held, const auto& modes, const auto& touching) {
        auto& program = programs_[id];
        program.set_held(held);
        program.set_modes(modes);
        program.set_touching(touching);
    }

    void evaluate(ProgramId id, double t, const T* state, T* outputs) {
        programs_[id].evaluate(t, state, outputs);
    }

    /// For machine code that holds the program's body.
    const T* prepared(ProgramId id) { return programs_[id].prepared(); }

    /// A read beyond a table's ends, made within `reach` of the time `t`.
    [[nodiscard]] std::optional<TableMiss> table_miss(double t, double reach) const {
        for (const Interpreter<T>& program : programs_) {
            if (const std::optional<TableMiss>& miss = program.table_miss();
                miss && std::abs(miss->t - t) <= reach) {
                return miss;
            }
        }
        return std::nullopt;
    }

private:
    std::vector<native::Function<T>> programs_;
    std::vector<ProgramId> standing_;
};

} // namespace stepwell::engine
