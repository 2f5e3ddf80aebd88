#include "model/elementary.hpp"

#include <sleef.h>

#include <limits>

// For one number the SSE2 form is the quick one; the portable form gives the same bits.
#ifdef __SSE2__
#define STEPWELL_DOUBLE(name, ...) _mm_cvtsd_f64(Sleef_cinz_##name##d2_u10sse2(__VA_ARGS__))
#define STEPWELL_FLOAT(name, ...) _mm_cvtss_f32(Sleef_cinz_##name##f4_u10sse2(__VA_ARGS__))
#define STEPWELL_DOUBLES _mm_set1_pd
#define STEPWELL_FLOATS _mm_set1_ps
#else
#define STEPWELL_DOUBLE(name, ...) Sleef_##name##_u10(__VA_ARGS__)
#define STEPWELL_FLOAT(name, ...) Sleef_##name##f_u10(__VA_ARGS__)
#define STEPWELL_DOUBLES
#define STEPWELL_FLOATS
#endif

#define STEPWELL_ELEMENTARY_CASES(CALL)                                                                      \
    case Op::cbrt: return CALL(cbrt, x);                                                                     \
    case Op::exp: return CALL(exp, x);                                                                       \
    case Op::log: return CALL(log, x);                                                                       \
    case Op::sin: return CALL(sin, x);                                                                       \
    case Op::cos: return CALL(cos, x);                                                                       \
    case Op::tan: return CALL(tan, x);                                                                       \
    case Op::asin: return CALL(asin, x);                                                                     \
    case Op::acos: return CALL(acos, x);                                                                     \
    case Op::atan: return CALL(atan, x);                                                                     \
    case Op::sinh: return CALL(sinh, x);                                                                     \
    case Op::cosh: return CALL(cosh, x);                                                                     \
    case Op::tanh: return CALL(tanh, x);                                                                     \
    case Op::asinh: return CALL(asinh, x);                                                                   \
    case Op::acosh: return CALL(acosh, x);                                                                   \
    case Op::atanh: return CALL(atanh, x);                                                                   \
    case Op::pow: return CALL(pow, x, y);                                                                    \
    case Op::atan2: return CALL(atan2, x, y);

namespace stepwell::model {

double elementary(Op op, double a, double b) {
    const auto x = STEPWELL_DOUBLES(a);
    const auto y = STEPWELL_DOUBLES(b);
    switch (op) {
        STEPWELL_ELEMENTARY_CASES(STEPWELL_DOUBLE)
    default: return std::numeric_limits<double>::quiet_NaN();
    }
}

float elementary(Op op, float a, float b) {
    const auto x = STEPWELL_FLOATS(a);
    const auto y = STEPWELL_FLOATS(b);
    switch (op) {
        STEPWELL_ELEMENTARY_CASES(STEPWELL_FLOAT)
    default: return std::numeric_limits<float>::quiet_NaN();
    }
}

} // namespace stepwell::model
