// From sums of states, each with a coefficient, to an update's lines.
#pragma once

#include "model/method/update.hpp"

#include <optional>

namespace stepwell::model {

inline constexpr std::size_t most_update_lines = 300;

/// weight * h^power * rest
struct Coefficient {
    double weight = 1;
    int power = 0;
    std::optional<NodeId> rest{};

    bool operator==(const Coefficient&) const = default;
};

struct Term {
    Operand operand = 0;
    Coefficient coefficient{};
};
using Terms = std::vector<Term>;

/// Throws InputError past `most_update_lines`.
class UpdateBuilder {
public:
    UpdateBuilder(Update& update, bool reads_velocity);

    /// What is written from now on is for this one of Update::texts.
    void set_origin(std::size_t text) { origin_ = text; }

    /// Multiplies or divides by a node of the update's graph.
    void scale(Terms& terms, NodeId number, bool divide);
    /// The accelerations, or with no velocities the rates.
    Operand evaluate(NodeId time, const Terms& x, const std::optional<Terms>& v);
    /// A value that stays as it is for the rest of the step.
    Operand hold(const Terms& terms);
    /// Gives `x`, `v` or `y`, which is now at `state`, a new value, and says where that is.
    Operand assign(Operand state, const Terms& terms);

    /// A new kept value. These all come before `begin_step`.
    Operand keep(const Terms& first_value);
    void begin_step();
    /// `kept` says where each kept value has ended up.
    UpdateProgram finish(const std::vector<UpdateProgram::Kept>& kept);

private:
    /// What is known of a node.
    struct Number {
        Coefficient coefficient;
        std::optional<double> fraction; ///< if it is t + fraction * h
    };

    Number number_of(NodeId id);
    Number analyse(NodeId id);
    Coefficient product(Coefficient a, const Coefficient& b, bool divide);
    std::size_t factor_of(NodeId node);
    std::size_t factor_of(const Coefficient& coefficient);

    Operand fresh_operand(bool second_side) { return operand_of(slots_++, second_side); }
    Operand write_fresh(const Terms& terms);
    void write(Operand to, Terms terms, std::optional<Operand> state = {});
    void push(UpdateLine line);

    void drop_unused(std::vector<UpdateLine>& lines, std::vector<bool> needed) const;
    void reuse_last_evaluation();

    Update& update_;
    bool reads_velocity_;
    UpdateProgram program_;
    std::vector<UpdateLine>* lines_ = &program_.start;
    std::vector<Number> numbers_; ///< of the graph's first nodes
    std::size_t slots_ = stage_slot + 1;
    std::size_t first_step_slot_ = 0;
    std::size_t origin_ = 0;
};

} // namespace stepwell::model
