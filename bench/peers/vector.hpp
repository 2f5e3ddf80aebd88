// The numbers of the hand-written kernels.
#pragma once

#include <cmath>
#include <cstddef>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace stepwell::bench {

inline constexpr std::size_t width = 4;
using Vector [[gnu::vector_size(width * sizeof(double))]] = double;

inline double root(double a) {
    return std::sqrt(a);
}
inline Vector root(Vector a) {
#ifdef __AVX__
    return _mm256_sqrt_pd(a);
#else
    return Vector{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
#endif
}

} // namespace stepwell::bench
