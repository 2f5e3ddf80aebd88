// The kernel for update lines. Like the library's, it steps any system: one member, a block, or a trial.
#pragma once

#include "model/method/own_method.hpp"

#include <stepwell/methods/kernels.hpp>

namespace stepwell::model {

/// How many of a state's `size` scalars a line writes.
constexpr std::size_t part_size(UpdateLine::Part part, std::size_t size, std::size_t second_side) {
    if (part == UpdateLine::Part::whole)
        return size;
    return part == UpdateLine::Part::kicked ? size - second_side : second_side;
}

constexpr std::size_t side_start(Operand operand, std::size_t second_side) {
    return is_second_side(operand) ? second_side : 0;
}

/// One run of some lines. `factor(i)` is what the system's sums take for a step: a number, or one for each
/// lane.
template <std::floating_point T, class System, class Tick, class Factor, class From, class To, class State>
[[gnu::always_inline]] inline void run_lines(std::span<const UpdateLine> lines, System& system,
                                             const Tick& tick, const Factor& factor, const From& from, To& to,
                                             std::vector<State>& slots) {
    using Kind = UpdateLine::Kind;
    using Part = UpdateLine::Part;
    const auto written = [&](Operand operand) -> State& {
        return slot_of(operand) == end_slot ? to.y : slots[slot_of(operand)];
    };
    const auto read = [&](Operand operand) -> const State& {
        return slot_of(operand) == start_slot ? from.y : written(operand);
    };
    const auto second_side = static_cast<std::size_t>(system.velocity(from.y).data() - from.y.data());
    const auto evaluate = [&](const UpdateLine& line, const auto& t) __attribute__((always_inline)) {
        line.part == Part::whole ? system.rates(t, read(line.from), written(line.to))
                                 : system.force(t, read(line.from), written(line.to));
    };

    for (const UpdateLine& line : lines) {
        if (line.kind == Kind::evaluate) {
            line.factor == 0 ? evaluate(line, tick.at(line.fraction)) : evaluate(line, factor(line.factor));
            continue;
        }
        const std::size_t size = part_size(line.part, from.y.size(), second_side);
        const auto side = [&](auto& state, Operand operand) {
            return std::span(state.data() + side_start(operand, second_side), size);
        };
        const auto term = [&](Operand operand) { return side(read(operand), operand); };
        const auto out = side(written(line.to), line.to);
        const auto h = line.factor == 0 ? tick.h : factor(line.factor);
        if constexpr (detail::Carries<To>) {
            if (line.kind == Kind::move) {
                const State& owed = slot_of(line.from) == start_slot ? from.carry : to.carry;
                system.add_compensated(out, side(to.carry, line.to), term(line.from), side(owed, line.from),
                                       h, line.terms<T>(), term);
                continue;
            }
        }
        line.kind == Kind::sum ? system.sum(out, h, line.terms<T>(), term)
                               : system.add(out, term(line.from), h, line.terms<T>(), term);
    }
}

/// An update's factors for one member, worked out in double from inputs of precision T.
template <std::floating_point T>
class UpdateFactors {
public:
    explicit UpdateFactors(const Update& update)
        : update_(&update), values_(update.graph.size()), rounded_(update.factors.size()) {}

    void set_parameters(const auto& parameters) {
        update_->set_parameters([&](std::size_t i) { return static_cast<T>(parameters[i]); }, values_);
        known_ = false;
    }

    /// True if they had to be worked out again.
    bool move_to(double t, T h) {
        if (known_ && !update_->reads_time && (h == h_ || !update_->reads_step)) [[likely]]
            return false;
        update_->compute_factors(static_cast<T>(t), h, values_);
        for (std::size_t i = 0; i < rounded_.size(); ++i)
            rounded_[i] = static_cast<T>(values_[update_->factors[i]]);
        h_ = h;
        known_ = true;
        return true;
    }

    T operator()(std::size_t i) const { return rounded_[i]; }
    [[nodiscard]] const T* data() const { return rounded_.data(); }

private:
    const Update* update_;
    std::vector<double> values_;
    std::vector<T> rounded_; ///< by factor
    T h_ = 0;
    bool known_ = false;
};

/// One member's lines, as the Update of <stepwell/control/update_stepper.hpp>.
template <std::floating_point T>
class RunTimeUpdate {
public:
    using State = std::vector<T>;
    using Tick = detail::Stride<double, T>;

    /// `parameters` are those of the scenario that the method was read for.
    RunTimeUpdate(const Update& update, const detail::Table& table, std::span<const double> parameters)
        : update_(&update), table_(&table), program_(&update.with_velocity), factors_(update) {
        factors_.set_parameters(parameters);
    }

    [[nodiscard]] const detail::Table& table() const { return *table_; }
    [[nodiscard]] std::size_t slot_count() const { return update_->slots; }
    [[nodiscard]] bool shortens() const { return update_->shortens; }
    void pass_on(std::vector<State>& slots) const { program_->pass_on(slots); }

    /// Calls `visit` with each scalar that the method's `keep` hands to the next step.
    void each_kept(std::vector<State>& slots, std::size_t positions, std::invocable<T&> auto visit) const {
        if (update_->keeps) {
            program_->each_kept(slots, &UpdateProgram::Kept::next,
                                update_->second_order ? positions : slots.front().size(), visit);
        }
    }

    template <class System>
    std::size_t start(System& system, const Tick& tick, const State& y, std::vector<State>& slots) {
        program_ = &update_->program(system.reads_velocity);
        detail::PlainPoint<State&> unused{slots[end_slot]};
        run(program_->start, system, tick, detail::PlainPoint<const State&>{y}, unused, slots);
        return program_->start_evaluations;
    }

    template <class System, class From, class To>
    std::size_t step(System& system, const Tick& tick, const From& from, To& to, std::vector<State>& slots) {
        if constexpr (requires { System::compiles_steps; }) {
            factors_.move_to(tick.t, tick.h);
            if (program_ == &update_->program(system.reads_velocity) &&
                system.compiled_step(system.own_weights(), tick, from, to, slots, factors_.data())) {
                return program_->evaluations;
            }
        }
        run(program_->step, system, tick, from, to, slots);
        return program_->evaluations;
    }

    /// More steps like the last, as the stepper's `compiled_steps`.
    template <class System, class Point>
    std::uint64_t compiled_steps(System& system, const auto& grid, std::uint64_t first, std::uint64_t count,
                                 Point& now, Point& next, std::vector<State>& slots) {
        if (update_->reads_time || program_ != &update_->program(system.reads_velocity))
            return 0;
        factors_.move_to(grid.time(first), grid.template stride<T>(first).h);
        return system.compiled_steps(
            system.own_weights(), grid, first, count, now, next, slots, [&] { pass_on(slots); },
            factors_.data());
    }
    [[nodiscard]] std::size_t evaluations() const { return program_->evaluations; }

private:
    template <class System, class From, class To>
    void run(std::span<const UpdateLine> lines, System& system, const Tick& tick, const From& from, To& to,
             std::vector<State>& slots) {
        factors_.move_to(tick.t, tick.h);
        run_lines<T>(lines, system, tick, factors_, from, to, slots);
    }

    const Update* update_;
    const detail::Table* table_;
    const UpdateProgram* program_;
    UpdateFactors<T> factors_;
};

} // namespace stepwell::model
