// The vector forms of model::elementary. SLEEF's `cinz` functions give the same bits at every width.
#pragma once

#include "model/graph/elementary.hpp"

#include <immintrin.h>
#include <sleef.h>

// SLEEF puts the vector's shape ("d4") and the instruction set ("avx") into each name.
#define STEPWELL_SLEEF_CASE(name, shape, set, ...)                                                           \
    case model::Op::name: return Sleef_cinz_##name##shape##_u10##set(__VA_ARGS__);

/// The member `elementary` of a Math whose `Vector` has this shape.
#define STEPWELL_SLEEF_FUNCTIONS(shape, set)                                                                 \
    template <model::Op Which>                                                                               \
    static Vector elementary(Vector a, Vector b) {                                                           \
        Vector value = by_sleef<Which>(a, b);                                                                \
        if constexpr (model::overflows_early(Which)) {                                                       \
            for (unsigned lanes = nan_lanes(value * 0); lanes != 0; lanes &= lanes - 1) {                    \
                const int lane = __builtin_ctz(lanes);                                                       \
                value[lane] = model::elementary(Which, Scalar{a[lane]}, Scalar{0});                          \
            }                                                                                                \
        }                                                                                                    \
        return value;                                                                                        \
    }                                                                                                        \
    template <model::Op Which>                                                                               \
    static Vector by_sleef(Vector a, Vector b) {                                                             \
        switch (Which) {                                                                                     \
            STEPWELL_SLEEF_CASE(cbrt, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(exp, shape, set, a)                                                          \
            STEPWELL_SLEEF_CASE(log, shape, set, a)                                                          \
            STEPWELL_SLEEF_CASE(sin, shape, set, a)                                                          \
            STEPWELL_SLEEF_CASE(cos, shape, set, a)                                                          \
            STEPWELL_SLEEF_CASE(tan, shape, set, a)                                                          \
            STEPWELL_SLEEF_CASE(asin, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(acos, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(atan, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(sinh, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(cosh, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(tanh, shape, set, a)                                                         \
            STEPWELL_SLEEF_CASE(asinh, shape, set, a)                                                        \
            STEPWELL_SLEEF_CASE(acosh, shape, set, a)                                                        \
            STEPWELL_SLEEF_CASE(atanh, shape, set, a)                                                        \
            STEPWELL_SLEEF_CASE(pow, shape, set, a, b)                                                       \
            STEPWELL_SLEEF_CASE(atan2, shape, set, a, b)                                                     \
        default: __builtin_unreachable();                                                                    \
        }                                                                                                    \
    }
