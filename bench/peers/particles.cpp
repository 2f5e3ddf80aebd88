#include "peers/particles.hpp"

#include <cstddef>

#ifdef __AVX512F__
#include <immintrin.h>
#endif

namespace stepwell::bench {

namespace {

/// Moves `v` on, and gives the change of position.
template <class Vector, class Force>
Vector rk4_with_drag(Vector& v, const Force& force) {
    constexpr float h = frame_seconds;
    const Vector a1 = force(v);
    const Vector a2 = force(v + (h / 2 * a1));
    const Vector a3 = force(v + (h / 2 * a2));
    const Vector a4 = force(v + (h * a3));
    const Vector moved = (h * v) + (h * h / 6 * (a1 + a2 + a3));
    v = v + (h / 6 * (a1 + a4 + (2.0F * (a2 + a3))));
    return moved;
}

} // namespace

[[gnu::flatten]] void plain_loop(std::span<Particle> particles, glm::vec3 gravity) {
    for (auto& [x, v] : particles)
        x += rk4_with_drag(v, [&](glm::vec3 w) { return gravity - (particle_drag * w); });
}

#ifdef __AVX512F__

namespace {

struct Three {
    __m512 a, b, c;

    friend Three operator+(Three p, Three q) { return {p.a + q.a, p.b + q.b, p.c + q.c}; }
    friend Three operator*(float s, Three p) { return {s * p.a, s * p.b, s * p.c}; }
};

Three load_three(const glm::vec3* from) {
    const float* const p = &from->x;
    return {_mm512_loadu_ps(p), _mm512_loadu_ps(p + 16), _mm512_loadu_ps(p + 32)};
}

void store_three(Three values, glm::vec3* to) {
    float* const p = &to->x;
    _mm512_storeu_ps(p, values.a);
    _mm512_storeu_ps(p + 16, values.b);
    _mm512_storeu_ps(p + 32, values.c);
}

/// Lanes 0, 3, 6 ... of the first, 1, 4, 7 ... of the second, and the rest of the third.
__m512 pick(__m512 first, __m512 second, __m512 third) {
    return _mm512_mask_blend_ps(0x4924, _mm512_mask_blend_ps(0x2492, first, second), third);
}

template <int Lanes>
__m512 rotated(__m512 values) {
    return _mm512_castsi512_ps(
        _mm512_alignr_epi32(_mm512_castps_si512(values), _mm512_castps_si512(values), Lanes));
}

/// From xyzxyz... to xxx..., yyy..., zzz..., with the particles in a scrambled order that doesn't matter.
Three to_components(Three p) {
    return {pick(p.a, p.c, p.b), rotated<1>(pick(p.b, p.a, p.c)), rotated<2>(pick(p.c, p.b, p.a))};
}

Three to_particles(Three p) {
    const Three q{p.a, rotated<15>(p.b), rotated<14>(p.c)};
    return {pick(q.a, q.b, q.c), pick(q.b, q.c, q.a), pick(q.c, q.a, q.b)};
}

} // namespace

[[gnu::flatten]] bool hand_written(std::span<glm::vec3> x, std::span<glm::vec3> v, glm::vec3 gravity) {
    const auto force = [&](Three w) {
        return Three{gravity.x - (particle_drag * w.a), gravity.y - (particle_drag * w.b),
                     gravity.z - (particle_drag * w.c)};
    };
    for (std::size_t i = 0; i < x.size(); i += 16) {
        if (i + 272 < x.size()) {
            for (const std::size_t line : {0, 16, 32}) {
                __builtin_prefetch(&x[i + 256].x + line, 1);
                __builtin_prefetch(&v[i + 256].x + line, 1);
            }
        }
        Three velocity = to_components(load_three(&v[i]));
        store_three(load_three(&x[i]) + to_particles(rk4_with_drag(velocity, force)), &x[i]);
        store_three(to_particles(velocity), &v[i]);
    }
    return true;
}

#else

bool hand_written(std::span<glm::vec3> /*x*/, std::span<glm::vec3> /*v*/, glm::vec3 /*gravity*/) {
    return false;
}

#endif

} // namespace stepwell::bench
