#include "model/graph/elementary.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#ifndef __EMSCRIPTEN__
#include <sleef.h>
#endif

// For one number the SSE2 form is the quick one; the portable form gives the same bits.
#ifdef __EMSCRIPTEN__ // SLEEF has no package for it. The C library is part of the page, so every browser
                      // agrees.
#define STEPWELL_DOUBLE(name, ...) std::name(__VA_ARGS__)
#define STEPWELL_FLOAT STEPWELL_DOUBLE
#define STEPWELL_DOUBLES
#define STEPWELL_FLOATS
#elif defined(__SSE2__)
#define STEPWELL_DOUBLE(name, ...) _mm_cvtsd_f64(Sleef_cinz_##name##d2_u10sse2(__VA_ARGS__))
#define STEPWELL_FLOAT(name, ...) _mm_cvtss_f32(Sleef_cinz_##name##f4_u10sse2(__VA_ARGS__))
#define STEPWELL_DOUBLES _mm_set1_pd
#define STEPWELL_FLOATS _mm_set1_ps
#else
#define STEPWELL_DOUBLE(name, ...) Sleef_cinz_##name##d1_u10purec(__VA_ARGS__)
#define STEPWELL_FLOAT(name, ...) Sleef_cinz_##name##f1_u10purec(__VA_ARGS__)
#define STEPWELL_DOUBLES
#define STEPWELL_FLOATS
#endif

#define STEPWELL_DOUBLE_CASE(name, count, ...)                                                               \
    case Op::name: return STEPWELL_DOUBLE(name, STEPWELL_ARGUMENTS_##count(x, y));
#define STEPWELL_FLOAT_CASE(name, count, ...)                                                                \
    case Op::name: return STEPWELL_FLOAT(name, STEPWELL_ARGUMENTS_##count(x, y));

namespace stepwell::model {

namespace {

double by_sleef(Op op, double a, double b) {
    const auto x = STEPWELL_DOUBLES(a);
    const auto y = STEPWELL_DOUBLES(b);
    switch (op) {
        STEPWELL_ELEMENTARY(STEPWELL_DOUBLE_CASE)
    default: return std::numeric_limits<double>::quiet_NaN();
    }
}

float by_sleef(Op op, float a, float b) {
    const auto x = STEPWELL_FLOATS(a);
    const auto y = STEPWELL_FLOATS(b);
    switch (op) {
        STEPWELL_ELEMENTARY(STEPWELL_FLOAT_CASE)
    default: return std::numeric_limits<float>::quiet_NaN();
    }
}

/// Where SLEEF gives up, sinh and cosh are e^|a| / 2 to the last bit, and their inverses are log(2 |a|).
template <class T>
T over_whole_range(Op op, T a, T b) {
    const T value = by_sleef(op, a, b);
    if (!overflows_early(op) || std::isfinite(value) || !(op == Op::acosh ? a > 1 : std::isfinite(a)))
        return value;
    const double size = std::abs(double{a});
    const double root = by_sleef(Op::exp, size / 2, 0.0);
    const double far =
        op == Op::sinh || op == Op::cosh ? root / 2 * root : by_sleef(Op::log, size, 0.0) + std::numbers::ln2;
    return static_cast<T>(op == Op::cosh ? far : std::copysign(far, a));
}

} // namespace

double elementary(Op op, double a, double b) {
    return over_whole_range(op, a, b);
}

float elementary(Op op, float a, float b) {
    return over_whole_range(op, a, b);
}

} // namespace stepwell::model
