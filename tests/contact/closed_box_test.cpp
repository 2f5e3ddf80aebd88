// Bodies thrown at random inside random closed boxes.
#include "contact/ball_box.hpp"
#include "contact/scenario_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace stepwell::test {
namespace {

using BoxPoint = std::vector<double>;

/// The inside is where dot(normal, x) > -distance.
struct BoxSide {
    BoxPoint normal;
    double distance = 0;
};

struct Box {
    std::size_t width = 0;
    std::vector<BoxSide> sides;
    std::vector<std::string> obstacles;
    std::vector<double> radii;
    std::string text;
    double speed = 0;
    double gravity = 0;
};

std::string box_value(const BoxPoint& point) {
    return point.size() == 1 ? fmt::format("{}", point[0]) : fmt::format("[{}]", fmt::join(point, ", "));
}

/// A polygon of walls with no thickness, its corners on a circle that is wide enough for the bodies.
void add_walls(Box& box, Dice& dice) {
    const std::size_t count = 3 + dice.below(4);
    std::vector<double> angles;
    angles.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        angles.push_back(2 * std::numbers::pi * (static_cast<double>(i) + dice.between(0, 0.25)) /
                         static_cast<double>(count));
    }
    for (std::size_t i = 0; i < count; ++i) {
        const double from = angles[i];
        const double to = angles[(i + 1) % count];
        const double half = (to - from + (i + 1 == count ? 2 * std::numbers::pi : 0)) / 2;
        box.sides.push_back({{-std::cos(from + half), -std::sin(from + half)}, 5 * std::cos(half)});
        box.obstacles.push_back(fmt::format("wall = {{ from = [{}, {}], to = [{}, {}] }}", 5 * std::cos(from),
                                            5 * std::sin(from), 5 * std::cos(to), 5 * std::sin(to)));
    }
}

/// Two leaning planes or sheets for each axis.
void add_planes(Box& box, Dice& dice) {
    for (std::size_t i = 0; i < 2 * box.width; ++i) {
        BoxSide side{BoxPoint(box.width), dice.between(1.2, 3)};
        double squares = 0;
        for (std::size_t axis = 0; axis < box.width; ++axis) {
            side.normal[axis] =
                axis == i / 2 ? (i % 2 == 0 ? 1 : -1) : dice.fraction() * dice.between(-0.3, 0.3);
            squares += side.normal[axis] * side.normal[axis];
        }
        BoxPoint point;
        for (double& part : side.normal) {
            part /= std::sqrt(squares);
            point.push_back(-side.distance * part);
        }
        box.obstacles.push_back(fmt::format("plane = {{ point = {}, normal = {}, two_sided = {} }}",
                                            box_value(point), box_value(side.normal), dice.below(2) == 0));
        box.sides.push_back(side);
    }
}

std::string box_material(Dice& dice) {
    return fmt::format("restitution = {}\nfriction = {}\n", dice.fraction(), dice.fraction());
}

void add_bodies(Box& box, Dice& dice, std::size_t count) {
    std::vector<std::string> energy;
    std::vector<std::string> momentum;
    for (std::size_t i = 0; i < count; ++i) {
        BoxPoint start(box.width);
        BoxPoint velocity(box.width);
        BoxPoint acceleration(box.width);
        start[0] = 0.7 * (static_cast<double>(i) - 1);
        std::ranges::generate(velocity, [&] { return box.speed * dice.between(-1, 1); });
        velocity[0] -= box.speed * start[0];
        acceleration.back() = -box.gravity;
        const double mass = dice.scale(0.2, 5);
        box.radii.push_back(count == 1 ? 0.3 * dice.fraction() * dice.fraction() : dice.between(0.1, 0.34));
        box.text += fmt::format(
            "[state.b{}]\nstart = {}\nvelocity = {}\nacceleration = {}\nradius = {}\nmass = {}\n", i,
            box_value(start), box_value(velocity), box_value(acceleration), box.radii.back(), mass);
        const std::string height = fmt::format("b{}{}", i, std::array{"", ".y", ".z"}[box.width - 1]);
        const std::string squared =
            box.width == 1 ? fmt::format("b{}'^2", i) : fmt::format("dot(b{0}', b{0}')", i);
        energy.push_back(fmt::format("{} * ({} / 2 + {} * ({} + 10))", mass, squared, box.gravity, height));
        momentum.push_back(fmt::format("{} * b{}'{}", mass, i, box.width == 1 ? "" : ".x"));
    }
    box.text += fmt::format("[outputs]\nenergy = \"{}\"\nmomentum = \"{}\"\n", fmt::join(energy, " + "),
                            fmt::join(momentum, " + "));
}

Box random_box(Dice& dice, bool closed) {
    Box box{.width = 1 + dice.below(3), .speed = dice.scale(0.1, 300)};
    box.gravity = closed && dice.below(3) != 0 ? 10 : 0;
    const std::size_t bodies = closed ? 1 + dice.below(3) : 3;
    add_bodies(box, dice, bodies);
    if (closed)
        box.width == 2 && dice.below(3) != 0 ? add_walls(box, dice) : add_planes(box, dice);
    for (std::size_t i = 0; i < bodies; ++i) {
        for (const std::string& obstacle : box.obstacles)
            box.text += fmt::format("[[contact]]\nbody = \"b{}\"\n{}\n{}", i, obstacle, box_material(dice));
        for (std::size_t j = 0; j < i; ++j) {
            box.text +=
                fmt::format("[[contact]]\nbody = \"b{}\"\nwith = \"b{}\"\n{}", i, j, box_material(dice));
        }
    }
    return box;
}

Stepping random_stepping(Dice& dice) {
    constexpr std::array methods{"euler", "semi-implicit-euler", "verlet", "leapfrog", "rk4", "dopri5"};
    const std::string_view method = methods[dice.below(methods.size())];
    if (method == "dopri5")
        return {method};
    return {method, dice.scale(0.005, 0.2),
            dice.below(4) == 0 ? engine::Precision::float32 : engine::Precision::float64};
}

BoxPoint position_in(const ScenarioRun& run, const Box& box, std::size_t row, std::size_t body) {
    BoxPoint position;
    for (std::size_t axis = 0; axis < box.width; ++axis) {
        position.push_back(run.at(
            row, fmt::format("b{}{}", body, box.width == 1 ? "" : std::array{".x", ".y", ".z"}[axis])));
    }
    return position;
}

/// Measured here, not by the code under test.
double deepest_in(const ScenarioRun& run, const Box& box, std::size_t row) {
    double deepest = 0;
    for (std::size_t i = 0; i < box.radii.size(); ++i) {
        const BoxPoint at = position_in(run, box, row, i);
        for (const BoxSide& side : box.sides) {
            const double height =
                std::inner_product(at.begin(), at.end(), side.normal.begin(), side.distance);
            deepest = std::max(deepest, box.radii[i] - height);
        }
        for (std::size_t j = 0; j < i; ++j) {
            const BoxPoint other = position_in(run, box, row, j);
            const double squares = std::inner_product(at.begin(), at.end(), other.begin(), 0.0, std::plus{},
                                                      [](double a, double b) { return (a - b) * (a - b); });
            deepest = std::max(deepest, box.radii[i] + box.radii[j] - std::sqrt(squares));
        }
    }
    return deepest;
}

void expect_no_gain(const ScenarioRun& run, double rounding) {
    const std::vector<double> energy = run.column("energy");
    for (std::size_t row = 1; row < energy.size(); ++row)
        ASSERT_LE(energy[row], energy[row - 1] + (rounding * energy[0])) << "at t = " << run.times[row];
}

void check_box(std::uint64_t seed) {
    Dice dice{seed};
    const Box box = random_box(dice, true);
    const Stepping stepping = random_stepping(dice);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << stepping << "\n" << box.text);
    const ScenarioRun run{box.text, stepping, 3};
    ASSERT_TRUE(run.ok());
    const bool single = stepping.precision == engine::Precision::float32;
    for (std::size_t row = 0; row < run.times.size(); ++row)
        ASSERT_LT(deepest_in(run, box, row), single ? 1e-3 : 1e-10) << "at t = " << run.times[row];
    // Where the method is exact between impacts, only they can change the energy.
    const bool on_parabolas = find_method(stepping.method)->order > 1 && box.radii.size() == 1;
    if (box.gravity == 0 || on_parabolas || stepping.step == 0)
        expect_no_gain(run, single ? 1e-4 : 1e-9);
    EXPECT_LT(run.simulation.evaluations(), 1000000U);
}

TEST(ClosedBox, NothingEscapesOrGainsEnergyAndTheWorkIsBounded) {
    for (std::uint64_t seed = 0; seed < box_count(200); ++seed)
        check_box(seed);
}

TEST(ClosedBox, CornersAndGroovesThatALongerSearchFound) {
    for (const std::uint64_t seed : {574, 983, 1276, 1953, 2171, 2281, 2396})
        check_box(seed);
}

TEST(ClosedBox, BodiesThatMeetOnlyEachOtherKeepTheirMomentum) {
    std::size_t impacts = 0;
    for (std::uint64_t seed = 0; seed < box_count(200); ++seed) {
        Dice dice{seed};
        const Box box = random_box(dice, false);
        const Stepping stepping{random_stepping(dice).method, dice.scale(0.005, 0.2)};
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << stepping << "\n" << box.text);
        const ScenarioRun run{box.text, stepping, 3};
        ASSERT_TRUE(run.ok());
        EXPECT_NEAR(run.last("momentum"), run.at(0, "momentum"), 1e-12 * box.speed);
        expect_no_gain(run, 1e-13);
        impacts += run.firings.size();
    }
    EXPECT_GT(impacts, box_count(200) / 2);
}

} // namespace
} // namespace stepwell::test
