// The plots and scenes that scenarios get.
#include "draw/camera.hpp"
#include "draw/palette.hpp"
#include "draw/pictures.hpp"
#include "draw/run_plots.hpp"
#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace stepwell::draw {
namespace {

using testing::ElementsAre;

/// Each of the file's methods, with the exact solution as the reference if it has one.
std::vector<Figure> figures_of(const std::shared_ptr<const model::Model>& model,
                               std::string_view which = {}) {
    RunPlots plots(*model, {0, *model->run.duration}, model->has_exact(), which);
    for (const std::string& method : model->run.methods) {
        const std::size_t index = plots.add_run(method);
        engine::Simulation run(engine::compile(model), {.method = find_method(method),
                                                        .duration = *model->run.duration,
                                                        .step = model->run.steps.front()});
        do {
            const std::span<const double> exact = run.exact_row(run.time());
            const std::vector<double> truth(exact.begin(), exact.end());
            for (const engine::Firing& firing : run.take_firings())
                plots.add_firing(index, firing.source, firing.t, firing.row);
            plots.add_row(index, run.steps(), run.time(), run.row(), truth);
            if (index == 0)
                plots.add_reference_row(run.time(), truth);
        } while (run.step());
    }
    return plots.figures();
}

QImage bare_plot_of(std::string_view example) {
    const std::vector<Figure> figures = figures_of(model::load_example(example));
    const auto bare = std::ranges::find_if(figures, &Figure::bare);
    return bare == figures.end() ? QImage() : test::picture_of(*bare).convertToFormat(QImage::Format_RGB32);
}

/// The lesson's own program: one pixel a step of 0.05 from (1, 0).
void plot_by_hand(QImage& image, QRgb color, void (*step)(double& x, double& v, double h)) {
    double x = 1;
    double v = 0;
    for (int i = 0; i <= 400; ++i) {
        image.setPixel(i * 255 / 400, 255 - static_cast<int>((v * v + x * x) / 2 / 2 * 255), color);
        step(x, v, 0.05);
    }
}

QImage black_square() {
    QImage image(256, 256, QImage::Format_RGB32);
    image.fill(Qt::black);
    return image;
}

TEST(BarePlot, OfEnergyIsTheLessonsPixelForPixel) {
    QImage expected = black_square();
    plot_by_hand(expected, qRgb(255, 80, 80),
                 [](double& x, double& v, double h) { v -= h * std::exchange(x, x + h * v); });
    plot_by_hand(expected, qRgb(80, 255, 80), [](double& x, double& v, double h) {
        v -= h * x;
        x += h * v;
    });
    plot_by_hand(expected, qRgb(80, 120, 255), [](double& x, double& v, double h) {
        const double before = std::exchange(x, x + h * v - h * h * x / 2);
        v -= h * (before + x) / 2;
    });
    EXPECT_EQ(bare_plot_of("energy"), expected);
}

TEST(BarePlot, OfDampedIsTheLessonsPixelForPixel) {
    QImage expected = black_square();
    plot_by_hand(expected, qRgb(255, 200, 80), [](double& x, double& v, double h) {
        v += h * (-x - 0.3 * v);
        x += h * v;
    });
    EXPECT_EQ(bare_plot_of("damped"), expected);
}

constexpr std::string_view thrown_ball = R"(
[state.r]
start = ["0 m", "0 m"]
velocity = ["1 m/s", "10 m/s"]
acceleration = ["0 m/s^2", "-10 m/s^2"]
exact = "[1[m/s] * t, 10[m/s] * t - 5[m/s^2] * t^2]"
unit = "cm"
[outputs]
height = "r.y"
[[event]]
falls = "r'.y"
[run]
method = ["euler", "verlet"]
step = 0.25
duration = 2
)";

TEST(DefaultPlots, SuitTheModelAndUseItsUnits) {
    const auto model = model::load_text(thrown_ball);
    EXPECT_THAT(plot_names(*model, true), ElementsAre("path", "values", "error", "height", "phase"));
    EXPECT_THAT(plot_names(*model, false), ElementsAre("path", "values", "height", "phase"));
    const Figure path = figures_of(model, "path").at(0);
    EXPECT_TRUE(path.equal_aspect);
    EXPECT_EQ(path.y.unit, "cm");
    EXPECT_EQ(path.series.at(1).style, method_style("verlet"));
    ASSERT_EQ(path.series.at(1).marks.size(), 1U);
    EXPECT_NEAR(path.series.at(1).marks[0].y, 500, 1e-9);
    EXPECT_TRUE(path.series.at(2).reference);

    const Figure error = figures_of(model, "error").at(0);
    EXPECT_TRUE(error.y.log);
    EXPECT_NEAR(error.series.at(0).points.back().y, 100 * 10 * 2 * 0.25 / 2, 1e-9); // g t h / 2
}

TEST(DefaultPlots, OffsetATemperatureButNotItsError) {
    const auto model = model::load_text(R"toml(
state.T = { start = "0 degC", unit = "degF", rate = "2[K/min^2] * t", exact = "0[degC] + 1[K/min^2] * t^2" }
run = { method = "euler", step = "1 min", duration = "2 min", time_unit = "min" })toml");
    const Point value = figures_of(model, "values").at(0).series.at(0).points.back();
    EXPECT_EQ(value.x, 2);
    EXPECT_NEAR(value.y, 32 + (1.8 * 2), 1e-9);
    EXPECT_NEAR(figures_of(model, "error").at(0).series.at(0).points.back().y, 1.8 * (4 - 2), 1e-9);
}

TEST(DefaultPlots, AnUnknownNameOrAMissingReferenceIsExplained) {
    const auto model = model::load_text(thrown_ball);
    EXPECT_THAT([&] { RunPlots(*model, {0, 1}, true, "phaze"); },
                testing::ThrowsMessage<model::InputError>(testing::HasSubstr("'phase'")));
    EXPECT_THAT([&] { RunPlots(*model, {0, 1}, false, "error"); },
                testing::ThrowsMessage<model::InputError>(testing::HasSubstr("reference")));
}

TEST(DefaultPlots, ALongOrbitIsNotCrossedByFalseChords) {
    const auto model = model::load_text(thrown_ball);
    RunPlots plots(*model, {0, 1}, false, "path");
    plots.add_run("rk4");
    for (int i = 0; i < 1'000'000; ++i)
        plots.add_row(0, i, i, std::array{std::cos(0.1 * i), std::sin(0.1 * i), 0.0, 0.0, 0.0});
    EXPECT_EQ(plots.figure(0).series.at(0).shape, Shape::points);
    EXPECT_LT(plots.figure(0).series.at(0).points.size(), 40'000U);
}

TEST(DefaultScene, FollowsTheShapeOfTheState) {
    Scene vector(*model::load_text(thrown_ball), {});
    EXPECT_EQ(vector.pose(0, std::array{1.0, 2.0, 3.0, 4.0, 5.0}).bodies.at(0).at, (Position{1, 2, 0}));

    Scene space(
        *model::load_text(
            "[state]\na = {start = 0, rate = 1}\nb = {start = 0, rate = 1}\nc = {start = 0, rate = 1}"),
        {});
    EXPECT_EQ(space.parts().dimensions, 3U);
    EXPECT_EQ(space.pose(0, std::array{1.0, 2.0, 3.0}).bodies.at(0).at, (Position{1, 2, 3}));

    Scene ball(*model::load_text("[state.y]\nstart = 5\nacceleration = -10\nradius = 0.5\n"
                                 "[[contact]]\nbody = 'y'\nplane = {point = 2, normal = 1}\nrestitution = 1"),
               {});
    const Ball body = ball.pose(0, std::array{4.0, 0.0}).bodies.at(0);
    EXPECT_EQ(body.at, (Position{0, 4, 0}));
    EXPECT_EQ(body.radius, 0.5);
    EXPECT_EQ(ball.pose(0, std::array{4.0, 0.0}).barriers.at(0).first, (Position{0, 2, 0}));
    EXPECT_EQ(ball.pose(0, std::array{4.0, 0.0}).barriers.at(0).second, (Position{0, 1, 0}));
}

TEST(Camera, FitsTheMotionAtEqualAspectWithYUp) {
    const Scene scene(*model::load_text(thrown_ball), {});
    const Camera camera(scene, {{{0, 2}, {0, 5}, {0, 0}}}, {}, 400, 300);
    const Point top = camera({1, 5, 0});
    EXPECT_EQ(top.x, 0);
    EXPECT_THAT(top.y, testing::AllOf(testing::Gt(-150), testing::Lt(-120)));
    EXPECT_NEAR(camera({3.5, 0, 0}).x, -top.y, 1e-9);
    EXPECT_NEAR(camera.position_at(top)[1], 5, 1e-12);
}

TEST(Plots, APathHasTheScenesWayUp) {
    const auto model = model::load_text(R"(
        state.r = { start = [0, 0], rate = [0, 0] }
        scene.up = "-y"
        plot = [{ name = "p", kind = "path", frame = false, size = [100, 100], x_range = [0, 1], y_range = [0, 1] }]
        run = { method = "euler", step = 1, duration = 1 })");
    const QImage image = test::picture_of(figures_of(model).front());
    EXPECT_NE(image.pixelColor(0, 0), Qt::black);
    EXPECT_EQ(image.pixelColor(0, 99), Qt::black);
}

} // namespace
} // namespace stepwell::draw
