// Chooses each step's length from the last ones' errors. Scalar runs and SIMD lanes share it.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/options.hpp>
#include <stepwell/outcome.hpp>

#include <bit>

namespace stepwell::detail {

// A controller needs only three digits of a power. These two are quick, and unlike the C library's they give
// the same bits on every CPU.

/// A conversion that every instruction set can vectorise.
inline double small_whole_number(std::uint64_t n) {
    return static_cast<double>(static_cast<std::int32_t>(n));
}

/// For x >= 0. Infinity and NaN give about 1024.
inline double rough_log2(double x) {
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const double exponent = small_whole_number((bits >> 52U) & 0x7ffU);
    const double m = std::bit_cast<double>((bits & 0xfffffffffffffU) | 0x3ff0000000000000U) - 1;
    return (exponent - 1023) + m * (1.4228 + m * (-0.5824 + m * 0.1596));
}

/// For |x| < 1000.
inline double rough_exp2(double x) {
    const double shifted = x + (0x1.8p52 + 1023);
    const std::uint64_t exponent = std::bit_cast<std::uint64_t>(shifted) & 0x7ffU;
    // Through the bits, as -ffast-math would cancel a plain subtraction of the shift.
    const double f = x - (small_whole_number(exponent) - 1023);
    return std::bit_cast<double>(exponent << 52U) * (1 + f * (0.6931 + f * (0.2426 + f * 0.0559)));
}

// V is a double, or a pack of them: compilers don't vectorise a loop of controllers reliably.

template <class V, class Condition>
V either(const Condition& condition, const V& yes, const V& no) {
    if constexpr (std::floating_point<V>) {
        return condition ? yes : no;
    } else {
        return select(condition, yes, no);
    }
}

template <double (&Function)(double), class V>
V in_each_lane(const V& x) {
    if constexpr (std::floating_point<V>) {
        return Function(x);
    } else {
        std::array<double, V::size> lanes;
        x.store(lanes.data());
        for (double& lane : lanes) {
            lane = Function(lane);
        }
        return V::load(lanes.data());
    }
}

/// A PI controller (Gustafsson 1991): h *= 0.9 error^(-0.85/k) previous^(0.2/k), for an error that falls as
/// h^k. While the steps shrink it also extrapolates that trend (Gustafsson 1994), or every other one would
/// fail.
template <class V>
struct BasicController {
    V previous = -8;  ///< log2 of the last accepted squared error
    V trend = 3.32;   ///< log2 of the trial's length over the last accepted one's
    V ceiling = 3.32; ///< log2 of the growth allowed: tenfold, but none just after a rejection

    /// NaN is not acceptable.
    static auto acceptable(const V& squared_error) { return squared_error <= 1; }

    /// The factor for the next step's length, after a trial with this squared error.
    V factor(const V& squared_error, int error_power) {
        const double scale = 0.5 / error_power;
        const V level = in_each_lane<rough_log2>(squared_error);
        const auto accepted = acceptable(squared_error);
        const V steady = scale * (0.2 * previous - 0.85 * level);
        const V foreseen = trend + scale * (at_least(previous, -13) - 2 * level);
        const V smoothed = either<V>(trend < 0, at_most(steady, foreseen), steady);
        const V change =
            at_least(at_most(either<V>(accepted, smoothed, -scale * level) - 0.152, ceiling), -2.32);
        previous = either<V>(accepted, at_least(level, -26), previous);
        trend = either<V>(accepted, change, trend + change);
        ceiling = either<V>(accepted, 3.32, 0);
        return in_each_lane<rough_exp2>(change);
    }

private:
    static V at_least(const V& x, const V& limit) { return either<V>(x < limit, limit, x); }
    static V at_most(const V& x, const V& limit) { return either<V>(limit < x, limit, x); }
};
using Controller = BasicController<double>;

/// The mean squared error from the sums over n scalars. DOP853 tempers its estimate with one of lower order.
template <class V>
V mean_squared_error(const V& sum, const std::type_identity_t<V>& low_sum, bool has_low, double n) {
    if (!has_low) {
        return sum / n;
    }
    return either<V>(sum == 0, 0, sum * sum / (n * (sum + 0.01 * low_sum)));
}

/// The next trial from `t`, with signed length `h`. One that nearly reaches `target` lands on it.
template <std::floating_point Real, std::floating_point Time>
Stride<Time, Real> trial_stride(Time t, Time h, Time target, Time largest) {
    const Time length = smaller(std::abs(h), largest);
    const Time reach = smaller(Time(1.01) * length, largest + (64 * instant_width(target, t)));
    return stride_between<Real>(t, std::abs(target - t) <= reach ? target : t + std::copysign(length, h));
}

/// Below this length a step no longer moves the time, or no longer fits the state's scalar.
template <std::floating_point Real, std::floating_point Time>
Time smallest_step(Time t) {
    return larger<Time>(8 * epsilon<Time> * std::abs(t), (std::numeric_limits<Real>::min)());
}

template <std::floating_point Real>
inline constexpr double smallest_rtol = sizeof(Real) == sizeof(float)      ? 1e-6
                                        : epsilon<Real> == epsilon<double> ? 1e-14
                                                                           : 1e-17;
template <std::floating_point Real>
inline constexpr double default_rtol = sizeof(Real) == sizeof(float) ? 1e-5 : 1e-8;

/// Fills in the options that were left at 0, and checks them. `fixed` then says how the run steps.
template <std::floating_point Real, std::floating_point Time>
Status settle(BasicOptions<Time>& options, const Table& table) {
    options.fixed = options.fixed || table.error_power == 0;
    if (options.rtol == 0) {
        options.rtol = default_rtol<Real>;
    }
    if (options.largest_step == 0) {
        // Nothing else makes a step look at a pulse in the midst of a quiet stretch.
        const Time least = 64 * smallest_step<Real>(larger(std::abs(options.from), std::abs(options.to)));
        options.largest_step = larger(std::abs(options.to - options.from) / 50, least);
    }
    if (options.max_steps == 0) {
        options.max_steps = options.fixed ? 1'000'000'000 : 10'000'000;
    }
    if (!is_finite(options.to - options.from) || is_nan(options.largest_step) || options.largest_step <= 0) {
        return Status::bad_options;
    }
    if (options.fixed) {
        const Time least = smallest_step<Real>(larger(std::abs(options.from), std::abs(options.to)));
        if (!is_finite(options.step) || !(options.step > 0)) {
            return Status::bad_options;
        }
        if (Grid<Time>(options.from, options.to, options.step).count() > options.max_steps) {
            return Status::too_many_steps;
        }
        return options.step < least ? Status::bad_options : Status::running;
    }
    if (!(options.rtol > 0 && options.atol >= 0 && options.first_step >= 0) ||
        !is_finite(options.rtol + options.atol)) {
        return Status::bad_options;
    }
    return options.rtol < smallest_rtol<Real> ? Status::tolerance_too_small : Status::running;
}

} // namespace stepwell::detail
