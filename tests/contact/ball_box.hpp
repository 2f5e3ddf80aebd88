// Random balls in a random closed box, and what must hold of them whatever moves them.
#pragma once

#include "contact/dice.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <ostream>
#include <vector>

namespace stepwell::test {

/// Axes beyond the box's are zero.
using Place = std::array<double, 3>;

struct BoxedBall {
    Place position{};
    Place velocity{};
    double radius = 0;
    double mass = 0;
};

/// It reaches from 0 to `size`, and gravity is along its last axis.
struct BallBox {
    std::size_t width = 0;
    Place size{};
    double gravity = 0;
    double restitution = 0;
    double friction = 0;
    double step = 0;
    bool thin = false; ///< its sides are walls or sheets, not half-spaces
    std::vector<BoxedBall> balls;

    /// The balls start in the cells of a grid. In a snug box they fill their cells exactly.
    BallBox(Dice& dice, std::size_t dimensions, double most_balls)
        : width(dimensions), gravity(dice.below(5) == 0 ? 0 : 10), restitution(dice.fraction()),
          friction(dice.below(2) == 0 ? 0 : dice.fraction()), step(dice.scale(1.0 / 120, 1.0 / 20)),
          thin(dice.below(2) == 0), balls(static_cast<std::size_t>(dice.scale(1, most_balls + 1))) {
        const bool snug = dice.below(3) == 0;
        const double speed = dice.below(4) == 0 ? 0 : dice.scale(0.1, 100);
        const double masses = dice.scale(1, 1000);
        std::array<std::size_t, 3> cells{1, 1, 1};
        while (cells[0] * cells[1] * cells[2] < balls.size())
            ++cells.at(dice.below(width));
        for (std::size_t axis = 0; axis < width; ++axis) {
            size.at(axis) =
                0.5 * static_cast<double>(cells.at(axis) + (axis + 1 == width ? dice.below(4) : 0));
        }
        for (std::size_t i = 0; i < balls.size(); ++i) {
            BoxedBall& ball = balls[i];
            ball.radius = snug && dice.below(8) != 0 ? 0.25 : dice.scale(0.05, 0.25);
            ball.mass = dice.scale(1, masses);
            for (std::size_t axis = 0, rest = i; axis < width; rest /= cells.at(axis++)) {
                ball.position.at(axis) = 0.25 + (0.5 * static_cast<double>(rest % cells.at(axis))) +
                                         (0.99 * (0.25 - ball.radius) * dice.between(-1, 1));
                ball.velocity.at(axis) = speed * dice.between(-1, 1);
            }
        }
    }

    friend std::ostream& operator<<(std::ostream& out, const BallBox& box) {
        return out << box.balls.size() << " balls in " << box.width << "-D, e = " << box.restitution
                   << ", friction " << box.friction << ", g = " << box.gravity;
    }

    [[nodiscard]] double energy() const {
        double total = 0;
        for (const BoxedBall& ball : balls) {
            const auto [x, y, z] = ball.velocity;
            total += ball.mass * (((x * x + y * y + z * z) / 2) + (gravity * ball.position.at(width - 1)));
        }
        return total;
    }

    /// How far a ball is through a side.
    [[nodiscard]] double escape() const {
        double worst = 0;
        for (const BoxedBall& ball : balls) {
            for (std::size_t axis = 0; axis < width; ++axis) {
                const double at = ball.position.at(axis);
                worst = std::max({worst, ball.radius - at, at + ball.radius - size.at(axis)});
            }
        }
        return worst;
    }

    /// Of two balls, in parts of the smaller one's radius.
    [[nodiscard]] double overlap() const {
        double worst = 0;
        for (const BoxedBall& a : balls) {
            for (const BoxedBall* b = balls.data(); b != &a; ++b) {
                const double x = a.position[0] - b->position[0];
                const double y = a.position[1] - b->position[1];
                const double z = a.position[2] - b->position[2];
                const double depth = a.radius + b->radius - std::sqrt((x * x) + (y * y) + (z * z));
                worst = std::max(worst, depth / std::min(a.radius, b->radius));
            }
        }
        return worst;
    }

    /// `tick(n)` moves the balls on by step n. `rounding` is relative, for the precision that it works in.
    template <class Tick>
    void check(int ticks, double rounding, Tick tick) {
        const double first = energy();
        double last = first;
        for (int n = 0; n < ticks; ++n) {
            ASSERT_TRUE(tick(n)) << "tick " << n;
            ASSERT_LE(escape(), rounding * (size[0] + size[1] + size[2])) << "tick " << n;
            ASSERT_LE(overlap(), 0.51) << "tick " << n;
            ASSERT_LE(energy(), last + (rounding * first)) << "tick " << n;
            last = energy();
        }
        if (restitution == 1 && friction == 0)
            EXPECT_NEAR(last, first, 1e-4 * first);
    }
};

/// For a longer search, set STEPWELL_BOXES.
inline std::uint64_t box_count(std::uint64_t usual) {
    const char* text = std::getenv("STEPWELL_BOXES");
    return text == nullptr ? usual : std::strtoull(text, nullptr, 10);
}

} // namespace stepwell::test
