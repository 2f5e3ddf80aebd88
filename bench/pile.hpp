// Row 19's pile of balls, and Box2D's way with it.
#pragma once

#include <array>
#include <vector>

namespace stepwell::bench {

using Centres = std::vector<std::array<float, 2>>;

/// Balls of one mass fall from rest into a box that reaches from x = 0 to `width`, with its floor at y = 0.
struct Pile {
    static constexpr float radius = 0.1F;
    static constexpr float gravity = 10;
    static constexpr float restitution = 0.5F;
    static constexpr int steps = 300;
    static constexpr double step = 1.0 / 60;

    float friction = 0;
    float width = 0;
    Centres start;
};

/// The centres at the end.
Centres box2d_pile(const Pile& pile);

} // namespace stepwell::bench
