#include "engine/run/many_narrows.hpp"

#include "engine/interpreter/block.hpp"
#include "engine/interpreter/simd.hpp"

#include <stepwell/control/narrows.hpp>

#include <algorithm>
#include <array>

namespace stepwell::engine {

ManyNarrows::ManyNarrows(const Dynamics& dynamics) {
    const std::span narrows = std::span(dynamics.narrows).first(dynamics.rate_narrows);
    if (std::ranges::none_of(narrows, [](const model::Narrow& each) { return each.count > most_lanes; }))
        return;
    std::size_t first = 0;
    for (const model::Narrow& narrow : narrows) {
        for (std::size_t k = 0; k < narrow.count; k += most_lanes)
            blocks_.push_back({{}, first + k, std::min(most_lanes, narrow.count - k), narrow.width});
        first += narrow.count;
    }
    unresolved_.resize(first);
}

double ManyNarrows::load(double length, double shortest) {
    const auto narrowness = kernels_of<double>(chosen_instruction_set()).narrowness;
    alignas(64) std::array<double, most_lanes> own{};
    double most = 0;
    for (const Block& block : blocks_) {
        narrowness(own.data(), block.quantity, block.width, block.count);
        for (std::size_t i = 0; i < block.count; ++i)
            if (int& unresolved = unresolved_[block.first + i];
                own[i] > std::min(most, 1.0) || unresolved != 0)
                most = std::max(most, detail::narrow_load(own[i], unresolved, length, shortest));
    }
    return most;
}

} // namespace stepwell::engine
