// Rows 19 and 20: a pile of balls beside Box2D, and an elastic gas at two sizes.
#include "harness/harness.hpp"
#include "pile.hpp"

#include <stepwell/contact.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace stepwell::bench {
namespace {

using Vector = Centres::value_type;

/// From -1/2 to 1/2, and the same with every standard library.
float jitter(std::mt19937& engine) {
    return std::ldexp(static_cast<float>(engine() >> 8U), -24) - 0.5F;
}

/// A square grid, a little disturbed.
Pile grid_of(int count, float spacing) {
    const int columns = static_cast<int>(std::ceil(std::sqrt(count)));
    Pile pile{.width = static_cast<float>(columns) * spacing};
    std::mt19937 engine(1);
    for (int i = 0; i < count; ++i) {
        const int row = i / columns;
        pile.start.push_back({((static_cast<float>(i % columns) + 0.5F) * spacing) + (0.04F * jitter(engine)),
                              (static_cast<float>(row) + 0.5F) * spacing});
    }
    return pile;
}

std::vector<Obstacle<Vector>> open_box(float width, Material material) {
    return {plane(Vector{0, 0}, {0, 1}, material), plane(Vector{0, 0}, {1, 0}, material),
            plane(Vector{width, 0}, {-1, 0}, material)};
}

Centres our_pile(const Pile& pile) {
    const Material material{Pile::restitution, pile.friction};
    const auto box = open_box(pile.width, material);
    Centres x = pile.start;
    Centres v(x.size());
    Crowd crowd;
    for (int n = 0; n < Pile::steps; ++n) {
        // A force that changes in its last bit keeps the balls awake.
        const Vector pull{0, n % 2 == 0 ? -Pile::gravity : std::nextafter(-Pile::gravity, 0.0F)};
        require_success(advance(verlet, [&](double /*t*/, const Vector& /*x*/) { return pull; }, x, v,
                                {.radius = Pile::radius}, material, box, crowd,
                                {n * Pile::step, Pile::step}));
    }
    return x;
}

/// Of two balls, or of a ball and the box.
double deepest_overlap(const Centres& centres, float width) {
    float deepest = 0;
    for (std::size_t i = 0; i < centres.size(); ++i) {
        const auto [x, y] = centres[i];
        deepest = std::max(deepest, Pile::radius - std::min({x, y, width - x}));
        for (std::size_t j = 0; j < i; ++j) {
            deepest =
                std::max(deepest, (2 * Pile::radius) - std::hypot(x - centres[j][0], y - centres[j][1]));
        }
    }
    return deepest;
}

double mean_height(const Centres& centres) {
    double sum = 0;
    for (const Vector& centre : centres)
        sum += centre[1];
    return sum / static_cast<double>(centres.size());
}

void race_pile(int count, float friction, double target) {
    Pile pile = grid_of(count, 0.25F);
    pile.friction = friction;
    Centres ours;
    Centres theirs;
    auto times =
        race({{"", [&] { ours = our_pile(pile); }}, {"", [&] { theirs = box2d_pile(pile); }}}, Pile::steps);
    const std::array overlaps{deepest_overlap(ours, pile.width), deepest_overlap(theirs, pile.width)};
    // Piles are chaotic, so only their heights can agree.
    require_agreement("the pile's height", std::array{mean_height(ours) / mean_height(theirs)},
                      std::array{1.0}, 0.2);
    if (overlaps[1] > Pile::radius)
        throw std::runtime_error("one of Box2D's balls left the box or sank into another");
    if (overlaps[0] > overlaps[1])
        throw std::runtime_error("the balls overlap more than Box2D's");
    times[0].name = fmt::format("overlap {:.2g}", overlaps[0]);
    times[1].name = fmt::format("Box2D, overlap {:.2g}", overlaps[1]);
    report_ratio(
        fmt::format("{} balls settle in a box, friction {}: a step", count == 10 ? "10" : "2,000", friction),
        times[0], times[1], target);
}

void piles() {
    for (const float friction : {0.0F, 0.2F}) {
        race_pile(2000, friction, 2);
        race_pile(10, friction, 0.2);
    }
}

constexpr int gas_steps = 120;

/// Balls that cover a fifth of a closed box, with speeds of up to 2 along each axis.
void run_gas(int count) {
    const Pile grid = grid_of(count, 0.4F);
    const Material elastic{.restitution = 1};
    auto box = open_box(grid.width, elastic);
    box.push_back(plane(Vector{0, grid.width}, {0, -1}, elastic));
    Centres x = grid.start;
    Centres v(x.size());
    std::mt19937 engine(2);
    std::ranges::generate(v, [&] { return Vector{4 * jitter(engine), 4 * jitter(engine)}; });
    const auto energy = [&] {
        double sum = 0;
        for (const auto& [across, up] : v)
            sum += (across * across) + (up * up);
        return sum;
    };
    const double first = energy();
    Crowd crowd;
    for (int n = 0; n < gas_steps; ++n) {
        const Outcome outcome =
            advance(verlet, [](double /*t*/, const Vector& /*x*/) { return Vector{}; }, x, v,
                    {.radius = Pile::radius}, elastic, box, crowd, {n * Pile::step, Pile::step});
        require_success(outcome);
        if (outcome.crowded_steps != 0)
            throw std::runtime_error("an impact of the gas wasn't located");
    }
    require_agreement("the gas's energy", std::array{energy() / first}, std::array{1.0}, 1e-6);
}

void gases() {
    const auto times = race({{"", [] { run_gas(1000); }}, {"", [] { run_gas(10000); }}}, gas_steps);
    const double growth = times[1].seconds / times[0].seconds;
    report_figure("An elastic gas of 1,000 and 10,000 balls, every impact located: a step",
                  fmt::format("{} and {}: {:.1f} times", duration_text(times[0].seconds),
                              duration_text(times[1].seconds), growth),
                  "ten times the balls: under 15 times the time", growth < 15);
}

const Row row_19{"19", piles};
const Row row_20{"20", gases};

} // namespace
} // namespace stepwell::bench
