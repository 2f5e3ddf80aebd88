// Blocks of members, and the interpreter that runs a program on them.
#pragma once

#include "engine/interpreter/block_kernels.hpp"
#include "engine/interpreter/bytecode.hpp"

#include <concepts>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
const BlockKernels<T>& kernels_of(const InstructionSet& set) {
    if constexpr (std::is_same_v<T, float>)
        return set.float32;
    else
        return set.float64;
}

/// Rows of lanes, zero at first. Each row starts on a cache line.
template <class T>
class LaneRows {
public:
    LaneRows() = default;
    LaneRows(std::size_t rows, std::size_t lanes)
        : values_(new(alignment) T[rows * lanes]()), rows_(rows), lanes_(lanes) {}

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t lanes() const { return lanes_; }
    [[nodiscard]] T* data() { return values_.get(); }
    [[nodiscard]] const T* data() const { return values_.get(); }
    [[nodiscard]] std::size_t size() const { return rows_ * lanes_; }
    [[nodiscard]] T* begin() { return data(); }
    [[nodiscard]] T* end() { return data() + size(); }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size(); }
    T* operator[](std::size_t row) { return data() + (row * lanes_); }
    const T* operator[](std::size_t row) const { return data() + (row * lanes_); }

private:
    static constexpr std::align_val_t alignment{64};
    struct Release {
        void operator()(T* values) const { ::operator delete[](values, alignment); }
    };

    std::unique_ptr<T, Release> values_;
    std::size_t rows_ = 0;
    std::size_t lanes_ = 0;
};

/// Gives each lane the bits that Interpreter gives. The state is read, and outputs written, where they lie.
template <std::floating_point T>
class BlockInterpreter {
public:
    BlockInterpreter(std::shared_ptr<const Program> program, std::size_t lanes, const InstructionSet& set);

    // These copy the rows that the program reads.
    void set_parameters(const LaneRows<T>& values) { set(program_->parameters, values); }
    void set_held(const LaneRows<T>& values) { set(program_->held, values); }
    void set_modes(const LaneRows<T>& values) { set(program_->modes, values); }

    /// `t` is one row; `state` and `outputs` are consecutive rows, and must not overlap.
    void evaluate(const T* t, const T* state, T* outputs);

    /// The registers' rows, with all that the body reads but the time and the state.
    const T* prepared() {
        if (std::exchange(stale_, false))
            interpret(program_->setup);
        return registers_.data();
    }

    [[nodiscard]] const Program& program() const { return *program_; }

private:
    void set(const std::vector<Program::Input>& inputs, const LaneRows<T>& values);
    void interpret(const std::vector<Instruction>& code);

    std::shared_ptr<const Program> program_;
    const BlockKernels<T>* kernels_;
    LaneRows<T> registers_;
    std::vector<T*> rows_;                ///< where each register is now
    std::vector<Program::Input> written_; ///< outputs that the body writes in place
    std::vector<Program::Input> copied_;  ///< the others: inputs, set-up results and repeats
    bool stale_ = true;
};

extern template class BlockInterpreter<float>;
extern template class BlockInterpreter<double>;

} // namespace stepwell::engine
