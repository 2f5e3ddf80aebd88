// Nodes of a model's graph as register bytecode, and its interpreter for one member.
#pragma once

#include "engine/interpreter/instruction.hpp"
#include "model/graph/graph.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::engine {

/// Immutable, so interpreters and threads share one.
struct Program {
    /// Which entry of an array of inputs goes to which register.
    struct Input {
        std::uint32_t index = 0;
        Register to = 0;
    };
    struct Constant {
        double value = 0;
        Register to = 0;
    };

    static constexpr Register time = 0;
    static constexpr Register first_state = 1;
    /// A `halt` follows at most this many instructions, which bounds the interpreter's stack.
    static constexpr std::size_t run_length = 255;

    std::size_t registers = 1;
    bool reads_time = false;
    std::vector<Constant> constants;
    std::vector<Input> state;
    std::vector<Input> parameters;
    std::vector<Input> held;
    std::vector<Input> modes;
    std::vector<Input> touching;
    std::vector<Instruction> setup; ///< the work that reads neither time nor state
    std::vector<Instruction> body;
    std::vector<Register> outputs;
    std::vector<const model::LookupTable*> tables;

    // How one member's values come and go. The body writes its own outputs.
    std::vector<Input> loaded;   ///< the state that the body reads
    std::vector<Input> passed;   ///< entry `index` of the state is output `to`
    std::vector<Input> gathered; ///< output `index` is in register `to`
};

/// The program that computes `outputs`. It points to the graph's tables, which copies of a graph share: one
/// of them (the model's) must outlive it. The first `whole_state` scalars of the state get consecutive
/// registers, whether they are read or not.
std::shared_ptr<const Program> compile_program(const model::Graph& graph,
                                               std::span<const model::NodeId> outputs,
                                               std::size_t whole_state = 0);

/// A table with `outside = "error"` was read beyond its ends.
struct TableMiss {
    std::size_t table = 0;
    double at = 0; ///< the argument
    double t = 0;
};

/// Runs a program for one member. A copy costs its registers. Inputs are 0 until they are set.
template <std::floating_point T>
class Interpreter {
public:
    Interpreter() = default;
    explicit Interpreter(std::shared_ptr<const Program> program);

    // Each takes the whole array that its `Op` indexes, of any kind of number, and rounds it to T.
    void set_parameters(const auto& values) { set(program_->parameters, values); }
    void set_held(const auto& values) { set(program_->held, values); }
    void set_modes(const auto& values) { set(program_->modes, values); }
    void set_touching(const auto& values) { set(program_->touching, values); }

    /// Writes `output_count()` values, which must not overlap `state`. That may be null if nothing reads it.
    [[gnu::always_inline]] void evaluate(double t, const T* state, T* outputs) {
        T* const registers = registers_.data();
        for (const Program::Input input : program_->loaded)
            registers[input.to] = state[input.index];
        run(t, state, outputs);
    }

    /// For a program compiled with the whole state: write that here, then call `evaluate_in_place`.
    T* state_registers() { return registers_.data() + Program::first_state; }
    [[gnu::always_inline]] void evaluate_in_place(double t, T* outputs) {
        run(t, state_registers(), outputs);
    }

    [[nodiscard]] std::size_t output_count() const { return program_->outputs.size(); }
    [[nodiscard]] const Program& program() const { return *program_; }

    /// The latest miss in an evaluation that gave a NaN. Later evaluations leave it in place.
    [[nodiscard]] const std::optional<TableMiss>& table_miss() const { return miss_; }

private:
    struct Handlers;
    using Handler = void (*)(const Instruction* at, T* registers, T* outputs, Interpreter& self, T latest,
                             T earlier);

    [[gnu::always_inline]] void run(double t, const T* state, T* outputs) {
        T* const registers = registers_.data();
        registers[Program::time] = static_cast<T>(t);
        entry_(body_, registers, outputs, *this, 0, 0);
        if (copies_) {
            for (const Program::Input input : program_->passed)
                outputs[input.to] = state[input.index];
            for (const Program::Input output : program_->gathered)
                outputs[output.index] = registers[output.to];
        }
    }

    void set(const std::vector<Program::Input>& inputs, const auto& values) {
        for (const Program::Input input : inputs) {
            registers_[input.to] = static_cast<T>(values[input.index]);
            stale_ = true;
            entry_ = run_with_care;
        }
    }
    /// The entry while the set-up is stale, and for a body that is several runs or reads a table.
    static void run_with_care(const Instruction* body, T* registers, T* outputs, Interpreter& self, T latest,
                              T earlier);

    std::shared_ptr<const Program> program_;
    const Instruction* body_ = nullptr;
    bool copies_ = false; ///< some output isn't written by the body
    std::vector<T> registers_;
    bool stale_ = true; ///< the set-up has yet to run
    Handler entry_ = run_with_care;
    std::optional<TableMiss> suspect_;
    std::optional<TableMiss> miss_;
};

extern template class Interpreter<float>;
extern template class Interpreter<double>;

} // namespace stepwell::engine
