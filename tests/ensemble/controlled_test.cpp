#include <stepwell/ensemble.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

// Packs are taken by value, as users take them.
// NOLINTBEGIN(performance-unnecessary-value-param)
namespace {

using stepwell::Members;
using stepwell::Status;
using Pair = std::array<double, 2>;

constexpr auto kepler = []<class R>(auto /*t*/, const R& r) {
    const auto pull = -stepwell::pow(stepwell::rsqrt(stepwell::dot(r, r)), 3);
    return R{pull * r[0], pull * r[1]};
};

/// Orbits of period 2 pi, with easy and hard ones side by side so that lanes finish at different times.
struct Orbits {
    std::vector<Pair> r;
    std::vector<Pair> v;

    Orbits() {
        for (std::size_t i = 0; i < (2 * stepwell::Pack<double>::size) + 5; ++i) {
            const double e = static_cast<double>(i * 7 % 17) / 20;
            r.push_back({1 - e, 0});
            v.push_back({0, std::sqrt((1 + e) / (1 - e))});
        }
    }
};

constexpr stepwell::Options one_period{.to = 2 * std::numbers::pi, .rtol = 1e-11, .atol = 1e-11};

template <class Method>
void expect_orbits_close_whatever_their_neighbours(Method method) {
    const Orbits start;
    Orbits together;
    Orbits alone;
    const auto outcome = stepwell::integrate_all(method, kepler, Members{together.r, together.v}, one_period);
    ASSERT_TRUE(outcome) << outcome.message();
    std::uint64_t steps = 0;
    for (std::size_t i = 0; i < start.r.size(); ++i) {
        steps +=
            stepwell::integrate_all(method, kepler, Members{alone.r, alone.v}.slice(i, i + 1), one_period)
                .steps;
        ASSERT_NEAR(together.r[i][0], start.r[i][0], 1e-7);
        ASSERT_NEAR(together.r[i][1], 0, 1e-7);
    }
    EXPECT_EQ(together.r, alone.r);
    EXPECT_EQ(together.v, alone.v);
    EXPECT_EQ(outcome.steps, steps);
}

TEST(ControlledEnsemble, Dop853) {
    expect_orbits_close_whatever_their_neighbours(stepwell::dop853);
}

TEST(ControlledEnsemble, Rkn6) {
    expect_orbits_close_whatever_their_neighbours(stepwell::rkn6);
}

TEST(ControlledEnsemble, Rkn12RunsBackwardInFloatWithEachLanesOwnTime) {
    const std::vector<float> frequency{1, 2, 3, 5, 8};
    std::vector<float> x(frequency.size());
    std::vector<float> v = frequency;
    const auto force = [](auto t, auto /*x*/, auto w) { return -w * w * stepwell::sin(w * t); };
    ASSERT_TRUE(stepwell::integrate_all(stepwell::rkn12, force, Members{x, v}.with(frequency),
                                        {.to = -2, .atol = 1e-6}));
    for (std::size_t i = 0; i < x.size(); ++i)
        EXPECT_NEAR(x[i], std::sin(-2 * frequency[i]), 1e-4);
}

/// y0' = 0, and y1' is picked by `kind`: decay, a blow-up, a rate that turns NaN, or stiff relaxation.
Pair assorted(double t, const Pair& y, double kind) {
    switch (static_cast<int>(kind)) {
    case 0: return {0, -y[1]};
    case 1: return {0, y[1] * y[1]};
    case 2: return {0, t > 0.5 ? std::nan("") : 1};
    default: return {0, -1e9 * (y[1] - std::cos(t))};
    }
}

TEST(ControlledEnsemble, EachMemberEndsAsItWouldAlone) {
    const std::vector<double> kinds{3, 0, 2, 0, 1, 0};
    std::vector<Pair> y(kinds.size(), Pair{1, 1});
    y[3][0] = std::nan("");
    const stepwell::Options options{.to = 2, .rtol = 1e-6};
    const auto all = stepwell::integrate_all(stepwell::dopri5, assorted, Members{y}.with(kinds), options);

    ASSERT_EQ(all.failures.size(), 4);
    const auto expect_failure = [&](std::size_t i, std::size_t member, Status status, double t,
                                    std::size_t index) {
        EXPECT_EQ(all.failures[i].member, member);
        EXPECT_EQ(all.failures[i].outcome.status, status) << all.failures[i].outcome.message();
        EXPECT_NEAR(all.failures[i].outcome.t, t, 1e-4);
        EXPECT_EQ(all.failures[i].outcome.index, index);
    };
    expect_failure(0, 0, Status::stiff, 0, 1);
    expect_failure(1, 2, Status::non_finite, 0.5, 1);
    expect_failure(2, 3, Status::non_finite, 0, 0);
    expect_failure(3, 4, Status::step_too_small, 1, 1);
    EXPECT_EQ(all.status, Status::stiff);
    EXPECT_NEAR(y[2][1], 1.5, 1e-9);
    EXPECT_NEAR(y[1][1], std::exp(-2), 1e-6);
    EXPECT_EQ(y[5], y[1]);
}

TEST(ControlledEnsemble, TakesTheStepsOfIntegrate) {
    const std::vector<double> kinds{0};
    for (const stepwell::Options& options :
         std::array<stepwell::Options, 6>{{{.to = 20},
                                           {.to = 20, .first_step = 10},
                                           {.to = 2, .largest_step = 0.01},
                                           {.to = 20, .max_steps = 5},
                                           {.to = 1, .step = 0.3, .fixed = true},
                                           {.to = 0}}}) {
        std::vector<Pair> y{{1, 1}};
        Pair alone = y[0];
        const auto all = stepwell::integrate_all(stepwell::dopri5, assorted, Members{y}.with(kinds), options);
        const auto one = stepwell::integrate(
            stepwell::dopri5, [](double t, const Pair& at) { return assorted(t, at, 0); }, alone, options);
        EXPECT_EQ(all.status, one.status);
        EXPECT_EQ(all.steps, one.steps);
        EXPECT_EQ(all.rejected, one.rejected);
        EXPECT_NEAR(y[0][1], alone[1], 1e-7);
    }
}

TEST(ControlledEnsemble, StaysWithinTheSpanAndRefusesAnImpossibleTolerance) {
    double earliest = 1;
    double latest = 1;
    const auto rates = [&](double t, double y) {
        earliest = std::min(earliest, t);
        latest = std::max(latest, t);
        return -y;
    };
    std::vector<double> y{1, 1e-9, 0};
    EXPECT_TRUE(stepwell::integrate_all(stepwell::bs3, rates, Members{y}, {.from = 1, .to = 1.3, .atol = 0}));
    EXPECT_EQ(earliest, 1);
    EXPECT_EQ(latest, 1.3);
    EXPECT_NEAR(y[1], 1e-9 * std::exp(-0.3), 1e-16);
    EXPECT_EQ(stepwell::integrate_all(stepwell::bs3, rates, Members{y}, {.to = 1, .rtol = 1e-17}).status,
              Status::tolerance_too_small);
}

} // namespace
// NOLINTEND(performance-unnecessary-value-param)
