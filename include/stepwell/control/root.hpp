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
          floor_(precision * precision * std::abs(after.t - origin)),
          fraction_(after.value / (after.value - before.value)) {
        choose();
    }

    [[nodiscard]] bool done() const { return done_; }
    /// Where to evaluate next.
    [[nodiscard]] Time probe() const { return probe_; }
    [[nodiscard]] Sample before() const { return newest_crossed_ ? other_ : newest_; }
    [[nodiscard]] Sample after() const { return newest_crossed_ ? newest_ : other_; }

    /// Takes the value at `probe()`, and whether that is past the root.
    void update(Time value, bool crossed) {
        const Sample dropped = crossed == newest_crossed_ ? newest_ : std::exchange(other_, newest_);
        newest_ = {probe_, value};
        newest_crossed_ = crossed;
        const Time f1 = value;
        const Time f2 = other_.value;
        const Time f3 = dropped.value;
        const Time xi = (newest_.t - other_.t) / (dropped.t - other_.t);
        const Time phi = (f1 - f2) / (f3 - f2);
        fraction_ = Time(0.5);
        if (phi * phi < xi && (1 - phi) * (1 - phi) < 1 - xi) {
            const Time reach = (dropped.t - newest_.t) / (other_.t - newest_.t);
            fraction_ = (f1 / (f2 - f1)) * (f3 / (f2 - f3)) + reach * (f1 / (f3 - f1)) * (f2 / (f3 - f2));
        }
        choose();
    }

private:
    void choose() {
        const Time width = other_.t - newest_.t;
        const Time tolerance = larger(larger(precision_ * std::abs(newest_.t - origin_), floor_),
                                      epsilon<Time> * std::abs(newest_.t));
        // Stay a tolerance away from both ends, so that a root at one is soon bracketed from the other side.
        const Time margin = smaller(tolerance / std::abs(width), Time(0.5));
        const Time fraction = is_nan(fraction_) ? Time(0.5) : fraction_;
        probe_ = newest_.t + larger(smaller(fraction, 1 - margin), margin) * width;
        done_ = std::abs(width) <= tolerance || probe_ == newest_.t || probe_ == other_.t;
    }

    Sample newest_{};
    Sample other_{};
    Time origin_ = 0;
    Time precision_ = 0;
    Time floor_ = 0;
    Time fraction_ = 0; ///< of the way from the newest end to the other
    Time probe_ = 0;
    bool newest_crossed_ = true;
    bool done_ = true;
};

} // namespace stepwell::detail
