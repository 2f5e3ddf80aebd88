// contact.hpp as game code uses it.
#include "contact/dice.hpp"
#include "library/allocations.hpp"

#include <stepwell/contact.hpp>

#include <glm/glm.hpp>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <vector>

namespace stepwell::test {
namespace {

static_assert(std::is_trivially_copyable_v<ContactState> &&
              std::has_unique_object_representations_v<ContactState>);

template <class V>
struct Ball {
    V position{};
    V velocity{};
    V gravity{};
    typename V::value_type radius = 0;
    ContactState contacts{};
    int ticks = 0;
    int impacts = 0;
    Impact<V> last_impact{};

    /// The first failure, if any.
    Outcome run(const std::vector<Obstacle<V>>& obstacles, int count, double dt = 1.0 / 60) {
        Outcome outcome;
        for (const int end = ticks + count; ticks < end && outcome; ++ticks) {
            outcome = advance(
                verlet, [&](double /*t*/, V /*x*/) { return gravity; }, position, velocity, radius, obstacles,
                contacts, {ticks * dt, dt},
                [&](const Impact<V>& impact) {
                    ++impacts;
                    last_impact = impact;
                });
        }
        return outcome;
    }
};

using Exact = Ball<glm::dvec2>;
using Sprite = Ball<glm::vec2>;

template <class V>
std::vector<Obstacle<V>> ring_of_walls(int count, double radius, Material material) {
    const auto corner = [&](int i) {
        const double angle = 2 * std::numbers::pi * (i % count) / count;
        return V(radius * std::cos(angle), radius * std::sin(angle));
    };
    std::vector<Obstacle<V>> walls;
    walls.reserve(count);
    for (int i = 0; i < count; ++i)
        walls.push_back(wall(corner(i), corner(i + 1), material));
    return walls;
}

TEST(Advance, ANumberBouncesToRest) {
    const std::array floor{plane(0.0, 1.0, {.restitution = 0.5})};
    double y = 5;
    double v = 0;
    ContactState contacts;
    std::vector<double> times;
    for (int n = 0; n < 14; ++n) {
        EXPECT_EQ(contacts.touching(), n >= 10) << n;
        ASSERT_TRUE(advance(
            rk4, [](double /*t*/, double /*y*/) { return -10.0; }, y, v, 0, floor, contacts, {n * 0.31, 0.31},
            [&](const Impact<double>& impact) { times.push_back(impact.t); }));
    }
    ASSERT_GE(times.size(), 16U);
    for (int n = 0; n < 16; ++n)
        EXPECT_NEAR(times[n], 3 - std::ldexp(2, -n), 1e-9);
    EXPECT_EQ(y, 0);
    EXPECT_EQ(v, 0);
}

TEST(Advance, ABulletMeetsAThinWall) {
    Exact swept{.velocity = {300, 0}};
    ASSERT_TRUE(swept.run({wall(glm::dvec2{7, -1}, {7, 1}, {.restitution = 1})}, 2));
    EXPECT_NEAR(swept.position.x, 4, 1e-9);
    EXPECT_NEAR(swept.last_impact.t, 7.0 / 300, 1e-15);
    EXPECT_EQ(swept.last_impact.normal, glm::dvec2(-1, 0));
    EXPECT_EQ(swept.last_impact.speed, 300);

    Exact naive{.velocity = {300, 0}};
    ASSERT_TRUE(naive.run({wall(glm::dvec2{7, -1}, {7, 1}, {1, 0, Detection::end_of_step})}, 2));
    EXPECT_NEAR(naive.position.x, 10, 1e-9);
}

TEST(Advance, ASlideStopsAndAJumpLeaves) {
    const std::vector ground{sphere(glm::vec2{50, 50}, 1),
                             sheet(glm::vec2{0, 0}, {0, -1}, {.friction = 0.25})};
    Sprite sprite{.velocity = {5, 0}, .gravity = {0, -10}};
    ASSERT_TRUE(sprite.run(ground, 180));
    EXPECT_NEAR(sprite.position.x, 5, 1e-4);
    EXPECT_EQ(sprite.velocity, glm::vec2(0, 0));
    EXPECT_TRUE(sprite.contacts.touching(1));
    EXPECT_FALSE(sprite.contacts.touching(0));
    sprite.velocity.y = 10;
    ASSERT_TRUE(sprite.run(ground, 60));
    EXPECT_NEAR(sprite.position.y, 5, 1e-4);
    EXPECT_FALSE(sprite.contacts.touching());
}

TEST(Advance, ABodyLeavesASphere) {
    Exact ball{.position = {0, 1}, .velocity = {1, 0}, .gravity = {0, -10}};
    ASSERT_TRUE(ball.run({sphere(glm::dvec2{0, 0}, 1)}, 1000, 0.001));
    EXPECT_NEAR(ball.velocity.x, 0.7 * std::sqrt(7.0), 1e-4);
    EXPECT_EQ(ball.impacts, 0);
}

TEST(Advance, APointAimedAtAJointDoesNotSlipThrough) {
    const std::vector roof{wall(glm::dvec2{-1, 0}, {0.1, 1}, {0.5}), wall(glm::dvec2{0.1, 1}, {1, 0}, {0.5})};
    for (const double from : {3.0, -3.0}) {
        Exact point{.position = {0.1, from}, .velocity = {0, -from * 20}};
        ASSERT_TRUE(point.run(roof, 5));
        EXPECT_GT(point.impacts, 0) << from;
        EXPECT_EQ(point.position.y > 1 || std::abs(point.position.x) > 1, from > 0);
    }
}

TEST(Advance, NothingLeavesARingOfManyWalls) {
    for (const float radius : {0.0F, 3.0F}) {
        for (const double restitution : {1.0, 0.6}) {
            const auto ring = ring_of_walls<glm::vec2>(200, 100, {restitution, 0.1});
            Sprite sprite{
                .position = {30, 0}, .velocity = {9000, 20000}, .gravity = {0, -500}, .radius = radius};
            for (int n = 0; n < (restitution == 1 ? 30 : 300); ++n) {
                ASSERT_TRUE(sprite.run(ring, 1));
                ASSERT_LE(glm::length(sprite.position), 100.001F - radius) << n;
            }
            EXPECT_GT(sprite.impacts, 20);
        }
    }
}

/// Star-shaped, so it has hollow corners to settle in and jutting ones to strike.
template <class V>
void expect_a_point_stays_in_a_star(std::uint64_t seed) {
    Dice dice{seed};
    const std::size_t count = 3 + dice.below(9);
    const V centre(100 * dice.below(2), 0);
    std::vector<V> corners;
    for (std::size_t i = 0; i < count; ++i) {
        const double turns = (static_cast<double>(i) + dice.between(0, 0.3)) / static_cast<double>(count);
        const double angle = 2 * std::numbers::pi * turns;
        corners.push_back(centre + V(dice.between(2, 8) * glm::dvec2(std::cos(angle), std::sin(angle))));
    }
    std::vector<Obstacle<V>> walls;
    walls.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
        walls.push_back(wall(corners[i], corners[(i + 1) % count], {dice.fraction(), dice.fraction() / 2}));
    const V aim = corners[dice.below(count)] - centre;
    Ball<V> point{
        .position = centre, .velocity = V(dice.scale(0.01, 300) * glm::dvec2(aim)), .gravity = {0, -10}};
    const double dt = dice.scale(0.02, 0.2);
    ASSERT_TRUE(point.run(walls, static_cast<int>(4 / dt), dt)) << "seed " << seed;
    double turned = 0; // the walls wind once round a point that is inside
    for (std::size_t i = 0; i < count; ++i) {
        const glm::dvec2 from = corners[i] - point.position;
        const glm::dvec2 to = corners[(i + 1) % count] - point.position;
        turned += std::atan2((from.x * to.y) - (from.y * to.x), glm::dot(from, to));
    }
    EXPECT_NEAR(turned, 2 * std::numbers::pi, 1e-3) << "seed " << seed;
}

TEST(Advance, APointAimedAtACornerOfAStarStaysIn) {
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        expect_a_point_stays_in_a_star<glm::dvec2>(seed);
        expect_a_point_stays_in_a_star<glm::vec2>(seed);
    }
}

TEST(Advance, AReplayHasTheSameBitsAndNothingIsAllocated) {
    const auto ring = ring_of_walls<glm::vec2>(40, 100, {0.5, 0.2});
    Sprite sprite{.velocity = {300, 50}, .gravity = {0, -500}, .radius = 4};
    const std::size_t before = allocations();
    for (int save = 0; save < 20; ++save) {
        Sprite restored;
        std::memcpy(&restored, &sprite, sizeof(Sprite));
        ASSERT_TRUE(sprite.run(ring, 30));
        ASSERT_TRUE(restored.run(ring, 30));
        ASSERT_EQ(restored.position, sprite.position);
        ASSERT_EQ(restored.velocity, sprite.velocity);
        ASSERT_TRUE(restored.contacts == sprite.contacts);
    }
    EXPECT_EQ(allocations(), before);
    EXPECT_TRUE(sprite.contacts.touching());
    EXPECT_EQ(sprite.velocity, glm::vec2(0, 0));
}

TEST(Advance, ABodyPutInsideIsMovedOutWithoutSpeed) {
    Exact ball{.position = {0, -3}, .radius = 1};
    ASSERT_TRUE(ball.run({plane(glm::dvec2{0, 0}, {0, 2})}, 1));
    EXPECT_EQ(ball.position, glm::dvec2(0, 1));
    EXPECT_EQ(ball.velocity, glm::dvec2(0, 0));
}

TEST(Advance, WhatCannotBeDoneIsReported) {
    const glm::dvec2 origin{0, 0};
    const auto good = plane(origin, {0, 1});
    for (const auto& bad :
         {plane(origin, origin), wall(origin, origin), sphere(origin, 0), sphere(origin, -1),
          plane(origin, {0, 1}, {1.5}), plane(origin, {0, 1}, {1, -1}), plane(glm::dvec2{0, NAN}, {0, 1})}) {
        const Outcome outcome = Exact{.position = {0, 5}}.run({good, bad}, 1);
        EXPECT_EQ(outcome.status, Status::bad_options);
        EXPECT_EQ(outcome.index, 1U);
    }
    EXPECT_EQ(Exact{}.run({good}, 1, -0.1).status, Status::bad_options);
    EXPECT_EQ(Exact{.gravity = glm::dvec2(0, NAN)}.run({good}, 1).status, Status::non_finite);
    EXPECT_EQ(Exact{}.run(std::vector(17, good), 1).status, Status::too_many_contacts);
    EXPECT_EQ(Exact{}.run(std::vector(16, good), 1).status, Status::ok);
}

struct TwoBalls {
    double light = 0;
    double heavy = 0;
    bool stacked = false;
    static auto fields(auto& balls) { return std::tie(balls.light, balls.heavy); }
};

TEST(ContactHandler, BodiesCollideRestAndFireEvents) {
    const auto light = body(&TwoBalls::light, {.radius = 0.5, .mass = 1});
    const auto heavy = body(&TwoBalls::heavy, {.radius = 0.5, .mass = 2});
    const auto gravity = [](double /*t*/, const TwoBalls& /*x*/, const TwoBalls& /*v*/) {
        return TwoBalls{-10, -10};
    };
    std::vector<double> times;
    const auto note = [&](double t, const TwoBalls& /*x*/, const TwoBalls& /*v*/) { times.push_back(t); };
    auto run =
        integrator(dopri5, gravity, TwoBalls{6.5, 0.5}, TwoBalls{}, {.to = 20},
                   contact(light, heavy, {.restitution = 0.5}, note).touching(&TwoBalls::stacked),
                   contact(heavy, plane(0.0, 1.0)).when([](double t, const auto&...) { return t < 10; }),
                   at(10, [](double /*t*/, TwoBalls& /*x*/, TwoBalls& /*v*/) {}));
    ASSERT_TRUE(run.advance_to(0.5));
    EXPECT_FALSE(std::get<0>(run.state()).stacked);
    ASSERT_TRUE(run.advance_to(9));
    EXPECT_NEAR(times.at(0), 1, 1e-9);
    EXPECT_TRUE(std::get<0>(run.state()).stacked);
    EXPECT_NEAR(std::get<0>(run.state()).light, 1.5, 1e-9);
    ASSERT_TRUE(run.advance_to(11)); // the floor has gone
    EXPECT_NEAR(std::get<0>(run.state()).heavy, -4.5, 1e-9);
}

TEST(ContactHandler, ImpactsWithNoEndMakeCrowdedStepsOrFailErrorControl) {
    const auto coast = [](double /*t*/, double /*x*/, double /*v*/) { return 0.0; };
    const auto left = contact(body({.radius = 0.5}), plane(0.0, 1.0, {.restitution = 1}));
    const auto right = contact(body({.radius = 0.5}), plane(1.0, -1.0, {.restitution = 1}));
    double x = 0.5;
    double v = 3;
    const Outcome fixed = integrate(verlet, coast, x, v, {.to = 1, .step = 0.1}, left, right);
    EXPECT_EQ(fixed.status, Status::ok);
    EXPECT_EQ(fixed.crowded_steps, 10U);
    EXPECT_NEAR(x, 0.5, 1e-12);
    EXPECT_NEAR(std::abs(v), 3, 1e-12);
    EXPECT_EQ(integrate(dopri5, coast, x, v, {.to = 1}, left, right).status, Status::crowded);
    EXPECT_EQ(integrate(dopri5, coast, x, v, {.to = 1, .step = 0.1}, left, right).status, Status::crowded);
    EXPECT_NEAR(x, 0.5, 1e-12);
}

TEST(ContactHandler, AnObstacleMovesFromTheStartOfTheRun) {
    auto bat = plane(-1.0, 1.0, {.restitution = 1});
    bat.velocity = 2;
    double x = 0;
    double v = 0;
    const auto coast = [](double /*t*/, double /*x*/, double /*v*/) { return 0.0; };
    ASSERT_TRUE(integrate(dopri5, coast, x, v, {.from = 5, .to = 6}, contact(body(), bat)));
    EXPECT_NEAR(x, 2, 1e-12);
    EXPECT_NEAR(v, 4, 1e-12);
}

TEST(ContactHandler, AKnockPassesAlongAListOfBodiesHoweverLong) {
    const auto check = []<std::size_t Count>(std::array<double, Count> x) {
        const auto ball = [](std::size_t i) {
            return body([i](std::array<double, Count>& all) -> double& { return all[i]; }, {.radius = 0.25});
        };
        const auto balls = [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::array{ball(I)...};
        }(std::make_index_sequence<Count>{});
        std::iota(x.begin(), x.end(), 0);
        decltype(x) v{1};
        std::size_t knocks = 0;
        const Outcome outcome = integrate(
            verlet,
            [](double /*t*/, const decltype(x)& /*x*/, const decltype(x)& /*v*/) { return decltype(x){}; }, x,
            v, {.to = 100, .step = 0.3},
            stepwell::contact(balls, {.restitution = 1},
                              [&](double /*t*/, const auto& /*x*/, const auto& /*v*/) { ++knocks; }),
            stepwell::contact(balls, plane(Count + 0.25, -1.0), stop));
        // Each gap takes 0.5, and the last ball has 1 to go. A crowd's step stops at its end, and says so.
        EXPECT_EQ(knocks, Count - 1);
        EXPECT_EQ(outcome.status, Status::stopped);
        EXPECT_NEAR(outcome.t, (0.5 * Count) + 0.5, Count > 24 ? 0.3 : 1e-12);
        EXPECT_NEAR(x.back(), Count, 1e-12);
        EXPECT_EQ(outcome.crowded_steps, Count > 24 ? 1U : 0U);
    };
    check(std::array<double, 3>{});
    check(std::array<double, 30>{});
}

TEST(ContactHandler, AnImpactCanStopTheRun) {
    double y = 5;
    double v = 0;
    const auto gravity = [](double /*t*/, double /*y*/, double /*v*/) { return -10.0; };
    const auto floor = contact(body(), plane(0.0, 1.0, {.restitution = 0.5}), stop);
    const Outcome outcome = integrate(verlet, gravity, y, v, {.to = 4, .step = 0.3}, floor);
    EXPECT_EQ(outcome.status, Status::stopped);
    EXPECT_NEAR(outcome.t, 1, 1e-12);
    EXPECT_NEAR(v, 5, 1e-12);
    EXPECT_EQ(integrate(verlet, gravity, y, v, {.to = -4, .step = 0.3}, floor).status, Status::bad_options);
}

} // namespace
} // namespace stepwell::test
