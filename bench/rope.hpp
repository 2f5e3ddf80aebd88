// Row 21's rope: unit masses 5 apart, let go from the horizontal with one end pinned.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

namespace stepwell::bench {

struct Rope {
    static constexpr float rod = 5; ///< Box2D leaves an error of 0.005 alone, whatever its iterations
    static constexpr double gravity = 10;
    static constexpr double frame = 1.0 / 60;
    static constexpr int frames = 300;
    using Point = std::array<float, 2>;
    /// If given, it sees the particles after each frame.
    using Watch = std::function<void(std::span<const Point>)>;

    std::size_t rods = 50;
    int substeps = 1;
};

void box2d_rope(const Rope& rope, int iterations, const Rope::Watch& watch);

} // namespace stepwell::bench
