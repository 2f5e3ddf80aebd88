// Figures as PNG and SVG files.
#include "draw/paint/curve.hpp"
#include "draw/paint/paint_figure.hpp"
#include "draw/palette.hpp"
#include "draw/pictures.hpp"
#include "draw/png_url.hpp"
#include "model/error.hpp"

#include <gmock/gmock.h>

#include <QXmlStreamReader>

#include <cmath>
#include <limits>
#include <numbers>

namespace stepwell::draw {
namespace {

using test::patch_of;
using test::picture_of;

constexpr Color pure_red{255, 0, 0};

QStringList texts_in(const std::string& svg) {
    QXmlStreamReader reader(QByteArray::fromStdString(svg));
    QStringList texts;
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
            texts.push_back(reader.readElementText());
    EXPECT_FALSE(reader.hasError()) << reader.errorString().toStdString();
    return texts;
}

TEST(Bare, ALaterSeriesCoversAnEarlierOne) {
    const QImage image = picture_of({.x = {.range = Range{0, 63}},
                                     .y = {.range = Range{0, 63}},
                                     .series = {{.style = {paper}, .points = {{0, 63}, {63, 0}}},
                                                {.style = {pure_red}, .points = {{0, 31}, {63, 31}}}},
                                     .bare = true,
                                     .width = 64,
                                     .height = 64});
    ASSERT_EQ(image.size(), QSize(64, 64));
    for (int y = 0; y < 64; ++y) {
        for (int x = 0; x < 64; ++x) {
            const QRgb beneath = x == y ? qRgb(255, 255, 255) : qRgb(0, 0, 0);
            ASSERT_EQ(image.pixel(x, y), y == 32 ? qRgb(255, 0, 0) : beneath) << x << ", " << y;
        }
    }
}

TEST(Bare, PointsOutsideTheRangesAreLeftOut) {
    const Series series{.style = {pure_red},
                        .shape = Shape::points,
                        .points = {{-0.01, 0.5}, {0.5, 1e300}, {1, 1}, {0.5, NAN}}};
    const auto patch = patch_of(picture_of({.x = {.range = Range{0, 1}},
                                            .y = {.range = Range{0, 1}},
                                            .series = {series},
                                            .bare = true,
                                            .width = 10,
                                            .height = 10}),
                                pure_red);
    EXPECT_EQ(patch.bounds, QRect(9, 0, 1, 1));
}

TEST(Render, ACircleIsRoundAtEqualAspect) {
    Series circle{.style = {pure_red}};
    for (int i = 0; i <= 360; ++i)
        circle.points.push_back({std::cos(i * std::numbers::pi / 180), std::sin(i * std::numbers::pi / 180)});
    const QRect bounds = patch_of(picture_of({.series = {circle}, .equal_aspect = true}), pure_red).bounds;
    EXPECT_GT(bounds.height(), 500);
    EXPECT_NEAR(bounds.width(), bounds.height(), 2);
}

TEST(Render, UsersTextStaysTextInSvg) {
    const std::string title = "</text><script>a && b</script> \"θ\" %1";
    const std::string svg = render({.title = title,
                                    .x = {.name = "a\x01z", .unit = "<m>"},
                                    .series = {{.name = "<b>&amp;", .points = {{0, 0}, {1, 1}}}}},
                                   Format::svg);
    const QStringList texts = texts_in(svg);
    EXPECT_TRUE(texts.contains(QString::fromStdString(title)));
    EXPECT_TRUE(texts.contains("a z (<m>)"));
    EXPECT_TRUE(texts.contains("<b>&amp;"));
    EXPECT_THAT(svg, testing::HasSubstr("DejaVu Sans, Verdana, sans-serif"));
}

TEST(Render, QtReadsTheImagesThatSvgHolds) {
    Image image{301, 9};
    for (int i = 0; i < image.width * image.height; ++i) { // noise, runs, and rows that repeat
        const auto level = static_cast<std::uint8_t>(i < 400 ? i * i : std::min(i / 290, 5) * 40);
        image.pixels.push_back(
            {level, static_cast<std::uint8_t>(255 - level), 7, static_cast<std::uint8_t>(level | 1)});
    }
    const std::string url = png_url(image);
    const QImage read =
        QImage::fromData(QByteArray::fromBase64(url.substr(url.find(',') + 1).c_str()), "PNG");
    ASSERT_EQ(read.size(), QSize(301, 9));
    for (int i = 0; i < image.width * image.height; ++i)
        ASSERT_EQ(read.pixel(i % 301, i / 301), to_qt(image.pixels[i]).rgba()) << i;
}

TEST(Render, TheDarkThemeKeepsHuesAndAFiguresOwnBackground) {
    const auto dark_picture = [](const Figure& figure) {
        return QImage::fromData(QByteArray::fromStdString(render(320, 200, Format::png, [&](Canvas& canvas) {
            canvas.theme = Theme::dark;
            paint_figure(canvas, figure, {0, 0, 320, 200}, 20);
        })));
    };
    const Style style = method_style("rk4");
    const QImage image = dark_picture({.series = {{.style = style, .points = {{0, 0}, {1, 0}}}}});
    EXPECT_LT(image.pixelColor(0, 0).lightness(), 40);
    const Color shown = themed(style.color, Theme::dark);
    EXPECT_GT(patch_of(image, shown).pixels, 100);
    EXPECT_GT(to_qt(shown).lightness(), 128);
    EXPECT_NEAR(to_qt(shown).hue(), to_qt(style.color).hue(), 3);
    EXPECT_EQ(dark_picture({.background = paper}).pixel(0, 0), qRgb(255, 255, 255));
}

TEST(Render, AnSvgHasItsSizeInPixels) {
    Figure figure{.series = {{.points = {{0, 0}, {1, 1}}}}};
    figure.width = 800;
    figure.height = 600;
    QXmlStreamReader reader(QByteArray::fromStdString(render(figure, Format::svg)));
    ASSERT_TRUE(reader.readNextStartElement());
    EXPECT_EQ(reader.attributes().value("width").toString().toStdString(), "800");
    EXPECT_EQ(reader.attributes().value("height").toString().toStdString(), "600");
}

TEST(Render, SaysWhichSeriesLeavesThePlot) {
    const QStringList texts =
        texts_in(render({.series = {{.name = "calm", .points = {{0, 1}, {1, 0}, {2, 1}}},
                                    {.name = "wild", .points = {{0, 1}, {1, -1e9}, {2, 1e300}}}}},
                        Format::svg));
    EXPECT_TRUE(texts.contains("calm"));
    EXPECT_TRUE(texts.contains("wild (off scale)"));
}

TEST(Render, AnyNumbersGiveAWellFormedPicture) {
    constexpr double huge = std::numeric_limits<double>::max();
    const std::vector<std::vector<Point>> cases{{},
                                                {{1, 1}},
                                                {{0, 0}, {1, 0}},
                                                {{0, NAN}, {1, INFINITY}},
                                                {{-huge, -huge}, {huge, huge}},
                                                {{0, 5e-324}, {1, 1e-323}},
                                                {{1, 1}, {2, 1 + 2e-16}},
                                                {{1, 1e-290}, {2, 1e290}}};
    for (const std::vector<Point>& points : cases) {
        for (const bool log : {false, true}) {
            const std::string svg = render({.y = {.log = log}, .series = {{.points = points}}}, Format::svg);
            EXPECT_GE(texts_in(svg).size(), 4) << "ticks on both axes";
            EXPECT_THAT(svg, testing::Not(testing::ContainsRegex("[\" ,-](nan|inf)")));
        }
    }
}

TEST(Render, RefusesAnUnknownFormatAndAHugePicture) {
    EXPECT_EQ(format_of("a.b/Plot.SVG"), Format::svg);
    EXPECT_EQ(format_of("plot.png"), Format::png);
    EXPECT_THROW(format_of("plot.jpg"), model::InputError);
    EXPECT_THROW(render({.width = 8001, .height = 8000}, Format::png), model::InputError);
}

TEST(Curve, IsReducedToItsPixelsWithoutLosingASpike) {
    std::vector<Point> points;
    points.reserve(100'000);
    for (int i = 0; i < 100'000; ++i)
        points.push_back({i / 1000.0, i == 54'321 ? 3.0 : 50 + i % 5});
    const std::vector<std::vector<Point>> pieces = visible_pieces(points, {0, 0, 100, 100});
    ASSERT_EQ(pieces.size(), 1U);
    EXPECT_LE(pieces[0].size(), 400U);
    EXPECT_EQ(std::ranges::min(pieces[0], {}, &Point::y).y, 3);
}

TEST(Curve, IsCutWhereItLeavesTheBoxAndAtAGap) {
    const std::vector<Point> points{{5, 5}, {5, 1e200}, {NAN, 0}, {-10, 2}, {20, 8}};
    const std::vector<std::vector<Point>> pieces = visible_pieces(points, {0, 0, 10, 10});
    ASSERT_EQ(pieces.size(), 2U);
    EXPECT_EQ(pieces[0], (std::vector<Point>{{5, 5}, {5, 10}}));
    EXPECT_EQ(pieces[1], (std::vector<Point>{{0, 4}, {10, 6}}));
}

} // namespace
} // namespace stepwell::draw
