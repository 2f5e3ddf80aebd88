// A method's update lines, as sums and evaluations over numbered states: the slots.
#pragma once

#include "model/graph/graph.hpp"

#include <stepwell/methods/table.hpp>

#include <string>
#include <tuple>

namespace stepwell::model {

inline constexpr std::size_t start_slot = 0; ///< the state before the step, which is never written
inline constexpr std::size_t end_slot = 1;
inline constexpr std::size_t stage_slot = 2;

/// One side of a slot: its positions (or, in first-order form, all of it), or its velocities and the rest.
using Operand = std::size_t;
constexpr Operand operand_of(std::size_t slot, bool second_side) {
    return (2 * slot) + (second_side ? 1 : 0);
}
constexpr std::size_t slot_of(Operand operand) {
    return operand / 2;
}
constexpr bool is_second_side(Operand operand) {
    return operand % 2 != 0;
}

/// One call of a system (<stepwell/state/system.hpp>).
struct UpdateLine {
    enum class Kind : std::uint8_t {
        sum,      ///< to = factor * terms
        add,      ///< to = from + factor * terms
        move,     ///< the same for the state itself, compensated if it carries
        evaluate, ///< to = the rates at `from`, at `fraction` of the step, or at the time `factor` if not 0
    };
    /// The scalars that it writes.
    enum class Part : std::uint8_t { whole, position, velocity, kicked };

    Kind kind = Kind::sum;
    Part part = Part::whole;
    Operand to = 0;
    Operand from = 0;
    std::size_t factor = 0; ///< index into Update::factors
    double fraction = 0;
    std::tuple<detail::Terms<float>, detail::Terms<double>> rows{}; ///< their indices are operands
    std::size_t origin = 0;                                         ///< index into Update::texts

    template <std::floating_point T>
    [[nodiscard]] const detail::Terms<T>& terms() const {
        return std::get<detail::Terms<T>>(rows);
    }
};

struct UpdateProgram {
    /// A value that lasts from step to step.
    struct Kept {
        Operand now = 0;
        Operand next = 0;
    };

    std::vector<UpdateLine> start; ///< gives what is kept its first value
    std::vector<UpdateLine> step;
    std::vector<Kept> kept; ///< those that a step changes
    std::size_t start_evaluations = 0;
    std::size_t evaluations = 0;

    /// Calls `visit` on each scalar of the kept values, which are `now` or `next`. `second_side` is where
    /// that side of a slot starts.
    void each_kept(auto& slots, Operand Kept::* which, std::size_t second_side, const auto& visit) const {
        for (const Kept& value : kept) {
            const std::span slot(slots[slot_of(value.*which)]);
            for (auto& scalar :
                 is_second_side(value.*which) ? slot.subspan(second_side) : slot.first(second_side)) {
                visit(scalar);
            }
        }
    }

    template <class State>
    void pass_on(std::vector<State>& slots) const {
        for (const Kept& value : kept)
            std::swap(slots[slot_of(value.now)], slots[slot_of(value.next)]);
    }
};

struct Update {
    bool second_order = false; ///< written in x, v and a, not y and f
    bool keeps = false;        ///< it has a `keep`
    /// It makes velocities out of positions, so has nothing to give a first-order state.
    bool needs_pairs = false;
    /// A shorter step from the same kept values is a part of the step. It isn't if they come from earlier in
    /// the past than the step's start, or if a step of no length changes the state.
    bool shortens = false;

    /// For forces that don't read the velocity. It may leave out evaluations, or keep one for the next step.
    UpdateProgram plain;
    UpdateProgram with_velocity;
    std::size_t slots = 0;
    std::vector<std::string> texts; ///< the lines as written

    Graph graph;                 ///< of the time, the scenario's parameters, and h, which is state 0
    std::vector<NodeId> factors; ///< the first is h
    std::vector<NodeId> order;   ///< every node that the other factors need
    bool reads_time = false;     ///< some factor does
    bool reads_step = false;     ///< some factor but the first does
    bool reads_parameters = false;
    bool has_units = false; ///< some number in it does

    [[nodiscard]] const UpdateProgram& program(bool reads_velocity) const {
        return reads_velocity ? with_velocity : plain;
    }

    /// Works out the factors but the first, in `values`, which is by node. Its parameters must be set.
    void compute_factors(double t, double h, std::span<double> values) const;
    /// Puts `parameter(i)` in `values` wherever a factor reads that parameter.
    void set_parameters(const auto& parameter, std::span<double> values) const {
        for (const NodeId id : order)
            if (graph[id].op == Op::parameter)
                values[id] = parameter(graph[id].index);
    }
};

} // namespace stepwell::model
