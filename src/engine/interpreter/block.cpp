#include "engine/interpreter/block.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::engine {

template <std::floating_point T>
BlockInterpreter<T>::BlockInterpreter(std::shared_ptr<const Program> program, std::size_t lanes,
                                      const InstructionSet& set)
    : program_(std::move(program)), kernels_(&kernels_of<T>(set)), registers_(program_->registers, lanes) {
    for (std::size_t i = 0; i < program_->registers; ++i)
        rows_.push_back(registers_[i]);
    for (const Program::Constant& constant : program_->constants)
        std::fill_n(rows_[constant.to], lanes, static_cast<T>(constant.value));
    std::vector<bool> from_body(program_->registers);
    for (const Instruction& instruction : program_->body)
        from_body[instruction.result] = true;
    std::uint32_t index = 0;
    for (const Register output : program_->outputs) {
        (from_body[output] ? written_ : copied_).push_back({.index = index++, .to = output});
        from_body[output] = false;
    }
}

template <std::floating_point T>
void BlockInterpreter<T>::set(const std::vector<Program::Input>& inputs, const LaneRows<T>& values) {
    for (const Program::Input input : inputs) {
        std::copy_n(values[input.index], registers_.lanes(), registers_[input.to]);
        stale_ = true;
    }
}

template <std::floating_point T>
void BlockInterpreter<T>::evaluate(const T* t, const T* state, T* outputs) {
    const std::size_t lanes = registers_.lanes();
    prepared();
    // No instruction writes to an input's register, so these casts lose nothing.
    rows_[Program::time] = const_cast<T*>(t);
    for (const Program::Input input : program_->state)
        rows_[input.to] = const_cast<T*>(state) + (input.index * lanes);
    for (const Program::Input output : written_)
        rows_[output.to] = outputs + (output.index * lanes);
    interpret(program_->body);
    for (const Program::Input output : copied_)
        std::copy_n(rows_[output.to], lanes, outputs + (output.index * lanes));
}

template <std::floating_point T>
void BlockInterpreter<T>::interpret(const std::vector<Instruction>& code) {
    kernels_->interpret(code.data(), code.size(), rows_.data(), registers_.lanes());
}

template class BlockInterpreter<float>;
template class BlockInterpreter<double>;

} // namespace stepwell::engine
