// The operations of the graph, one entry for each. Everything else about them is generated from these lists,
// which are macros because SLEEF spells a function's name and instruction set into one identifier.
//
//     X(name, arity, Units, Course, derivative, value, C++)
//
// The arguments are a, b and c. A derivative is by a if `by_a`, else by b, and y is the result; its other
// words are those of `Slope` in differentiate.cpp. A value serves one number and a SIMD vector alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// clang-format off
// A condition is 1 or 0, and a comparison with NaN is false: equal(a, a) tests for that, and is no switch.
// A select passes on the value and the gradient of one branch, so the other may be NaN or infinite.
#define STEPWELL_ARITHMETIC(X)                                                                               \
    X(negate, 1, unnamed, smooth, number(-1), -a, "-{0}")                                                    \
    X(add, 2, unnamed, smooth, one, a + b, "{0} + {1}")                                                      \
    X(subtract, 2, unnamed, smooth, number(by_a ? 1 : -1), a - b, "{0} - {1}")                               \
    X(multiply, 2, unnamed, smooth, by_a ? b : a, a * b, "{0} * {1}")                                        \
    X(divide, 2, unnamed, smooth, by_a ? one / b : -(y / b), a / b, "{0} / {1}")                             \
    X(sqrt, 1, root, smooth, off_zero(number(0.5) / y), Math::sqrt(a), "std::sqrt({0})")                     \
    X(abs, 1, kept, bends, sign(a), Math::abs(a), "std::abs({0})")                                           \
    X(floor, 1, none, steps, flat, Math::floor(a), "std::floor({0})")                                        \
    X(less, 2, unnamed, compares, flat, a < b ? yes : no, "Real({0} < {1})")                                 \
    X(less_equal, 2, unnamed, compares, flat, a <= b ? yes : no, "Real({0} <= {1})")                         \
    X(equal, 2, unnamed, compares, flat, a == b ? yes : no, "Real({0} == {1})")                              \
    X(logical_not, 1, unnamed, smooth, flat, a == no ? yes : no, "Real({0} == 0)")                           \
    X(logical_and, 2, unnamed, smooth, flat, a != no ? b : no, "Real({0} != 0 && {1} != 0)")                 \
    X(logical_or, 2, unnamed, smooth, flat, a != no ? yes : b, "Real({0} != 0 || {1} != 0)")                 \
    X(select, 3, unnamed, smooth, flat, a != no ? b : c, "{0} != 0 ? {1} : {2}")

// The value is SLEEF's function of this name, and the C++ is the standard library's.
#define STEPWELL_ELEMENTARY(X)                                                                               \
    X(cbrt, 1, unnamed, smooth, off_zero(y / (number(3) * a)))                                               \
    X(exp, 1, none, explodes, y)                                                                             \
    X(log, 1, none, smooth, one / a)                                                                         \
    X(sin, 1, angle, smooth, of(Op::cos, a))                                                                 \
    X(cos, 1, angle, smooth, -of(Op::sin, a))                                                                \
    X(tan, 1, angle, smooth, one + y * y)                                                                    \
    X(asin, 1, none, smooth, one / of(Op::sqrt, one - a * a))                                                \
    X(acos, 1, none, smooth, -(one / of(Op::sqrt, one - a * a)))                                             \
    X(atan, 1, none, saturates, one / (one + a * a))                                                         \
    X(sinh, 1, none, explodes, of(Op::cosh, a))                                                              \
    X(cosh, 1, none, explodes, of(Op::sinh, a))                                                              \
    X(tanh, 1, none, saturates, one - y * y)                                                                 \
    X(asinh, 1, none, smooth, one / of(Op::sqrt, a * a + one))                                               \
    X(acosh, 1, none, smooth, one / of(Op::sqrt, a * a - one))                                               \
    X(atanh, 1, none, smooth, one / (one - a * a))                                                           \
    X(atan2, 2, cancel, smooth, (by_a ? b : -a) / (a * a + b * b))                                           \
    X(pow, 2, unnamed, smooth,                                                                               \
      by_a ? off_zero(b * power(a, b - one), b < one) : off_zero(y * of(Op::log, a)))

// Of the node's `table`, which is {3} in C++. A value is of x and its segment, and a slope of the segment.
#define STEPWELL_LOOKUPS(X)                                                                                  \
    X(table_segment, 1, unnamed, steps, flat, static_cast<double>(table.segment(a)), "")                     \
    X(table_value, 2, unnamed, smooth, of(Op::table_slope, b), table.value(a, whole(b)), "{3}({0})")         \
    X(table_slope, 1, unnamed, smooth, flat, table.slope(whole(a)), "{3}.slope({0})")
// clang-format on

#define STEPWELL_OPERATIONS(X) STEPWELL_ARITHMETIC(X) STEPWELL_ELEMENTARY(X) STEPWELL_LOOKUPS(X)

namespace stepwell::model {

enum class Op : std::uint8_t {
    // Inputs. All but the first two use `Node::index`.
    constant,
    time,
    state,     ///< an integrated scalar
    held,      ///< a scalar that only events change
    parameter, ///< a parameter scalar
    touching,  ///< a condition: this contact holds
    // Loops: see loops.hpp. An array is `data`, `sum` or `least`, or the inputs from a state, held or mode
    // on.
    index,   ///< counts from 0 to `Node::value` - 1, in the loop at depth `Node::index`
    data,    ///< the array `Graph::data(index)`
    element, ///< entry b of the array a, which has `Node::index` entries; beyond an end, the one at that end
    sum,     ///< an array: over `Graph::loop(index)`, each a is added to entry b
    least,   ///< likewise, but an entry keeps the least
    mode,    ///< never in a loaded model: see `lock_switches`
#define STEPWELL_ENTRY(name, ...) name,
    STEPWELL_OPERATIONS(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
};

struct Operation {
    /// The rule for dimensions where a scenario calls it by name. Its arguments must all have the same one.
    enum class Units : std::uint8_t {
        unnamed, ///< only operators and other functions make it
        none,    ///< on the arguments or on the result
        angle,   ///< likewise, and the argument is in radians
        cancel,  ///< any, and none on the result
        kept,
        root,
    };
    /// What a step must not pass unawares: a narrow feature near zero, or from `bends` on, a switch.
    enum class Course : std::uint8_t { smooth, saturates, explodes, bends, steps, compares };

    Op op = Op::constant;
    std::string_view name{};
    std::size_t arity = 0;
    Units units = Units::unnamed;
    Course course = Course::smooth;
    std::string_view cpp{}; ///< with the arguments as {0}, {1} and {2}; a plain call if it has a name
};

// clang-format off
/// By `Op`. Those of inputs are blank, and those of loops nearly so.
inline constexpr auto all_operations = std::to_array<Operation>({
    {}, {}, {}, {}, {}, {}, {}, {}, {.arity = 2}, {.arity = 2}, {.arity = 2}, {},
#define STEPWELL_ENTRY(name, count, units, course, derivative, value, cpp) \
    {Op::name, #name, count, Operation::Units::units, Operation::Course::course, cpp},
#define STEPWELL_STANDARD(name, count, units, course, ...) \
    STEPWELL_ENTRY(name, count, units, course, , , \
                   (count) == 1 ? "std::" #name "({0})" : "std::" #name "({0}, {1})")
    STEPWELL_ARITHMETIC(STEPWELL_ENTRY)
    STEPWELL_ELEMENTARY(STEPWELL_STANDARD)
    STEPWELL_LOOKUPS(STEPWELL_ENTRY)
#undef STEPWELL_STANDARD
#undef STEPWELL_ENTRY
});
// clang-format on
static_assert(all_operations.back().op == Op(all_operations.size() - 1));

constexpr const Operation& operation(Op op) {
    return all_operations[static_cast<std::size_t>(op)];
}
constexpr std::size_t arity(Op op) {
    return operation(op).arity;
}
constexpr bool reduces(Op op) {
    return op == Op::sum || op == Op::least;
}
constexpr bool reads_table(Op op) {
    return op >= Op::table_segment;
}

/// Of an operation that reads no table. `Math` supplies sqrt, abs, floor and the elementary functions of V.
template <Op Which, class Math, class V>
[[gnu::always_inline]] inline V value_of(V a, V b, V c) {
    const V no{};
    const V yes = no + 1;
    switch (Which) {
#define STEPWELL_ENTRY(name, count, units, course, derivative, value, cpp)                                   \
    case Op::name: return value;
        STEPWELL_ARITHMETIC(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
    default: return Math::template elementary<Which>(a, b);
    }
}

} // namespace stepwell::model
