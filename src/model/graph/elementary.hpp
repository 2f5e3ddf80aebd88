// Elementary functions with the same bits on every x86-64 CPU: SLEEF's `cinz` set at 1 ulp (`_u10`).
// The C library picks its code by CPU, so nothing that feeds a result may use <cmath> beyond sqrt, abs and
// floor.
#pragma once

#include "model/graph/graph.hpp"

namespace stepwell::model {

/// Whether `op` is one of cbrt ... atanh, pow and atan2.
constexpr bool is_elementary(Op op) {
    return (op >= Op::cbrt && op <= Op::atanh) || op == Op::pow || op == Op::atan2;
}

/// An operation for which `is_elementary` holds. Only pow and atan2 read `b`.
double elementary(Op op, double a, double b = 0);
float elementary(Op op, float a, float b = 0);

/// Whether SLEEF's own function gives up before its result overflows, so that `elementary` must step in.
constexpr bool overflows_early(Op op) {
    return op == Op::sinh || op == Op::cosh || op == Op::asinh || op == Op::acosh;
}

} // namespace stepwell::model
