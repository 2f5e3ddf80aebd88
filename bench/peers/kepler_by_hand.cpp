#include "kepler.hpp"
#include "vector.hpp"

namespace stepwell::bench {
namespace {

/// `Copies` numbers or vectors of each of x, y, x' and y'.
template <class V, std::size_t Copies>
struct Orbits {
    V value[4][Copies]{};
    V carry[4][Copies]{};

    [[gnu::noinline]] void step(double h) {
        V k[4][4][Copies];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i) {
#pragma GCC unroll 4
            for (std::size_t n = 0; n < Copies; ++n) {
                const auto stage = [&](std::size_t j) {
                    return i == 0 ? value[j][n] : value[j][n] + ((i == 3 ? h : h / 2) * k[i - 1][j][n]);
                };
                const V square = (stage(0) * stage(0)) + (stage(1) * stage(1));
                const V factor = -1 / (square * root(square));
                k[i][0][n] = stage(2);
                k[i][1][n] = stage(3);
                k[i][2][n] = stage(0) * factor;
                k[i][3][n] = stage(1) * factor;
            }
        }
#pragma GCC unroll 4
        for (std::size_t j = 0; j < 4; ++j) {
#pragma GCC unroll 4
            for (std::size_t n = 0; n < Copies; ++n) {
                const V mean = (1.0 / 6 * k[0][j][n]) + (1.0 / 3 * k[1][j][n]) + (1.0 / 3 * k[2][j][n]) +
                               (1.0 / 6 * k[3][j][n]);
                const V due = (h * mean) + carry[j][n];
                const V total = value[j][n] + due;
                carry[j][n] = due - (total - value[j][n]);
                value[j][n] = total;
            }
        }
    }
};

} // namespace

void rk4_by_hand(Orbit& orbit, double dt, int steps) {
    Orbits<double, 1> one;
    for (std::size_t j = 0; j < 4; ++j)
        one.value[j][0] = orbit[j];
    for (int n = 0; n < steps; ++n)
        one.step(dt);
    for (std::size_t j = 0; j < 4; ++j)
        orbit[j] = one.value[j][0];
}

void rk4_by_hand(std::span<Orbit> orbits, double dt, int steps) {
    constexpr std::size_t lanes = 4 * width;
    for (std::size_t first = 0; first < orbits.size(); first += lanes) {
        Orbits<Vector, lanes / width> block;
        for (std::size_t i = 0; i < lanes; ++i)
            for (std::size_t j = 0; j < 4; ++j)
                block.value[j][i / width][i % width] = orbits[first + i][j];
        for (int n = 0; n < steps; ++n)
            block.step(dt);
        for (std::size_t i = 0; i < lanes; ++i)
            for (std::size_t j = 0; j < 4; ++j)
                orbits[first + i][j] = block.value[j][i / width][i % width];
    }
}

} // namespace stepwell::bench
