// The numbers of the hand-written kernels.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace stepwell::bench {

#ifdef __AVX512F__
inline constexpr std::size_t width = 8;
#else
inline constexpr std::size_t width = 4;
#endif
using Vector [[gnu::vector_size(width * sizeof(double))]] = double;
using Whole [[gnu::vector_size(sizeof(Vector))]] = std::int64_t;

inline double root(double a) {
    return std::sqrt(a);
}
inline Vector root(Vector a) {
#ifdef __AVX512F__
    return _mm512_maskz_sqrt_pd(0xFF, a);
#elif defined(__AVX__)
    return _mm256_sqrt_pd(a);
#else
    return Vector{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
#endif
}

inline bool all_of(Whole mask) {
    std::int64_t all = -1;
    for (std::size_t i = 0; i < width; ++i)
        all &= mask[i];
    return all != 0;
}

} // namespace stepwell::bench
