#include "peer.hpp"

#include "peers/problems.hpp"

#include <heyoka/expression.hpp>
#include <heyoka/kw.hpp>
#include <heyoka/llvm_state.hpp>
#include <heyoka/math/pow.hpp>
#include <heyoka/math/sum.hpp>
#include <heyoka/taylor.hpp>

#include <algorithm>
#include <string>

namespace stepwell::bench {
namespace {

using heyoka::expression;
using heyoka::prime;
using System = std::vector<std::pair<expression, expression>>;

// A Taylor step's cost is in the products and powers of variables, so these systems have as few as they
// can. heyoka's own fixed_centres, cr3bp and nbody are 3-D, and slower on these planar problems.

expression square(const expression& x) {
    return heyoka::pow(x, 2.0);
}

System kepler_system() {
    const auto [x, y, vx, vy] = heyoka::make_vars("x", "y", "vx", "vy");
    const expression pull = heyoka::pow(square(x) + square(y), -1.5);
    return {prime(x) = vx, prime(y) = vy, prime(vx) = -(pull * x), prime(vy) = -(pull * y)};
}

System arenstorf_system() {
    constexpr double moon = 0.012277471;
    constexpr double earth = 1 - moon;
    const auto [x, y, vx, vy] = heyoka::make_vars("x", "y", "vx", "vy");
    // x - earth = (x + moon) - 1, so the two bodies share their squares and products.
    const expression to_earth = square(x + moon) + square(y);
    const expression to_moon = to_earth - (2.0 * x) + (earth - moon);
    const expression moon_pull = moon * heyoka::pow(to_moon, -1.5);
    const expression pull = (earth * heyoka::pow(to_earth, -1.5)) + moon_pull;
    return {prime(x) = vx, prime(y) = vy, prime(vx) = x + (2.0 * vy) - (pull * (x + moon)) + moon_pull,
            prime(vy) = y - (2.0 * vx) - (pull * y)};
}

System pleiades_system() {
    constexpr std::size_t stars = Pleiades::stars;
    std::vector<expression> r;
    std::vector<expression> v;
    for (std::size_t i = 0; i < Pleiades::positions; ++i) {
        r.emplace_back("r" + std::to_string(i));
        v.emplace_back("v" + std::to_string(i));
    }
    std::array<std::vector<expression>, Pleiades::positions> terms;
    for (std::size_t i = 0; i < stars; ++i) {
        for (std::size_t j = i + 1; j < stars; ++j) {
            const expression pull =
                heyoka::pow(square(r[j] - r[i]) + square(r[stars + j] - r[stars + i]), -1.5);
            for (const std::size_t axis : {std::size_t{0}, stars}) {
                const expression per_mass = pull * (r[axis + j] - r[axis + i]);
                terms[axis + i].push_back(static_cast<double>(j + 1) * per_mass);
                terms[axis + j].push_back(-static_cast<double>(i + 1) * per_mass);
            }
        }
    }
    System system(2 * Pleiades::positions);
    for (std::size_t i = 0; i < Pleiades::positions; ++i) {
        system[i] = {r[i], v[i]};
        system[Pleiades::positions + i] = {v[i], heyoka::sum(terms[i])};
    }
    return system;
}

/// With the quickest settings. The SLP vectoriser stays off because it slows these problems.
template <class Integrator>
Integrator compile(double tolerance, const auto&... arguments) {
    namespace kw = heyoka::kw;
    return Integrator(arguments..., kw::tol = tolerance, kw::compact_mode = false, kw::fast_math = true,
                      kw::force_avx512 = true);
}

template <class Problem>
Run scalar_run(const System& system, double tolerance) {
    const std::vector<double> state(system.size());
    return [taylor = compile<heyoka::taylor_adaptive<double>>(tolerance, system, state)]() mutable {
        std::ranges::copy(Problem::start, taylor.get_state_data());
        taylor.set_time(0);
        taylor.propagate_until(Problem::end);
        return taylor.get_state();
    };
}

} // namespace

Run heyoka_arenstorf(double tolerance) {
    return scalar_run<Arenstorf>(arenstorf_system(), tolerance);
}

Run heyoka_pleiades(double tolerance) {
    return scalar_run<Pleiades>(pleiades_system(), tolerance);
}

Run heyoka_orbits(const std::vector<Orbit>& starts, double to, std::uint32_t batch, double tolerance) {
    constexpr std::size_t variables = std::tuple_size_v<Orbit>;
    auto compiled = compile<heyoka::taylor_adaptive_batch<double>>(
        tolerance, kepler_system(), std::vector<double>(variables * batch), batch);
    return [taylor = std::move(compiled), starts, to, batch]() mutable {
        std::vector<double> ends(variables * starts.size());
        double* const state = taylor.get_state_data(); // a row for each variable, a column for each lane
        for (std::size_t first = 0; first < starts.size(); first += batch) {
            for (std::size_t lane = 0; lane < batch; ++lane)
                for (std::size_t i = 0; i < variables; ++i)
                    state[(i * batch) + lane] = starts.at(first + lane)[i];
            taylor.set_time(0.0);
            taylor.propagate_until(to);
            for (std::size_t lane = 0; lane < batch; ++lane)
                for (std::size_t i = 0; i < variables; ++i)
                    ends[((first + lane) * variables) + i] = state[(i * batch) + lane];
        }
        return ends;
    };
}

std::uint32_t heyoka_simd_size() {
    return heyoka::recommended_simd_size<double>();
}

void heyoka_forget_code() {
    heyoka::llvm_state::clear_memcache();
}

} // namespace stepwell::bench
