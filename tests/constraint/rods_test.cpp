// The library's rods, by RATTLE and by XPBD.
#include "library/allocations.hpp"

#include <stepwell/rods.hpp>

#include <glm/glm.hpp>
#include <gtest/gtest.h>

namespace stepwell::test {
namespace {

using Points = std::vector<glm::dvec2>;
constexpr auto gravity = [](double, glm::dvec2) { return glm::dvec2{0, -9.81}; };
constexpr double period = 2.3678419476; // 4 K(1/2) / sqrt(g), from the horizontal

struct Rope {
    explicit Rope(std::size_t count, double length = 1) : masses(count + 1, 1.0), v(count + 1, {0, 0}) {
        masses[0] = 0;
        for (std::size_t i = 0; i <= count; ++i)
            x.emplace_back(length * static_cast<double>(i), 0);
        for (std::size_t i = 0; i < count; ++i)
            list.push_back({i, i + 1, length});
    }
    [[nodiscard]] double stretch() const {
        double worst = 0;
        for (const Rod& rod : list)
            worst = std::max(worst, std::abs((glm::distance(x[rod.a], x[rod.b]) / rod.length) - 1));
        return worst;
    }
    [[nodiscard]] double energy() const {
        double sum = 0;
        for (std::size_t i = 0; i < x.size(); ++i)
            sum += masses[i] * ((glm::dot(v[i], v[i]) / 2) + (9.81 * x[i].y));
        return sum;
    }
    template <class M, class F>
    void run(M method, const F& force, double duration, int steps) {
        Rods rods(list, masses);
        for (int n = 0; n < steps; ++n)
            ASSERT_TRUE(advance(method, force, x, v, rods, {n * duration / steps, duration / steps})) << n;
    }

    std::vector<Rod> list;
    std::vector<double> masses;
    Points x, v;
};

template <class M>
double order_on_a_pendulum(M method, int steps) {
    const auto error = [&](int count) {
        Rope rope(1);
        rope.run(method, gravity, period / 4, count);
        return glm::distance(rope.x[1], {0, -1}) + glm::distance(rope.v[1], {-std::sqrt(2 * 9.81), 0});
    };
    return std::log2(error(steps) / error(2 * steps));
}

TEST(Rods, SymplecticMethodsKeepTheirOrder) {
    EXPECT_NEAR(order_on_a_pendulum(semi_implicit_euler, 200), 1, 0.1);
    EXPECT_NEAR(order_on_a_pendulum(verlet, 50), 2, 0.1);
    EXPECT_NEAR(order_on_a_pendulum(leapfrog, 50), 2, 0.1);
    EXPECT_NEAR(order_on_a_pendulum(yoshida4, 30), 4, 0.1);
    EXPECT_NEAR(order_on_a_pendulum(pefrl, 20), 4, 0.1);
    EXPECT_NEAR(order_on_a_pendulum(Xpbd{}, 400), 1, 0.1);
}

TEST(Rods, DragKeepsVerletAtSecondOrder) {
    // With no gravity the speed round the circle is exp(-t), and the angle 1 - exp(-t).
    const auto drag = [](double, glm::dvec2, glm::dvec2 v) { return -v; };
    const auto error = [&](auto method, int steps) {
        Rope rope(1);
        rope.v[1] = {0, 1};
        rope.run(method, drag, 1, steps);
        return std::abs(std::atan2(rope.x[1].y, rope.x[1].x) - (1 - std::exp(-1.0))) +
               std::abs(glm::length(rope.v[1]) - std::exp(-1.0));
    };
    EXPECT_NEAR(std::log2(error(verlet, 50) / error(verlet, 100)), 2, 0.1);
    EXPECT_NEAR(std::log2(error(leapfrog, 50) / error(leapfrog, 100)), 2, 0.1);
}

TEST(Rods, ARopeKeepsItsLengthAndEnergyAndAllocatesNothing) {
    Rope rope(20, 0.1);
    Rods rods(rope.list, rope.masses);
    std::size_t before = 0;
    for (int n = 0; n < 3000; ++n) {
        ASSERT_TRUE(advance(verlet, gravity, rope.x, rope.v, rods, {n * 5e-4, 5e-4}));
        before = n == 0 ? allocations() : before;
        ASSERT_LT(rope.stretch(), 1e-13);
        ASSERT_LT(std::abs(rope.energy()), 1e-3 * 9.81 * 21); // of what it has when it hangs straight
    }
    EXPECT_EQ(allocations(), before);
}

TEST(Rods, ASquareWithBothDiagonalsSpinsAsOneBody) {
    Rope square(3);
    square.masses = {1, 1, 1, 1};
    square.x = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    square.v = {{0, 1}, {-1, 0}, {0, -1}, {1, 0}};
    const double side = std::sqrt(2.0);
    square.list = {{0, 1, side}, {1, 2, side}, {2, 3, side}, {3, 0, side}, {0, 2, 2}, {1, 3, 2}};
    square.run(kahan_li8, [](double, glm::dvec2) { return glm::dvec2{0, 0}; }, 2, 40);
    EXPECT_LT(glm::distance(square.x[0], {std::cos(2.0), std::sin(2.0)}), 1e-12);
    EXPECT_LT(square.stretch(), 1e-14);
}

TEST(Rods, RepeatedRodsAgreeOnlyAsWellAsFloatsCan) {
    std::vector<glm::vec2> x{{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    std::vector<glm::vec2> v(4, {0, 0});
    std::vector<Rod> list;
    for (std::size_t a = 0; a < 4; ++a)
        for (std::size_t b = 0; b < a; ++b)
            list.push_back({a, b, glm::distance(x[a], x[b])});
    Rods rods(list, std::vector{0.0, 1.0, 1.0, 1.0});
    for (int n = 0; n < 300; ++n)
        ASSERT_TRUE(advance(verlet, [](double, glm::vec2) { return glm::vec2{0, -10}; }, x, v, rods,
                            {n / 60.0, 1 / 60.0}))
            << n;
    for (const Rod& rod : list)
        EXPECT_NEAR(glm::distance(x[rod.a], x[rod.b]), rod.length, 1e-6);
}

TEST(Rods, XpbdIsTheLoopThatGamesRun) {
    Rope rope(5);
    Rope plain = rope;
    const double h = 1.0 / 60;
    rope.run(Xpbd{.iterations = 3}, gravity, 1, 60);
    for (int n = 0; n < 60; ++n) {
        const Points before = plain.x;
        for (std::size_t i = 1; i <= 5; ++i)
            plain.x[i] += h * (plain.v[i] + (h * gravity(0, {})));
        for (int pass = 0; pass < 3; ++pass) {
            for (const Rod& rod : plain.list) {
                const glm::dvec2 apart = plain.x[rod.a] - plain.x[rod.b];
                const glm::dvec2 excess = apart - glm::normalize(apart);
                plain.x[rod.a] -= rod.a == 0 ? 0.0 * excess : excess / 2.0;
                plain.x[rod.b] += rod.a == 0 ? excess : excess / 2.0;
            }
        }
        for (std::size_t i = 1; i <= 5; ++i)
            plain.v[i] = (plain.x[i] - before[i]) / h;
    }
    EXPECT_LT(glm::distance(rope.x[5], plain.x[5]), 1e-10);
}

TEST(Rods, WorkOnAnArrayOfStructsInFloat) {
    struct Bead {
        glm::vec3 x, v;
    };
    std::array beads{Bead{{0, 0, 0}, {0, 0, 0}}, Bead{{0, 0, 1}, {0, 0, 0}}};
    Rods rods(std::array{Rod{0, 1, 1}}, std::array{0.0, 2.0});
    const auto down = [](double, glm::vec3, glm::vec3, std::size_t) { return glm::vec3{0, -9.81F, 0}; };
    for (int n = 0; n < 400; ++n) {
        ASSERT_TRUE(advance(verlet, down, beads | std::views::transform(&Bead::x),
                            beads | std::views::transform(&Bead::v), rods,
                            {n * period / 1600, period / 1600}));
    }
    EXPECT_LT(glm::distance(beads[1].x, {0, -1, 0}), 1e-4);
}

TEST(Rods, AForceOfAllParticlesKeepsTheOrder) {
    // Two dumbbells side by side, whose ends springs join. Their gap swings as cos(sqrt(2) t) about 1.
    const auto springs = [](double, const Points& x) {
        const auto pull = [&](std::size_t i) { return x[i + 2] - x[i] - glm::dvec2{1, 0}; };
        return std::array{pull(0), pull(1), -pull(0), -pull(1)};
    };
    const auto error = [&](int steps) {
        Points x{{0, 0}, {0, 1}, {1.5, 0}, {1.5, 1}};
        Points v(4, {0, 0});
        Rods rods(std::vector<Rod>{{0, 1, 1}, {2, 3, 1}}, std::vector(4, 1.0));
        for (int n = 0; n < steps; ++n)
            EXPECT_TRUE(advance(yoshida4, springs, x, v, rods, {1.0 * n / steps, 1.0 / steps}));
        return std::abs(x[2].x - x[0].x - 1 - (0.5 * std::cos(std::sqrt(2.0))));
    };
    EXPECT_NEAR(std::log2(error(20) / error(40)), 4, 0.1);
}

TEST(Rods, AForceOfAllParticlesThatFailsMovesNothing) {
    Rope rope(2);
    Rods rods(rope.list, rope.masses);
    const Points before = rope.x;
    const auto ends = [](double t, const Points&, const Points&) { return Points(t == 0 ? 3 : 2, {0, -1}); };
    EXPECT_EQ(advance(verlet, ends, rope.x, rope.v, rods, {0, 0.1}).status, Status::non_finite);
    EXPECT_EQ(rope.x, before);
}

TEST(Rods, AFailureNamesTheRodAndMovesNothing) {
    Rope rope(2);
    rope.masses[2] = 0;
    rope.x = {{0, 0}, {0.8, -0.6}, {1.6, 0}};
    rope.v[2] = {1, 0}; // the ends are drawn further apart than the rope is long
    Rods rods(rope.list, rope.masses);
    const Points before = rope.x;
    EXPECT_EQ(advance(verlet, gravity, rope.x, rope.v, rods, {0, 0.5}).status, Status::constraint_failed);
    EXPECT_EQ(rope.x, before);

    rope.list[1].b = 7;
    Rods unusable(rope.list, rope.masses);
    const Outcome outcome = advance(Xpbd{}, gravity, rope.x, rope.v, unusable, {0, 0.5});
    EXPECT_EQ(outcome.status, Status::bad_options);
    EXPECT_EQ(outcome.index, 1U);
}

} // namespace
} // namespace stepwell::test
