// Narrows a bracket around a root. The caller makes the evaluations, so SIMD lanes can each run one.
#pragma once

#include <stepwell/control/grid.hpp>

namespace stepwell::detail {

/// Chandrupatla's method (1997): inverse quadratic interpolation where that is safe, else bisection. Unlike
/// Brent's, it loses nothing to bisection on a flat root.
template <std::floating_point Time>
class RootBracket {
public:
    struct Sample {
        Time t;
        Time value;
    };

    RootBracket() = default;
    /// Ends when the bracket is within `precision` times its distance from `origin`, or can't be split.
    RootBracket(Sample before, Sample after, Time origin, Time precision)
        : newest_(after), other_(before), origin_(origin), precision_(precision),
          floor_(precision * precision * std::abs(after.t - origin)) {
        choose(after.value / (after.value - before.value));
    }

    [[nodiscard]] bool done() const { return probe_ == newest_.t || probe_ == other_.t; }
    /// Where to evaluate next.
    [[nodiscard]] Time probe() const { return probe_; }
    [[nodiscard]] Sample before() const { return newest_crossed_ != 0 ? other_ : newest_; }
    [[nodiscard]] Sample after() const { return newest_crossed_ != 0 ? newest_ : other_; }

    /// Takes the value at `probe()`, and whether that is past the root.
    void update(Time value, bool crossed) {
        const Time now_crossed = crossed ? 1 : 0;
        const bool same = std::exchange(newest_crossed_, now_crossed) == now_crossed;
        const Sample dropped{same ? newest_.t : other_.t, same ? newest_.value : other_.value};
        other_ = {same ? other_.t : newest_.t, same ? other_.value : newest_.value};
        newest_ = {probe_, value};
        const Time f1 = value;
        const Time f2 = other_.value;
        const Time f3 = dropped.value;
        const Time xi = (newest_.t - other_.t) / (dropped.t - other_.t);
        const Time phi = (f1 - f2) / (f3 - f2);
        Time fraction = 0.5;
        if (phi * phi < xi && (1 - phi) * (1 - phi) < 1 - xi) {
            const Time reach = (dropped.t - newest_.t) / (other_.t - newest_.t);
            fraction = (f1 / (f2 - f1)) * (f3 / (f2 - f3)) + reach * (f1 / (f3 - f1)) * (f2 / (f3 - f2));
        }
        choose(fraction);
    }

    /// Calls `visit(number, field)`, so that lanes can keep each field in a row. The first is the probe.
    template <std::invocable<std::size_t, Time&> Visit>
    void each_field(const Visit& visit) {
        std::size_t number = 0;
        [&](auto&... field) { (visit(number++, field), ...); }(probe_, newest_.t, newest_.value, other_.t,
                                                               other_.value, newest_crossed_, origin_,
                                                               precision_, floor_);
    }

private:
    /// `fraction` of the way from the newest end to the other.
    void choose(Time fraction) {
        const Time width = other_.t - newest_.t;
        const Time tolerance = larger(larger(precision_ * std::abs(newest_.t - origin_), floor_),
                                      epsilon<Time> * std::abs(newest_.t));
        // Stay a tolerance away from both ends, so that a root at one is soon bracketed from the other side.
        const Time margin = smaller(tolerance / std::abs(width), Time(0.5));
        const Time share = larger(smaller(is_nan(fraction) ? Time(0.5) : fraction, 1 - margin), margin);
        probe_ = std::abs(width) <= tolerance ? newest_.t : newest_.t + share * width;
    }

    Sample newest_{};
    Sample other_{};
    Time origin_ = 0;
    Time precision_ = 0;
    Time floor_ = 0;
    Time probe_ = 0;
    Time newest_crossed_ = 1; ///< or 0
};

} // namespace stepwell::detail
