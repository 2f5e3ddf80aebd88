// Row 4: a game's own particles under quadratic drag. It is built twice, with the flags that GAME_FLAGS
// names.
#include "harness/harness.hpp"

#include <stepwell/ensemble.hpp>

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace stepwell::bench {
namespace {

constexpr std::size_t particle_count = 100'000;
constexpr float frame = 1.0F / 60;
constexpr float drag = 0.02F;

struct Spark {
    glm::vec3 x, v;
    float life, size;
};

struct Arrays {
    std::vector<glm::vec3> x, v;
};

[[gnu::noinline]] void plain_loop(Arrays& all, glm::vec3 gravity) {
    for (std::size_t i = 0; i < all.x.size(); ++i) {
        all.v[i] += frame * (gravity - (drag * glm::length(all.v[i]) * all.v[i]));
        all.x[i] += frame * all.v[i];
    }
}

[[gnu::noinline]] void plain_loop(std::vector<Spark>& sparks, glm::vec3 gravity) {
    for (Spark& spark : sparks) {
        spark.v += frame * (gravity - (drag * glm::length(spark.v) * spark.v));
        spark.x += frame * spark.v;
    }
}

#ifdef __SSE2__
/// The ceiling. It knows the struct, so it moves each vector with the float after it, which a library may not
/// touch.
[[gnu::noinline]] void hand_written(std::vector<Spark>& sparks, glm::vec3 gravity) {
    const __m128 pull{gravity.x, gravity.y, gravity.z, 0};
    const __m128 h{frame, frame, frame, 0};
    const auto move = [&](Spark& spark, float slowing) {
        __m128 v = _mm_loadu_ps(&spark.v.x);
        v += h * (pull - (slowing * v));
        _mm_storeu_ps(&spark.x.x, _mm_loadu_ps(&spark.x.x) + (h * v));
        _mm_storeu_ps(&spark.v.x, v);
    };
    for (std::size_t i = 0; i < sparks.size(); i += 4) {
        Spark* const four = &sparks[i];
        __m128 x = _mm_loadu_ps(&four[0].v.x);
        __m128 y = _mm_loadu_ps(&four[1].v.x);
        __m128 z = _mm_loadu_ps(&four[2].v.x);
        __m128 w = _mm_loadu_ps(&four[3].v.x);
        _MM_TRANSPOSE4_PS(x, y, z, w);
        const __m128 slowing = drag * _mm_sqrt_ps((x * x) + (y * y) + (z * z));
        move(four[0], slowing[0]);
        move(four[1], slowing[1]);
        move(four[2], slowing[2]);
        move(four[3], slowing[3]);
    }
}
#else
void hand_written(std::vector<Spark>& sparks, glm::vec3 gravity) {
    plain_loop(sparks, gravity);
}
#endif

std::vector<double> coordinates(auto&& vectors) {
    std::vector<double> values;
    for (const glm::vec3& vector : vectors)
        values.insert(values.end(), {vector.x, vector.y, vector.z});
    return values;
}

void game_particles() {
    std::array<Arrays, 2> arrays;
    std::array<std::vector<Spark>, 3> structs;
    for (std::size_t i = 0; i < particle_count; ++i) {
        const auto angle = static_cast<float>(i);
        const Spark spark{glm::vec3(0), {10 * std::cos(angle), 20, 10 * std::sin(angle)}, 1, 1};
        for (Arrays& all : arrays) {
            all.x.push_back(spark.x);
            all.v.push_back(spark.v);
        }
        for (auto& sparks : structs)
            sparks.push_back(spark);
    }
    // A wind keeps the sideways speeds from decaying into subnormal numbers.
    glm::vec3 gravity(0.5F, -9.81F, 0.5F);
    keep(gravity);
    const auto force = [&](auto /*t*/, const auto& /*x*/, const auto& v) {
        return gravity - (drag * stepwell::norm(v) * v);
    };
    auto x = std::views::transform(structs[0], &Spark::x);
    auto v = std::views::transform(structs[0], &Spark::v);
    const Tick tick{0, frame};
    const auto of_arrays = race(
        {{"arrays", [&] { step_all(semi_implicit_euler, force, Members{arrays[0].x, arrays[0].v}, tick); }},
         {"a plain loop", [&] { plain_loop(arrays[1], gravity); }}},
        1, 2);
    const auto of_structs =
        race({{"structs", [&] { step_all(semi_implicit_euler, force, Members{x, v}, tick); }},
              {"a plain loop", [&] { plain_loop(structs[1], gravity); }},
              {"hand-written", [&] { hand_written(structs[2], gravity); }}},
             1, 2);
    const double distance = glm::length(arrays[1].x[0]) + glm::length(structs[1][0].x);
    require_agreement("arrays", coordinates(arrays[0].x), coordinates(arrays[1].x), 1e-4 * distance);
    for (const auto& sparks : structs) {
        require_agreement("structs", coordinates(std::views::transform(sparks, &Spark::x)), coordinates(x),
                          1e-4 * distance);
    }
    const char* work = "100,000 `glm::vec3` particles with quadratic drag, `" GAME_FLAGS "`: a step";
    report_ratio(work, of_arrays[0], of_arrays[1], GAME_TARGET);
    report_ratio(work, of_structs[0], of_structs[1], GAME_TARGET);
    report_ratio(work, of_structs[0], of_structs[2], 0);
}

const Row row_4{"4", game_particles};

} // namespace
} // namespace stepwell::bench
