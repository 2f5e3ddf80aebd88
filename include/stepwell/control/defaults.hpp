// The options that a run was left to choose, and the check of them all.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/options.hpp>
#include <stepwell/outcome.hpp>

namespace stepwell::detail {

template <std::floating_point Real>
inline constexpr double smallest_rtol = sizeof(Real) == sizeof(float)      ? 1e-6
                                        : epsilon<Real> == epsilon<double> ? 1e-14
                                                                           : 1e-17;
template <std::floating_point Real>
inline constexpr double default_rtol = sizeof(Real) == sizeof(float) ? 1e-5 : 1e-8;

/// Fills in the options that were left at 0, and checks them. `fixed` then says how the run steps.
template <std::floating_point Real, std::floating_point Time>
Status complete_options(BasicOptions<Time>& options, const Table& table) {
    options.fixed = options.fixed || table.error_power == 0;
    if (options.rtol == 0)
        options.rtol = default_rtol<Real>;
    if (options.largest_step == 0) {
        // Nothing else makes a step look at a pulse in the midst of a quiet stretch.
        const Time least = 64 * smallest_step<Real>(larger(std::abs(options.from), std::abs(options.to)));
        options.largest_step = larger(std::abs(options.to - options.from) / 20, least);
    }
    if (options.max_steps == 0)
        options.max_steps = options.fixed ? 1'000'000'000 : 10'000'000;
    if (!is_finite(options.to - options.from) || is_nan(options.largest_step) || options.largest_step <= 0)
        return Status::bad_options;
    if (options.fixed) {
        const Time least = smallest_step<Real>(larger(std::abs(options.from), std::abs(options.to)));
        if (!is_finite(options.step) || !(options.step > 0))
            return Status::bad_options;
        if (Grid<Time>(options.from, options.to, options.step).count() > options.max_steps)
            return Status::too_many_steps;
        return options.step < least ? Status::bad_options : Status::running;
    }
    if (!(options.rtol > 0 && options.atol >= 0 && options.first_step >= 0) ||
        !is_finite(options.rtol + options.atol)) {
        return Status::bad_options;
    }
    return options.rtol < smallest_rtol<Real> ? Status::tolerance_too_small : Status::running;
}

} // namespace stepwell::detail
