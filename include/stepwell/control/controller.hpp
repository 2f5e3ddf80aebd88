// Step control: whether a trial stands, and the next one's length. Scalar runs and both kinds of lanes share
// it.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/control/rough_powers.hpp>

namespace stepwell::detail {

// V is a double, or a pack of them: compilers don't vectorise a loop of controllers reliably.

template <class V, class Condition>
V either(const Condition& condition, const V& yes, const V& no) {
    if constexpr (std::floating_point<V>)
        return condition ? yes : no;
    else
        return select(condition, yes, no);
}

template <class V, class Function>
V in_each_lane(const V& x, const Function& function) {
    if constexpr (std::floating_point<V>) {
        return function(x);
    } else {
        std::array<double, V::size> lanes;
        x.store(lanes.data());
        for (double& lane : lanes)
            lane = function(lane);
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
        const V level = in_each_lane(squared_error, [](double x) { return rough_log2(x); });
        const auto accepted = acceptable(squared_error);
        const V steady = scale * (0.2 * previous - 0.85 * level);
        const V foreseen = trend + scale * (at_least(previous, -13) - 2 * level);
        const V smoothed = either<V>(trend < 0, at_most(steady, foreseen), steady);
        const V change =
            at_least(at_most(either<V>(accepted, smoothed, -scale * level) - 0.152, ceiling), -2.32);
        previous = either<V>(accepted, at_least(level, -26), previous);
        trend = either<V>(accepted, change, trend + change);
        ceiling = either<V>(accepted, 3.32, 0);
        return in_each_lane(change, [](double x) { return rough_exp2(x); });
    }

private:
    static V at_least(const V& x, const V& limit) { return either<V>(x < limit, limit, x); }
    static V at_most(const V& x, const V& limit) { return either<V>(limit < x, limit, x); }
};
using Controller = BasicController<double>;

template <class V, class Time>
struct Decision {
    using Flag = decltype(std::declval<V>() <= 1);
    BasicController<V> controller; ///< for the next trial
    Time next;                     ///< that trial's signed length
    Flag accepted;
    Flag hopeless; ///< rejected, and no shorter trial would move the time
};

/// What follows a trial from `t` to `end` of a state made of `Real`.
template <std::floating_point Real, class V, class Time>
Decision<V, Time> decide(BasicController<V> controller, const V& squared_error, const Time& t,
                         const Time& end, int error_power) {
    using std::abs;
    const Time next = (end - t) * Time(controller.factor(squared_error, error_power));
    const auto accepted = BasicController<V>::acceptable(squared_error) && end != t;
    const Time least =
        in_each_lane(either<Time>(accepted, end, t), [](auto at) { return smallest_step<Real>(at); });
    const auto too_short = abs(next) < least;
    return {controller, either<Time>(accepted && too_short, either<Time>(end < t, -least, least), next),
            accepted, !accepted && too_short};
}

/// The mean squared error from the sums over n scalars. DOP853 tempers its estimate with one of lower order.
template <class V>
V mean_squared_error(const V& sum, const std::type_identity_t<V>& low_sum, bool has_low, double n) {
    if (!has_low)
        return sum / n;
    return either<V>(sum == 0, 0, sum * sum / (n * (sum + 0.01 * low_sum)));
}

/// The next trial from `t`, with signed length `h`. One that nearly reaches `target` lands on it.
template <std::floating_point Real, std::floating_point Time>
Stride<Time, Real> trial_stride(Time t, Time h, Time target, Time largest) {
    const Time length = smaller(std::abs(h), largest);
    const Time reach = smaller(Time(1.01) * length, largest + (64 * instant_width(target, t)));
    return stride_between<Real>(t, std::abs(target - t) <= reach ? target : t + std::copysign(length, h));
}

} // namespace stepwell::detail
