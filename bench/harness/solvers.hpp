// Stepwell's side of rows 8 and 9, whichever peer it meets.
#pragma once

#include "harness/equal_error.hpp"

#include <stepwell/integrate.hpp>

#include <bit>

namespace stepwell::bench {

template <class Problem>
typename Problem::State by_dop853(double tolerance) {
    auto y = Problem::start;
    require_success(
        integrate(dop853, rates_of<Problem>, y, {.to = Problem::end, .rtol = tolerance, .atol = tolerance}));
    return y;
}

inline Pleiades::State pleiades_by_rkn12(double tolerance) {
    using Half = std::array<double, Pleiades::positions>;
    auto [x, v] = std::bit_cast<std::array<Half, 2>>(Pleiades::start);
    const auto gravity = [](double /*t*/, const Half& r) { return Pleiades::accelerations(r.data()); };
    require_success(
        integrate(rkn12, gravity, x, v, {.to = Pleiades::end, .rtol = tolerance, .atol = tolerance}));
    return std::bit_cast<Pleiades::State>(std::array{x, v});
}

} // namespace stepwell::bench
