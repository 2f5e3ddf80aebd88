// Runs a program with loops for one member: in SIMD lanes, and on all cores if it is large.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <vector>

namespace stepwell::engine {

struct LoopProgram;

template <std::floating_point T>
class LoopRunner {
public:
    /// As the first of `Access::Source`.
    enum Input : std::size_t { parameters, held, modes, touching };

    LoopRunner() = default;
    /// A copy takes no scratch.
    LoopRunner(const LoopRunner& other) : inputs_(other.inputs_) {}
    LoopRunner(LoopRunner&&) noexcept = default;
    LoopRunner& operator=(const LoopRunner& other) { return *this = LoopRunner(other); }
    LoopRunner& operator=(LoopRunner&&) noexcept = default;
    ~LoopRunner() = default;

    void set(const LoopProgram& program, Input input, const auto& values) {
        if (reads(program, input)) {
            inputs_[input].resize(values.size());
            for (std::size_t i = 0; i < values.size(); ++i)
                inputs_[input][i] = static_cast<T>(values[i]);
        }
    }

    void evaluate(const LoopProgram& program, double t, const T* state, T* outputs, T* carries = nullptr);

private:
    static bool reads(const LoopProgram& program, Input input);

    std::array<std::vector<T>, 4> inputs_;
    std::vector<T> scratch_;
};

extern template class LoopRunner<float>;
extern template class LoopRunner<double>;

} // namespace stepwell::engine
