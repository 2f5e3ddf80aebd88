#include <stepwell/ensemble.hpp>

#include <Eigen/Core>
#include <SFML/System/Vector2.hpp>
#include <glm/vec3.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// Packs are taken by value, as users take them.
// NOLINTBEGIN(performance-unnecessary-value-param)
namespace {

using stepwell::Members;
using stepwell::Status;

constexpr std::size_t awkward_count = (2 * stepwell::Pack<float>::size) + 3;

template <class T>
std::vector<T> spaced(std::size_t count, T low, T high) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i)
        values[i] = low + ((high - low) * static_cast<T>(i) / static_cast<T>(count));
    return values;
}

constexpr auto decay = [](auto /*t*/, auto y, auto rate) { return -rate * y; };
constexpr auto square = [](auto /*t*/, auto y) { return y * y; };

TEST(Ensemble, EveryCountGivesEachMemberItsOwnParameterAndTouchesNothingElse) {
    for (std::size_t count = 0; count <= awkward_count; ++count) {
        std::vector<double> y(count + 1, 1);
        const std::vector<double> rates = spaced(count, 0.0, 2.0);
        ASSERT_TRUE(stepwell::step_all(stepwell::euler, decay, Members{std::span(y).first(count)}.with(rates),
                                       {0, 0.5}));
        for (std::size_t i = 0; i < count; ++i)
            ASSERT_DOUBLE_EQ(y[i], 1 - (0.5 * rates[i])) << i << " of " << count;
        ASSERT_EQ(y[count], 1);
    }
}

TEST(Ensemble, AGenericLambdaSeesPacks) {
    std::vector<glm::vec3> x(5, glm::vec3(0));
    std::vector<glm::vec3> v(5, glm::vec3(1, 0, 0));
    const glm::vec3 gravity(0, -10, 0);
    const auto fall = [&](auto t, auto position) {
        static_assert(std::is_same_v<decltype(t), double>);
        static_assert(std::is_same_v<decltype(position), stepwell::Vec<stepwell::Pack<float>, 3>>);
        return gravity;
    };
    stepwell::step_all(stepwell::verlet, fall, Members{x, v}, {0, 0.5});
    EXPECT_EQ(x[4], glm::vec3(0.5, -1.25, 0));
    EXPECT_EQ(v[4], glm::vec3(1, -5, 0));
}

/// Scalar number n of all the members starts at n, and y' = 1 + y moves it to 2 n + 1.
template <class S, class T>
void expect_scalars_keep_their_places() {
    static_assert(stepwell::detail::Packable<S>);
    std::vector<S> y(awkward_count);
    T n = 0;
    stepwell::detail::each([&](T& scalar) { scalar = n++; }, y);
    const auto rates = [](auto /*t*/, auto state) {
        stepwell::detail::each([](stepwell::Pack<T>& scalar) { scalar += 1; }, state);
        return state;
    };
    stepwell::step_all(stepwell::euler, rates, Members{y}, {0, 1});
    n = 0;
    stepwell::detail::each([&](T scalar) { EXPECT_EQ(scalar, (2 * n++) + 1); }, y);
}

TEST(Ensemble, EachKindOfStateGoesIntoLanesAndBack) {
    expect_scalars_keep_their_places<sf::Vector2f, float>();
    expect_scalars_keep_their_places<std::array<float, 6>, float>();
    expect_scalars_keep_their_places<std::array<float, 7>, float>();
    expect_scalars_keep_their_places<Eigen::Vector4d, double>();
    expect_scalars_keep_their_places<Eigen::Matrix<double, 5, 1>, double>();
    expect_scalars_keep_their_places<std::array<glm::vec3, 3>, float>();
}

template <class T>
struct Cart {
    T mass, position, speed;
    static auto fields(auto& cart) { return std::tie(cart.position, cart.speed); }
};

template <class T>
struct Motor {
    T force, friction;
};

template <class T>
struct Tagged {
    T value;
    int tag;
};

struct Backward {
    float y, x;
};

static_assert(!stepwell::detail::Packable<Tagged<float>> && !stepwell::detail::Packable<Backward> &&
              !stepwell::detail::Packable<Eigen::Matrix2d> && !stepwell::detail::Packable<long double> &&
              !stepwell::detail::Packable<std::vector<double>>);

TEST(Ensemble, StructsKeepTheMembersThatFieldsLeavesOut) {
    std::vector<Cart<double>> carts{{1, 0, 0}, {2, 0, 0}, {4, 0, 0}};
    const std::vector<Motor<double>> motors{{9, 1}, {10, 2}, {11, 3}};
    const auto rates = []<class T>(auto /*t*/, const Cart<T>& cart, const Motor<T>& motor) {
        static_assert(std::is_same_v<T, stepwell::Pack<double>>);
        return Cart<T>{-1, cart.speed, (motor.force - motor.friction) / cart.mass};
    };
    ASSERT_TRUE(
        stepwell::integrate_all(stepwell::heun, rates, Members{carts}.with(motors), {.to = 2, .step = 0.25}));
    EXPECT_EQ(carts[2].mass, 4);
    EXPECT_EQ(carts[2].position, 4);
    EXPECT_EQ(carts[0].position, 16);
}

TEST(Ensemble, WorksOnMembersOfTheCallersStructs) {
    struct Particle {
        float x = 0;
        int colour = 7;
        float v = 2;
    };
    std::vector<Particle> particles(awkward_count);
    auto x = std::views::transform(particles, &Particle::x);
    auto v = std::views::transform(particles, &Particle::v);
    stepwell::step_all(stepwell::leapfrog, [](auto, auto) { return -4; }, Members{x, v}, {0, 0.5});
    for (const Particle& particle : particles)
        ASSERT_EQ(std::tuple(particle.x, particle.colour, particle.v), std::tuple(0.5F, 7, 0.0F));
}

/// One step of x' = v from the fields at these places in a struct, whose other scalars must stay as they are.
template <class T, std::size_t N>
void expect_only_fields_to_move(std::size_t x_place, std::size_t v_place, std::size_t jump) {
    using Field = std::array<T, N>;
    using Record = std::array<T, (2 * N) + 1>;
    std::vector<Record> records(awkward_count);
    T next = 0;
    for (Record& record : records)
        std::ranges::generate(record, [&] { return ++next; });
    std::vector<Record> wanted = records;
    for (Record& record : wanted)
        for (std::size_t i = 0; i < N; ++i)
            record[x_place + i] += record[v_place + i] += 1;
    const auto field = [&](std::size_t place) {
        return std::views::transform(std::views::iota(0, int{awkward_count}), [&, place](int i) -> Field& {
            return *reinterpret_cast<Field*>(
                &records[static_cast<std::size_t>(i) * jump % awkward_count][place]);
        });
    };
    auto x = field(x_place);
    auto v = field(v_place);
    const auto force = [](auto /*t*/, auto at) {
        at.fill(1);
        return at;
    };
    stepwell::step_all(stepwell::semi_implicit_euler, force, Members{x, v}, {0, 1});
    EXPECT_EQ(records, wanted) << N << " scalars at " << x_place << " and " << v_place;
}

TEST(Ensemble, MovesFieldsOfAnySizeAndPlaceAndNoOtherByte) {
    const auto in_each_layout = [](auto check, std::size_t n) {
        for (const std::size_t jump : {std::size_t{1}, awkward_count - 1, awkward_count / 2})
            for (const auto& [x, v] : {std::array<std::size_t, 2>{0, n}, {1, n + 1}, {0, n + 1}, {n, 0}})
                check(x, v, jump);
    };
    in_each_layout(expect_only_fields_to_move<float, 1>, 1);
    in_each_layout(expect_only_fields_to_move<float, 2>, 2);
    in_each_layout(expect_only_fields_to_move<float, 3>, 3);
    in_each_layout(expect_only_fields_to_move<float, 5>, 5);
    in_each_layout(expect_only_fields_to_move<double, 3>, 3);
}

double plain_spring(double t, double x, double v, double stiffness) {
    return x > 0 ? std::cos(t) - (stiffness * x) - (0.2 * v) : -x;
}

TEST(Ensemble, APlainFunctionThatBranchesIsCalledLaneByLane) {
    std::vector<double> x = spaced(awkward_count, -1.0, 1.0);
    std::vector<double> v(x.size());
    const std::vector<double> starts = x;
    const std::vector<double> stiffness = spaced(x.size(), 1.0, 3.0);
    ASSERT_TRUE(stepwell::integrate_all(stepwell::verlet, plain_spring, Members{x, v}.with(stiffness),
                                        {.to = 1, .step = 0.125}));
    for (std::size_t i = 0; i < x.size(); ++i) {
        double alone_x = starts[i];
        double alone_v = 0;
        const auto force = [&](double t, double at, double speed) {
            return plain_spring(t, at, speed, stiffness[i]);
        };
        for (int n = 0; n < 8; ++n)
            stepwell::step(stepwell::verlet, force, alone_x, alone_v, {n * 0.125, 0.125});
        ASSERT_NEAR(x[i], alone_x, 1e-14);
    }
}

TEST(Ensemble, MixedSystemsRunInPacksAndLaneByLane) {
    const auto check = [](const auto& burn) {
        std::vector<double> x(3);
        std::vector<double> v(3);
        std::vector<double> fuel{1, 2, 3};
        stepwell::step_all(stepwell::rk4, burn, Members{x, v, fuel}, {0, 1});
        EXPECT_NEAR(x[2], (3.0 / 2) - (1.0 / 6), 1e-15);
        EXPECT_NEAR(fuel[2], 2, 1e-15);
    };
    check([](auto, auto, auto, auto fuel) { return std::pair{fuel, -1.0}; });
    check([](double, double, double, double fuel) { return std::pair{fuel, -1.0}; });
}

TEST(Ensemble, StatesWithNoPackedFormRunOneAfterAnother) {
    std::vector<std::vector<double>> y{{1}, {1, 2}};
    const std::array<int, 2> rates{1, 2};
    const auto shrink =
        stepwell::in_place([](double, const std::vector<double>& at, std::vector<double>& out, int rate) {
            std::ranges::transform(at, out.begin(), [&](double value) { return -rate * value; });
        });
    stepwell::step_all(stepwell::euler, shrink, Members{y}.with(rates), {0, 0.25});
    EXPECT_EQ(y, (std::vector<std::vector<double>>{{0.75}, {0.5, 1}}));
}

TEST(Ensemble, ReusesVerletsEvaluationRunsBackwardAndEndsWithAShortStep) {
    std::vector<double> x(3, 1 - std::cos(2.0));
    std::vector<double> v(3, std::sin(2.0));
    std::uint64_t calls = 0;
    const auto force = [&](auto t, auto /*x*/) {
        ++calls;
        return stepwell::cos(t);
    };
    const auto outcome =
        stepwell::integrate_all(stepwell::verlet, force, Members{x, v}, {.from = 2, .to = 0, .step = 0.003});
    EXPECT_EQ(outcome.steps, 3 * 667);
    EXPECT_EQ(calls, 668);
    EXPECT_EQ(outcome.evaluations, 3 * calls);
    EXPECT_NEAR(x[1], 0, 1e-5);
    EXPECT_NEAR(v[1], 0, 1e-5);
}

TEST(Ensemble, OneMemberBlowsUpAndTheOthersDontNotice) {
    constexpr std::size_t unlucky = 500;
    const std::vector<double> starts = spaced(1001, -1.0, 0.0);
    const stepwell::Options options{.to = 2, .step = 0.01};
    std::vector<double> calm = starts;
    ASSERT_TRUE(stepwell::integrate_all(stepwell::rk4, square, Members{calm}, options));

    std::vector<double> y = starts;
    y[unlucky] = 1;
    const auto outcome = stepwell::integrate_all(stepwell::rk4, square, Members{y}, options);
    EXPECT_EQ(outcome.status, Status::non_finite);
    ASSERT_EQ(outcome.failures.size(), 1);
    EXPECT_EQ(outcome.failures[0].member, unlucky);
    EXPECT_DOUBLE_EQ(outcome.failures[0].outcome.t, 1.02); // the step to 1.03 fails
    EXPECT_TRUE(std::isfinite(y[unlucky]) && y[unlucky] > 1e6);
    y[unlucky] = calm[unlucky];
    EXPECT_EQ(y, calm);
    for (std::size_t i = 0; i < y.size(); ++i)
        ASSERT_NEAR(y[i], starts[i] / (1 - (2 * starts[i])), 1e-9);
}

TEST(Ensemble, SlicesGiveTheSameBitsAndKeepTheirIndices) {
    std::vector<double> whole = spaced(awkward_count, -1.0, 0.4);
    whole[20] = std::nan("");
    std::vector<double> split = whole;
    const stepwell::Options options{.to = 2, .step = 0.01};
    EXPECT_FALSE(stepwell::integrate_all(stepwell::rk4, square, Members{whole}, options));
    std::vector<std::size_t> failed;
    for (std::size_t begin = 0; begin < split.size(); begin += 7) {
        const auto outcome =
            stepwell::integrate_all(stepwell::rk4, square, Members{split}.slice(begin, begin + 7), options);
        for (const auto& failure : outcome.failures) {
            failed.push_back(failure.member);
            EXPECT_EQ(failure.outcome.t, 0);
        }
    }
    EXPECT_EQ(failed, std::vector<std::size_t>{20});
    whole[20] = split[20] = 0;
    EXPECT_EQ(split, whole);
    EXPECT_EQ(Members{split}.slice(9, 3).size(), 0);
}

TEST(Ensemble, RefusesRangesOfDifferentLengthsAndBadOptions) {
    std::vector<double> y(4, 1);
    const std::vector<double> rates(3, 1);
    EXPECT_FALSE(stepwell::step_all(stepwell::euler, decay, Members{y}.with(rates), {0, 0.5}));
    std::vector<double> v(5);
    EXPECT_FALSE(Members(y, v).valid());
    EXPECT_FALSE(Members(v, y).valid());
    EXPECT_EQ(stepwell::integrate_all(stepwell::rk4, square, Members{y}, {.to = 1}).status,
              Status::bad_options);
    EXPECT_EQ(y, std::vector<double>(4, 1));
}

} // namespace
// NOLINTEND(performance-unnecessary-value-param)
