// The interpreters, with their bodies run as machine code wherever that can be.
#pragma once

#include "engine/interpreter/block.hpp"
#include "engine/interpreter/simd.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace stepwell::engine::native {

/// A program's body, for one member if `lanes` is 1.
template <std::floating_point T>
class Body {
public:
    Body(std::size_t lanes, const InstructionSet& set) : set_(&set), lanes_(lanes) {}

    /// False if there is no code for it, or none yet.
    bool run(const Program& program, const T* registers, const T* t, const T* state, T* outputs) {
        if (routine_ == nullptr && !find(program))
            return false;
        const std::array<const void*, 4> arrays{registers, t, state, outputs};
        routine_->run(arrays.data(), lanes_);
        return true;
    }

private:
    bool find(const Program& program);

    const InstructionSet* set_;
    std::size_t lanes_;
    LazyRoutine* lazy_ = nullptr;
    const Routine* routine_ = nullptr;
};

template <std::floating_point T>
class Function : public Interpreter<T> {
public:
    Function(std::shared_ptr<const Program> program) // NOLINT(*-explicit-*): for lists of programs
        : Interpreter<T>(std::move(program)), body_(1, chosen_instruction_set()) {}

    void evaluate(double t, const T* state, T* outputs) {
        const Program& code = this->program();
        const auto time = static_cast<T>(t);
        // Only the interpreter can tell whether a table is to blame for a NaN.
        if (!body_.run(code, this->prepared(), &time, state, outputs) ||
            (code.reads_tables && std::any_of(outputs, outputs + code.outputs.size(),
                                              [](T value) { return std::isnan(value); }))) {
            Interpreter<T>::evaluate(t, state, outputs);
        }
    }

private:
    Body<T> body_;
};

template <std::floating_point T>
class BlockFunction : public BlockInterpreter<T> {
public:
    BlockFunction(std::shared_ptr<const Program> program, std::size_t lanes, const InstructionSet& set)
        : BlockInterpreter<T>(std::move(program), lanes, set), body_(lanes, set) {}

    void evaluate(const T* t, const T* state, T* outputs) {
        if (!body_.run(this->program(), this->prepared(), t, state, outputs))
            BlockInterpreter<T>::evaluate(t, state, outputs);
    }

private:
    Body<T> body_;
};

extern template class Body<float>;
extern template class Body<double>;

} // namespace stepwell::engine::native
