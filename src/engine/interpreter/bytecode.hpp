// Nodes of a model's graph as register bytecode, and its interpreter for one member. The interpreter runs
// anywhere, and its bits are the ones that blocks and machine code must give.
#pragma once

#include "engine/interpreter/instruction.hpp"
#include "engine/loops/runner.hpp"
#include "engine/native/routine.hpp"
#include "model/graph/graph.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::engine {

/// Interpreters and threads share one.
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

    /// If there are any, they are the whole program, and it has no bytecode of its own.
    std::shared_ptr<const LoopProgram> loops;
    std::size_t output_count = 0;
    std::size_t registers = 1;
    bool reads_time = false;
    bool reads_tables = false;
    std::vector<Constant> constants;
    std::vector<Input> state;
    std::vector<Input> parameters;
    std::vector<Input> held;
    std::vector<Input> modes;
    std::vector<Input> touching;
    std::vector<Instruction> setup; ///< the work that reads neither time nor state
    std::vector<Instruction> body;
    std::vector<Register> outputs;
    mutable native::Routines routines; ///< machine code that holds the body
};

/// The program that computes `outputs`. It points to the graph's tables, which copies of a graph share: one
/// of them (the model's) must outlive it.
std::shared_ptr<const Program> compile_program(const model::Graph& graph,
                                               std::span<const model::NodeId> outputs);

/// A table with `outside = "error"` was read beyond its ends.
struct TableMiss {
    const model::LookupTable* table = nullptr;
    double at = 0; ///< the argument
    double t = 0;
};

/// One operation on numbers. `table` is for those that read one.
template <std::floating_point T>
T operate(model::Op op, const model::LookupTable* table, T a, T b, T c);

/// Runs a program for one member. A copy costs its registers. Inputs are 0 until they are set.
template <std::floating_point T>
class Interpreter {
public:
    Interpreter() = default;
    explicit Interpreter(std::shared_ptr<const Program> program);

    // Each takes the whole array that its `Op` indexes, of any kind of number, and rounds it to T.
    void set_parameters(const auto& values) { set(program_->parameters, LoopRunner<T>::parameters, values); }
    void set_held(const auto& values) { set(program_->held, LoopRunner<T>::held, values); }
    void set_modes(const auto& values) { set(program_->modes, LoopRunner<T>::modes, values); }
    void set_touching(const auto& values) { set(program_->touching, LoopRunner<T>::touching, values); }

    /// Writes `output_count()` values, which must not overlap `state`. That may be null if nothing reads it.
    void evaluate(double t, const T* state, T* outputs);

    /// The registers, with all that the body reads but the time and the state.
    const T* prepared() {
        if (stale_)
            set_up();
        return registers_.data();
    }

    [[nodiscard]] std::size_t output_count() const { return program_->output_count; }
    [[nodiscard]] const Program& program() const { return *program_; }

    /// The latest miss in an evaluation that gave a NaN. Later evaluations leave it in place.
    [[nodiscard]] const std::optional<TableMiss>& table_miss() const { return miss_; }

private:
    void set(const std::vector<Program::Input>& inputs, typename LoopRunner<T>::Input kind,
             const auto& values) {
        if constexpr (requires { values.size(); }) { // lanes have no loops
            if (program_->loops)
                loops_.set(*program_->loops, kind, values);
        }
        for (const Program::Input input : inputs) {
            registers_[input.to] = static_cast<T>(values[input.index]);
            stale_ = true;
        }
    }
    void set_up();
    /// Notes in `suspect` any read beyond a table's ends.
    void run(const std::vector<Instruction>& code, TableMiss& suspect);

    std::shared_ptr<const Program> program_;
    std::vector<T> registers_;
    LoopRunner<T> loops_;
    bool stale_ = true; ///< the set-up has yet to run
    TableMiss setup_suspect_;
    std::optional<TableMiss> miss_;
};

extern template class Interpreter<float>;
extern template class Interpreter<double>;

} // namespace stepwell::engine
