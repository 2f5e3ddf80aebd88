// The narrow quantities of the rates, where they are too many for a watch each, as among all pairs of bodies.
#pragma once

#include "engine/compiled_model.hpp"
#include "engine/interpreter/block_kernels.hpp"

#include <span>
#include <vector>

namespace stepwell::engine {

/// They are judged in SIMD lanes, by the rule that the driver has for its watches.
class ManyNarrows {
public:
    ManyNarrows() = default;
    explicit ManyNarrows(const Dynamics& dynamics);

    /// How many of the first narrow values it takes: all those of the rates, or none.
    [[nodiscard]] std::size_t size() const { return unresolved_.size(); }

    /// The values at the nth point of a step's window.
    template <std::floating_point T>
    void note(std::size_t n, std::span<const T> values) {
        for (Block& block : blocks_)
            std::copy_n(values.data() + block.first, block.count, block.quantity.samples[n]);
    }

    /// The greatest `detail::narrow_load` over the window.
    double load(double length, double shortest);

private:
    struct Block {
        LaneTrigger quantity;
        std::size_t first = 0;
        std::size_t count = 0;
        double width = 0;
    };

    std::vector<Block> blocks_;
    std::vector<int> unresolved_;
};

} // namespace stepwell::engine
