// Traces, ticks, ranges, colours and sweeps: the parts that are plain data.
#include "draw/palette.hpp"
#include "draw/ranges.hpp"
#include "draw/sweep_plot.hpp"
#include "draw/ticks.hpp"
#include "draw/trace.hpp"

#include <stepwell/catalogue.hpp>

#include <gmock/gmock.h>

#include <array>
#include <cmath>

namespace stepwell::draw {
namespace {

using testing::Contains;
using testing::ElementsAre;

std::vector<std::string> labels_of(const Ticks& ticks) {
    std::vector<std::string> labels;
    labels.reserve(ticks.marks.size());
    for (const TickMark& mark : ticks.marks)
        labels.push_back(mark.label);
    return labels;
}

Series growing_wave(double growth) {
    Series series;
    for (int i = 0; i <= 1000; ++i)
        series.points.push_back({i * 0.1, std::exp(growth * i * 0.1) * std::cos(i * 0.1)});
    return series;
}

TEST(Trace, KeepsEveryPointWhileTheyFit) {
    Trace trace(100);
    std::vector<Point> given;
    for (int i = 0; i < 100; ++i) {
        given.push_back({std::cos(i), std::sin(i)});
        trace.add(given.back());
    }
    trace.add({1, NAN});
    EXPECT_EQ(trace.points(), given);
    EXPECT_FALSE(trace.thinned());
}

TEST(Trace, KeepsItsEndsItsOrderAndEverySpikeInBoundedRoom) {
    Trace trace(1000);
    constexpr int count = 3'000'001;
    for (int i = 0; i < count; ++i) {
        const double spike = i % 2 == 0 ? 5 : -5;
        trace.add({static_cast<double>(i), i % 100'003 == 77 ? spike : (i % 7) / 7.0});
    }
    const std::vector<Point> points = trace.points();
    EXPECT_LE(points.size(), 1006U);
    EXPECT_GE(points.size(), 400U);
    EXPECT_TRUE(std::ranges::is_sorted(points, {}, &Point::x));
    EXPECT_EQ(points.front().x, 0);
    EXPECT_EQ(points.back().x, count - 1);
    EXPECT_EQ(std::ranges::count_if(points, [](Point p) { return std::abs(p.y) == 5; }), 30);
}

TEST(Ticks, AreRoundNumbers) {
    EXPECT_THAT(labels_of(linear_ticks({-0.25, 0.61}, 5)), ElementsAre("−0.2", "0.0", "0.2", "0.4", "0.6"));
    EXPECT_THAT(labels_of(linear_ticks({0, 0.3}, 3)), ElementsAre("0.0", "0.1", "0.2", "0.3"));
    EXPECT_THAT(labels_of(linear_ticks({0.99994, 1.00001}, 4)),
                ElementsAre("0.99994", "0.99996", "0.99998", "1.00000"));
}

TEST(Ticks, MoveALargePowerOfTenIntoTheTitle) {
    const Ticks ticks = linear_ticks({-7.2e6, 7.2e6}, 4);
    EXPECT_THAT(labels_of(ticks), ElementsAre("−5", "0", "5"));
    EXPECT_EQ(axis_title({.name = "x", .unit = "m"}, ticks.exponent), "x (10⁶ m)");
    EXPECT_EQ(axis_title({.name = "y"}, -12), "y (×10⁻¹²)");
}

TEST(Ticks, OnALogAxisArePowersOfTen) {
    EXPECT_THAT(labels_of(log_ticks({3e-13, 20}, 4)), ElementsAre("10⁻¹⁰", "10⁻⁵", "10⁰"));
    EXPECT_THAT(labels_of(log_ticks({0.009, 0.11}, 8)), ElementsAre("0.01", "0.02", "0.05", "0.1"));
}

TEST(Ranges, AnExplodingSeriesDoesNotFlattenTheOthers) {
    for (const bool with_reference : {true, false}) {
        Figure figure{.series = {growing_wave(0), growing_wave(5), growing_wave(2)}};
        figure.series[0].reference = with_reference;
        const Ranges ranges = ranges_of(figure);
        EXPECT_GT(ranges.y.high, 1);
        EXPECT_LT(ranges.y.high - ranges.y.low, 5);
        EXPECT_GE(ranges.x.high, 100);
    }
}

TEST(Ranges, ShowAModestDriftALoneExplosionAndOtherQuantitiesInFull) {
    Figure drifting{.series = {growing_wave(0), growing_wave(0.01)}};
    drifting.series[0].reference = true;
    EXPECT_GT(ranges_of(drifting).y.high, 2.6);
    EXPECT_GT(ranges_of({.series = {growing_wave(1)}}).y.high, 1e43);
    Figure mixed{.series = {growing_wave(0), growing_wave(1)}};
    mixed.series[1].quantity = 1;
    EXPECT_GT(ranges_of(mixed).y.high, 1e43);
}

TEST(Palette, EveryMethodHasAColourOfItsOwn) {
    std::vector<Style> taken{method_style("no such method")};
    for (const MethodInfo& method : catalogue) {
        const Color own = method_style(method.name).color;
        for (const auto& [other, dash] : taken) {
            EXPECT_GT(std::hypot(own.red - other.red, own.green - other.green, own.blue - other.blue), 40)
                << method.name;
        }
        taken.push_back(method_style(method.name));
        EXPECT_EQ(method_style(method.name, 0), taken.back());
        EXPECT_EQ(method_style(method.name, 1).color, taken.back().color);
        EXPECT_NE(method_style(method.name, 1), taken.back());
    }
}

TEST(Palette, OwnMethodsInOnePictureDiffer) {
    const std::array taken{method_style("mine"), method_style("rk4")};
    ASSERT_EQ(method_style("ralston").color, taken[0].color);
    EXPECT_NE(apart_from(taken, method_style("ralston")).color, taken[0].color);
    EXPECT_EQ(apart_from(taken, taken[1]), taken[1]);
}

TEST(SweepPlot, JoinsAListInOrderButNeverAcrossAFailure) {
    SweepPlot plot({.name = "range"}, {{.name = "angle"}}, false);
    for (const double angle : {60.0, 30.0, 45.0})
        plot.add(std::array{angle}, 2 * angle);
    EXPECT_THAT(plot.figure("").series[0].points, ElementsAre(Point{30, 60}, Point{45, 90}, Point{60, 120}));
    EXPECT_EQ(plot.figure("").series[0].shape, Shape::line_and_points);
    plot.add(std::array{50.0}, NAN);
    EXPECT_EQ(plot.figure("").series[0].shape, Shape::points);
}

TEST(SweepPlot, AHistogramCountsEveryMemberHoweverTheyDrift) {
    SweepPlot plot({.name = "x"}, {}, true);
    constexpr int members = 400'000;
    for (int i = 0; i < members; ++i)
        plot.add({}, i % 2 == 0 ? i : -i); // evenly spread, and ever wider
    const std::vector<Point> bars = plot.figure("").series[0].points;
    double total = 0;
    for (const Point bar : bars)
        total += bar.y;
    EXPECT_EQ(total, members);
    EXPECT_NEAR(bars[bars.size() / 3].y, (bars[1].x - bars[0].x) / 2, 1);
    EXPECT_NEAR(bars.front().x, -members, bars[1].x - bars[0].x);
}

TEST(SweepPlot, MapsTwoParametersWithoutStripes) {
    for (const int side : {5, 700}) {
        SweepPlot plot({.name = "z"}, {{.name = "a"}, {.name = "b"}}, false);
        for (int i = 0; i < side; ++i)
            for (int j = 0; j < side; ++j)
                plot.add(std::array{i * 0.1, j * 0.3}, i * 0.1 - 2 * j * 0.3);
        const Field field = *plot.figure("").field;
        ASSERT_GE(field.x.size(), static_cast<std::size_t>(side / 2));
        ASSERT_EQ(field.cells.size(), field.x.size() * field.y.size());
        for (std::size_t k = 0; k < field.cells.size(); ++k)
            ASSERT_NEAR(field.cells[k], field.x[k % field.x.size()] - 2 * field.y[k / field.x.size()], 1e-9);
    }
}

TEST(Trace, OverTimeKeepsTheShapeOfLongStepsBesideManyShortOnes) {
    Trace trace(1024, true);
    for (int i = 0; i < 100'000; ++i)
        trace.add({i * 1e-7, 0});
    for (int i = 1; i <= 100; ++i)
        trace.add({i * 0.1, std::max(0, 50 - i) * 1.0});
    EXPECT_THAT(trace.points(), Contains(Point{5, 0}));
    EXPECT_THAT(trace.points(), Contains(Point{2, 30}));
    EXPECT_TRUE(std::ranges::is_sorted(trace.points(), {}, &Point::x));
    EXPECT_LT(trace.points().size(), 1300U);
}

} // namespace
} // namespace stepwell::draw
