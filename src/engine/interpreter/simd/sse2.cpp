#include "engine/interpreter/simd/kernels.hpp"
#include "engine/interpreter/simd/sleef_math.hpp"

#define STEPWELL_FLOATS(name, count, ...) STEPWELL_SLEEF_CASE(name, count, f4, sse2)
#define STEPWELL_DOUBLES(name, count, ...) STEPWELL_SLEEF_CASE(name, count, d2, sse2)

namespace stepwell::engine {
namespace {

struct Sse2Float {
    using Scalar = float;
    using Vector [[gnu::vector_size(16)]] = float;
    static Vector sqrt(Vector a) { return _mm_sqrt_ps(a); }
    static Vector abs(Vector a) { return _mm_andnot_ps(_mm_set1_ps(-0.0F), a); }
    static Vector floor(Vector a) { return Sleef_cinz_floorf4_sse2(a); }
    static unsigned nan_lanes(Vector a) { return _mm_movemask_ps(_mm_cmpunord_ps(a, a)); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_FLOATS)
};

struct Sse2Double {
    using Scalar = double;
    using Vector [[gnu::vector_size(16)]] = double;
    static Vector sqrt(Vector a) { return _mm_sqrt_pd(a); }
    static Vector abs(Vector a) { return _mm_andnot_pd(_mm_set1_pd(-0.0), a); }
    static Vector floor(Vector a) { return Sleef_cinz_floord2_sse2(a); }
    static unsigned nan_lanes(Vector a) { return _mm_movemask_pd(_mm_cmpunord_pd(a, a)); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_DOUBLES)
};

} // namespace

constinit const InstructionSet sse2_set{"sse2", KernelsOver<Sse2Float>::kernels,
                                        KernelsOver<Sse2Double>::kernels};

} // namespace stepwell::engine
