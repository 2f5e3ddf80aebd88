// A nonlinear, time-dependent problem whose solution is known. Linear ones pass wrong methods.
//
// The path is chosen first. The force is the path's acceleration plus terms that vanish only on the path.
#pragma once

#include <array>
#include <cmath>

namespace problem {

using Real = long double; // order 12 shows only well below double's rounding
using Vector = std::array<Real, 2>;

struct Point {
    Vector x{};
    Vector v{};
};

inline Point exact(Real t) {
    return {{std::sin(t + 0.3L), std::cos(1.3L * t) / 2}, {std::cos(t + 0.3L), -0.65L * std::sin(1.3L * t)}};
}

inline Real distance(const Point& a, const Point& b) {
    return std::hypot(std::hypot(a.x[0] - b.x[0], a.x[1] - b.x[1]),
                      std::hypot(a.v[0] - b.v[0], a.v[1] - b.v[1]));
}

/// How often a force was evaluated.
inline int calls = 0;

/// Hamiltonian: `pull` is minus the gradient of (1 + t/4) (-cos x0 - cos x1) + sin(x0 x1) / 2.
inline Vector conservative(Real t, const Vector& x) {
    ++calls;
    const auto pull = [t](const Vector& at, std::size_t i) {
        return -(1 + t / 4) * std::sin(at[i]) - at[1 - i] * std::cos(at[0] * at[1]) / 2;
    };
    const Vector path = exact(t).x;
    return {pull(x, 0) - pull(path, 0) - path[0], pull(x, 1) - pull(path, 1) - 1.3L * 1.3L * path[1]};
}

inline Vector dragged(Real t, const Vector& x, const Vector& v) {
    const auto drag = [](const Point& at, std::size_t i) {
        return -std::sin(at.v[i] + at.x[i] * at.v[1 - i]) / 2;
    };
    const Vector a = conservative(t, x);
    return {a[0] + drag({x, v}, 0) - drag(exact(t), 0), a[1] + drag({x, v}, 1) - drag(exact(t), 1)};
}

} // namespace problem
