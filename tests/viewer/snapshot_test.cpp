// `stepwell view` with no display.
#include "draw/palette.hpp"
#include "draw/pictures.hpp"
#include "model/load/load.hpp"
#include "support/command.hpp"

#include <gmock/gmock.h>

#include <QXmlStreamReader>

namespace stepwell::test {
namespace {

using testing::HasSubstr;

QImage image_in(const Sandbox& folder, const std::string& name) {
    return QImage::fromData(QByteArray::fromStdString(folder.read(name)));
}

TEST(Snapshot, DrawsThePanesSideBySideAtTheGivenTime) {
    const Sandbox folder;
    const Result result = folder.run("view spring --snapshot s.png --at 5 --size 1000x600");
    ASSERT_EQ(result.status, 0) << result.err;
    // The truth is 78.295 px; the methods are at 39.680 and 77.192.
    EXPECT_THAT(result.out, HasSubstr("time: 5.00 s; error in x: 38.61 px"));
    EXPECT_THAT(result.out, HasSubstr("time: 5.00 s; error in x: 1.10 px"));
    const QImage image = image_in(folder, "s.png");
    ASSERT_EQ(image.size(), QSize(1000, 600));
    const Patch left = patch_of(image, draw::method_style("semi-implicit-euler").color, 150);
    const Patch right = patch_of(image, draw::method_style("rk4").color, 150);
    EXPECT_LT(left.bounds.right(), 500);
    EXPECT_GT(right.bounds.left(), 500);
    EXPECT_LT(left.bounds.bottom(), right.bounds.top() + right.bounds.height() / 2)
        << "a larger x hangs lower";
}

TEST(Snapshot, ASmallPaneKeepsItsErrorAndGivesUpItsLastReadings) {
    const Sandbox folder;
    ASSERT_EQ(folder.run("view orbit --snapshot s.svg --at 100 --size 390x440").status, 0);
    EXPECT_THAT(folder.read("s.svg"), HasSubstr(">error in r<"));
    EXPECT_THAT(folder.read("s.svg"), testing::Not(HasSubstr(">evaluations<")));
    ASSERT_EQ(folder.run("view orbit --snapshot s.svg --at 100").status, 0);
    EXPECT_THAT(folder.read("s.svg"), HasSubstr(">evaluations<"));
}

TEST(Snapshot, TakesAnyTimeOfTheRunAndLengthensItIfNeedBe) {
    EXPECT_THAT(run_stepwell("view spring --snapshot s.svg --at 250ms").out, HasSubstr("time: 0.25 s"));
    EXPECT_THAT(run_stepwell("view spring --snapshot s.svg --at 12").out, HasSubstr("time: 12.00 s"));
}

TEST(Snapshot, EveryExampleShowsEachOfItsMethods) {
    const Sandbox folder;
    for (const model::Example& example : model::examples()) {
        const std::string name(example.name);
        const auto model = model::load_example(name);
        const Result result =
            folder.run("view " + name + " --size 800x500 --snapshot s.png --at " +
                       std::to_string(model->run.start + std::min(model->run.duration.value_or(1) / 4, 0.5)));
        ASSERT_EQ(result.status, 0) << name << ": " << result.err;
        for (const std::string& method : model->run.methods) {
            EXPECT_GT(patch_of(image_in(folder, "s.png"), draw::method_style(method).color).pixels, 30)
                << name << " " << method;
        }
    }
}

TEST(Snapshot, NoLabelIsCutOff) {
    const Sandbox folder;
    folder.write("a.toml",
                 "[state.height_of_the_left_piston]\nstart = 1\nacceleration = '-height_of_the_left_piston'\n"
                 "[outputs]\nangular_momentum_of_the_crank = { value = '1 + t', conserved = true }\n");
    for (const std::string layout : {"--size 640x480", "--size 1280x720", "--size 800x600 --overlay"}) {
        ASSERT_EQ(
            folder
                .run("view a.toml --snapshot a.svg --duration 1 --step 0.0166 --precision float --method "
                     "semi-implicit-euler,implicit-midpoint,rk4 " +
                     layout)
                .status,
            0);
        for (const char* label :
             {">error in height_of_the_left_piston<", ">drift of angular_momentum_of_the_crank<"}) {
            EXPECT_THAT(folder.read("a.svg"), HasSubstr(label)) << layout;
        }
        EXPECT_THAT(folder.read("a.svg"), testing::Not(HasSubstr("…"))) << layout;
    }
}

TEST(Snapshot, PlotsGiveTheStepAndSayWhatTheyLeaveOut) {
    const Sandbox folder;
    ASSERT_EQ(folder.run("run pleiades --method rk4 --step 0.001 --which values --plot a.svg").status, 0);
    EXPECT_THAT(folder.read("a.svg"),
                testing::AllOf(HasSubstr("rk4, step 0.001"), HasSubstr("2 of 7 states")));
    ASSERT_EQ(folder.run("run spring --method rk4 --which values --plot b.svg").status, 0);
    EXPECT_THAT(folder.read("b.svg"),
                testing::AllOf(HasSubstr("rk4, step 0.1 s"), testing::Not(HasSubstr("states"))));
}

TEST(Snapshot, UsersTextStaysText) {
    const Sandbox folder;
    folder.write("a.toml",
                 "title = '</svg> & <i>'\n[state.y]\nstart = 1\nrate = '-y'\n[run]\nduration = 1\n");
    ASSERT_EQ(folder.run("view a.toml --snapshot a.svg").status, 0);
    QXmlStreamReader reader(QByteArray::fromStdString(folder.read("a.svg")));
    QString text;
    while (!reader.atEnd())
        text += reader.readNext() == QXmlStreamReader::Characters ? reader.text().toString() : QString();
    EXPECT_FALSE(reader.hasError());
    EXPECT_THAT(text.toStdString(), HasSubstr("</svg> & <i>"));
}

TEST(Snapshot, BadInputIsRefusedBeforeAnyFileIsTouched) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"--snapshot s.gif", ".png"},
        {"--snapshot s.png --at=-1", "outside the run"},
        {"--snapshot s.png --at 3 --duration 2", "outside the run"},
        {"--snapshot s.png --size 800", "WIDTHxHEIGHT"},
        {"--snapshot s.png --size 9000x9000", "64 million"},
        {"--snapshot s.png --playback 1e7", "0.01"},
        {"--snapshot s.png --step 1e-12", "steps"}};
    for (const auto& [options, cause] : cases) {
        const Sandbox folder;
        const Result result = folder.run("view spring " + options);
        EXPECT_EQ(result.status, 2) << options;
        EXPECT_THAT(result.err, HasSubstr(cause)) << options;
        EXPECT_THAT(folder.files(), testing::IsEmpty());
    }
}

TEST(View, WithoutADisplayExplainsInsteadOfAborting) {
    for (const std::string platform : {"", "xcb"}) {
        const Result result = Sandbox().shell(
            "env -u DISPLAY -u WAYLAND_DISPLAY QT_QPA_PLATFORM=" + platform + " stepwell view spring");
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, testing::AllOf(HasSubstr("display"), HasSubstr("--snapshot")));
    }
}

} // namespace
} // namespace stepwell::test
