// heyoka's Taylor integrators on the problems of rows 8, 9 and 10, and a hand-written kernel for row 10.
#pragma once

#include "peers/kepler.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace stepwell::bench {

/// Solves a problem afresh at each call, and gives the state at its end.
using Run = std::function<std::vector<double>()>;

// Each of these compiles an integrator, so that its run has only to integrate.

Run heyoka_arenstorf(double tolerance);
Run heyoka_pleiades(double tolerance);
/// Batch mode. The number of orbits must be a multiple of `batch`.
Run heyoka_orbits(const std::vector<Orbit>& starts, double to, std::uint32_t batch, double tolerance);

/// `rkn12` written for these orbits alone, with no fused operations. Their number must be a multiple of 32.
std::vector<double> orbits_by_hand(std::vector<Orbit> orbits, double to, double tolerance);

/// The batch size that heyoka recommends for this CPU.
std::uint32_t heyoka_simd_size();

/// heyoka keeps the code that it has compiled. After this, the next integrator pays the whole cost.
void heyoka_forget_code();

} // namespace stepwell::bench
