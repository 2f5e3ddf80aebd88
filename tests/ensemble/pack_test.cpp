#include <stepwell/pack.hpp>

#include <Eigen/Core>
#include <glm/vec3.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

// Packs are taken by value, as users take them.
// NOLINTBEGIN(performance-unnecessary-value-param)
namespace {

using stepwell::Pack;
using stepwell::detail::lane_of;

static_assert(!std::is_convertible_v<stepwell::Mask<double>, bool>);
static_assert(!std::is_constructible_v<double, Pack<double>>);
static_assert(!std::is_constructible_v<Pack<double>, Pack<float>>);

template <class T>
class Packs : public testing::Test {};
using LaneTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Packs, LaneTypes);

/// Special values, multiples of pi/2, and random ones of every size, in a random order.
template <class T>
std::vector<T> awkward_values() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{0,
                          -T{0},
                          1,
                          -1,
                          Limits::infinity(),
                          -Limits::infinity(),
                          Limits::quiet_NaN(),
                          Limits::max(),
                          Limits::min(),
                          Limits::denorm_min()};
    for (int quarter_turns = 1; quarter_turns < 2'000'000; quarter_turns += 1 + (quarter_turns / 8))
        values.push_back(static_cast<T>(quarter_turns * std::numbers::pi / 2));
    std::mt19937 random(1);
    std::uniform_real_distribution<T> unit(-1, 1);
    while (values.size() < 4096)
        values.push_back(unit(random) * std::pow(T{10}, 7 * unit(random)));
    std::shuffle(values.begin(), values.end(), random);
    return values;
}

template <class T>
bool same_or_both_nan(T a, T b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

/// Checks `fn` on packs against `fn` on long doubles, and that a lane's neighbours don't matter.
template <class T, class Fn>
void expect_lanes_within(double ulps, Fn fn) {
    const std::vector<T> values = awkward_values<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t lane = i % Pack<T>::size;
        const T got = lane_of(fn(Pack<T>::load(&values[i - lane])), lane);
        const long double exact = fn(static_cast<long double>(values[i]));
        const auto rounded = static_cast<T>(exact);
        if (!same_or_both_nan(got, rounded)) {
            const T ulp = std::max(std::abs(rounded) * std::numeric_limits<T>::epsilon(),
                                   std::numeric_limits<T>::denorm_min());
            ASSERT_LE(std::abs(got - exact) / ulp, ulps) << "at " << values[i];
        }
        ASSERT_TRUE(same_or_both_nan(got, lane_of(fn(Pack<T>(values[i])), 0))) << "at " << values[i];
    }
}

TYPED_TEST(Packs, RootsMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(0.5, [](auto x) { return stepwell::sqrt(x); });
    expect_lanes_within<TypeParam>(2, [](auto x) { return stepwell::rsqrt(x); });
}

/// sin(x + shift pi/2). MinGW's own takes whole turns off with 66 bits of pi, too few near a zero. Past a
/// million, packs call the C library too.
long double shifted_sine(long double x, int shift) {
    const long double turns = std::abs(x) <= 1e6 ? std::round(2 * x / std::numbers::pi) : 0;
    for (const double part : {0x1.921fb544p+0, 0x1.0b4611a4p-34, 0x1.13198a2ep-65, 8.4784276603689e-32})
        x -= turns * part;
    const int quadrant = (static_cast<int>(turns) + shift) & 3;
    return (quadrant < 2 ? 1 : -1) * (quadrant % 2 == 0 ? std::sin(x) : std::cos(x));
}

template <class T>
Pack<T> shifted_sine(const Pack<T>& x, int shift) {
    return shift == 0 ? stepwell::sin(x) : stepwell::cos(x);
}

TYPED_TEST(Packs, SineAndCosineMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(2, [](auto x) { return shifted_sine(x, 0); });
    expect_lanes_within<TypeParam>(2, [](auto x) { return shifted_sine(x, 1); });
}

// Just below a power of two, an ulp of the sine is half that of the angle, whose rounding then counts double.
TEST(FloatPacks, SineOfALargeFloatIsWithinTwoUlp) {
    const float x = 4505.16895F;
    const float got = lane_of(stepwell::sin(Pack<float>(x)), 0);
    EXPECT_NEAR(got, std::sin(double{x}), 2 * std::abs(got - std::nextafter(got, 0.0F)));
}

TYPED_TEST(Packs, ExpAndLogMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(2, [](auto x) { return stepwell::exp(x); });
    expect_lanes_within<TypeParam>(2, [](auto x) { return stepwell::log(x); });
}

TYPED_TEST(Packs, PowersMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(2, [](auto x) { return stepwell::pow(x, 3); });
    expect_lanes_within<TypeParam>(2, [](auto x) { return stepwell::pow(x, -2); });
    expect_lanes_within<TypeParam>(0, [](auto x) { return stepwell::pow(x, 0); });
    expect_lanes_within<TypeParam>(1, [](auto x) { return stepwell::pow(x, 1.5); });
    EXPECT_EQ(lane_of(stepwell::pow(2, Pack<TypeParam>(3)), 0), 8);
}

TYPED_TEST(Packs, OtherFunctionsMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(4, [](auto x) { return stepwell::atan2(x, 2) + stepwell::tanh(x); });
    expect_lanes_within<TypeParam>(0, [](auto x) { return stepwell::floor(x); });
    expect_lanes_within<TypeParam>(0, [](auto x) { return -stepwell::abs(x) * stepwell::sign(x); });
    expect_lanes_within<TypeParam>(0, [](auto x) { return stepwell::clamp(x, -2, 0.5); });
}

TYPED_TEST(Packs, ComparisonsMatchTheScalarOnes) {
    expect_lanes_within<TypeParam>(0, [](auto x) {
        const auto bit = [](auto condition, int value) { return stepwell::select(condition, value, 0); };
        return bit(x < 1, 1) + bit(x <= 1, 2) + bit(x > 1, 4) + bit(x >= 1, 8) + bit(x == 1, 16) +
               bit(x != 1, 32) + bit(x > 0 && !(x > 2), 64) + bit(x < -3 || x > 3, 128) +
               bit(true && x > 0, 256);
    });
}

TYPED_TEST(Packs, MinAndMaxKeepNan) {
    const TypeParam nan = std::numeric_limits<TypeParam>::quiet_NaN();
    const Pack<TypeParam> one = 1;
    EXPECT_TRUE(std::isnan(stepwell::min(1, nan)) && std::isnan(stepwell::max(nan, 1)));
    for (const auto& result : {stepwell::min(one, nan), stepwell::min(nan, one), stepwell::max(one, nan),
                               stepwell::max(nan, one)}) {
        EXPECT_TRUE(std::isnan(lane_of(result, 0)));
    }
    EXPECT_EQ(lane_of(stepwell::min(one, 2), 0), 1);
    EXPECT_EQ(lane_of(stepwell::max(one, 2), 0), 2);
}

TEST(Vec, MixesWithPlainVectorsAndNumbers) {
    const stepwell::Vec<Pack<float>, 3> v{1, 2, 2};
    const glm::vec3 gravity{0, -10, 0};
    const auto a = (Pack<float>(2) * gravity) - (stepwell::norm(v) * v / 2) + -v;
    EXPECT_EQ(lane_of(a.x, 0), -2.5);
    EXPECT_EQ(lane_of(a[1], 0), -25);
    EXPECT_EQ(lane_of(a.z, 0), -5);
    EXPECT_EQ(lane_of(stepwell::cross(v, gravity).x, 0), 20);
    EXPECT_EQ(lane_of(stepwell::select(v.x > 1, v, gravity).y, 0), -10);
}

TEST(Vec, ItsFunctionsTakePlainVectorsToo) {
    EXPECT_EQ(stepwell::norm(glm::vec3(1, 2, 2)), 3);
    EXPECT_EQ(stepwell::dot(std::array{1.0, 2.0}, std::array{3.0, 4.0}), 11);
    EXPECT_EQ(stepwell::cross(std::array{1.0, 2.0}, std::array{3.0, 4.0}), -2);
    const Eigen::Vector3d p(1, 0, 0);
    const Eigen::Vector3d q(0, 1, 0);
    EXPECT_EQ(stepwell::cross(2 * p, q), Eigen::Vector3d(0, 0, 2));
    EXPECT_EQ(stepwell::select(false, p + q, q), q);
}

} // namespace
// NOLINTEND(performance-unnecessary-value-param)
