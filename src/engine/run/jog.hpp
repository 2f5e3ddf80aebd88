// What a run with `Settings::jogged` does before each step, to show what rounding can do to a result.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/state/dice.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace stepwell::engine {

/// Moves the state by a rounding now and then. A scalar that has never moved may be at an exact equilibrium.
template <std::floating_point T>
class Jog {
public:
    void operator()(std::vector<T>& y) {
        // Below what error control follows, yet able to grow again.
        constexpr T faint = std::numeric_limits<T>::min() / 4096;
        if (steps_++ == 0) {
            earlier_ = y;
            moved_.resize(y.size());
        }
        for (std::size_t i = 0; i < y.size(); ++i) {
            moved_[i] = moved_[i] || y[i] != earlier_[i];
            const bool fading = earlier_[i] != 0 && std::abs(earlier_[i]) * detail::epsilon<T> < faint;
            if (fading && std::abs(y[i]) < faint)
                y[i] = std::copysign(faint, earlier_[i]);
            else if (moved_[i] && (steps_ <= 32 || steps_ % 8 == 0))
                y[i] += y[i] * (dice_.roll(1) != 0 ? detail::epsilon<T> : -detail::epsilon<T>);
        }
        earlier_ = y;
    }

private:
    std::vector<T> earlier_;
    std::vector<bool> moved_;
    std::uint64_t steps_ = 0;
    detail::Dice dice_;
};

/// Adds up the errors that come of rounding the time. That moves each change of a rate by as much, and nearly
/// alike in any two runs, so no comparison shows it. Those at jumps may all have one sign; the others are
/// random.
template <std::floating_point T>
class TimeRounding {
public:
    /// Since the last call, the model's modes or held values may have changed.
    void expect_jump() { jumped_ = true; }

    /// `rates(t, out)` gives the rates of `y` at any time.
    void note(double t, const std::vector<T>& y, const auto& rates) {
        const bool first = scalars_.empty();
        scalars_.resize(y.size());
        now_.resize(y.size());
        before_.resize(y.size());
        rates(t, now_);
        if (!first && !jumped_)
            rates(time_, before_);
        const double rounding = detail::epsilon<double> * std::abs(t);
        share_ = 0;
        for (std::size_t i = 0; i < y.size(); ++i) {
            Scalar& scalar = scalars_[i];
            const double change = first ? 0 : std::abs(now_[i] - before_[i]);
            // A stiff variable's rate can change by far more than the variable does.
            const double speed = first || t == time_ ? 0 : std::abs((y[i] - scalar.value) / (t - time_));
            const double around = std::fmax(speed, std::exchange(scalar.speed, speed));
            scalar.at_jumps +=
                4 * rounding * std::fmin(std::exchange(scalar.jump, jumped_ ? change : 0), around);
            scalar.between =
                std::hypot(scalar.between, jumped_ ? 0 : 40 * rounding * std::fmin(change, speed));
            scalar.value = y[i];
            scalar.peak = std::fmax(scalar.peak, std::abs(y[i]));
            if (scalar.peak > 0)
                share_ = std::fmax(share_, (scalar.at_jumps + scalar.between) / scalar.peak);
        }
        std::swap(before_, now_);
        time_ = t;
        jumped_ = false;
    }

    /// The largest, as a share of its scalar's largest magnitude.
    [[nodiscard]] double share() const { return share_; }

private:
    struct Scalar {
        double value = 0;
        double speed = 0;
        double jump = 0; ///< of its rate, at the start of the last step
        double peak = 0;
        double at_jumps = 0;
        double between = 0;
    };

    std::vector<Scalar> scalars_;
    std::vector<T> now_;
    std::vector<T> before_;
    double time_ = 0;
    double share_ = 0;
    bool jumped_ = false;
};

} // namespace stepwell::engine
