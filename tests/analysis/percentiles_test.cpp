// Percentiles from bins, against those from sorting.
#include "analysis/sweep/percentiles.hpp"

#include "model/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace stepwell::analysis {
namespace {

std::vector<double> drawn(std::size_t count, const std::function<double(double z)>& from_normal) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i)
        values[i] = from_normal(model::normal_sample(7, i));
    return values;
}

Percentiles binned(const std::vector<double>& values, std::size_t bins = 10'000) {
    Histogram histogram(bins);
    histogram.add(values);
    return histogram.percentiles();
}

/// Checks that each error bounds the distance from the true percentile, and is within `allowed` of that.
void expect_within(std::vector<double> values, const std::function<double(double truth)>& allowed,
                   std::size_t bins = 10'000) {
    const Percentiles found = binned(values, bins);
    std::ranges::sort(values);
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double place = reported_percentiles.at(i).share * static_cast<double>(values.size() - 1);
        const double truth =
            std::lerp(values[static_cast<std::size_t>(place)],
                      values[static_cast<std::size_t>(std::ceil(place))], std::fmod(place, 1));
        EXPECT_NEAR(found.at(i).value, truth, found.at(i).error + (4e-16 * std::abs(truth)));
        EXPECT_LE(found.at(i).error, allowed(truth));
    }
}

TEST(Percentiles, AreExactWhileTheDifferentValuesAreFew) {
    const auto exactly = [](double /*truth*/) { return 0.0; };
    for (const std::size_t count : {1, 2, 21, 10'000})
        expect_within(drawn(count, [](double z) { return z; }), exactly);
    expect_within(drawn(30'000, [](double z) { return std::round(100 * z); }), exactly);
}

TEST(Percentiles, ResolveASmallSpreadAroundALargeMean) {
    for (const double mean : {1e9, 1024.0, -3.0}) {
        const std::vector<double> values = drawn(40'000, [&](double z) { return mean + (0.1 * z); });
        const auto [low, high] = std::ranges::minmax(values);
        expect_within(values, [range = high - low](double /*truth*/) { return range / 2000; });
    }
}

TEST(Percentiles, KeepTheirDigitsAcrossZeroAndBesideOutliers) {
    for (const auto from_normal :
         {+[](double z) { return z + 0.3; }, +[](double z) { return std::exp(9 * z); },
          +[](double z) { return z > 3 ? 1e300 : 5 + z; }}) {
        const std::vector<double> values = drawn(40'000, from_normal);
        std::set<std::pair<bool, int>> powers;
        for (const double value : values)
            powers.emplace(value < 0, std::ilogb(value));
        expect_within(values, [&](double truth) {
            return std::abs(truth) * static_cast<double>(powers.size()) / 5000;
        });
        expect_within(values, [](double /*truth*/) { return unbounded; }, 4);
    }
}

TEST(Percentiles, DoNotDependOnTheOrder) {
    std::vector<double> values = drawn(5000, [](double z) { return z; });
    const Percentiles shuffled = binned(values, 100);
    std::ranges::sort(values);
    const Percentiles sorted = binned(values, 100);
    for (std::size_t i = 0; i < sorted.size(); ++i)
        EXPECT_EQ(sorted.at(i).value, shuffled.at(i).value);
}

TEST(Percentiles, AnInfiniteValueSpoilsOnlyItsOwnEnd) {
    const Percentiles found = binned({1, 2, 3, unbounded, -0.0});
    EXPECT_DOUBLE_EQ(found[0].value, 0.2);
    EXPECT_EQ(found[1].value, 2);
    EXPECT_EQ(found[2].value, unbounded);
}

TEST(Draws, TruncatedOnesHaveTheNormalsShapeInAnyRange) {
    const auto beyond = [](double z) { return std::erfc(z / std::sqrt(2.0)); };
    for (const auto& [low, high] : {std::pair{-1.0, 2.0},
                                    {-0.5, 1.0},
                                    {0.0, unbounded},
                                    {-3.0, -1.0},
                                    {8.0, 9.0},
                                    {20.0, 20.01},
                                    {-unbounded, unbounded}}) {
        std::vector<double> values(10'000);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = model::truncated_sample(3, i, low, high);
        std::ranges::sort(values);
        EXPECT_GT(values.front(), low);
        EXPECT_LT(values.back(), high);
        for (std::size_t rank = 500; rank < values.size(); rank += 1000) {
            const double share = (beyond(low) - beyond(values[rank])) / (beyond(low) - beyond(high));
            EXPECT_NEAR(share, static_cast<double>(rank) / 1e4, 0.02) << low; // four standard deviations
        }
    }
}

} // namespace
} // namespace stepwell::analysis
