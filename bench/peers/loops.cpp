#include "loops.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace stepwell::bench {
namespace {

using Values = std::vector<double>;

double sum_of_squares(const Values& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

void add_scaled(Values& to, double factor, const Values& values) {
    for (std::size_t i = 0; i < to.size(); ++i)
        to[i] += factor * values[i];
}

constexpr std::size_t bodies = 1000;

/// The inner loop runs over the bodies that are pulled, so it is vectorised with each sum in its own order.
void pull(const std::array<Values, 3>& r, double* __restrict ax, double* __restrict ay,
          double* __restrict az) {
    for (std::size_t j = 0; j < bodies; ++j) {
        for (std::size_t i = 0; i < bodies; ++i) {
            const double x = r[0][j] - r[0][i];
            const double y = r[1][j] - r[1][i];
            const double z = r[2][j] - r[2][i];
            const double square = (x * x) + (y * y) + (z * z) + (0.05 * 0.05);
            const double factor = 1 / (square * std::sqrt(square));
            ax[i] += factor * x;
            ay[i] += factor * y;
            az[i] += factor * z;
        }
    }
}

constexpr std::size_t cells = 1000;
constexpr std::size_t side = cells + 2; // with the fixed edges
constexpr double wave_step = 0.5;

Values bump() {
    Values u(side * side);
    for (std::size_t i = 1; i <= cells; ++i) {
        for (std::size_t j = 1; j <= cells; ++j) {
            const double x = static_cast<double>(i) - 400;
            const double y = static_cast<double>(j) - 500;
            u[(i * side) + j] = 1 / (1 + (((x * x) + (y * y)) / 100));
        }
    }
    return u;
}

double curvature(const double* u) {
    return *(u - side) + u[side] + u[-1] + u[1] - (4 * u[0]);
}

} // namespace

double cluster_by_hand(int steps) {
    constexpr double h = 0.001;
    constexpr std::array turns{1.0, 2.3, 3.7};
    std::array<Values, 3> r;
    std::array<Values, 3> v;
    std::array<Values, 3> a;
    for (std::size_t k = 0; k < 3; ++k) {
        v[k].resize(bodies);
        for (std::size_t i = 1; i <= bodies; ++i)
            r[k].push_back(std::sin(turns[k] * static_cast<double>(i)));
    }
    for (int n = 0; n < steps; ++n) {
        for (std::size_t k = 0; k < 3; ++k) {
            add_scaled(r[k], h / 2, v[k]);
            a[k].assign(bodies, 0);
        }
        pull(r, a[0].data(), a[1].data(), a[2].data());
        for (std::size_t k = 0; k < 3; ++k) {
            add_scaled(v[k], h / bodies, a[k]);
            add_scaled(r[k], h / 2, v[k]);
        }
    }
    return (sum_of_squares(v[0]) + sum_of_squares(v[1]) + sum_of_squares(v[2])) / bodies;
}

double wave_by_plain_loops(int steps) {
    Values u = bump();
    Values v(u.size());
    for (int n = 0; n < steps; ++n) { // from rest, the first half drift does nothing
        for (std::size_t i = 1; i <= cells; ++i)
            for (std::size_t k = (i * side) + 1; k <= (i * side) + cells; ++k)
                v[k] += wave_step * curvature(&u[k]);
        add_scaled(u, wave_step, v);
    }
    return sum_of_squares(v) / (cells * cells);
}

double wave_by_hand(int steps) {
    Values u = bump();
    Values v(u.size());
    Values u_carry(u.size());
    Values v_carry(u.size());
    const auto add = [](double& sum, double& carry, double term) {
        const double due = term + carry;
        const double total = sum + due;
        carry = due - (total - sum);
        sum = total;
    };
    for (int n = 0; n < steps; ++n) {
        for (std::size_t i = 1; i <= cells; ++i)
            for (std::size_t k = (i * side) + 1; k <= (i * side) + cells; ++k)
                add(v[k], v_carry[k], wave_step * curvature(&u[k]));
        for (std::size_t k = 0; k < u.size(); ++k)
            add(u[k], u_carry[k], wave_step * v[k]);
    }
    return sum_of_squares(v) / (cells * cells);
}

} // namespace stepwell::bench
