// The bytecode's instructions and what each computes, for one number and for a vector alike.
#pragma once

#include "model/graph/graph.hpp"

#include <cstdint>

namespace stepwell::engine {

using Register = std::uint32_t;

/// A fused instruction computes `inner(a, b)`, rounds it, and gives it as x to `outer(x, c, d)`.
enum class Inner : std::uint8_t { add, subtract, multiply, divide, sqrt, negate };
enum class Outer : std::uint8_t { add, subtract, subtract_from, multiply, divide, divide_into, add_product };

/// A code is a model::Op, or `halt`, or a `fused_code`.
inline constexpr std::uint32_t halt = model::all_operations.size();
inline constexpr std::uint32_t first_fused = halt + 1;
inline constexpr std::uint32_t outer_count = static_cast<std::uint32_t>(Outer::add_product) + 1;

constexpr std::uint32_t fused_code(Inner inner, Outer outer) {
    return first_fused + (static_cast<std::uint32_t>(inner) * outer_count) +
           static_cast<std::uint32_t>(outer);
}

inline constexpr std::uint32_t code_count = fused_code(Inner::negate, Outer::add_product) + 1;

/// The last two results are still in the processor's registers. A shortcut says which operands are among
/// them: 3 if `a` is the latest, plus 1 or 2 if the other operand (`c` if fused, else `b`) is the latest or
/// the one before.
inline constexpr std::uint32_t shortcut_count = 6;

/// What an instruction does once its result is in its register.
enum class Ending : std::uint8_t { next, output_and_next, output_and_halt };
inline constexpr std::uint32_t ending_count = 3;

constexpr std::uint32_t handler_index(std::uint32_t code, std::uint32_t shortcut, Ending ending) {
    return (((code * shortcut_count) + shortcut) * ending_count) + static_cast<std::uint32_t>(ending);
}

constexpr bool takes_shortcuts(std::uint32_t code) {
    using enum model::Op;
    const auto op = static_cast<model::Op>(code);
    return code >= first_fused || op == sqrt || op == negate || op == add || op == subtract ||
           op == multiply || op == divide;
}

inline constexpr std::uint32_t no_output = UINT32_MAX;

/// Operands that a code doesn't read are register 0.
struct Instruction {
    std::uint32_t code = halt;
    Register result = 0;
    Register a = 0;
    Register b = 0;
    Register c = 0;
    Register d = 0; ///< for a table operation, the table's index

    // Short cuts for one member, whose time goes on waiting for memory. Blocks ignore them.
    std::uint32_t handler = handler_index(halt, 0, Ending::next);
    std::uint32_t output = no_output; ///< the output that the result is, if any
};

template <std::uint32_t Code>
inline constexpr bool reads_table = Code < halt && model::reads_table(model::Op(Code));

template <std::uint32_t Code>
inline constexpr bool computes = Code > std::uint32_t(model::Op::mode) && Code != halt && !reads_table<Code>;

/// `Math` is as `model::value_of` takes it.
template <class Math, class V>
struct Arithmetic {
    template <std::uint32_t Code>
    [[gnu::always_inline]] static V compute(V a, V b, V c, V d) {
        if constexpr (Code < halt) {
            return model::value_of<model::Op(Code), Math>(a, b, c);
        } else {
            constexpr std::uint32_t fused = Code - first_fused;
            return outer<Outer(fused % outer_count)>(inner<Inner(fused / outer_count)>(a, b), c, d);
        }
    }

private:
    template <Inner Which>
    [[gnu::always_inline]] static V inner(V a, V b) {
        switch (Which) {
        case Inner::add: return a + b;
        case Inner::subtract: return a - b;
        case Inner::multiply: return a * b;
        case Inner::divide: return a / b;
        case Inner::sqrt: return Math::sqrt(a);
        default: return -a;
        }
    }

    template <Outer Which>
    [[gnu::always_inline]] static V outer(V x, V c, V d) {
        switch (Which) {
        case Outer::add: return x + c;
        case Outer::subtract: return x - c;
        case Outer::subtract_from: return c - x;
        case Outer::multiply: return x * c;
        case Outer::divide: return x / c;
        case Outer::divide_into: return c / x;
        default: return x + (c * d);
        }
    }
};

} // namespace stepwell::engine
