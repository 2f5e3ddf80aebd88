// What `Settings::jogged` does to the state before each step.
#pragma once

#include <stepwell/control/grid.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
class Jog {
public:
    /// `earlier` is the state a step ago. A scalar that has never moved may be at an exact equilibrium.
    void operator()(std::vector<T>& y, const std::vector<T>& earlier) {
        // Below what error control follows, yet able to grow again.
        constexpr T faint = std::numeric_limits<T>::min() / 4096;
        moved_.resize(y.size());
        ++steps_;
        for (std::size_t i = 0; i < y.size(); ++i) {
            moved_[i] = moved_[i] || y[i] != earlier[i];
            const bool fading = earlier[i] != 0 && std::abs(earlier[i]) * detail::epsilon<T> < faint;
            if (fading && std::abs(y[i]) < faint) {
                y[i] = std::copysign(faint, earlier[i]);
            } else if (moved_[i] && (steps_ <= 32 || steps_ % 8 == 0)) {
                seed_ = (seed_ * 1664525U) + 1013904223U;
                y[i] += y[i] * (seed_ >> 31U != 0 ? detail::epsilon<T> : -detail::epsilon<T>);
            }
        }
    }

private:
    std::vector<bool> moved_;
    std::uint64_t steps_ = 0;
    std::uint32_t seed_ = 0;
};

} // namespace stepwell::engine
