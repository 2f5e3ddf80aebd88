// The ceiling for Robertson's problem: Rodas5P written out for it alone, with no checks and no driver.
#pragma once

#include "peers/problems.hpp"

#include <stepwell/control/controller.hpp>
#include <stepwell/methods/stiff.hpp>

#include <algorithm>

namespace stepwell::bench {

/// One step from `y`. The last stage is also the error estimate.
[[gnu::always_inline]] inline std::array<Robertson::State, 2> robertson_step(const Robertson::State& y,
                                                                             double h) {
    static constexpr const detail::Table& table = detail::rodas5p_table;
    // LU of I / (gamma h) - J, which needs no pivoting here.
    const auto j = Robertson::jacobian(y.data());
    const double shift = 1 / (static_cast<double>(table.gamma) * h);
    const double d0 = 1 / (shift - j[0][0]);
    const double l10 = -j[1][0] * d0;
    const double d1 = 1 / (shift - j[1][1] + (l10 * j[0][1]));
    const double u12 = (l10 * j[0][2]) - j[1][2];
    const double l21 = -j[2][1] * d1;
    const double d2 = 1 / (shift - (l21 * u12));

    std::array<Robertson::State, 8> k{};
    Robertson::State stage{};
    detail::repeat(detail::Index<0>{}, detail::Index<8>{}, [&](auto i) {
        stage = y;
        Robertson::State coupled{};
        detail::repeat(detail::Index<0>{}, i, [&](auto m) {
            for (std::size_t n = 0; n < 3; ++n) {
                stage[n] += static_cast<double>(table.a[i][m]) * k[m][n];
                coupled[n] += static_cast<double>(table.coupling[i][m]) * k[m][n];
            }
        });
        Robertson::State r{};
        Robertson::rates(stage.data(), r.data());
        for (std::size_t n = 0; n < 3; ++n)
            r[n] += 1 / h * coupled[n];
        r[1] -= l10 * r[0];
        k[i][2] = (r[2] - (l21 * r[1])) * d2;
        k[i][1] = (r[1] * d1) - (u12 * d1 * k[i][2]);
        k[i][0] = (r[0] * d0) + (j[0][2] * d0 * k[i][2]) + (j[0][1] * d0 * k[i][1]);
    });
    return {{{stage[0] + k[7][0], stage[1] + k[7][1], stage[2] + k[7][2]}, k[7]}};
}

[[gnu::flatten]] inline Robertson::State robertson_by_hand(double tolerance) {
    Robertson::State y = Robertson::start;
    detail::Controller controller;
    double h = 1e-5;
    for (double t = 0; t < Robertson::end;) {
        h = std::min(h, Robertson::end - t);
        const auto [next, estimate] = robertson_step(y, h);
        double error = 0;
        for (std::size_t n = 0; n < 3; ++n) {
            const double scaled =
                estimate[n] / (tolerance * (Robertson::atol_per_rtol + std::max(y[n], next[n])));
            error += scaled * scaled * (1.0 / 3);
        }
        if (detail::Controller::acceptable(error)) {
            y = next;
            t += h;
        }
        h *= controller.factor(error, detail::rodas5p_table.error_power);
    }
    return y;
}

} // namespace stepwell::bench
