// Where in the plane of step × eigenvalue a method is stable.
#pragma once

#include "analysis/problem.hpp"

#include <complex>
#include <span>
#include <vector>

namespace stepwell::analysis {

using Outline = std::vector<std::complex<double>>;

/// A point z stands for the oscillator whose eigenvalues are z and its conjugate. For a Runge-Kutta method
/// this gives the usual |R(z)| <= 1, and it also has a meaning for a method that needs an acceleration.
struct Region {
    const MethodInfo* method = nullptr;
    /// Closed. A point is stable if it is inside an odd number of them.
    std::vector<Outline> outlines;
};

struct Regions {
    double reach = 0; ///< they are whole for -1.4 reach < Re z < 0.9 reach and |Im z| < reach
    std::vector<Region> regions;
};

/// `farthest_point` is shown too, unless that would shrink the regions to specks.
Regions stability_regions(std::span<const MethodInfo* const> methods, double farthest_point,
                          const Pulse& pulse);

} // namespace stepwell::analysis
