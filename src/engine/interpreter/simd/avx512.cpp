#include "engine/interpreter/simd/kernels.hpp"
#include "engine/interpreter/simd/sleef_math.hpp"

#define STEPWELL_FLOATS(name, count, ...) STEPWELL_SLEEF_CASE(name, count, f16, avx512fnofma)
#define STEPWELL_DOUBLES(name, count, ...) STEPWELL_SLEEF_CASE(name, count, d8, avx512fnofma)

namespace stepwell::engine {
namespace {

// The masked forms, with every lane on, avoid a false warning in GCC 12's own header.

struct Avx512Float {
    using Scalar = float;
    using Vector [[gnu::vector_size(64)]] = float;
    static Vector sqrt(Vector a) { return _mm512_mask_sqrt_ps(a, 0xFFFF, a); }
    static Vector abs(Vector a) { return _mm512_abs_ps(a); }
    static Vector floor(Vector a) { return _mm512_mask_floor_ps(a, 0xFFFF, a); }
    static unsigned nan_lanes(Vector a) { return _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_FLOATS)
};

struct Avx512Double {
    using Scalar = double;
    using Vector [[gnu::vector_size(64)]] = double;
    static Vector sqrt(Vector a) { return _mm512_mask_sqrt_pd(a, 0xFF, a); }
    static Vector abs(Vector a) { return _mm512_abs_pd(a); }
    static Vector floor(Vector a) { return _mm512_mask_floor_pd(a, 0xFF, a); }
    static unsigned nan_lanes(Vector a) { return _mm512_cmp_pd_mask(a, a, _CMP_UNORD_Q); }
    STEPWELL_SLEEF_FUNCTIONS(STEPWELL_DOUBLES)
};

} // namespace

constinit const InstructionSet avx512_set{"avx512", KernelsOver<Avx512Float>::kernels,
                                          KernelsOver<Avx512Double>::kernels};

} // namespace stepwell::engine
