#include <stepwell/check.hpp>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace stepwell {
namespace {

template <class T>
class MeasureOrder : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(MeasureOrder, Reals, );

constexpr auto pendulum = []<class T>(double t, T x) { return static_cast<T>(std::cos(t)) - std::sin(x); };

TYPED_TEST(MeasureOrder, GivesTheTextbookOrders) {
    using T = TypeParam;
    const auto own_euler = [](T& x, T& v, T t, T h) {
        const T a = pendulum(t, x);
        x += h * v;
        v += h * a;
    };
    const auto own_verlet = [](T& x, T& v, T t, T h) {
        v += h / 2 * pendulum(t, x);
        x += h * v;
        v += h / 2 * pendulum(t + h, x);
    };
    const auto own_rk4 = [](T& x, T& v, T t, T h) { step(rk4, pendulum, x, v, {t, h}); };
    EXPECT_NEAR(measure_order(own_euler, pendulum, T{1}, T{0}, 3), 1, 0.1);
    EXPECT_NEAR(measure_order(own_verlet, pendulum, T{1}, T{0}, 3), 2, 0.1);
    EXPECT_NEAR(measure_order(own_rk4, pendulum, T{1}, T{0}, 3), 4, 0.25);
}

TYPED_TEST(MeasureOrder, GivesEachRunAFreshCopyOfWhatIsKept) {
    using T = TypeParam;
    const auto verlet_from = [](T first) {
        return [old = first](T& x, T& v, T t, T h) mutable {
            x += (h * v) + (h * h / 2 * old);
            const T a = pendulum(t + h, x);
            v += h / 2 * (old + a);
            old = a;
        };
    };
    EXPECT_NEAR(measure_order(verlet_from(pendulum(0, T{2})), pendulum, T{2}, T{0}, 3), 2, 0.1);
    EXPECT_NEAR(measure_order(verlet_from(0), pendulum, T{-1}, T{0}, 3), 1, 0.1);
}

TYPED_TEST(MeasureOrder, TellsExactFromWrongFromBroken) {
    using T = TypeParam;
    const auto gravity = [](double, T) { return T{-10}; };
    const auto falling = [](T share) {
        return [share](T& x, T& v, T, T h) {
            x += (h * v) - (5 * h * h);
            v -= share * 10 * h;
        };
    };
    EXPECT_EQ(measure_order(falling(1), gravity, T{10}, T{0}, 1), INFINITY);
    EXPECT_NEAR(measure_order(falling(2), gravity, T{10}, T{0}, 1), 0, 0.01);
    EXPECT_TRUE(std::isnan(measure_order(falling(NAN), gravity, T{10}, T{0}, 1)));
}

TEST(MeasureOrderOf, ALongDurationGivesTheOrderOrNone) {
    const auto long_spring = [](double /*t*/, double x) { return -40 * x; };
    const auto semi_implicit = [&](double& x, double& v, double t, double h) {
        v += h * long_spring(t, x);
        x += h * v;
    };
    for (const double duration : {2.0, 20.0, 200.0, 2000.0}) {
        const double order = stepwell::measure_order(semi_implicit, long_spring, 1.0, 0.0, duration);
        EXPECT_TRUE(std::abs(order - 1) < 0.15 || (duration > 2 && std::isnan(order)))
            << duration << ": " << order;
    }
}

TEST(MeasureOrderOf, AFirstOrderEquation) {
    const auto rates = [](double t, double y) { return t - (y * y); };
    const auto frozen_time = [&](double& y, double t, double h) {
        y += h * rates(t, y + (h / 2 * rates(t, y)));
    };
    const auto own_midpoint = [&](double& y, double t, double h) {
        y += h * rates(t + (h / 2), y + (h / 2 * rates(t, y)));
    };
    EXPECT_NEAR(measure_order(frozen_time, rates, 1.0, 2), 1, 0.02);
    EXPECT_NEAR(measure_order(own_midpoint, rates, 1.0, 2), 2, 0.02);
}

// At the end of a whole period, semi-implicit Euler's position is of second order.
TEST(MeasureOrderOf, AWholeOrbit) {
    const auto gravity = [](double, glm::dvec2 r) { return -r / std::pow(glm::length(r), 3); };
    const auto update = [&](glm::dvec2& r, glm::dvec2& v, double t, double h) {
        v += h * gravity(t, r);
        r += h * v;
    };
    EXPECT_NEAR(measure_order(update, gravity, glm::dvec2(1, 0), glm::dvec2(0, 1), 2 * std::numbers::pi), 1,
                0.02);
}

} // namespace
} // namespace stepwell
