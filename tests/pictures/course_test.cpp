// The numbers behind regions of stability, Poincaré sections and bifurcation diagrams.
#include "analysis/stability/regions.hpp"
#include "analysis/sweep/firings.hpp"
#include "draw/run_plots.hpp"
#include "model/load/load.hpp"
#include "model/load/methods.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace stepwell::analysis {
namespace {

using Complex = std::complex<double>;

void carry_on(double /*fraction*/) {}

/// `growth` is 1 on the region's edge.
void expect_edge(const MethodInfo* method, const std::function<double(Complex)>& growth) {
    const Regions found = stability_regions({&method, 1}, 0, carry_on);
    std::size_t points = 0;
    for (const Outline& outline : found.regions.at(0).outlines) {
        EXPECT_EQ(outline.front(), outline.back());
        for (const Complex z : outline) {
            if (z.real() > -found.reach && z.real() < found.reach / 2 && std::abs(z.imag()) < found.reach) {
                EXPECT_NEAR(growth(z), 1, 0.03) << method->name << " at " << z;
                ++points;
            }
        }
    }
    EXPECT_GT(points, 50U);
}

TEST(Regions, AreTheTextbooks) {
    expect_edge(find_method("euler"), [](Complex z) { return std::abs(1.0 + z); });
    expect_edge(find_method("backward-euler"), [](Complex z) { return 1 / std::abs(1.0 - z); });
    expect_edge(find_method("rk4"), [](Complex z) {
        return std::abs(1.0 + z * (1.0 + z / 2.0 * (1.0 + z / 3.0 * (1.0 + z / 4.0))));
    });
}

TEST(Regions, CountWhatAMethodKeeps) {
    const model::OwnMethods own =
        model::load_methods("[method.adams]\nkeep = { old = 'f(t, y)' }\nupdate = ['new = f(t, y)', 'y += "
                            "h/2 * (3*new - old)', 'old = new']",
                            "adams.toml", {});
    expect_edge(own.at(0).get(), [](Complex z) { // the roots of r^2 - (1 + 3z/2) r + z/2
        const Complex half = (1.0 + 1.5 * z) / 2.0;
        const Complex root = std::sqrt(half * half - z / 2.0);
        return std::max(std::abs(half + root), std::abs(half - root));
    });
}

constexpr std::string_view strobed = R"(
[parameters]
rate = 1
[state.x]
start = 0
rate = "rate"
[[event]]
name = "other"
every = 0.7
log = true
[[event]]
name = "strobe"
every = 1
log = true
[[plot]]
name = "section"
kind = "section"
show = ["x", "t^2"]
)";

TEST(Section, HasAPointAtEachSettledFiringOfItsEvent) {
    const auto model = model::load_text(std::string(strobed) + "event = 'strobe'\nafter = 2.5");
    draw::RunPlots plots(*model, {0, 4}, false);
    plots.add_run("euler");
    engine::Simulation run(engine::compile(model),
                           {.method = find_method("euler"), .duration = 4.5, .step = 0.25});
    while (run.step()) {
        for (const engine::Firing& firing : run.take_firings())
            plots.add_firing(0, firing.source, firing.t, firing.row);
        plots.add_row(0, run.steps(), run.time(), run.row());
    }
    const draw::Series series = plots.figure(0).series.at(0);
    EXPECT_EQ(series.shape, draw::Shape::points);
    EXPECT_THAT(series.points, testing::ElementsAre(draw::Point{3, 9}, draw::Point{4, 16}));
    EXPECT_THROW(model::load_text(std::string(strobed) + "event = 'strob'"), model::InputError);
}

TEST(Bifurcation, HasEachMembersSettledFirings) {
    const auto model = model::load_text(strobed);
    const SweepPlan plan({parse_varied(*model, "rate=1,2")}, 1, 0);
    const Sweep sweep{{model, engine::compile(model)},
                      {.method = find_method("euler"), .duration = 4.5, .step = 0.25},
                      plan,
                      SweepLayout(*model, plan, {0})};
    const std::vector<MemberFirings> all = settled_firings(sweep, {.source = 1, .after = 2.5}, 2, carry_on);
    ASSERT_EQ(all.size(), 2U);
    EXPECT_THAT(all[0].values, testing::ElementsAre(3, 4));
    EXPECT_THAT(all[1].values, testing::ElementsAre(6, 8));
}

} // namespace
} // namespace stepwell::analysis
