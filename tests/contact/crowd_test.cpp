// The `advance` of a range of balls, and what it shares with that of one.
#include "contact/ball_box.hpp"
#include "library/allocations.hpp"

#include <stepwell/contact.hpp>

#include <glm/glm.hpp>

#include <numbers>
#include <numeric>
#include <span>

namespace stepwell::test {
namespace {

template <class V>
struct Pit {
    std::vector<V> x;
    std::vector<V> v;
    std::vector<BodyOptions> bodies;
    Material material;
    std::vector<Obstacle<V>> obstacles;
    V gravity{};
    double dt = 1.0 / 60;
    Crowd crowd{};
    int ticks = 0;
    std::uint64_t impacts = 0;
    std::uint64_t crowded = 0;
    std::uint64_t evaluations = 0;
    Impact<V> last_impact{};

    void add(V position, V velocity, BodyOptions options) {
        x.push_back(position);
        v.push_back(velocity);
        bodies.push_back(options);
    }

    Outcome run(int count) {
        const auto pull = [&](double /*t*/, V /*x*/) {
            ++evaluations;
            return gravity;
        };
        const auto note = [&](const Impact<V>& impact) {
            ++impacts;
            last_impact = impact;
        };
        Outcome outcome;
        for (const int end = ticks + count; ticks < end && outcome; ++ticks) {
            outcome = advance(
                verlet, pull, x, v, [&](std::size_t i) { return bodies[i]; }, material, obstacles, crowd,
                {ticks * dt, dt}, note);
            crowded += outcome.crowded_steps;
        }
        return outcome;
    }
};

using Flat = Pit<glm::dvec2>;

template <class V>
std::vector<Obstacle<V>> sides_of(const BallBox& box) {
    const Material material{box.restitution, box.friction};
    const V far(glm::dvec3(box.size[0], box.size[1], box.size[2]));
    if constexpr (V::length() == 2) {
        if (box.thin) {
            return {wall(V(0), {far.x, 0}, material), wall(far, {far.x, 0}, material),
                    wall(far, {0, far.y}, material), wall(V(0), {0, far.y}, material)};
        }
    }
    std::vector<Obstacle<V>> sides;
    for (int axis = 0; axis < V::length(); ++axis) {
        V normal(0);
        normal[axis] = 1;
        sides.push_back(box.thin ? sheet(V(0), normal, material) : plane(V(0), normal, material));
        sides.push_back(box.thin ? sheet(far, normal, material) : plane(far, -normal, material));
    }
    return sides;
}

template <class V>
void check_ball_box(std::uint64_t seed) {
    Dice dice{seed};
    BallBox box(dice, V::length(), 200);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << box);
    const auto vector_of = [](const Place& place) { return V(glm::dvec3(place[0], place[1], place[2])); };
    Pit<V> pit{.material = {box.restitution, box.friction}, .obstacles = sides_of<V>(box), .dt = box.step};
    pit.gravity[V::length() - 1] = static_cast<typename V::value_type>(-box.gravity);
    for (const BoxedBall& ball : box.balls)
        pit.add(vector_of(ball.position), vector_of(ball.velocity), {ball.radius, ball.mass});
    box.check(60, sizeof(V) == sizeof(float) * V::length() ? 1e-6 : 1e-11, [&](int /*tick*/) {
        pit.evaluations = 0;
        const bool good = pit.run(1) && pit.evaluations <= 4 * box.balls.size();
        for (std::size_t i = 0; i < box.balls.size(); ++i) {
            std::copy_n(&pit.x[i].x, V::length(), box.balls[i].position.begin());
            std::copy_n(&pit.v[i].x, V::length(), box.balls[i].velocity.begin());
        }
        return good;
    });
}

TEST(Crowd, NoBallLeavesABoxAndTheEnergyNeverRises) {
    for (std::uint64_t seed = 0; seed < box_count(120); seed += 4) {
        check_ball_box<glm::dvec2>(seed);
        check_ball_box<glm::vec2>(seed + 1);
        check_ball_box<glm::dvec3>(seed + 2);
        check_ball_box<glm::vec3>(seed + 3);
    }
}

TEST(Crowd, SnugElasticBoxesThatALongerSearchFound) {
    check_ball_box<glm::vec2>(193);
    check_ball_box<glm::vec3>(783);
    check_ball_box<glm::dvec2>(900);
    check_ball_box<glm::vec3>(1391);
    check_ball_box<glm::dvec3>(2498);
}

TEST(Crowd, ABallBouncesAtTheRightTimesAndComesToRest) {
    Flat pit{.obstacles = {plane(glm::dvec2{0, 0}, {0, 1}, {0.5})}, .gravity = {0, -10}, .dt = 0.031};
    pit.add({0, 5.5}, {0, 0}, {0.5});
    for (int bounce = 0; bounce < 5; ++bounce) {
        while (pit.impacts == static_cast<std::uint64_t>(bounce))
            ASSERT_TRUE(pit.run(1));
        EXPECT_NEAR(pit.last_impact.t, 3 - std::ldexp(2, -bounce), 1e-12);
        EXPECT_FALSE(pit.crowd.touching(0));
    }
    ASSERT_TRUE(pit.run(10));
    EXPECT_NEAR(pit.x[0].y, 0.5, 1e-14);
    EXPECT_EQ(pit.v[0].y, 0);
    EXPECT_TRUE(pit.crowd.touching(0));
    EXPECT_EQ(pit.crowded, 0U);
}

TEST(Crowd, AKnockPassesAlongARowOnTheFloor) {
    for (const double gap : {0.0, 0.01}) {
        Flat pit{.material = {1}, .obstacles = {plane(glm::dvec2{0, 0}, {0, 1})}, .gravity = {0, -10}};
        pit.add({-3, 0.5}, {4, 0}, {0.5});
        for (int i = 0; i < 30; ++i)
            pit.add({i * (1 + gap), 0.5}, {0, 0}, {0.5});
        ASSERT_TRUE(pit.run(60));
        EXPECT_NEAR(pit.x.back().x, 31, 1e-9);
        for (std::size_t i = 0; i < pit.v.size(); ++i)
            EXPECT_NEAR(pit.v[i].x, i == 30 ? 4 : 0, 1e-12) << i;
        EXPECT_EQ(pit.impacts, 30U);
        EXPECT_TRUE(pit.last_impact.between_balls);
        EXPECT_EQ(pit.last_impact.ball + pit.last_impact.obstacle, 29U + 30U);
        EXPECT_EQ(pit.crowded, 0U);
    }
}

TEST(Crowd, ABallThatStrikesTwoAtOnceDoesSoSymmetrically) {
    Flat pit{.material = {1}};
    pit.add({0, 0.5}, {0, 0}, {0.5});
    pit.add({-2, 0}, {1, 0}, {0.5});
    pit.add({0, -0.5}, {0, 0}, {0.5});
    ASSERT_TRUE(pit.run(120));
    EXPECT_NEAR(pit.v[1].x, -0.2, 1e-12);
    EXPECT_NEAR(pit.v[1].y, 0, 1e-12);
    EXPECT_NEAR(pit.v[0].y, 0.2 * std::numbers::sqrt3, 1e-12);
    EXPECT_NEAR(pit.v[2].y, -0.2 * std::numbers::sqrt3, 1e-12);
}

TEST(Crowd, TheImpactsOfALightBallBetweenAWallAndAHeavyOneCountPi) {
    Pit<double> pit{.material = {1}, .obstacles = {plane(0.0, 1.0, {1})}};
    pit.add(1, 0, {0.5, 1});
    pit.add(3, -1, {0.5, 1e6});
    ASSERT_TRUE(pit.run(300));
    EXPECT_EQ(pit.impacts, 3141U);
    EXPECT_NEAR((pit.v[0] * pit.v[0] / 1e6) + (pit.v[1] * pit.v[1]), 1, 1e-12);
}

TEST(Crowd, ElasticBallsOnASpringKeepTheirEnergy) {
    const auto energy_after_a_minute = [](auto method, double stiffness) {
        std::vector<double> x{2, -2};
        std::vector<double> v{0, 0};
        Crowd crowd;
        for (int tick = 0; tick < 3600; ++tick) {
            EXPECT_TRUE(advance(method, [](double /*t*/, double at) { return -100 * at; }, x, v,
                                {.radius = 0.5}, {1}, {}, crowd, {tick / 60.0, 1 / 60.0}));
        }
        return ((v[0] * v[0]) + (stiffness * x[0] * x[0])) / (4 * stiffness);
    };
    // Verlet keeps the energy of a spring that is softer by (w h)^2 / 4, and rk4 loses (w h)^6 / 72 a step.
    EXPECT_NEAR(energy_after_a_minute(verlet, 100 * (1 - (1.0 / 144))), 1, 1e-10);
    EXPECT_NEAR(energy_after_a_minute(rk4, 100), 1, 3600 / std::pow(6, 6) / 72);
}

TEST(Crowd, AGasKeepsItsEnergyWithEveryImpactLocated) {
    Dice dice{1};
    Flat pit{.material = {1}};
    pit.obstacles = {wall(glm::dvec2{0, 0}, {10, 0}, {1}), wall(glm::dvec2{10, 10}, {10, 0}, {1}),
                     wall(glm::dvec2{0, 0}, {0, 10}, {1}), wall(glm::dvec2{10, 10}, {0, 10}, {1})};
    for (int row = 0; row < 20; ++row) {
        for (int column = 0; column < 20; ++column) {
            pit.add({0.25 + (0.5 * column), 0.25 + (0.5 * row)},
                    {dice.between(-20, 20), dice.between(-20, 20)},
                    {dice.between(0.05, 0.2), dice.scale(1, 10)});
        }
    }
    const auto energy = [&] {
        double total = 0;
        for (std::size_t i = 0; i < pit.v.size(); ++i) {
            total += pit.bodies[i].mass * glm::dot(pit.v[i], pit.v[i]);
            for (std::size_t j = 0; j < i; ++j) {
                EXPECT_GT(glm::distance(pit.x[i], pit.x[j]),
                          pit.bodies[i].radius + pit.bodies[j].radius - 1e-12);
            }
        }
        return total;
    };
    const double first = energy();
    for (int n = 0; n < 20; ++n) {
        ASSERT_TRUE(pit.run(1));
        EXPECT_NEAR(energy() / first, 1, 1e-12);
    }
    EXPECT_GT(pit.impacts, 2000U);
    EXPECT_EQ(pit.crowded, 0U);
}

template <class V>
Pit<V> pile_of(int count, Material material) {
    Pit<V> pit{.material = material, .gravity = {0, -10}};
    pit.obstacles = {plane(V{0, 0}, {0, 1}, material), plane(V{0, 0}, {1, 0}, material),
                     plane(V{1.1, 0}, {-1, 0}, material)};
    Dice dice{2};
    for (int i = 0; i < count; ++i) {
        const int row = i / 4;
        pit.add(V(0.15 + (0.25 * (i % 4)) + dice.between(-0.02, 0.02), 0.2 + (0.25 * row)), {0, 0}, {0.1});
    }
    return pit;
}

TEST(Crowd, ALargePileSettlesInAnyUnits) {
    for (const double unit : {1.0, 1e-25}) {
        Flat pit{.material = {0.5}, .gravity = {0, -10 * unit}};
        pit.obstacles = {plane(glm::dvec2{0, 0}, {0, 1}), plane(glm::dvec2{0, 0}, {1, 0}),
                         plane(glm::dvec2{5 * unit, 0}, {-1, 0})};
        Dice dice{3};
        for (int i = 0; i < 500; ++i) {
            const int row = i / 20;
            pit.add(0.25 * unit * glm::dvec2{(i % 20) + dice.between(0.42, 0.58), row + 0.5}, {0, 0},
                    {0.1 * unit});
        }
        ASSERT_TRUE(pit.run(150));
        double height = 0;
        for (const glm::dvec2 x : pit.x)
            height += x.y / unit / 500;
        // Discs pack to between 0.8 and pi / sqrt(12) of the area.
        const double packing = 500 * std::numbers::pi * 0.01 / (5 * 2 * height);
        EXPECT_GT(packing, 0.8) << unit;
        EXPECT_LT(packing, 0.907) << unit;
    }
}

/// The mean velocity after a second of 600 balls that are squeezed into a row on a slope.
template <class V>
V slide_a_row(V gravity, double friction) {
    V up(0);
    up[V::length() - 1] = 1;
    Pit<V> pit{.obstacles = {plane(V(0), up, {0, friction})}, .gravity = gravity, .dt = 0.1};
    for (int i = 0; i < 600; ++i) {
        pit.add(0.1 * up, V(0), {0.1});
        pit.x.back().x = (0.2 - 1e-6) * i;
    }
    EXPECT_TRUE(pit.run(10));
    EXPECT_EQ(pit.crowded, 10U);
    return std::accumulate(pit.v.begin(), pit.v.end(), V(0)) / 600.0;
}

TEST(Crowd, ALargeGroupSticksAndSlidesByCoulombsLaw) {
    EXPECT_NEAR(slide_a_row(glm::dvec2{4, -10}, 0).x, 4, 1e-3);
    EXPECT_NEAR(slide_a_row(glm::dvec2{4, -10}, 0.5).x, 0, 1e-3);
    EXPECT_NEAR(slide_a_row(glm::dvec2{8, -10}, 0.5).x, 3, 1e-3);
    EXPECT_LT(glm::distance(slide_a_row(glm::dvec3{6, 8, -10}, 0.5), {3, 4, 0}), 1e-3);
}

TEST(Crowd, APileSleepsUntilSomethingChanges) {
    Flat pit = pile_of<glm::dvec2>(10, {0.5, 0.3});
    ASSERT_TRUE(pit.run(400));
    EXPECT_GT(pit.crowded, 0U);
    const Flat asleep = pit;
    ASSERT_TRUE(pit.run(10));
    EXPECT_EQ(pit.x, asleep.x);
    EXPECT_EQ(pit.crowded, asleep.crowded);
    EXPECT_EQ(pit.evaluations - asleep.evaluations, 100U);
    EXPECT_TRUE(pit.crowd.touching(9));

    const auto height_after = [&](auto change) {
        pit = asleep;
        change();
        EXPECT_TRUE(pit.run(60));
        return pit.x[9].y - asleep.x[9].y;
    };
    EXPECT_NEAR(height_after([&] { pit.obstacles.clear(); }), -5, 1e-6);
    EXPECT_GT(height_after([&] { pit.gravity.y = 10; }), 4);
    EXPECT_LT(height_after([&] { std::for_each_n(pit.x.begin(), 9, [](glm::dvec2& x) { x.y += 100; }); }),
              -0.1);
    height_after([&] { pit.add({asleep.x[9].x, 5}, {0, -100}, {0.1}); });
    EXPECT_GT(pit.x[10].y, asleep.x[9].y);
}

TEST(Crowd, ABallFallsWhenOneThatWasAwakeGoesFromUnderIt) {
    Flat pit;
    pit.gravity = {0, -10};
    pit.obstacles = {plane(glm::dvec2{0, 0}, {0, 1})};
    pit.add({0, 0.5}, {0, 0}, {0.5});
    pit.add({0, 1.5}, {0, 0}, {0.5});
    ASSERT_TRUE(pit.run(100));
    pit.bodies[0].mass = 2; // which wakes it
    ASSERT_TRUE(pit.run(5));
    pit.x[0].x = 5;
    ASSERT_TRUE(pit.run(15));
    EXPECT_NEAR(pit.x[1].y, 1.5 - (5 * 0.25 * 0.25), 1e-6);
}

TEST(Crowd, AReplayHasTheSameBitsAndASteadyStateAllocatesNothing) {
    auto pit = pile_of<glm::vec2>(60, {0.5, 0.1});
    ASSERT_TRUE(pit.run(20));
    const auto snapshot = pit;
    ASSERT_TRUE(pit.run(100));
    const auto first = pit;
    const std::size_t before = allocations();
    pit = snapshot;
    ASSERT_TRUE(pit.run(100));
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(pit.x, first.x);
    EXPECT_EQ(pit.v, first.v);
}

TEST(Crowd, BallsThatStartInsideThingsAreMovedOutWithoutSpeed) {
    Flat pit{.obstacles = {plane(glm::dvec2{0, 0}, {0, 1})}};
    pit.add({0, -3}, {0, 0}, {0.5});
    pit.add({9, 9}, {0, 0}, {0.5});
    pit.add({9, 9}, {0, 0}, {0.5});
    ASSERT_TRUE(pit.run(120));
    EXPECT_NEAR(pit.x[0].y, 0.5, 1e-9);
    EXPECT_NEAR(glm::distance(pit.x[1], pit.x[2]), 1, 1e-6);
    EXPECT_EQ(pit.v, std::vector(3, glm::dvec2{0, 0}));
}

TEST(Crowd, APointThatStartsOnASheetStaysOnIt) {
    for (const double way : {1.0, -1.0}) {
        Flat pit{.obstacles = {sheet(glm::dvec2{0, 0}, {0, way})}, .gravity = {0, -10}};
        pit.add({0, 0}, {0, 0}, {});
        ASSERT_TRUE(pit.run(200));
        EXPECT_NEAR(pit.x[0].y, 0, 1e-12) << way;
    }
}

TEST(Crowd, NoLoadPressesOneBallThroughAnother) {
    for (const double load : {1e3, 1e6, 1e12}) {
        Flat pit{.obstacles = {plane(glm::dvec2{0, 0}, {0, 1})}, .gravity = {0, -10}};
        pit.add({0, 0.5}, {0, 0}, {0.5, 1});
        pit.add({0, 1.5}, {0, 0}, {0.5, 1});
        pit.add({0, 3}, {0, 0}, {0.5, load});
        ASSERT_TRUE(pit.run(1200));
        EXPECT_GE(pit.x[1].y - pit.x[0].y, 0.75) << load;
        EXPECT_GE(pit.x[2].y - pit.x[1].y, 0.75) << load;
        EXPECT_LT(std::abs(pit.v[2].y), 0.5) << load;
    }
}

TEST(Crowd, WhatCannotBeDoneIsReportedAndMovesNothing) {
    const auto outcome_after = [](auto change) {
        Flat pit = pile_of<glm::dvec2>(3, {0.5});
        change(pit);
        const glm::dvec2 before = pit.x[0];
        const Outcome outcome = pit.run(1);
        EXPECT_EQ(pit.x[0], before);
        return std::pair(outcome.status, outcome.index);
    };
    using Expected = std::pair<Status, std::size_t>;
    EXPECT_EQ(outcome_after([](Flat& pit) { pit.v.pop_back(); }), Expected(Status::bad_options, 0));
    EXPECT_EQ(outcome_after([](Flat& pit) { pit.material.restitution = 2; }),
              Expected(Status::bad_options, 0));
    EXPECT_EQ(outcome_after([](Flat& pit) { pit.bodies[2].mass = 0; }), Expected(Status::bad_options, 2));
    EXPECT_EQ(outcome_after([](Flat& pit) { pit.obstacles[1].velocity.x = NAN; }),
              Expected(Status::bad_options, 1));
    EXPECT_EQ(outcome_after([](Flat& pit) { pit.x[2].x = NAN; }), Expected(Status::non_finite, 2));
    const auto heap = [](Flat& pit) {
        for (int i = 0; i < 2000; ++i)
            pit.add({0.5, 5}, {0, 0}, {0.1});
    };
    EXPECT_EQ(outcome_after(heap), Expected(Status::too_many_contacts, 0));
}

/// One ball, moved by either `advance`.
template <class V>
struct Lone {
    bool in_a_crowd = false;
    V x{};
    V v{};
    std::vector<Obstacle<V>> obstacles;
    V gravity{0, -10};
    float radius = 0.5;
    ContactState contacts{};
    Crowd crowd{};
    int ticks = 0;
    int touching_ticks = 0;
    int impacts = 0;
    std::uint64_t evaluations = 0;

    Outcome tick() {
        const auto pull = [&](double /*t*/, V /*x*/) {
            ++evaluations;
            return gravity;
        };
        const auto note = [&](const Impact<V>& /*impact*/) { ++impacts; };
        const Tick now{ticks++ / 60.0, 1 / 60.0};
        const Outcome outcome =
            in_a_crowd ? advance(verlet, pull, std::span{&x, 1}, std::span{&v, 1},
                                 {.radius = static_cast<double>(radius)}, {}, obstacles, crowd, now, note)
                       : advance(verlet, pull, x, v, static_cast<typename V::value_type>(radius), obstacles,
                                 contacts, now, note);
        touching_ticks += crowd.touching(0) || contacts.touching() ? 1 : 0;
        return outcome;
    }

    bool run(int count) {
        for (; count > 0 && tick(); --count) {
        }
        return count == 0;
    }
};

class EitherAdvance : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(OneBall, EitherAdvance, testing::Bool());

TEST_P(EitherAdvance, AFloatBallSlidesOverSeams) {
    for (const float origin : {0.0F, 100.0F, 10000.0F}) {
        for (int start = 0; start < 100; start += 9) {
            const float from = origin - (0.01F * static_cast<float>(start));
            Lone<glm::vec2> ball{GetParam(), {from, 0.5F}, {1, 0}};
            for (float x = origin - 5; x < origin + 7; x += 0.5F)
                ball.obstacles.push_back(wall(glm::vec2{x, 0}, {x + 0.5F, 0}));
            ASSERT_TRUE(ball.run(120));
            ASSERT_NEAR(ball.v.x, 1, 1e-6) << from;
            ASSERT_NEAR(ball.x.x, from + 2, 1e-6 * (origin + 2)) << from;
            ASSERT_EQ(ball.x.y, 0.5F) << from;
            ASSERT_EQ(ball.touching_ticks, 120) << from;
            ASSERT_EQ(ball.impacts, 0) << from;
        }
    }
}

TEST_P(EitherAdvance, AFloatBallTenKilometresOutCreepsBouncesAndRestsInACorner) {
    const glm::vec2 far{10000, 10000};
    Lone<glm::vec2> ball{GetParam(), far + glm::vec2{-1, 5.5F}, {0.01F, 0}};
    ball.obstacles = {wall(far, far - glm::vec2{50, 0}, {0.5}), wall(far, far + glm::vec2{0, 50})};
    ASSERT_TRUE(ball.run(600));
    EXPECT_NEAR(ball.x.x - far.x, -0.9, 1e-3); // each tick's move is a sixth of a float's spacing
    EXPECT_GE(ball.impacts, 12);
    ASSERT_TRUE(ball.run(3000));
    EXPECT_EQ(ball.x - far, glm::vec2(-0.5F, 0.5F));
    EXPECT_EQ(ball.v, glm::vec2(0, 0));
}

TEST_P(EitherAdvance, APlatformCarriesABallAndALiftKeepsIt) {
    for (const glm::vec2 velocity : {glm::vec2{1, 0}, glm::vec2{0, -1}}) {
        Lone<glm::vec2> ball{GetParam(), {0, 0.5F}, {0, velocity.y}};
        glm::vec2 at{0, 0};
        for (int n = 1; n <= 120; ++n) {
            ball.obstacles = {wall(at - glm::vec2{3, 0}, at + glm::vec2{3, 0}, {0.5, 0.5})};
            ball.obstacles[0].velocity = velocity;
            ASSERT_TRUE(ball.tick());
            at += velocity / 60.0F;
            ASSERT_NEAR(ball.v.x, velocity.x * std::min(n / 12.0, 1.0), 1e-6) << n;
            ASSERT_NEAR(ball.v.y, velocity.y, 1e-6) << n;
        }
        EXPECT_NEAR(ball.x.x, 1.9 * velocity.x, 1e-5);
        EXPECT_EQ(ball.touching_ticks, 120);
        EXPECT_EQ(ball.impacts, 0);
    }
}

TEST_P(EitherAdvance, ABatStrikesWithItsOwnVelocity) {
    Lone<glm::dvec2> ball{.in_a_crowd = GetParam(), .gravity = {0, 0}};
    ASSERT_TRUE(ball.run(100));
    for (int far = 0; far < 30; ++far)
        ball.obstacles.push_back(sphere(glm::dvec2{0, 2 + (0.1 * far)}, 0.1));
    ball.obstacles.push_back(wall(glm::dvec2{-5.5, -1}, {-5.5, 1}, {0.5}));
    ball.obstacles.back().velocity = {600, 0};
    ASSERT_TRUE(ball.tick());
    EXPECT_NEAR(ball.v.x, 900, 1e-9);
    EXPECT_NEAR(ball.x.x, 7.5, 1e-9);
}

TEST_P(EitherAdvance, APointRidesAWallThatChangesSpeed) {
    Lone<glm::vec2> point{GetParam(), {0, 1.5}, {0, 0}, {}};
    point.radius = 0;
    for (int n = 0; n < 600; ++n) {
        const auto height = static_cast<float>(1 - std::cos(n / 60.0));
        point.obstacles = {wall(glm::vec2{-5, height}, {5, height})};
        point.obstacles[0].velocity = {0, std::sin(n / 60.0)};
        ASSERT_TRUE(point.tick());
    }
    EXPECT_NEAR(point.x.y, 1 - std::cos(10.0), 1e-3);
}

TEST_P(EitherAdvance, ABallRidesALiftThatGathersSpeedWithoutImpacts) {
    for (const float radius : {0.0F, 0.5F}) {
        for (const float slope : {0.0F, 0.75F}) { // a flat deck, and a V
            const float seat = radius * std::hypot(1.0F, slope);
            Lone<glm::vec2> ball{GetParam(), {0, seat + 0.01F}, {0, 0}, {}};
            ball.radius = radius;
            const auto tick = [&](double t) {
                const auto height = static_cast<float>(1 - std::cos(3 * t));
                ball.obstacles = {
                    wall(glm::vec2{-4, height + (4 * slope)}, {4, height - (4 * slope)}, {0.5}),
                    wall(glm::vec2{-4, height - (4 * slope)}, {4, height + (4 * slope)}, {0.5})};
                ball.obstacles[0].velocity = ball.obstacles[1].velocity = {0, 3 * std::sin(3 * t)};
                return ball.tick();
            };
            for (int n = 0; n < 100; ++n)
                ASSERT_TRUE(tick(0));
            ball.impacts = ball.touching_ticks = 0;
            for (int n = 0; n < 300; ++n)
                ASSERT_TRUE(tick(n / 60.0));
            EXPECT_EQ(ball.impacts, 0) << radius << ", " << slope;
            EXPECT_EQ(ball.touching_ticks, 300) << radius << ", " << slope;
            EXPECT_NEAR(ball.x.y, seat + 1 - std::cos(15.0), 9.0 / 3600) << radius << ", " << slope;
        }
    }
}

TEST_P(EitherAdvance, ALiftThatStartsWithAJerkStrikes) {
    Lone<glm::dvec2> ball{GetParam(), {0, 0.5}, {0, 0}, {plane(glm::dvec2{0, 0}, {0, 1}, {1})}};
    ASSERT_TRUE(ball.run(5));
    ball.obstacles[0].velocity = {0, 1};
    ASSERT_TRUE(ball.tick());
    EXPECT_EQ(ball.impacts, 1);
    EXPECT_NEAR(ball.v.y, 2 - (10.0 / 60), 1e-12);
}

TEST_P(EitherAdvance, ABallSlidesDownFloatTilesWithoutImpactsAndStrikesAStop) {
    for (const float origin : {0.0F, 1e4F}) {
        const auto joint = [&](int i) { return origin + (static_cast<float>(i) * glm::vec2{0.7F, -0.21F}); };
        Lone<glm::vec2> ball{GetParam(), joint(1) + glm::vec2{0, 0.53F}, {5, -1.5F}};
        for (int i = 0; i < 40; ++i)
            ball.obstacles.push_back(wall(joint(i), joint(i + 1)));
        ball.obstacles.push_back(plane(joint(39), {-0.7F, 0.21F}));
        ASSERT_TRUE(ball.run(20));
        ball.impacts = 0;
        ASSERT_TRUE(ball.run(130));
        EXPECT_EQ(ball.impacts, 0) << origin;
        ASSERT_TRUE(ball.run(60));
        EXPECT_GE(ball.impacts, 1) << origin;
    }
}

TEST_P(EitherAdvance, AFastBallCirclesARingOfManyWalls) {
    Lone<glm::vec2> ball{GetParam(), {1.4F, 0}, {0, 300}, {}, {0, 0}};
    const auto joint = [](int i) {
        const double angle = (i % 512) * std::numbers::pi / 256;
        return glm::vec2{2 * std::cos(angle), 2 * std::sin(angle)};
    };
    for (int i = 0; i < 512; ++i)
        ball.obstacles.push_back(wall(joint(i), joint(i + 1), {1}));
    for (int n = 0; n < 10; ++n) {
        ASSERT_TRUE(ball.tick()) << n;
        ASSERT_LE(glm::length(ball.x), 1.5F) << n;
    }
    EXPECT_NEAR(glm::length(ball.v), 300, 1e-3);
    // It has gone 50, in chords of 2 sqrt(1.5^2 - 1.4^2), which the ring's facets vary by a few percent.
    EXPECT_NEAR(ball.impacts, 46.4, 3);
}

TEST_P(EitherAdvance, AFastObstacleFarAwayChangesNothing) {
    Lone<glm::dvec2> ball{GetParam(), {2, 0.5}, {5, 0}, {sphere(glm::dvec2{0, 500}, 0.1)}};
    ball.obstacles[0].velocity = {1000, 0};
    for (int tile = 0; tile < 200; ++tile)
        ball.obstacles.push_back(wall(glm::dvec2{0.02 * tile, 0}, {0.02 * (tile + 1), 0}));
    ASSERT_TRUE(ball.run(12));
    EXPECT_NEAR(ball.x.x, 3, 1e-9);
}

TEST_P(EitherAdvance, AnElasticBallInASlotKeepsItsEnergyWithinTheStatedWork) {
    for (const double play : {0.0, 1e-12, 1e-7, 1e-4}) {
        Lone<glm::dvec2> ball{GetParam(), {0.5, 100}, {3, 0}};
        ball.obstacles = {plane(glm::dvec2{0, 0}, {1, 0}, {1}), plane(glm::dvec2{1 + play, 0}, {-1, 0}, {1})};
        for (int n = 0; n < 6; ++n) {
            ball.evaluations = 0;
            ASSERT_TRUE(ball.tick()) << play;
            EXPECT_LE(ball.evaluations, 100000U) << play;
        }
        EXPECT_NEAR(ball.x.x, 0.5, play + 1e-12) << play;
        EXPECT_NEAR(ball.x.y, 99.95, 1e-9) << play;
        EXPECT_NEAR(std::abs(ball.v.x), 3, 1e-9) << play;
    }
}

TEST_P(EitherAdvance, ABallAtRestCostsLessThanOneInFlightAndWakes) {
    Lone<glm::vec2> ball{GetParam(), {0, 9}, {0, 0}, {plane(glm::vec2{0, 0}, {0, 1})}};
    ASSERT_TRUE(ball.tick());
    const std::uint64_t in_flight = ball.evaluations;
    ASSERT_TRUE(ball.run(200));
    ball.evaluations = 0;
    ASSERT_TRUE(ball.tick());
    EXPECT_LT(ball.evaluations, in_flight);
    ball.obstacles[0] = plane(glm::vec2{0, -100}, {0, 1});
    ASSERT_TRUE(ball.run(60));
    EXPECT_NEAR(ball.x.y, -4.5, 1e-6);
}

} // namespace
} // namespace stepwell::test
