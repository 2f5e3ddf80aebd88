// The length of a first step, from how quickly each variable bends. It is the same in any units.
//
// It costs two evaluations, both within the span. The parts are separate so that lanes can make their own.
#pragma once

#include <stepwell/control/tolerance.hpp>

namespace stepwell::detail {

inline constexpr std::uint64_t first_step_evaluations = 2;

/// Where the Euler step ends over which the rates' change is measured.
template <std::floating_point Real, std::floating_point Time>
Time first_probe_end(Time t, Time to) {
    const Time span = std::abs(to - t);
    const Time length = larger(std::sqrt(Time(epsilon<Real>)) * span, 8 * smallest_step<Real>(t));
    return length < span ? t + std::copysign(length, to - t) : to;
}

/// The reciprocal of the time in which a variable's second derivative rivals its rate and its size. 0 for one
/// that has no size to speak of, or if the probe met a wall or left the model's domain.
inline double bend_rate(double size, double rate, double change, double probe) {
    const double bend = std::abs(change / probe);
    if (!is_finite(bend) || size <= epsilon<double> * std::abs(rate * probe))
        return 0;
    return smaller(std::sqrt(bend / size), rate != 0 ? bend / std::abs(rate) : huge<double>);
}

/// The step that meets `rtol` if the error is (h * quickest)^error_power. With no bend to go by it is short,
/// as an error estimate can be blind to a step that is far too long. It stays well above the `smallest_step`:
/// the time's rounding makes a shorter one's error worse, and a variable that is all but zero asks for one.
inline double first_length(double quickest, double span, double smallest, double rtol, int error_power) {
    const double share = 0.25 * rough_exp2(rough_log2(rtol) / error_power);
    return quickest == 0 ? 1e-3 * span : smaller(larger(share / quickest, 4096 * smallest), 0.01 * span);
}

/// The largest `bend_rate` of any scalar.
template <class S>
double quickest_bend(const S& y, const S& rates, const S& change, double probe,
                     const Tolerance<S>& tolerance) {
    double quickest = 0;
    const auto visit = [&](RealOf<S> value, RealOf<S> rate, RealOf<S> changed, RealOf<S> atol) {
        const auto size = static_cast<double>(std::abs(value) + (atol / tolerance.rtol));
        quickest =
            larger(quickest, bend_rate(size, static_cast<double>(rate), static_cast<double>(changed), probe));
    };
    detail::each(visit, y, rates, change, tolerance.atol);
    return quickest;
}

/// The probe stays short of `to`. `span` is as for `first_length`.
template <class System, class Time, class S>
Time first_step_length(System& system, Time t, Time to, Time span, const S& y, const Tolerance<S>& tolerance,
                       int error_power, Spare<S> spare) {
    const Time end = first_probe_end<RealOf<S>>(t, to);
    const auto probe = static_cast<double>(end - t);
    system.rates(t, y, spare.rates);
    detail::change_of_rates(system, end, y, probe, spare.rates, spare);
    return static_cast<Time>(first_length(
        detail::quickest_bend(y, spare.rates, spare.change, probe, tolerance), static_cast<double>(span),
        static_cast<double>(smallest_step<RealOf<S>>(t)), static_cast<double>(tolerance.rtol), error_power));
}

} // namespace stepwell::detail
