// One value for a block of cells, where a field has more of them than its picture can show.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>

namespace stepwell::draw {

/// The cells from `first` up to, but without, `last`.
struct Block {
    std::size_t first = 0;
    std::size_t last = 0;
};

inline double finite_mean(std::span<const double> values) {
    double sum = 0;
    double count = 0;
    for (const double value : values) {
        if (std::isfinite(value)) {
            sum += value;
            ++count;
        }
    }
    return count > 0 ? sum / count : 0;
}

/// The value furthest from `usual`, so that no spike is lost. NaN if one of them is, or if there is none.
double pooled(Block across, Block upward, double usual, std::invocable<std::size_t, std::size_t> auto cell) {
    double chosen = NAN;
    for (std::size_t i = across.first; i < across.last; ++i) {
        for (std::size_t j = upward.first; j < upward.last; ++j) {
            const double value = cell(i, j);
            if (std::isnan(value))
                return value;
            if (std::isnan(chosen) || std::abs(value - usual) > std::abs(chosen - usual))
                chosen = value;
        }
    }
    return chosen;
}

} // namespace stepwell::draw
