// The vector forms of model::elementary. SLEEF's `cinz` functions give the same bits at every width.
#pragma once

#include "model/graph/elementary.hpp"

#include <immintrin.h>
#include <sleef.h>

// SLEEF puts the vector's shape ("d4") and the instruction set ("avx") into each name.
#define STEPWELL_SLEEF_CASE(name, count, shape, set)                                                         \
    case model::Op::name: return Sleef_cinz_##name##shape##_u10##set(STEPWELL_ARGUMENTS_##count(a, b));

/// The member `elementary` of a Math. `CASE` is the above for its shape and instruction set.
#define STEPWELL_SLEEF_FUNCTIONS(CASE)                                                                       \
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
            STEPWELL_ELEMENTARY(CASE)                                                                        \
        default: __builtin_unreachable();                                                                    \
        }                                                                                                    \
    }
