// The block kernels, over a `Math`. Each source file here gives its own in an anonymous
// namespace, which keeps every instantiation private to that file.
#pragma once

#include "engine/interpreter/block_kernels.hpp"
#include "engine/interpreter/simd/control.hpp"
#include "engine/interpreter/simd/sums.hpp"

#include <utility>

namespace stepwell::engine {

/// `Math` names a vector type and its `Scalar`, and supplies what `Arithmetic` asks for.
template <class Math>
class KernelsOver {
    using T = typename Math::Scalar;
    using V = typename Math::Vector;
    static constexpr std::size_t width = sizeof(V) / sizeof(T);

    static V load(const T* from) { return SumsOver<Math>::load(from); }
    static void store(T* to, V v) { SumsOver<Math>::store(to, v); }

    template <std::uint32_t Code>
    static void handle(const Instruction& at, T* const* rows, std::size_t lanes,
                       const model::LookupTable* const* tables) {
        T* const result = rows[at.result];
        const T* const a = rows[at.a];
        const T* const b = rows[at.b];
        if constexpr (computes<Code>) {
            const T* const c = rows[at.c];
            const T* const d = rows[at.d];
            for (std::size_t group = 0; group < lanes; group += lane_group) {
#pragma GCC unroll 8
                for (std::size_t k = 0; k < lane_group; k += width) {
                    const std::size_t i = group + k;
                    store(result + i, Arithmetic<Math, V>::template compute<Code>(load(a + i), load(b + i),
                                                                                  load(c + i), load(d + i)));
                }
            }
        } else if constexpr (reads_table<Code>) {
            for (std::size_t i = 0; i < lanes; ++i) {
                result[i] =
                    static_cast<T>(model::table_operation(*tables[at.d], model::Op(Code), a[i], b[i]));
            }
        }
    }

    template <std::uint32_t... Code>
    static void dispatch(std::integer_sequence<std::uint32_t, Code...> /*codes*/, const Instruction* code,
                         std::size_t count, T* const* rows, std::size_t lanes,
                         const model::LookupTable* const* tables) {
        static constexpr decltype(&handle<0>) handlers[] = {&handle<Code>...};
        for (const Instruction* at = code; at != code + count; ++at)
            handlers[at->code](*at, rows, lanes, tables);
    }

    static void interpret(const Instruction* code, std::size_t count, T* const* rows, std::size_t lanes,
                          const model::LookupTable* const* tables) {
        dispatch(std::make_integer_sequence<std::uint32_t, code_count>{}, code, count, rows, lanes, tables);
    }

public:
    static constexpr BlockKernels<T> kernels{.interpret = interpret,
                                             .sum = SumsOver<Math>::sum,
                                             .non_finite = SumsOver<Math>::non_finite,
                                             .squares = SumsOver<Math>::squares,
                                             .polynomial = SumsOver<Math>::polynomial,
                                             .fill_strides = ControlOver<Math>::fill_strides,
                                             .plan_trials = ControlOver<Math>::plan_trials,
                                             .judge_trials = ControlOver<Math>::judge_trials,
                                             .shorten = ControlOver<Math>::shorten,
                                             .judge_windows = ControlOver<Math>::judge_windows,
                                             .widen_windows = ControlOver<Math>::widen_windows,
                                             .follow_triggers = ControlOver<Math>::follow_triggers};
};

} // namespace stepwell::engine
