// Times on a grid. They are counted, never added up.
#pragma once

#include <stepwell/methods/kernels.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace stepwell::detail {

template <std::floating_point Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

// Windows defines min and max as macros.
template <class T>
constexpr T larger(T a, T b) {
    return a < b ? b : a;
}
template <class T>
constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}

/// Times closer than this are one instant: 3 * 0.1 and 0.3 differ only by rounding.
template <std::floating_point Time>
Time instant_width(Time t, Time from) {
    return 4 * epsilon<Time> * (std::abs(t) + std::abs(from));
}

template <std::floating_point Time>
bool same_instant(Time a, Time b, Time from) {
    return std::abs(a - b) <= instant_width(b, from);
}

/// Below this length a step no longer moves the time, or no longer fits the state's scalar.
template <std::floating_point Real, std::floating_point Time>
Time smallest_step(Time t) {
    return larger<Time>(8 * epsilon<Time> * std::abs(t), (std::numeric_limits<Real>::min)());
}

/// The first of from + n * interval, n = 0, 1, ..., that lies beyond `after`. `interval` has the run's sign.
template <std::floating_point Time>
Time next_multiple(Time from, Time interval, Time after) {
    Time n = larger<Time>(std::floor((after - from) / interval), 0);
    for (int i = 0; i < 2 && (interval > 0 ? from + n * interval <= after : from + n * interval >= after);
         ++i) {
        ++n;
    }
    return from + n * interval;
}

/// Fixed steps from `from` to `to`. A span that isn't a whole number of steps ends with a shorter one.
template <std::floating_point Time>
class Grid {
public:
    Grid() = default;
    Grid(Time from, Time to, Time step) : from_(from), to_(to), step_(to < from ? -step : step) {
        const Time ratio = smaller<Time>((to - from) / step_, Time(1e18));
        const Time nearest = std::round(ratio);
        whole_ = nearest > 0 && same_instant(from + nearest * step_, to, from);
        count_ =
            static_cast<std::uint64_t>(whole_ ? nearest : larger<Time>(std::ceil(ratio), to == from ? 0 : 1));
    }

    [[nodiscard]] std::uint64_t count() const { return count_; }
    [[nodiscard]] std::uint64_t whole_steps() const { return whole_ || count_ == 0 ? count_ : count_ - 1; }

    /// The time after `n` steps.
    [[nodiscard]] Time time(std::uint64_t n) const {
        return n >= count_ ? to_ : from_ + static_cast<Time>(static_cast<std::int64_t>(n)) * step_;
    }

    /// Step number `n`, from 0.
    template <std::floating_point Real>
    [[nodiscard]] Stride<Time, Real> stride(std::uint64_t n) const {
        const Time t = time(n);
        const Time dt = whole_ || n + 1 < count_ ? step_ : to_ - t;
        return {t, dt, time(n + 1), static_cast<Real>(dt)};
    }

private:
    Time from_ = 0;
    Time to_ = 0;
    Time step_ = 0;
    std::uint64_t count_ = 0;
    bool whole_ = false;
};

template <std::floating_point Real, std::floating_point Time>
Stride<Time, Real> stride_between(Time t, Time end) {
    return {t, end - t, end, static_cast<Real>(end - t)};
}

} // namespace stepwell::detail
