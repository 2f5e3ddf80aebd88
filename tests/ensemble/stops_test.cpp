#include <stepwell/ensemble.hpp>

#include <glm/vec2.hpp>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <tuple>
#include <vector>

// Packs are taken by value, as users take them.
// NOLINTBEGIN(performance-unnecessary-value-param)
namespace {

using stepwell::Members;
using stepwell::Status;
using stepwell::stop;

/// Throws upward from the ground at 1, 2, ... m/s in a scrambled order, each towards a floor of its own.
struct Throws {
    std::vector<glm::dvec2> x;
    std::vector<glm::dvec2> v;
    std::vector<double> floors;

    Throws() {
        for (std::size_t i = 0; i < (2 * stepwell::Pack<double>::size) + 5; ++i) {
            x.emplace_back(0, 0);
            v.emplace_back(1, 1 + (i * 7 % 17));
            floors.push_back(-0.5 * static_cast<double>(i % 3));
        }
    }
    auto members() { return Members{x, v}.with(floors); }
    [[nodiscard]] double landing(std::size_t i) const {
        return (v[i].y + std::sqrt((v[i].y * v[i].y) - (20 * floors[i]))) / 10;
    }
};

constexpr auto gravity = [](auto /*t*/, auto /*x*/, auto /*floor*/) { return glm::dvec2(0, -10); };
constexpr auto lands = stepwell::falls(
    [](double /*t*/, glm::dvec2 x, glm::dvec2 /*v*/, double floor) { return x.y - floor; }, stop);

template <class Method, class Force>
void expect_landings(Method method, const Force& force) {
    const stepwell::Options options{.to = 2.95, .step = 0.07};
    const Throws start;
    Throws together;
    Throws alone;
    const auto outcome = stepwell::integrate_all(method, force, together.members(), options, lands);
    ASSERT_TRUE(outcome) << outcome.message();
    auto next = outcome.stops.begin();
    for (std::size_t i = 0; i < start.x.size(); ++i) {
        ASSERT_TRUE(stepwell::integrate_all(method, force, alone.members().slice(i, i + 1), options, lands));
        const double t = std::min(start.landing(i), options.to);
        EXPECT_NEAR(together.x[i].x, t, 1e-12);
        EXPECT_NEAR(together.v[i].y, start.v[i].y - (10 * t), 1e-11);
        if (t < options.to) {
            ASSERT_NE(next, outcome.stops.end());
            EXPECT_EQ(std::tuple(next->member, next->outcome.status), std::tuple(i, Status::stopped));
            EXPECT_NEAR(next++->outcome.t, t, 1e-12);
        }
    }
    EXPECT_EQ(next, outcome.stops.end());
    EXPECT_EQ(together.x, alone.x);
}

TEST(EnsembleStops, MembersLandAtFixedSteps) {
    expect_landings(stepwell::verlet, gravity);
}

TEST(EnsembleStops, MembersLandUnderErrorControl) {
    expect_landings(stepwell::dop853, gravity);
    expect_landings(stepwell::rkn6, gravity);
}

TEST(EnsembleStops, AStiffMemberAtRestCrossesNothing) {
    std::vector<double> y(10, 1e-25);
    std::vector<double> rates(y.size());
    for (std::size_t i = 0; i < rates.size(); ++i)
        rates[i] = 40 + (10 * static_cast<double>(i));
    const auto outcome = stepwell::integrate_all(
        stepwell::dop853, [](auto /*t*/, auto at, auto rate) { return -rate * at; }, Members{y}.with(rates),
        {.to = 1, .atol = 1e-9, .largest_step = 1},
        stepwell::rises([](double /*t*/, double at, double /*rate*/) { return std::abs(at) - 1e-6; }, stop));
    EXPECT_TRUE(outcome) << outcome.message();
    EXPECT_TRUE(outcome.stops.empty());
}

TEST(EnsembleStops, MembersLandOneAfterAnother) {
    expect_landings(stepwell::verlet, stepwell::in_place([](double /*t*/, const glm::dvec2& /*x*/,
                                                            glm::dvec2& a, double /*floor*/) { a.y = -10; }));
}

constexpr auto drift = [](auto /*t*/, auto /*y*/) { return 1.0; };
constexpr std::array<stepwell::Options, 2> both_paces{
    {{.to = 10, .first_step = 10, .largest_step = 10}, {.to = 10, .step = 10, .fixed = true}}};

TEST(EnsembleStops, FindsCrossingsHiddenInOneStepAndHeedsGuards) {
    const auto dip =
        stepwell::falls([](double /*t*/, double y) { return ((y - 30) * (y - 30)) - 1e-4; }, stop);
    const auto wave = stepwell::rises([](double /*t*/, double y) { return std::sin(5 * y); }, stop)
                          .when([](double /*t*/, double y) { return y > 3 && y < 4; });
    for (const stepwell::Options& options : both_paces) {
        std::vector<double> y{27, 0.1, 40};
        const auto outcome = stepwell::integrate_all(stepwell::dopri5, drift, Members{y}, options, dip, wave);
        ASSERT_EQ(outcome.stops.size(), 2);
        EXPECT_EQ(outcome.stops[0].outcome.index, 0);
        EXPECT_EQ(outcome.stops[1].outcome.index, 1);
        EXPECT_EQ(outcome.steps, 1);
        EXPECT_NEAR(y[0], 29.99, 1e-11);
        EXPECT_NEAR(y[1], 1.2 * std::numbers::pi, 1e-12);
        EXPECT_NEAR(y[2], 50, 1e-12);
    }
}

TEST(EnsembleStops, AGuardThatIsNotANumberFailsOnlyItsMember) {
    const auto noon =
        stepwell::rises([](double t, double /*y*/) { return t - 1; }, stop).when([](double /*t*/, double y) {
            return std::sqrt(y);
        });
    for (const stepwell::Options& options : both_paces) {
        std::vector<double> y{5, -5};
        const auto outcome = stepwell::integrate_all(stepwell::dopri5, drift, Members{y}, options, noon);
        EXPECT_EQ(outcome.stops.size(), 1);
        ASSERT_EQ(outcome.failures.size(), 1);
        EXPECT_EQ(outcome.failures[0].member, 1);
        EXPECT_EQ(outcome.failures[0].outcome.status, Status::bad_trigger);
    }
}

TEST(EnsembleStops, ATriggerThatIsNotANumberFailsOnlyItsMember) {
    const auto root = stepwell::falls([](double /*t*/, double y) { return 1 + std::sqrt(20 - y); }, stop);
    for (const stepwell::Options& options : both_paces) {
        std::vector<double> y{21, 15, 0, std::nan("")};
        const auto outcome = stepwell::integrate_all(stepwell::dopri5, drift, Members{y}, options, root);
        ASSERT_EQ(outcome.failures.size(), 3);
        EXPECT_EQ(outcome.failures[0].outcome.status, Status::bad_trigger);
        EXPECT_EQ(outcome.failures[1].outcome.status, Status::bad_trigger);
        EXPECT_EQ(outcome.failures[2].outcome.status, Status::non_finite);
        EXPECT_EQ(y[0], 21);
        EXPECT_NEAR(y[1], 20, 1e-6);
        EXPECT_NEAR(y[2], 10, 1e-12);
    }
}

template <class T>
struct Tank {
    T outlet, level;
    static auto fields(auto& tank) { return std::tie(tank.level); }
};

TEST(EnsembleStops, ATankRunsDryWhereItsModelEnds) {
    std::vector<Tank<double>> tanks{{1, 4}, {2, 9}};
    const auto rates = []<class T>(auto /*t*/, const Tank<T>& tank) {
        return Tank<T>{0, -tank.outlet * stepwell::sqrt(tank.level)};
    };
    const auto dry = [](double /*t*/, const Tank<double>& tank) { return tank.outlet * tank.level; };
    const auto outcome = stepwell::integrate_all(stepwell::dopri5, rates, Members{tanks}, {.to = 9},
                                                 stepwell::falls(dry, stop));
    ASSERT_EQ(outcome.stops.size(), 2) << outcome.message();
    EXPECT_NEAR(outcome.stops[0].outcome.t, 4, 1e-6); // 2 sqrt(level) / outlet
    EXPECT_NEAR(outcome.stops[1].outcome.t, 3, 1e-6);
    EXPECT_EQ(tanks[1].outlet, 2);
}

TEST(EnsembleStops, RunsBackwardInFloat) {
    std::vector<float> y{1, 2};
    const auto outcome = stepwell::integrate_all(
        stepwell::tsit5, [](auto /*t*/, auto at) { return -at; }, Members{y}, {.to = -5},
        stepwell::crosses([](double /*t*/, float at) { return at - 8; }, stop));
    ASSERT_EQ(outcome.stops.size(), 2);
    EXPECT_NEAR(outcome.stops[0].outcome.t, -std::log(8.0), 1e-4);
    EXPECT_NEAR(outcome.stops[1].outcome.t, -std::log(4.0), 1e-4);
}

TEST(EnsembleTolerances, EachVariableHasItsOwn) {
    using TwoNumbers = std::array<double, 2>;
    constexpr auto decays = []<class Y>(auto /*t*/, const Y& y) { return Y{-y[0], -5 * y[1]}; };
    const stepwell::Options options{.to = 4, .rtol = 1e-10};
    std::vector<std::uint64_t> steps;
    for (const TwoNumbers& atol : {TwoNumbers{1e-12, 1e-3}, TwoNumbers{1e-3, 1e-12}}) {
        std::vector<TwoNumbers> y{{1, 1}};
        TwoNumbers alone = y[0];
        const auto tolerance = stepwell::absolute_tolerance(atol);
        steps.push_back(stepwell::integrate_all(stepwell::bs3, decays, Members{y}, options, tolerance).steps);
        EXPECT_EQ(steps.back(), stepwell::integrate(stepwell::bs3, decays, alone, options, tolerance).steps);
        const bool first = atol[0] < atol[1];
        EXPECT_NEAR(y[0][first ? 0 : 1], std::exp(first ? -4 : -20), 1e-9);
    }
    EXPECT_NE(steps[0], steps[1]);

    std::vector<TwoNumbers> y{{1, 1}};
    const auto refused = stepwell::integrate_all(stepwell::bs3, decays, Members{y}, options,
                                                 stepwell::absolute_tolerance(TwoNumbers{0, -1}));
    EXPECT_EQ(refused.status, Status::bad_options);
    EXPECT_EQ(y[0][0], 1);
}

} // namespace
// NOLINTEND(performance-unnecessary-value-param)
