// Graph to bytecode: hoists what doesn't vary, and reuses registers.
#include "engine/interpreter/bytecode.hpp"

#include <algorithm>
#include <array>

namespace stepwell::engine {
namespace {

using model::NodeId;
using model::Op;

class ProgramBuilder {
public:
    ProgramBuilder(const model::Graph& graph, std::span<const NodeId> outputs)
        : graph_(graph), ids_(model::reachable(graph, outputs)), values_(ids_.size()) {
        for (std::size_t i = 0; i < ids_.size(); ++i)
            describe(i);
        for (const NodeId output : outputs)
            values_[position(output)].pinned = true;
        emit(false, program_->setup);
        free_.clear(); // A block may point the body's registers elsewhere.
        emit(true, program_->body);
        program_->output_count = outputs.size();
        for (const NodeId output : outputs)
            program_->outputs.push_back(values_[position(output)].home);
    }

    [[nodiscard]] std::shared_ptr<const Program> program() const { return program_; }

private:
    /// A reachable node. Operands are positions in `values_`.
    struct Value {
        const model::Node* node = nullptr;
        std::array<std::size_t, 3> operands{};
        std::size_t readers = 0;
        Register home = 0;
        bool varies = false; ///< with time or state
        bool pinned = false; ///< its register is never reused
    };

    [[nodiscard]] std::size_t position(NodeId id) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
    }

    void describe(std::size_t i) {
        Value& value = values_[i];
        const model::Node& node = graph_[ids_[i]];
        value.node = &node;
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
        value.home = node.op == Op::time ? Program::time : new_register();
        const Program::Input input{.index = node.index, .to = value.home};
        switch (node.op) {
        case Op::time: program_->reads_time = true; break;
        case Op::state: program_->state.push_back(input); break;
        case Op::held: program_->held.push_back(input); break;
        case Op::parameter: program_->parameters.push_back(input); break;
        case Op::touching: program_->touching.push_back(input); break;
        case Op::mode: program_->modes.push_back(input); break;
        default: program_->constants.push_back({.value = node.value, .to = value.home}); break;
        }
    }

    void emit(bool varying, std::vector<Instruction>& code) {
        for (Value& value : values_) {
            const Op op = value.node->op;
            if (value.varies != varying || model::arity(op) == 0)
                continue;
            Instruction next{.op = op, .a = read(value, 0), .b = read(value, 1), .c = read(value, 2)};
            if (model::reads_table(op)) {
                next.table = &graph_.table(value.node->index);
                program_->reads_tables = true;
            }
            next.result = value.home = value.pinned ? new_register() : spare_register();
            code.push_back(next);
        }
    }

    /// The register of operand `k`, which its last reader frees.
    Register read(const Value& reader, std::size_t k) {
        if (k >= model::arity(reader.node->op))
            return 0;
        Value& value = values_[reader.operands[k]];
        if (--value.readers == 0 && !value.pinned)
            free_.push_back(value.home);
        return value.home;
    }

    Register new_register() { return static_cast<Register>(program_->registers++); }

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
    std::vector<Register> free_;
    std::shared_ptr<Program> program_ = std::make_shared<Program>();
};

} // namespace

std::shared_ptr<const Program> compile_program(const model::Graph& graph, std::span<const NodeId> outputs) {
    return ProgramBuilder(graph, outputs).program();
}

} // namespace stepwell::engine
