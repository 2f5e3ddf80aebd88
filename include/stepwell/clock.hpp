// Fixed ticks from variable frames, for game loops, and interpolation between ticks for drawing.
#pragma once

#include <stepwell/state/each.hpp>
#include <stepwell/state/finite.hpp>
#include <stepwell/tick.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace stepwell {

struct ClockOptions {
    double step = 1.0 / 60;      ///< simulated seconds a tick
    double start = 0;            ///< simulated time of tick 0
    double playback = 1;         ///< simulated seconds a wall second; 0 pauses
    double longest_frame = 0.25; ///< wall seconds that one frame may catch up; the rest is dropped
};

/// Consecutive ticks, for a range-based `for`. Tick n starts at `start + n * step`: time is never added up.
class Ticks {
public:
    class Iterator {
    public:
        using value_type = Tick;
        using difference_type = std::ptrdiff_t;

        constexpr Iterator() = default;
        constexpr Tick operator*() const { return {start_ + (static_cast<double>(index_) * step_), step_}; }
        constexpr Iterator& operator++() {
            ++index_;
            return *this;
        }
        constexpr Iterator operator++(int) {
            const Iterator before = *this;
            ++index_;
            return before;
        }
        constexpr bool operator==(const Iterator& other) const { return index_ == other.index_; }

    private:
        friend class Ticks;
        constexpr Iterator(const ClockOptions& options, std::int64_t index)
            : start_(options.start), step_(options.step), index_(index) {}

        double start_ = 0;
        double step_ = 0;
        std::int64_t index_ = 0;
    };

    [[nodiscard]] constexpr Iterator begin() const { return begin_; }
    [[nodiscard]] constexpr Iterator end() const { return end_; }
    [[nodiscard]] constexpr std::int64_t size() const { return end_.index_ - begin_.index_; }
    [[nodiscard]] constexpr bool empty() const { return size() == 0; }

private:
    friend class FixedClock;
    constexpr Ticks(const ClockOptions& options, std::int64_t first, std::int64_t last)
        : begin_(options, first), end_(options, last) {}

    Iterator begin_;
    Iterator end_;
};

/// Turns frame times into whole ticks, so that a simulation is the same at any frame rate. Trivially
/// copyable.
class FixedClock {
public:
    constexpr FixedClock() = default;
    constexpr explicit FixedClock(const ClockOptions& options) : options_(options) {}

    /// False unless step and longest frame are positive, playback isn't negative, and all but the longest
    /// frame are finite. Such a clock gives no ticks.
    [[nodiscard]] bool valid() const {
        return options_.step > 0 && detail::is_finite(options_.step) && detail::is_finite(options_.start) &&
               options_.playback >= 0 && detail::is_finite(options_.playback) && options_.longest_frame > 0;
    }

    /// The ticks that fall due in a frame of this many wall seconds. A negative or non-finite time adds none.
    [[nodiscard]] Ticks advance(double frame_seconds) {
        const std::int64_t first = ticks_;
        if (frame_seconds > 0 && detail::is_finite(frame_seconds) && valid()) {
            const double kept =
                frame_seconds < options_.longest_frame ? frame_seconds : options_.longest_frame;
            dropped_ += frame_seconds - kept;
            add_ticks(kept * options_.playback / options_.step);
        }
        return {options_, first, ticks_};
    }

    /// How far the frame is into the next tick, in [0, 1): the weight for `blend`.
    [[nodiscard]] constexpr double alpha() const { return fraction_ > 0 ? fraction_ : 0; }
    /// The number of ticks so far, which is also the index of the next.
    [[nodiscard]] constexpr std::int64_t ticks() const { return ticks_; }
    /// Simulated time after those ticks.
    [[nodiscard]] constexpr double time() const { return (*Ticks(options_, ticks_, ticks_).begin()).t; }
    /// Wall seconds lost so far to frames longer than `longest_frame`.
    [[nodiscard]] constexpr double dropped() const { return dropped_; }
    [[nodiscard]] constexpr const ClockOptions& options() const { return options_; }
    /// The index of one of this clock's ticks, for filing inputs and snapshots.
    [[nodiscard]] std::int64_t index(Tick tick) const {
        return std::llround((tick.t - options_.start) / options_.step);
    }

    constexpr void set_playback(double playback) { options_.playback = playback; }

    /// Rollback: the ticks from index `first` to the present again, bit for bit. The clock doesn't move.
    [[nodiscard]] constexpr Ticks replay(std::int64_t first) const {
        return {options_, first < ticks_ ? first : ticks_, ticks_};
    }
    /// Makes `index` the next tick, earlier or later, with none of it elapsed.
    constexpr void seek(std::int64_t index) {
        ticks_ = index;
        fraction_ = 0;
    }

private:
    void add_ticks(double count) {
        // A tick that is due but for rounding (0.3 / 0.1 < 3) is given now, and the shortfall carried.
        constexpr double slack = 1e-9;
        constexpr double last_exact_index = 0x1p53;
        const double due = fraction_ + count;
        const double whole = std::floor(due + slack);
        if (whole >= last_exact_index - static_cast<double>(ticks_)) {
            seek(static_cast<std::int64_t>(last_exact_index));
        } else if (whole > 0) {
            ticks_ += static_cast<std::int64_t>(whole);
            fraction_ = due - whole;
        } else {
            fraction_ = due;
        }
    }

    ClockOptions options_;
    std::int64_t ticks_ = 0;
    double fraction_ = 0;
    double dropped_ = 0;
};

namespace detail {
struct Blend {
    static constexpr bool ends_with_shortest = true;
    double alpha;

    template <class Scalar>
    void operator()(Scalar& to, const Scalar& from) const {
        to = from + (static_cast<Scalar>(alpha) * (to - from));
    }
};
} // namespace detail

/// The state `alpha` of the way from `previous` to `current`, for drawing between ticks. Members that
/// `fields` leaves out, and elements that `previous` lacks, are those of `current`.
template <std::copy_constructible State>
[[nodiscard]] State blend(const State& previous, const State& current, double alpha) {
    State between = current;
    detail::each(detail::Blend{alpha}, between, previous);
    return between;
}

} // namespace stepwell
