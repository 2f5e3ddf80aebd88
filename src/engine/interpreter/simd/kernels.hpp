// The block kernels, over a `Math`. Each source file here gives its own in an anonymous
// namespace, which keeps every instantiation private to that file.
#pragma once

#include "engine/interpreter/block_kernels.hpp"
#include "engine/interpreter/simd/control.hpp"
#include "engine/interpreter/simd/sums.hpp"

namespace stepwell::engine {

/// `Math` names a vector type and its `Scalar`, and supplies what `model::value_of` asks for.
template <class Math>
class KernelsOver {
    using T = typename Math::Scalar;
    using V = typename Math::Vector;
    static constexpr std::size_t width = sizeof(V) / sizeof(T);

    static V load(const T* from) { return SumsOver<Math>::load(from); }
    static void store(T* to, V v) { SumsOver<Math>::store(to, v); }

    template <model::Op Which>
    static V compute(const model::LookupTable* table, V a, V b, V c) {
        if constexpr (model::reads_table(Which)) {
            for (std::size_t i = 0; i < width; ++i)
                c[i] = static_cast<T>(model::table_operation(*table, Which, a[i], b[i]));
            return c;
        } else {
            return model::value_of<Which, Math>(a, b, c);
        }
    }

    template <model::Op Which>
    static void run(const Instruction& at, T* const* rows, std::size_t lanes) {
        T* const result = rows[at.result];
        const T* const a = rows[at.a];
        const T* const b = rows[at.b];
        const T* const c = rows[at.c];
        for (std::size_t i = 0; i < lanes; i += width)
            store(result + i, compute<Which>(at.table, load(a + i), load(b + i), load(c + i)));
    }

    static void interpret(const Instruction* code, std::size_t count, T* const* rows, std::size_t lanes) {
        for (const Instruction* at = code; at != code + count; ++at) {
            switch (at->op) {
#define STEPWELL_ENTRY(name, ...)                                                                            \
    case model::Op::name: run<model::Op::name>(*at, rows, lanes); break;
                STEPWELL_OPERATIONS(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
            default: break;
            }
        }
    }

    static V operate(model::Op op, const model::LookupTable* table, V a, V b) {
        switch (op) {
#define STEPWELL_ENTRY(name, ...)                                                                            \
    case model::Op::name: return compute<model::Op::name>(table, a, b, V{});
            STEPWELL_OPERATIONS(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
        default: return a;
        }
    }
    static std::uintptr_t operate_address() { return reinterpret_cast<std::uintptr_t>(&operate); }

public:
    static constexpr BlockKernels<T> kernels{.width = width,
                                             .interpret = interpret,
                                             .operate_address = operate_address,
                                             .sum = SumsOver<Math>::sum,
                                             .non_finite = SumsOver<Math>::non_finite,
                                             .squares = SumsOver<Math>::squares,
                                             .polynomial = SumsOver<Math>::polynomial,
                                             .fill_strides = ControlOver<Math>::fill_strides,
                                             .plan_trials = ControlOver<Math>::plan_trials,
                                             .judge_trials = ControlOver<Math>::judge_trials,
                                             .shorten = ControlOver<Math>::shorten,
                                             .judge_windows = ControlOver<Math>::judge_windows,
                                             .narrowness = ControlOver<Math>::narrowness,
                                             .widen_windows = ControlOver<Math>::widen_windows,
                                             .follow_triggers = ControlOver<Math>::follow_triggers,
                                             .narrow_brackets = ControlOver<Math>::narrow_brackets};
};

} // namespace stepwell::engine
