// The span, the step and the accuracy of a run.
#pragma once

#include <stepwell/state/finite.hpp>

#include <concepts>
#include <cstdint>

namespace stepwell {

/// `step`, `first_step` and `largest_step` are lengths: a run goes backward when `to` is before `from`.
template <std::floating_point Time>
struct BasicOptions {
    Time from = 0;
    Time to = detail::not_a_number; ///< must be given
    Time step = 0;                  ///< an error-controlled method ignores it unless `fixed`
    double rtol = 0;                ///< 0: 1e-8, or 1e-5 for a float state
    double atol = 0;                ///< 0: each variable is held to its own size
    Time first_step = 0;            ///< 0: automatic
    Time largest_step = 0;          ///< 0: a twentieth of the span
    bool fixed = false;
    std::uint64_t max_steps = 0; ///< 0: 10^9 fixed steps, or 10^7 under error control
};

using Options = BasicOptions<double>;

} // namespace stepwell
