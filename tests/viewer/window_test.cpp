// The real window on a real X server.
#include "draw/palette.hpp"
#include "draw/pictures.hpp"
#include "model/load/load.hpp"
#include "support/command.hpp"
#include "viewer/desktop.hpp"

#include <gmock/gmock.h>

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QProcess>

#include <cmath>

namespace stepwell::test {
namespace {

using testing::HasSubstr;

std::string ramp_file(std::string_view rate) {
    return "title = '<b>Ramp</b>'\n[parameters]\nlevel = 0\n[state.y]\nstart = 'level'\nrate = '" +
           std::string(rate) + "'\n[run]\nmethod = 'euler'\nstep = 0.5\nduration = 2\n";
}

class LiveWindow : public Desktop {
public:
    void open_spring() { open(model::load_example("spring")); }

    /// Steps from 4 s to 6 s with the keyboard, and returns each pane's largest error as it was shown.
    std::array<double, 2> largest_errors_shown(int steps_a_second) const {
        press("r" + QString(" Right").repeated(qsizetype{4} * steps_a_second));
        EXPECT_EQ(reading(0, "time"), "4.00 s");
        std::array<double, 2> largest{};
        for (int step = 0; step < 2 * steps_a_second; ++step) {
            press("Right");
            for (const int run : {0, 1}) {
                EXPECT_THAT(reading(run, "error in x"), testing::EndsWith(" px"));
                largest.at(run) = std::max(largest.at(run), std::stod(reading(run, "error in x")));
            }
        }
        EXPECT_EQ(reading(1, "time"), "6.00 s");
        return largest;
    }

    void click_method(const QString& name) const {
        auto& list = widget<QListWidget>("methods");
        const QListWidgetItem* item = list.findItems(name, Qt::MatchExactly).at(0);
        list.scrollToItem(item);
        click(*list.viewport(), list.visualItemRect(item).center());
    }

    /// Presses keys that lead to a file dialog, and types a name into that.
    void answer_dialog(const QString& keys, const std::filesystem::path& path) const {
        bool answered = false;
        QTimer user;
        QObject::connect(&user, &QTimer::timeout, [&] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            if (dialog != nullptr && !dialog->isActiveWindow()) {
                dialog->activateWindow();
            } else if (dialog != nullptr && !std::exchange(answered, true)) {
                xdotool(
                    {"key", "ctrl+a", "type", "--delay", "1", QString::fromStdString(path.string()) + u'\n'});
            } else if (dialog != nullptr) {
                xdotool({"key", "Return"}); // the first may only have closed the list of completions
            }
        });
        user.start(100);
        press(keys);
        ASSERT_TRUE(eventually([&] { return answered; }));
        window->activateWindow();
        ASSERT_TRUE(eventually([this] { return window->isActiveWindow(); }));
        wait_until_idle();
    }

    [[nodiscard]] std::string problem() const {
        return widget("problem").isVisible() ? widget<QLabel>("problem").text().toStdString() : "";
    }

    Sandbox folder;
};

TEST_F(LiveWindow, ShowsTheSpringsErrorsAtTwoSteps) {
    open_spring();
    EXPECT_THAT(readouts().at(0).toStdString(), testing::StartsWith("semi-implicit-euler"));
    EXPECT_THAT(largest_errors_shown(10), testing::ElementsAre(71.38, 3.85));
    EXPECT_EQ(reading(0, "evaluations"), "60");
    EXPECT_EQ(reading(1, "evaluations"), "240");
    EXPECT_EQ(reading(1, "ring"), "exact");
    enter("step", "0.05");
    EXPECT_EQ(reading(0, "time"), "0.00 s");
    EXPECT_THAT(largest_errors_shown(20), testing::ElementsAre(24.92, 0.24));
}

TEST_F(LiveWindow, PlaysPausesStepsAndScrubs) {
    open(model::load_example("spring"), {});
    enter("duration", "1000");
    ASSERT_TRUE(eventually([this] { return std::stod(reading(0, "time")) >= 0.3; }));
    EXPECT_FALSE(widget("next step").isVisible());
    click("Pause");
    const double paused_at = std::stod(reading(0, "time"));
    window->frame(0.2);
    wait_until_idle();
    EXPECT_EQ(std::stod(reading(0, "time")), paused_at);
    EXPECT_TRUE(widget("next step").isVisible());
    click("Step");
    EXPECT_NEAR(std::stod(reading(1, "time")), paused_at + 0.1, 1e-9);
    press("Left Left");
    EXPECT_NEAR(std::stod(reading(1, "time")), paused_at - 0.1, 1e-9);
    click("timeline slider");
    EXPECT_TRUE(eventually([this] { return std::abs(std::stod(reading(0, "time")) - 500) <= 5; }));
    click("Restart");
    EXPECT_EQ(reading(0, "time"), "0.00 s");
    press("space");
    EXPECT_TRUE(eventually([this] { return std::stod(reading(0, "time")) >= 0.2; }));
}

TEST_F(LiveWindow, ExplainsTheNextStepWhenPaused) {
    open_spring();
    // RK4 by hand on x'' = -40 x from (80, 0), h = 0.1; the truth is 80 cos(0.1 sqrt(40)).
    EXPECT_EQ(
        widget("next step").accessibleDescription().toStdString(),
        "k1: 0; k2: -160; k3: -160; k4: -288; true curve: 64.5263; one slope alone: 80; rk4 lands: 64.5333");
}

TEST_F(LiveWindow, ASliderRestartsEveryPaneWithItsValue) {
    open_spring();
    press("Right Right");
    const QWidget& slider = widget("k slider");
    drag(slider, slider.rect().center(), {slider.width() + 5, 5});
    EXPECT_EQ(widget<QLineEdit>("k field").text(), "200");
    EXPECT_EQ(reading(0, "time"), "0.00 s");
    EXPECT_EQ(reading(1, "time"), "0.00 s");
    press("Right"); // semi-implicit Euler goes to 80 (1 - 200 h^2)
    EXPECT_NEAR(std::stod(reading(0, "error in x")), 80 + 80 * std::cos(0.1 * std::sqrt(200)), 0.005);
    enter("k", "3 kg");
    EXPECT_THAT(problem(), HasSubstr("kg"));
    EXPECT_EQ(widget<QLineEdit>("k field").text(), "200");
    click("reset");
    EXPECT_EQ(widget<QLineEdit>("k field").text(), "40");
    EXPECT_EQ(problem(), "");
}

TEST_F(LiveWindow, MethodsAndPrecisionAreChosenWithTheMouse) {
    open_spring();
    click_method("verlet");
    click_method("rk4");
    click("float");
    ASSERT_EQ(readouts().size(), 2);
    EXPECT_THAT(readouts().at(1).toStdString(), testing::StartsWith("verlet (step 0.1 s, float)"));
    EXPECT_GT(patch_of(panes(), draw::method_style("verlet").color).pixels, 200);
    EXPECT_EQ(patch_of(panes(), draw::method_style("rk4").color).pixels, 0);
}

TEST_F(LiveWindow, ChangesPlaybackAndOwnsUpWhenItCannotKeepUp) {
    open_spring();
    press("plus plus minus");
    EXPECT_EQ(widget<QLineEdit>("playback field").text(), "2");
    enter("playback", "0");
    EXPECT_THAT(problem(), HasSubstr("0.01"));
    enter("duration", "1e5");
    enter("step", "1e-3");
    enter("playback", "1e6"); // a thousand million ticks a second
    press("space");
    ASSERT_TRUE(eventually([this] { return widget("reached").isVisible(); }));
    EXPECT_THAT(widget<QLabel>("reached").text().toStdString(), testing::StartsWith("reaching ×"));
    press("space");
    EXPECT_FALSE(window->player().moving());
}

TEST_F(LiveWindow, ReloadsASavedFileAndSurvivesABrokenOne) {
    folder.write("ramp.toml", ramp_file("1"));
    open(model::load_file(folder.path() / "ramp.toml"));
    EXPECT_EQ(widget<QLabel>("title").textFormat(), Qt::PlainText);
    enter("level", "7");
    const auto final_value = [this] {
        press("End");
        return window->player().session().world().runs().at(0).now.row.at(0);
    };
    EXPECT_EQ(final_value(), 9);

    folder.write("ramp.toml", ramp_file("3 * levle"));
    ASSERT_TRUE(eventually([this] { return !problem().empty(); }));
    EXPECT_THAT(problem(), testing::AllOf(HasSubstr("ramp.toml:6:"), HasSubstr("rate = '3 * levle'")));
    press("r");
    EXPECT_EQ(final_value(), 9);

    folder.write("ramp.new", ramp_file("3 * level")); // as editors save
    std::filesystem::rename(folder.path() / "ramp.new", folder.path() / "ramp.toml");
    ASSERT_TRUE(eventually([this] { return problem().empty(); }));
    EXPECT_EQ(final_value(), 7 + 2 * 21);
}

TEST_F(LiveWindow, FollowsAResizeAZoomAndADrag) {
    open_spring();
    const auto body = [this] {
        return patch_of(panes(), draw::method_style("rk4").color, panes().height() / 3);
    };
    const Patch large = body();
    xdotool({"windowsize", QString::number(window->winId()), "900", "640"});
    ASSERT_TRUE(eventually([this] { return window->size() == QSize(900, 640); }));
    wait_until_idle();
    const Patch small = body();
    EXPECT_GT(small.pixels, 20);
    EXPECT_LT(small.pixels, large.pixels);

    const QWidget& area = widget("panes");
    drag(area, area.rect().center() + QPoint(30, 0), area.rect().center() + QPoint(50, 0));
    EXPECT_NEAR(body().bounds.center().x(), small.bounds.center().x() + 20, 1);
    const QPoint before = body().bounds.center();
    click(area, before, "4"); // the wheel
    EXPECT_GT(body().pixels, 1.3 * small.pixels);
    EXPECT_LE((body().bounds.center() - before).manhattanLength(), 4);
    press("0");
    EXPECT_EQ(body().bounds, small.bounds);
    const auto left_body = [this] {
        return patch_of(panes(), draw::method_style("semi-implicit-euler").color, panes().height() / 3);
    };
    EXPECT_LT(left_body().bounds.center().x(), area.width() / 2);
    press("o" + QString(" Right").repeated(50)); // by then they are well apart
    EXPECT_NEAR(left_body().bounds.right(), body().bounds.right(), 2);
}

TEST_F(LiveWindow, ADragTurnsAThreeDimensionalScene) {
    open(model::load_example("lorenz"), {.at = 2.0});
    const QImage before = panes();
    drag(widget("panes"), {100, 300}, {180, 320});
    EXPECT_NEAR(window->player().look.viewpoint.yaw, draw::Viewpoint().yaw + 0.8, 1e-9);
    EXPECT_NE(panes(), before);
}

TEST_F(LiveWindow, SavesWhatTheCommandWouldWrite) {
    open(model::load_example("projectile"));
    enter("angle", "37.3");
    press("Right Right ctrl+c");
    const std::string command = QApplication::clipboard()->text().toStdString();
    EXPECT_EQ(command,
              "stepwell view projectile --method euler,verlet --step 0.02 --set 'angle=37.3 deg' --at 0.04");
    EXPECT_THAT(folder.shell(command + " --snapshot same.png").out,
                HasSubstr(readouts().join(u'\n').toStdString()));

    answer_dialog("ctrl+s", folder.path() / "picture");
    EXPECT_GT(patch_of(QImage::fromData(QByteArray::fromStdString(folder.read("picture.png"))),
                       draw::method_style("verlet").color)
                  .pixels,
              100);
    answer_dialog("alt+f v Down Return", folder.path() / "rows.csv");
    EXPECT_EQ(folder.read("rows.csv"),
              folder.run("run projectile --method verlet --set angle=37.3deg -o -").out);
}

TEST_F(LiveWindow, OpensExamplesAndFilesFromTheMenu) {
    open_spring();
    press("alt+f e Return");
    EXPECT_EQ(window->player().setup().model().name, model::examples().front().name);
    folder.write("ramp.toml", ramp_file("1"));
    answer_dialog("ctrl+o", folder.path() / "ramp.toml");
    EXPECT_EQ(window->windowTitle(), "<b>Ramp</b> – Stepwell");
}

TEST_F(LiveWindow, TheCommandOpensItAndQuitsCleanly) {
    QProcess command;
    command.start(STEPWELL_COMMAND_PATH, {"view", "orbit", "--playback", "1000"});
    xdotool({"search", "--sync", "--onlyvisible", "--name", "Stepwell$", "windowfocus", "--sync"});
    ASSERT_TRUE(eventually([&] {
        xdotool({"key", "ctrl+q"});
        return command.state() == QProcess::NotRunning;
    }));
    EXPECT_EQ(command.exitStatus(), QProcess::NormalExit);
    EXPECT_EQ(command.exitCode(), 0) << command.readAllStandardError().toStdString();
}

} // namespace
} // namespace stepwell::test
