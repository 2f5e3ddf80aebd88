// Row 21: a rope of rods at 60 Hz, against Box2D's distance joints.
#include "rope.hpp"

#include "harness/harness.hpp"

#include <stepwell/rods.hpp>

#include <fmt/format.h>

namespace stepwell::bench {
namespace {

/// The error in the rope's energy, as a share of the work of gravity; 1 if a step failed.
double rattle_rope(const Rope& rope) {
    std::vector<Rope::Point> x(rope.rods + 1);
    std::vector<Rope::Point> v = x;
    std::vector<double> masses(x.size(), 1);
    masses[0] = 0;
    std::vector<Rod> list;
    for (std::size_t i = 0; i < rope.rods; ++i) {
        x[i + 1][0] = Rope::rod * static_cast<float>(i + 1);
        list.push_back({i, i + 1, Rope::rod});
    }
    Rods rods(list, masses);
    const auto fall = [](double, Rope::Point) { return Rope::Point{0, -static_cast<float>(Rope::gravity)}; };
    const double h = Rope::frame / rope.substeps;
    for (int n = 0; n < Rope::frames * rope.substeps; ++n)
        if (!advance(verlet, fall, x, v, rods, {n * h, h}))
            return 1;
    double kinetic = 0;
    double potential = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        kinetic += ((v[i][0] * v[i][0]) + (v[i][1] * v[i][1])) / 2;
        potential += Rope::gravity * x[i][1];
    }
    return std::abs((kinetic / potential) + 1);
}

/// With the fewest substeps at which it keeps its energy to 1%.
Rope steady_rope(std::size_t rods) {
    Rope rope{rods};
    while (rattle_rope(rope) > 0.01)
        if (++rope.substeps > 100)
            throw std::runtime_error("the rope never keeps its energy");
    return rope;
}

double box2d_stretch(const Rope& rope, int iterations) {
    double worst = 0;
    box2d_rope(rope, iterations, [&](std::span<const Rope::Point> x) {
        double length = 0;
        for (std::size_t i = 1; i < x.size(); ++i)
            length += std::hypot(x[i][0] - x[i - 1][0], x[i][1] - x[i - 1][1]);
        worst = std::max(worst, std::abs((length / Rope::rod / static_cast<double>(rope.rods)) - 1));
    });
    return worst;
}

/// Box2D with so many substeps, and the fewest iterations at which the whole rope stretches by under 0.1%.
Contender box2d_with(int substeps) {
    const Rope rope{.substeps = substeps};
    int iterations = 1;
    while (box2d_stretch(rope, iterations) >= 1e-3) {
        iterations += 1 + (iterations / 4);
        if (iterations > 10000)
            throw std::runtime_error("Box2D's rope always stretches");
    }
    return {fmt::format("Box2D, {} x {} iterations", substeps, iterations),
            [=] { box2d_rope(rope, iterations, {}); }};
}

Contender ours(const Rope& rope) {
    return {fmt::format("verlet at {} Hz", 60 * rope.substeps), [=] {
                double error = rattle_rope(rope);
                keep(error);
            }};
}

void race_ropes() {
    const auto times =
        race({ours(steady_rope(50)), box2d_with(1), box2d_with(4), box2d_with(16)}, Rope::frames, 2);
    report_ratio("A rope of 50 rods, a frame", times[0], times[1], 2);
    report_ratio("The same, if Box2D takes substeps", times[0],
                 times[2].seconds < times[3].seconds ? times[2] : times[3], 0);

    const auto longer = race({ours(steady_rope(500)), ours(steady_rope(5000))}, Rope::frames, 2);
    const double growth = longer[1].seconds / longer[0].seconds;
    report_figure("Ropes of 500 and 5,000 rods, a frame",
                  fmt::format("{} ({}) and {} ({}): {:.1f} times", duration_text(longer[0].seconds),
                              longer[0].name, duration_text(longer[1].seconds), longer[1].name, growth),
                  "under 15 times", growth < 15);
}

const Row row_21{"21", race_ropes};

} // namespace
} // namespace stepwell::bench
