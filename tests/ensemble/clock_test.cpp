#include <stepwell/clock.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <ranges>
#include <tuple>
#include <vector>

namespace {

using stepwell::FixedClock;
using stepwell::Tick;

static_assert(std::ranges::forward_range<stepwell::Ticks>);
static_assert(std::is_trivially_copyable_v<FixedClock>);

/// The states after each of 600 ticks of a system that reads the time, under the given frame times.
template <class NextFrame>
std::vector<double> history_under(NextFrame next_frame) {
    constexpr std::size_t length = 600;
    FixedClock clock{{.step = 1.0 / 60}};
    std::vector<double> history{1};
    while (history.size() < length)
        for (const Tick tick : clock.advance(next_frame()))
            history.push_back(history.back() + (tick.dt * std::sin(tick.t * history.back())));
    history.resize(length);
    return history;
}

TEST(Clock, TenDaysOfFramesThatEqualTheStepGiveOneTickEach) {
    FixedClock clock{{.step = 1.0 / 60}};
    std::int64_t uneven_frames = 0;
    for (int frame = 0; frame < 10 * 86'400 * 60; ++frame)
        uneven_frames += clock.advance(1.0 / 60).size() == 1 ? 0 : 1;
    EXPECT_EQ(uneven_frames, 0);
    EXPECT_EQ(clock.ticks(), 51'840'000);
    EXPECT_DOUBLE_EQ(clock.time(), 864'000);
}

TEST(Clock, StatesAreTheSameBitsAtAnyFrameRate) {
    std::mt19937 random(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose
    std::uniform_real_distribution<double> jitter(0, 0.07);
    const auto steady = history_under([] { return 1.0 / 60; });
    EXPECT_EQ(history_under([] { return 1.0 / 144; }), steady);
    EXPECT_EQ(history_under([&] { return jitter(random); }), steady);
}

TEST(Clock, BlendedPositionIsWallTimeLessOneStep) {
    FixedClock clock{{.step = 1.0 / 60}};
    double previous = 0;
    double x = 0;
    for (int frame = 1; frame <= 1440; ++frame) {
        for (const Tick tick : clock.advance(1.0 / 144)) {
            previous = x;
            x += tick.dt;
        }
        if (clock.ticks() > 0)
            ASSERT_NEAR(stepwell::blend(previous, x, clock.alpha()), (frame / 144.0) - (1.0 / 60), 1e-11);
    }
    EXPECT_EQ(clock.ticks(), 600);
}

TEST(Clock, AStallCatchesUpAQuarterSecondAndDropsTheRest) {
    FixedClock clock{{.step = 1.0 / 60}};
    EXPECT_EQ(clock.advance(5).size(), 15);
    EXPECT_EQ(clock.dropped(), 4.75);
}

TEST(Clock, TheCapAppliesToWallTimeNotPlayback) {
    FixedClock clock{{.step = 1.0 / 60, .playback = 100}};
    for (int frame = 0; frame < 60; ++frame)
        ASSERT_EQ(clock.advance(1.0 / 60).size(), 100);
    EXPECT_DOUBLE_EQ(clock.time(), 100);
    EXPECT_EQ(clock.dropped(), 0);
    clock.set_playback(0);
    EXPECT_TRUE(clock.advance(0.2).empty());
}

TEST(Clock, ATickDueButForRoundingIsGiven) {
    FixedClock clock{{.step = 0.1, .longest_frame = 1}};
    EXPECT_EQ(clock.advance(0.3).size(), 3);
    EXPECT_EQ(clock.alpha(), 0);
}

TEST(Clock, BadFrameTimesAddNothing) {
    FixedClock clock{{.step = 0.1}};
    EXPECT_TRUE(clock.advance(0.05).empty());
    for (const double bad : {-1.0, std::nan(""), std::numeric_limits<double>::infinity()})
        EXPECT_TRUE(clock.advance(bad).empty());
    EXPECT_EQ(clock.alpha(), 0.5);
    EXPECT_EQ(clock.dropped(), 0);
}

TEST(Clock, BadOptionsGiveNoTicks) {
    for (const stepwell::ClockOptions& options : std::array<stepwell::ClockOptions, 5>{
             {{.step = 0}, {.step = -1}, {.step = std::nan("")}, {.playback = -1}, {.longest_frame = 0}}}) {
        FixedClock clock{options};
        EXPECT_FALSE(clock.valid());
        EXPECT_TRUE(clock.advance(0.2).empty());
    }
}

TEST(Clock, TheCountStopsBeforeItOverflows) {
    FixedClock clock{{.step = 1e-300}};
    EXPECT_EQ(clock.advance(0.1).size(), std::int64_t{1} << 53);
    EXPECT_TRUE(clock.advance(0.1).empty());
}

TEST(Clock, ReplayAndSeekRepeatEarlierTicks) {
    FixedClock clock{{.step = 0.01, .start = 3}};
    std::vector<double> times;
    for (const Tick tick : clock.advance(0.205)) {
        EXPECT_EQ(clock.index(tick), std::ssize(times));
        times.push_back(tick.t);
    }
    std::vector<double> again;
    for (const Tick tick : clock.replay(12))
        again.push_back(tick.t);
    EXPECT_EQ(again, std::vector<double>(times.begin() + 12, times.end()));
    EXPECT_EQ(clock.ticks(), 20);
    EXPECT_TRUE(clock.replay(25).empty());

    clock.seek(5);
    EXPECT_EQ(clock.alpha(), 0);
    EXPECT_EQ((*clock.advance(0.01).begin()).t, times[5]);
}

struct Sprite {
    std::array<float, 2> position{};
    int frame = 0;
    static auto fields(auto& sprite) { return std::tie(sprite.position); }
};

TEST(Blend, InterpolatesFieldsAndTakesTheRestFromTheCurrentState) {
    const Sprite drawn = stepwell::blend(Sprite{{0, 8}, 1}, Sprite{{4, 0}, 2}, 0.25);
    EXPECT_EQ(drawn.position, (std::array<float, 2>{1, 6}));
    EXPECT_EQ(drawn.frame, 2);
}

} // namespace
