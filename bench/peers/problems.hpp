// The standard problems of rows 8, 9 and 11. Both sides of a race call these same functions.
// This header is C++17, for the sake of peers/stiff.cpp.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace stepwell::bench {

/// Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I. The orbit is periodic.
struct Arenstorf {
    using State = std::array<double, 4>;
    static constexpr double end = 17.065216560157964;
    static constexpr State start{0.994, 0, 0, -2.0015851063790824};
    static constexpr State reference = start;

    static void rates(const double* y, double* rate) {
        constexpr double moon = 0.012277471;
        constexpr double earth = 1 - moon;
        const double to_earth = ((y[0] + moon) * (y[0] + moon)) + (y[1] * y[1]);
        const double to_moon = ((y[0] - earth) * (y[0] - earth)) + (y[1] * y[1]);
        const double earth_pull = earth / (to_earth * std::sqrt(to_earth));
        const double moon_pull = moon / (to_moon * std::sqrt(to_moon));
        rate[0] = y[2];
        rate[1] = y[3];
        rate[2] = y[0] + (2 * y[3]) - (earth_pull * (y[0] + moon)) - (moon_pull * (y[0] - earth));
        rate[3] = y[1] - (2 * y[2]) - (earth_pull * y[1]) - (moon_pull * y[1]);
    }
};

/// Mazzia and Magherini, Test Set for IVP Solvers: seven stars in a plane. All x, all y, then their
/// velocities.
struct Pleiades {
    static constexpr std::size_t stars = 7;
    static constexpr std::size_t positions = 2 * stars;
    using State = std::array<double, 2 * positions>;
    static constexpr double end = 3;
    static constexpr State start{3, 3, -1, -3, 2, -2,   2,    3, -3, 2, 0,     0, -4, 4,
                                 0, 0, 0,  0,  0, 1.75, -1.5, 0, 0,  0, -1.25, 1, 0,  0};
    static constexpr State reference{
        0.3706139143970502, 3.237284092057233,   -3.222559032418324,  0.659709145577531,  0.3425581707156584,
        1.562172101400631,  -0.7003092922212495, -3.943437585517392,  -3.27138097397255,  5.225081843456543,
        -2.59061243497747,  1.198213693392275,   -0.2429682344935824, 1.09144924042898,   3.417003806314313,
        1.354584501625501,  -2.590065597810775,  2.025053734714242,   -1.155815100160448, -0.8072988170223021,
        0.595239635420871,  -3.74124496123401,   0.377345968575063,   0.9386858869551074, 0.3667922227200571,
        -0.347404635380849, 2.344915448180937,   -1.947020434263292};

    static std::array<double, positions> accelerations(const double* r) {
        std::array<double, positions> a{};
        for (std::size_t i = 0; i < stars; ++i) {
            for (std::size_t j = i + 1; j < stars; ++j) {
                const double dx = r[j] - r[i];
                const double dy = r[stars + j] - r[stars + i];
                const double r2 = (dx * dx) + (dy * dy);
                const double pull = 1 / (r2 * std::sqrt(r2));
                const auto mass_i = static_cast<double>(i + 1);
                const auto mass_j = static_cast<double>(j + 1);
                a[i] += mass_j * pull * dx;
                a[stars + i] += mass_j * pull * dy;
                a[j] -= mass_i * pull * dx;
                a[stars + j] -= mass_i * pull * dy;
            }
        }
        return a;
    }

    static void rates(const double* y, double* rate) {
        const auto a = accelerations(y);
        for (std::size_t i = 0; i < positions; ++i) {
            rate[i] = y[positions + i];
            rate[positions + i] = a[i];
        }
    }
};

/// Robertson's chemical kinetics.
struct Robertson {
    using State = std::array<double, 3>;
    static constexpr double end = 1e5;
    static constexpr State start{1, 0, 0};
    static constexpr double atol_per_rtol = 1e-6; ///< the second species stays below 4e-5

    static void rates(const double* y, double* rate) {
        rate[0] = (-0.04 * y[0]) + (1e4 * y[1] * y[2]);
        rate[1] = (0.04 * y[0]) - (1e4 * y[1] * y[2]) - (3e7 * y[1] * y[1]);
        rate[2] = 3e7 * y[1] * y[1];
    }
    static std::array<State, 3> jacobian(const double* y) {
        return {{{-0.04, 1e4 * y[2], 1e4 * y[1]},
                 {0.04, (-1e4 * y[2]) - (6e7 * y[1]), -1e4 * y[1]},
                 {0, 6e7 * y[1], 0}}};
    }
};

struct VanDerPol {
    using State = std::array<double, 2>;
    static constexpr double mu = 1000;
    static constexpr double end = 3000;
    static constexpr State start{2, 0};
    static constexpr double atol_per_rtol = 1;

    static void rates(const double* y, double* rate) {
        rate[0] = y[1];
        rate[1] = (mu * (1 - (y[0] * y[0])) * y[1]) - y[0];
    }
    static std::array<State, 2> jacobian(const double* y) {
        return {{{0, 1}, {(-2 * mu * y[0] * y[1]) - 1, mu * (1 - (y[0] * y[0]))}}};
    }
};

// The peers: each gives the state at the problem's end.

template <class Problem>
typename Problem::State odeint_fehlberg78(double tolerance);
template <class Problem>
typename Problem::State gsl_rk8pd(double tolerance);
template <class Problem>
typename Problem::State odeint_rosenbrock4(double tolerance);
/// Bader and Deuflhard's implicit extrapolation: the stiff problems' reference.
template <class Problem>
typename Problem::State gsl_bsimp(double tolerance);

} // namespace stepwell::bench
