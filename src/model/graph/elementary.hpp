// Elementary functions with the same bits on every x86-64 CPU: SLEEF's `cinz` set at 1 ulp (`_u10`).
// The C library picks its code by CPU, so nothing that feeds a result may use <cmath> beyond sqrt, abs and
// floor.
#pragma once

#include "model/graph/operations.hpp"

#include <cmath>
#include <concepts>

/// The arguments of a function with this many.
#define STEPWELL_ARGUMENTS_1(a, b) a
#define STEPWELL_ARGUMENTS_2(a, b) a, b

namespace stepwell::model {

/// One of STEPWELL_ELEMENTARY. Only those with two arguments read `b`.
double elementary(Op op, double a, double b = 0);
float elementary(Op op, float a, float b = 0);

/// Whether SLEEF's own function gives up before its result overflows, so that `elementary` must step in.
constexpr bool overflows_early(Op op) {
    return op == Op::sinh || op == Op::cosh || op == Op::asinh || op == Op::acosh;
}

/// What `value_of` asks for, for one number.
template <std::floating_point T>
struct ScalarMath {
    static T sqrt(T a) { return std::sqrt(a); }
    static T abs(T a) { return std::abs(a); }
    static T floor(T a) { return std::floor(a); }
    template <Op Which>
    static T elementary(T a, T b) {
        return model::elementary(Which, a, b);
    }
};

} // namespace stepwell::model
