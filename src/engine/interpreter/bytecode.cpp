// Graph to bytecode: fuses pairs of operations, hoists what doesn't vary, and reuses registers.
#include "engine/interpreter/bytecode.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace stepwell::engine {
namespace {

using model::NodeId;
using model::Op;

std::optional<Inner> as_inner(Op op) {
    switch (op) {
    case Op::add: return Inner::add;
    case Op::subtract: return Inner::subtract;
    case Op::multiply: return Inner::multiply;
    case Op::divide: return Inner::divide;
    case Op::sqrt: return Inner::sqrt;
    case Op::negate: return Inner::negate;
    default: return std::nullopt;
    }
}

/// `side` says which argument the inner result is.
std::optional<Outer> as_outer(Op op, std::size_t side) {
    switch (op) {
    case Op::add: return Outer::add;
    case Op::subtract: return side == 0 ? Outer::subtract : Outer::subtract_from;
    case Op::multiply: return Outer::multiply;
    case Op::divide: return side == 0 ? Outer::divide : Outer::divide_into;
    default: return std::nullopt;
    }
}

class ProgramBuilder {
public:
    ProgramBuilder(const model::Graph& graph, std::span<const NodeId> outputs, std::size_t whole_state)
        : graph_(graph), ids_(model::reachable(graph, outputs)), values_(ids_.size()),
          whole_state_(whole_state) {
        program_.registers += whole_state;
        for (std::size_t i = 0; i < ids_.size(); ++i)
            describe(i);
        for (const NodeId output : outputs)
            values_[position(output)].pinned = true;
        for (Value& value : values_)
            fuse(value);
        emit(false, program_.setup);
        free_.clear(); // A block may point the body's registers elsewhere.
        emit(true, program_.body);
        for (const NodeId output : outputs)
            program_.outputs.push_back(values_[position(output)].home);
        for (std::size_t i = 0; i < graph.table_count(); ++i)
            program_.tables.push_back(&graph.table(i));
    }

    Program take() { return std::move(program_); }

private:
    static constexpr std::size_t unused = SIZE_MAX;

    /// A reachable node. Operands are positions in `values_`.
    struct Value {
        const model::Node* node = nullptr;
        std::uint32_t code = 0;
        std::array<std::size_t, 4> operands{unused, unused, unused, unused};
        std::size_t readers = 0;
        Register home = 0;
        bool varies = false;   ///< with time or state
        bool pinned = false;   ///< its register is never reused
        bool absorbed = false; ///< into its only reader
    };

    [[nodiscard]] std::size_t position(NodeId id) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
    }

    void describe(std::size_t i) {
        Value& value = values_[i];
        const model::Node& node = graph_[ids_[i]];
        value.node = &node;
        value.code = static_cast<std::uint32_t>(node.op);
        const std::size_t arity = model::arity(node.op);
        if (arity == 0)
            place_input(value);
        for (std::size_t k = 0; k < arity; ++k) {
            value.operands[k] = position(node.args[k]);
            value.varies = value.varies || values_[value.operands[k]].varies;
        }
        for (std::size_t k = 0; k < arity; ++k) {
            Value& operand = values_[value.operands[k]];
            ++operand.readers;
            operand.pinned = operand.pinned || operand.varies != value.varies;
        }
    }

    void place_input(Value& value) {
        const model::Node& node = *value.node;
        value.pinned = true;
        value.varies = node.op == Op::time || node.op == Op::state;
        if (node.op == Op::state && node.index < whole_state_)
            value.home = Program::first_state + node.index;
        else
            value.home = node.op == Op::time ? Program::time : new_register();
        const Program::Input input{.index = node.index, .to = value.home};
        switch (node.op) {
        case Op::time: program_.reads_time = true; break;
        case Op::state: program_.state.push_back(input); break;
        case Op::held: program_.held.push_back(input); break;
        case Op::parameter: program_.parameters.push_back(input); break;
        case Op::touching: program_.touching.push_back(input); break;
        case Op::mode: program_.modes.push_back(input); break;
        default: program_.constants.push_back({.value = node.value, .to = value.home}); break;
        }
    }

    static bool absorbable(const Value& value) {
        return value.readers == 1 && !value.pinned && value.code < halt && as_inner(value.node->op);
    }

    void fuse(Value& value) {
        for (std::size_t side = 0; side < 2; ++side) {
            std::optional<Outer> outer = as_outer(value.node->op, side);
            if (!outer || !absorbable(values_[value.operands[side]]))
                continue;
            Value& inner = values_[value.operands[side]];
            const std::size_t rest = value.operands[1 - side];
            inner.absorbed = true;
            value.operands = {inner.operands[0], inner.operands[1], rest, unused};
            if (Value& other = values_[rest];
                outer == Outer::add && absorbable(other) && other.node->op == Op::multiply) {
                other.absorbed = true;
                outer = Outer::add_product;
                value.operands[2] = other.operands[0];
                value.operands[3] = other.operands[1];
            }
            value.code = fused_code(*as_inner(inner.node->op), *outer);
            return;
        }
    }

    void emit(bool varying, std::vector<Instruction>& code) {
        for (Value& value : values_) {
            if (value.varies != varying || value.absorbed || model::arity(value.node->op) == 0)
                continue;
            if (code.size() % (Program::run_length + 1) == Program::run_length)
                code.emplace_back();
            Instruction next{.code = value.code,
                             .a = read(value.operands[0]),
                             .b = read(value.operands[1]),
                             .c = read(value.operands[2]),
                             .d = read(value.operands[3])};
            if (model::reads_table(value.node->op))
                next.d = value.node->index;
            next.result = value.home = value.pinned ? new_register() : spare_register();
            code.push_back(next);
        }
        code.emplace_back();
    }

    /// The operand's register, which its last reader frees.
    Register read(std::size_t operand) {
        if (operand == unused)
            return 0;
        Value& value = values_[operand];
        if (--value.readers == 0 && !value.pinned)
            free_.push_back(value.home);
        return value.home;
    }

    Register new_register() { return static_cast<Register>(program_.registers++); }

    Register spare_register() {
        if (free_.empty())
            return new_register();
        const Register spare = free_.back();
        free_.pop_back();
        return spare;
    }

    const model::Graph& graph_;
    std::vector<NodeId> ids_;
    std::vector<Value> values_;
    std::size_t whole_state_;
    std::vector<Register> free_;
    Program program_;
};

/// Fills in each instruction's `handler`, once its `output` is known.
void choose_handlers(std::vector<Instruction>& code) {
    constexpr Register none = UINT32_MAX;
    Register latest = none;
    Register earlier = none;
    for (std::size_t i = 0; i < code.size(); ++i) {
        Instruction& at = code[i];
        std::uint32_t shortcut = 0;
        if (takes_shortcuts(at.code)) {
            const Register other = at.code >= first_fused ? at.c : at.b;
            const std::uint32_t age = other == latest ? 1 : other == earlier ? 2 : 0;
            shortcut = (at.a == latest ? 3 : 0) + age;
        }
        const Ending ending = at.output == no_output     ? Ending::next
                              : code[i + 1].code == halt ? Ending::output_and_halt
                                                         : Ending::output_and_next;
        at.handler = handler_index(at.code, shortcut, ending);
        earlier = at.code == halt ? none : latest;
        latest = at.code == halt ? none : at.result;
    }
}

/// Fills in `loaded`, `passed`, `gathered` and each instruction's `output`.
void route_values(Program& program) {
    std::vector<Instruction*> writer(program.registers);
    std::vector<bool> read(program.registers);
    for (Instruction& at : program.body) {
        writer[at.result] = at.code == halt ? nullptr : &at;
        read[at.a] = read[at.b] = read[at.c] = true;
        if (at.code >= first_fused)
            read[at.d] = true;
    }
    std::vector<std::optional<std::uint32_t>> state_index(program.registers);
    for (const Program::Input input : program.state) {
        state_index[input.to] = input.index;
        if (read[input.to])
            program.loaded.push_back(input);
    }
    for (std::uint32_t i = 0; i < program.outputs.size(); ++i) {
        const Register home = program.outputs[i];
        if (state_index[home])
            program.passed.push_back({.index = *state_index[home], .to = i});
        else if (Instruction* const at = std::exchange(writer[home], nullptr))
            at->output = i;
        else
            program.gathered.push_back({.index = i, .to = home});
    }
}

} // namespace

std::shared_ptr<const Program> compile_program(const model::Graph& graph, std::span<const NodeId> outputs,
                                               std::size_t whole_state) {
    Program program = ProgramBuilder(graph, outputs, whole_state).take();
    route_values(program);
    choose_handlers(program.setup);
    choose_handlers(program.body);
    return std::make_shared<const Program>(std::move(program));
}

} // namespace stepwell::engine
