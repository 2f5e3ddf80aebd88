// Profiles, fields and crowds. Each model's rates are constant, so any method is exact.
#include "draw/group_sizes.hpp"
#include "draw/paint/paint_figure.hpp"
#include "draw/palette.hpp"
#include "draw/pictures.hpp"
#include "draw/run_plots.hpp"
#include "draw/trail.hpp"
#include "engine/run/simulation.hpp"
#include "model/load/load.hpp"

#include <gmock/gmock.h>

namespace stepwell::draw {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string rising_row = "[state.u]\nfor = 'i in 3..5'\nstart = 'i'\nrate = '10 * i'\n";
const std::string rising_sheet =
    "[state.u]\nfor = 'i in 1..3, j in 1..2'\nstart = '10 * i + j'\nrate = 100\n";
const std::string drifting_crowd = "[state.r]\nfor = 'i in 1..500'\nstart = '[i, 0]'\nrate = '[0, 2 * i]'\n";

/// After a run from 0 to 1 in steps of an eighth.
Figure indexed_figure(const std::string& text, std::string_view which = {}) {
    const auto model = model::load_text(text);
    RunPlots plots(*model, {0, 1}, false, which);
    plots.add_run("euler");
    engine::Simulation run(engine::compile(model),
                           {.method = find_method("euler"), .duration = 1, .step = 0.125});
    do
        plots.add_row(0, run.steps(), run.time(), run.row());
    while (run.step());
    return plots.figure(0);
}

TEST(Profile, IsAgainstTheIndexAtTheListedTimes) {
    const Figure figure =
        indexed_figure(rising_row + "[[plot]]\nname = 'p'\nkind = 'profile'\ntimes = [0.5, 0]");
    ASSERT_EQ(figure.series.size(), 2U);
    EXPECT_EQ(figure.x.name, "i");
    EXPECT_EQ(figure.series[1].name, "t = 0.5");
    EXPECT_THAT(figure.series[0].points, ElementsAre(Point{3, 3}, Point{4, 4}, Point{5, 5}));
    EXPECT_THAT(figure.series[1].points, ElementsAre(Point{3, 18}, Point{4, 24}, Point{5, 30}));
}

TEST(Profile, IsTheDefaultAndNamesTheTimesOfItsRows) {
    std::vector<std::string> names;
    for (const Series& series : indexed_figure(rising_row).series)
        names.push_back(series.name);
    EXPECT_THAT(names, ElementsAre("t = 0", "t = 0.25", "t = 0.5", "t = 0.625", "t = 0.875", "t = 1"));
}

TEST(Profile, ShowsAnExpressionOfItsOwnIndices) {
    const Figure figure = indexed_figure(
        rising_sheet + "[[plot]]\nname = 'p'\nkind = 'profile'\nfor = 'k in 1..2'\nshow = '2 * u[k + 1, 2]'");
    EXPECT_THAT(figure.series.back().points, ElementsAre(Point{1, 244}, Point{2, 264}));
}

TEST(Profile, OfManyElementsIsThinnedButKeepsASpike) {
    const Figure figure =
        indexed_figure("[state.u]\nfor = 'i in 1..50000'\nstart = 'max(0, 1 - abs(i - 31337))'\nrate = 0");
    const std::vector<Point>& points = figure.series.back().points;
    EXPECT_LT(points.size(), 17'000U);
    EXPECT_EQ(std::ranges::max(points, {}, &Point::y), (Point{31337, 1}));
}

TEST(Field, HasTheFirstIndexAcrossAndSquareCells) {
    const Figure figure = indexed_figure(rising_sheet);
    EXPECT_THAT(figure.field.value().cells, ElementsAre(111, 121, 131, 112, 122, 132));
    const QImage image = test::picture_of(figure);
    const QImage left_of_key = image.copy(0, 0, image.width() / 2, image.height());
    const QRect lowest = test::patch_of(left_of_key, viridis(0)).bounds;
    EXPECT_GT(lowest.width(), 200);
    EXPECT_NEAR(lowest.width(), lowest.height(), 2);
    EXPECT_GT(lowest.top(), image.height() / 3) << "j = 1 is at the bottom";
}

TEST(Field, OfOneIndexIsOverTimeAndOfThreeIsTheMiddleSlice) {
    const Field history = indexed_figure(rising_row, "field").field.value();
    EXPECT_THAT(history.x, ElementsAre(3, 4, 5));
    ASSERT_EQ(history.y.size(), 9U);
    EXPECT_EQ(history.y[4], 0.5);
    EXPECT_EQ(history.cells[4 * 3 + 2], 30);

    const Field slice =
        indexed_figure(
            "[state.u]\nfor = 'i in 1..2, j in 1..2, k in 1..5'\nstart = '100*i + 10*j + k'\nrate = 0")
            .field.value();
    EXPECT_EQ(slice.value.name, "u at k = 3");
    EXPECT_THAT(slice.cells, ElementsAre(113, 213, 123, 223));
}

TEST(Field, OfMoreCellsThanPixelsKeepsASpikeAndHasNoFalseStripes) {
    const std::string row = "[state.u]\nfor = 'i in 1..3000'\nrate = 0\n";
    for (const std::string place : {"1", "1502", "1505", "3000"}) {
        const std::string start = "start = 'if(i == " + place + ", 100, 0)'";
        Figure figure = indexed_figure(row + start, "field");
        EXPECT_EQ(std::ranges::max(figure.field.value().cells), 100);
        figure.width = 400;
        figure.field.value().value.range = {0, 200}; // the spike's colour is then a thin line of the key
        EXPECT_GT(test::patch_of(test::picture_of(figure), viridis(127.0 / 255)).bounds.height(), 300)
            << place;
    }
    const Field zigzag =
        indexed_figure(row + "start = 'mod(i, 2) + if(i == 1, 5, 0)'", "field").field.value();
    EXPECT_THAT(std::span(zigzag.cells).subspan(1, zigzag.x.size() - 1), testing::Each(0));
}

TEST(Crowd, HasAFewPathsAndEveryLastPlace) {
    const Figure figure = indexed_figure(drifting_crowd);
    ASSERT_EQ(figure.series.size(), 7U);
    EXPECT_EQ(figure.note, "(follows 6 of 500 in r)");
    ASSERT_EQ(figure.series[0].points.size(), 500U);
    EXPECT_EQ(figure.series[0].points[99], (Point{100, 200}));
    EXPECT_EQ(figure.series[1].name, "r[42]");
    EXPECT_EQ(figure.series[1].points.back(), (Point{42, 84}));
    const std::string own = "[[plot]]\nname = 'p'\nkind = 'path'\nfor = 'k in 1..2'\nshow = 'r[3 * k] / 3'";
    EXPECT_THAT(indexed_figure(drifting_crowd + own).series.at(0).points,
                ElementsAre(Point{1, 2}, Point{2, 4}));
    EXPECT_EQ(indexed_figure(drifting_crowd, "values").series.size(), 6U);
    EXPECT_EQ(indexed_figure(drifting_crowd, "values").y.name, "r");
}

TEST(Crowd, AScenesEntriesStandForEachElement) {
    const auto model = model::load_text(drifting_crowd + R"([scene]
body = [{ for = "i in 2..500", at = "r[i]", radius = "i / 4" }, { at = "r[1]" }]
rod = [{ for = "i in 1..499", from = "r[i]", to = "r[i + 1]" }])");
    Scene scene(*model, {});
    engine::Simulation run(engine::compile(model),
                           {.method = find_method("euler"), .duration = 1, .step = 1});
    run.step();
    const Pose pose = scene.pose(1, run.row());
    ASSERT_EQ(pose.bodies.size(), 500U);
    EXPECT_EQ(pose.bodies[8].at, (Position{10, 20, 0}));
    EXPECT_EQ(pose.bodies[8].radius, 2.5);
    ASSERT_EQ(pose.rods.size(), 499U);
    EXPECT_EQ(pose.rods.back().to, (Position{500, 1000, 0}));
    const Trails trails(scene);
    ASSERT_EQ(trails.paths().size(), 1U);
    EXPECT_EQ(trails.paths()[0].body, 499U);
}

TEST(Crowd, ItsErrorIsThatOfItsWorstElement) {
    const model::Group group{.first = 1, .width = 4, .components = 2};
    const std::vector<double> truth{9, 0, 0, 0, 0};
    EXPECT_EQ(distance_in(group, std::vector<double>{0, 3, 4, 0, 4.5}, truth), 5);
    EXPECT_TRUE(std::isnan(distance_in(group, std::vector<double>{0, NAN, 4, 0, 4.5}, truth)));
}

TEST(Crowd, ItsCirclesLookLikeThoseDrawnOneByOne) {
    std::vector<Circle> circles;
    circles.reserve(100);
    for (int i = 0; i < 100; ++i)
        circles.push_back({{10.3 + 1.8 * i, 10.6 + 8 * (i % 10)}, 2 + 0.05 * i});
    const auto picture = [&](std::size_t batch) {
        return QImage::fromData(QByteArray::fromStdString(render(200, 100, Format::png, [&](Canvas& canvas) {
            canvas.fill_rect({0, 0, 200, 100}, paper);
            for (std::size_t i = 0; i < circles.size(); i += batch)
                canvas.draw_circles(std::span(circles).subspan(i, batch), {0, 114, 178}, {ink, 2});
        })));
    };
    const QImage together = picture(100);
    const QImage singly = picture(1);
    int largest = 0;
    for (int i = 0; i < 200 * 100; ++i)
        largest = std::max(largest, std::abs(qGreen(together.pixel(i % 200, i / 200)) -
                                             qGreen(singly.pixel(i % 200, i / 200))));
    EXPECT_LT(largest, 64) << "only the smoothing of an edge differs";
}

TEST(Crowd, APlotThatDoesNotSuitItsIndicesSaysWhatWould) {
    const std::string plot = "[[plot]]\nname = 'p'\n";
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {rising_sheet + plot + "kind = 'profile'", "a profile has one index"},
             {drifting_crowd + plot + "kind = 'field'", "a field shows one scalar"},
             {rising_row + plot + "kind = 'field'\nshow = 'u[3]'", "has no index"},
             {rising_row + plot + "kind = 'phase'\nshow = ['u', 'u']", "two scalars"},
             {rising_row + plot + "for = 'i in 3..4'\nshow = 'u[i]'", "'for' goes with 'show'"},
             {rising_row + plot + "times = [1]", "profile"},
             {rising_row + plot + "kind = 'field'\nlog = true", "not for a plot"},
             {rising_row + "[scene]\nbody = [{ for = 'i in 1..1001, j in 1..1000', at = '[i, j]' }]",
              "1,000,000"}}) {
        EXPECT_THAT([&text] { model::load_text(text); },
                    testing::ThrowsMessage<model::InputError>(HasSubstr(message)))
            << text;
    }
}

} // namespace
} // namespace stepwell::draw
