#include "engine/interpreter/simd/kernels.hpp"
#include "engine/interpreter/simd/sleef_math.hpp"

#define STEPWELL_FLOATS(name, count, ...) STEPWELL_SLEEF_CASE(name, count, f8, avx)
#define STEPWELL_DOUBLES(name, count, ...) STEPWELL_SLEEF_CASE(name, count, d4, avx)

namespace stepwell::engine {
namespace {

struct Avx2Float {
    using Scalar = float;
    using Vector [[gnu::vector_size(32)]] = float;
    static Vector sqrt(Vector a) { return _mm256_sqrt_ps(a); }
    static Vector abs(Vector a) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), a); }
    static Vector floor(Vector a) { return _mm256_floor_ps(a); }
    static unsigned nan_lanes(Vector a) { return _mm256_movemask_ps(_mm256_cmp_ps(a, a, _CMP_UNORD_Q)); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_FLOATS)
};

struct Avx2Double {
    using Scalar = double;
    using Vector [[gnu::vector_size(32)]] = double;
    static Vector sqrt(Vector a) { return _mm256_sqrt_pd(a); }
    static Vector abs(Vector a) { return _mm256_andnot_pd(_mm256_set1_pd(-0.0), a); }
    static Vector floor(Vector a) { return _mm256_floor_pd(a); }
    static unsigned nan_lanes(Vector a) { return _mm256_movemask_pd(_mm256_cmp_pd(a, a, _CMP_UNORD_Q)); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_DOUBLES)
};

} // namespace

constinit const InstructionSet avx2_set{"avx2", KernelsOver<Avx2Float>::kernels,
                                        KernelsOver<Avx2Double>::kernels};

} // namespace stepwell::engine
