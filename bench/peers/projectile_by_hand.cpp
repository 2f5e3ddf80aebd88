#include "peers/projectile.hpp"
#include "peers/vector.hpp"

#include <array>
#include <cstdint>

namespace stepwell::bench {
namespace {

constexpr std::size_t copies = 4; ///< in flight, to hide the wait for the square root

// Dormand and Prince (1980), with the dense output of Hairer, Norsett and Wanner.
constexpr double a[6][6]{{1.0 / 5},
                         {3.0 / 40, 9.0 / 40},
                         {44.0 / 45, -56.0 / 15, 32.0 / 9},
                         {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
                         {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
                         {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}};
constexpr double e[7]{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
constexpr double d[7]{-12715105075.0 / 11282082432,  0,
                      87487479700.0 / 32700410799,   -10690763975.0 / 1880347072,
                      701980252875.0 / 199316789632, -1453857185.0 / 822651844,
                      69997945.0 / 29380423};

/// x, y, x' and y'.
using Shell = std::array<Vector, 4>;

Shell rates(const Shell& y) {
    const Vector drag = 0.01 * root((y[2] * y[2]) + (y[3] * y[3]));
    return {y[2], y[3], -drag * y[2], -9.81 - (drag * y[3])};
}

/// Within a few percent, from the bits.
Vector to_minus_a_tenth(Vector x) {
    constexpr std::int64_t one = 0x3FF0000000000000;
    const Whole logarithm = Whole(x) - one;
    return Vector(one - ((logarithm / 8) - (logarithm / 32) + (logarithm / 128)));
}

struct Flight {
    Shell y{};
    Shell end{};
    std::array<Shell, 7> k{};
    Vector h{};

    [[nodiscard]] Vector sum(const double* weights, std::size_t count, std::size_t i) const {
        Vector total = weights[0] * k[0][i];
#pragma GCC unroll 7
        for (std::size_t j = 1; j < count; ++j)
            total = weights[j] == 0 ? total : total + (weights[j] * k[j][i]);
        return h * total;
    }

    void stage(std::size_t number) {
        for (std::size_t i = 0; i < y.size(); ++i)
            end[i] = y[i] + sum(a[number - 1], number, i);
        k[number] = rates(end);
    }

    /// A lane whose good step ends underground keeps making that step. Gives those lanes.
    Whole judge(double rtol, double atol) {
        Vector squares = Vector{} + 1e-10;
        for (std::size_t i = 0; i < y.size(); ++i) {
            const Vector scaled = sum(e, 7, i) / (atol + (rtol * (end[i] < 0 ? -end[i] : end[i])));
            squares += 0.25 * scaled * scaled;
        }
        const Whole landed = (squares <= 1) & (end[1] <= 0);
        const Whole moves = (squares <= 1) & ~landed;
        for (std::size_t i = 0; i < y.size(); ++i) {
            y[i] = moves ? end[i] : y[i];
            k[0][i] = moves ? k[6][i] : k[0][i];
        }
        h = landed ? h : 0.85 * h * to_minus_a_tenth(squares);
        return landed;
    }

    /// By Newton's method on the dense output.
    [[nodiscard]] Vector range() const {
        const auto powers = [&](std::size_t i) {
            const Vector rise = end[i] - y[i];
            const Vector first = h * k[0][i];
            const Vector last = h * k[6][i];
            const Vector quartic = sum(d, 7, i);
            return std::array{y[i], first, (3 * rise) - (2 * first) - last + quartic,
                              first + last - (2 * (rise + quartic)), quartic};
        };
        const auto value = [](const auto& c, Vector s) {
            return c[0] + (s * (c[1] + (s * (c[2] + (s * (c[3] + (s * c[4])))))));
        };
        const auto c = powers(1);
        Vector s = y[1] / (y[1] - end[1]);
        for (int round = 0; round < 4; ++round)
            s -= value(c, s) / (c[1] + (s * ((2 * c[2]) + (s * ((3 * c[3]) + (4 * s * c[4]))))));
        return value(powers(0), s);
    }
};

} // namespace

[[gnu::flatten]] void ranges_by_hand(std::span<const double> angles, double rtol, double atol,
                                     std::span<double> ranges) {
    for (std::size_t first = 0; first < angles.size(); first += copies * width) {
        std::array<Flight, copies> flights;
        for (std::size_t i = 0; i < copies * width; ++i) {
            flights[i / width].y[2][i % width] = 25 * std::cos(angles[first + i]);
            flights[i / width].y[3][i % width] = 25 * std::sin(angles[first + i]);
        }
        for (Flight& flight : flights) {
            flight.k[0] = rates(flight.y);
            flight.h += 0.01;
        }
        for (Whole landed{}; !all_of(landed);) {
#pragma GCC unroll 6
            for (std::size_t stage = 1; stage < 7; ++stage)
                for (Flight& flight : flights)
                    flight.stage(stage);
            landed = ~Whole{};
            for (Flight& flight : flights)
                landed &= flight.judge(rtol, atol);
        }
        for (std::size_t copy = 0; copy < copies; ++copy) {
            const Vector range = flights[copy].range();
            for (std::size_t i = 0; i < width; ++i)
                ranges[first + (copy * width) + i] = range[i];
        }
    }
}

} // namespace stepwell::bench
