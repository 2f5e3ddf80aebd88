// Time, numbers and words in the viewer, without a window.
#include "model/load/load.hpp"
#include "support/command.hpp"
#include "viewer/core/player.hpp"
#include "viewer/core/readout.hpp"
#include "viewer/core/save_csv.hpp"
#include "viewer/core/step_diagram.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace stepwell::viewer {
namespace {

using testing::HasSubstr;

bool endless_patience() {
    return true;
}

Setup example(std::string_view name, Choices choices = {}) {
    return {model::load_example(name), std::move(choices)};
}

void go_to(Session& session, std::int64_t tick) {
    session.seek(tick);
    session.advance(0, endless_patience);
}

std::string said_by(const Session& session, std::size_t run) {
    return text_of(readout_of(session, session.world().runs().at(run), 0));
}

TEST(Session, AnExplodingRunDoesNotWidenThePanesOfTheOthers) {
    // An event at every step leaves a model with no reference.
    for (const std::string event : {"", "[[event]]\nname = 'tick'\neach_step = true\nset = 'x = x'\n"}) {
        Session session({model::load_text("[state.x]\nstart = 1\nacceleration = '-x'\n[scene]\n"
                                          "body = [{ at = ['x', \"x'\"], radius = 0.001 }]\n" +
                                          event),
                         {{{"method", "euler,rk4"}, {"step", "0.25"}, {"duration", "60"}}}});
        go_to(session, 240);
        const World& world = session.world();
        ASSERT_EQ(world.has_reference(), event.empty());
        EXPECT_NEAR(draw::size_of(world.bounds({&world.runs().at(1), 1})), 2, 0.02);
    }
}

TEST(Session, ALargeStateIsReadOutInThreeNumbersAndCanBeScrubbed) {
    Session session({model::load_text("[state.u]\nfor = 'i in 1..1001'\nstart = 'i'\nrate = 1"),
                     {{{"method", "euler"}, {"step", "0.25"}, {"duration", "1000"}}}});
    go_to(session, 2200); // past a thinning of the checkpoints
    go_to(session, 200);
    EXPECT_THAT(said_by(session, 0), HasSubstr("least u: 51.00; mean: 551.00; greatest: 1051.00"));
    EXPECT_THAT(said_by(session, 0), HasSubstr("no reference"));
    EXPECT_EQ(session.scene().pose(50, session.world().runs()[0].now.row).cells.at(9), 60);
    EXPECT_EQ(scalars_to_show(session.setup().model()).size(), 500U);
}

TEST(Session, FollowsNoReferenceThroughManyConstraints) {
    EXPECT_FALSE(Session(example("net")).world().has_reference());
    EXPECT_TRUE(Session(example("rope")).world().has_reference());
}

TEST(Session, HasTheCommandsBitsHoweverItIsPacedAndScrubbed) {
    for (const std::string name : {"projectile", "bouncing-ball", "double-pendulum"}) {
        for (const bool single : {false, true}) {
            Session session(example(name, {{{"method", "rk4,dopri5"},
                                            {"step", "0.01"},
                                            {"duration", "4.7"},
                                            {"precision", single ? "float" : "double"},
                                            {"rtol", "1e-5"}}}));
            go_to(session, 300);
            go_to(session, 70);
            session.set_playing(true);
            for (int frame = 0, asked = 0; !session.finished(); ++frame)
                session.advance(0.003 * (frame % 17), [&asked] { return ++asked % 3 != 0; });
            for (const MethodRun& run : session.world().runs()) {
                const test::Json command =
                    test::run_stepwell("run " + name +
                                       " --json --step 0.01 --duration 4.7 --rtol 1e-5 --method " +
                                       run.label + (single ? " --precision float" : ""))
                        .json();
                const auto& columns = session.setup().model().columns;
                for (std::size_t i = 0; i < columns.size(); ++i) {
                    EXPECT_EQ(run.now.row[i] / columns[i].unit.factor,
                              command["final"][columns[i].name()].number())
                        << name << " " << run.label;
                }
                EXPECT_EQ(static_cast<double>(run.now.evaluations), command["evaluations"].number());
            }
        }
    }
}

TEST(Session, ScrubbingFindsTheSameReadoutAndPlotsEachTickOnce) {
    Session straight(example("spring", {{{"duration", "600"}}}));
    Session scrubbed(example("spring", {{{"duration", "600"}}}));
    go_to(straight, 4321);
    for (const int tick : {100, 20, 4321, 0, 2049, 4321}) {
        go_to(scrubbed, tick);
        EXPECT_EQ(scrubbed.world().ticks(), tick);
    }
    EXPECT_EQ(said_by(scrubbed, 0), said_by(straight, 0));
    EXPECT_EQ(scrubbed.plots().figure(0).series[0].points, straight.plots().figure(0).series[0].points);
}

TEST(Session, DrawsAtWallTimeTimesThePlayback) {
    Session session(example("orbit"));
    session.set_playing(true);
    for (int frame = 0; frame < 150; ++frame)
        session.advance(1.0 / 144, endless_patience);
    const World& world = session.world();
    EXPECT_NEAR(world.time() - (1 - session.alpha()) * 10, 100 * 150 / 144.0, 1e-9);
    EXPECT_FALSE(session.reached_playback());
}

TEST(Session, ReportsThePlaybackThatItReallyReaches) {
    Session session(example("spring", {{{"playback", "1000"}}}));
    session.set_playing(true);
    for (int frame = 0; frame < 40; ++frame)
        session.advance(0.02, [] { return false; }); // room for one tick of 0.1 s
    EXPECT_NEAR(session.reached_playback().value_or(0), 5, 1e-9);
}

TEST(Session, SeveralStepsAreEachMeasuredAtTheirOwnTimes) {
    Session session(example("spring", {{{"step", "0.1,0.05"}}}));
    go_to(session, 200);
    const std::array largest{104.109125, 33.221313, 6.370906, 0.406550};
    for (std::size_t run = 0; run < largest.size(); ++run)
        EXPECT_NEAR(session.world().runs().at(run).largest_error[0], largest.at(run), 1e-6);
}

TEST(Session, OneMethodFailsWhileTheOthersGoOn) {
    Session session(example("spring", {{{"step", "0.4"}, {"duration", "400"}}}));
    go_to(session, 20);
    EXPECT_THAT(said_by(session, 0), HasSubstr("Blowing up"));
    go_to(session, 1000);
    EXPECT_THAT(said_by(session, 0), HasSubstr("Failed"));
    EXPECT_THAT(said_by(session, 1),
                testing::AllOf(HasSubstr("time: 400.00 s"), testing::EndsWith("ring: exact")));
}

TEST(Session, AMethodThatDoesNotApplySaysSo) {
    Session session(example("damped", {{{"method", "yoshida4,rk4"}}}));
    go_to(session, 10);
    EXPECT_THAT(said_by(session, 0), HasSubstr("Can't run"));
    EXPECT_EQ(session.world().runs()[1].now.steps, 10U);
}

TEST(Session, TheRingIsLabelledNumericalAndGoesOnceChaosTakesOver) {
    Session session(example("lorenz", {{{"method", "rk4"}, {"step", "0.01"}, {"duration", "60"}}}));
    go_to(session, 500);
    EXPECT_THAT(said_by(session, 0), HasSubstr("ring: numerical reference"));
    go_to(session, 6000);
    EXPECT_THAT(said_by(session, 0),
                testing::AllOf(HasSubstr("no reference after"), HasSubstr("error in x: –")));
}

TEST(Session, MarksEventsAndEndsAtAStop) {
    Session session(example("projectile"));
    go_to(session, session.world().last_tick());
    EXPECT_TRUE(session.finished());
    EXPECT_THAT(said_by(session, 1), HasSubstr("Stopped: landing at 4.41399 s"));
    ASSERT_EQ(session.world().runs()[1].trails.marks().size(), 1U);
    EXPECT_NEAR(session.world().runs()[1].trails.marks()[0].at[0], 55.174911046, 1e-8);
}

TEST(Session, ARunOverDecadesOfTimeHasTicksThatGrow) {
    Session session(example("robertson"));
    const TickGrid& grid = session.world().grid();
    EXPECT_LT(grid.unit(), 1);
    EXPECT_LT(grid.last(), 20'000);
    for (std::int64_t tick = 1; tick < grid.last(); ++tick) {
        ASSERT_EQ(grid.ticks_in(grid.units_at(tick)), tick);
        ASSERT_GT(grid.length_of(tick), 0);
    }
    session.set_playback(1e6);
    session.set_playing(true);
    session.advance(0.1, endless_patience);
    const World& world = session.world();
    EXPECT_NEAR(world.time() - (1 - session.alpha()) * grid.length_of(world.ticks()), 1e5, 1e-6);
}

TEST(Session, ClaimsNoErrorFinerThanItsReferenceKnows) {
    Session session(example("pendulum", {{{"method", "kahan-li8"}, {"step", "0.005"}}}));
    go_to(session, 2000);
    EXPECT_THAT(said_by(session, 0), HasSubstr("error in theta: < "));
}

TEST(Session, WithoutAnyReferenceReadsOutTheValue) {
    Session session(example("damping-per-tick", {{{"step", "1.0/60"}}}));
    go_to(session, 60);
    const std::size_t velocity = *session.setup().model().find_group("x'");
    EXPECT_THAT(text_of(readout_of(session, session.world().runs()[0], velocity)),
                HasSubstr("x': 0.55 m/s")); // 0.99^60
}

TEST(Session, RunsBackward) {
    Session session(example("spring", {{{"duration", "-5"}}}));
    go_to(session, 50);
    EXPECT_EQ(session.world().time(), -5);
    EXPECT_NEAR(session.world().runs()[1].now.row[0], 77.191830422, 1e-8); // the motion is even in time
}

TEST(StepDiagram, ShowsAShortStepAboveItsFirstSlope) {
    const Session session(example("projectile"));
    const auto diagram = diagram_of_next_step(session.setup().model(), session.world().runs()[1], 1, true);
    ASSERT_TRUE(diagram);
    const double drop = -9.81 * 0.02 * 0.02 / 2;
    EXPECT_NEAR(diagram->figure.series[0].points.back().y, drop, 1e-12);
    EXPECT_NEAR(diagram->figure.series[1].points.back().y, 0, 1e-12);
    EXPECT_NEAR(diagram->figure.series[2].points.back().y, drop, 1e-12);
}

TEST(Player, PlaysAsFastAsTheFileAsks) {
    Player player(example("solar-system"));
    EXPECT_EQ(player.setup().job.playback, 1.5e7);
    player.shift_playback(false);
    EXPECT_EQ(player.setup().job.playback, 1e7);
}

TEST(Player, PlaybackClimbsAndDescendsOneLadderBetweenItsLimits) {
    Player player(example("spring", {{{"playback", "3"}}}));
    std::vector<double> seen;
    for (const bool faster : {true, true, false, false, false, false}) {
        player.shift_playback(faster);
        seen.push_back(player.setup().job.playback);
    }
    EXPECT_THAT(seen, testing::ElementsAre(5, 10, 5, 2, 1, 0.5));
    for (const bool faster : {true, false}) {
        for (int i = 0; i < 30; ++i)
            player.shift_playback(faster);
        EXPECT_EQ(player.setup().job.playback, faster ? 1e6 : 0.01);
    }
}

TEST(Player, ShowsAFileOfMethodsAgainWhenItIsSaved) {
    const test::Sandbox sandbox;
    sandbox.write("m.toml", "[method.m]\nupdate = 'y += h*f(t, y)'");
    Player player(example("spring", {{{"method", (sandbox.path() / "m.toml").string()}}}));
    player.set_steps(0.05);
    EXPECT_EQ(player.setup().job.methods.at(0)->order, 1);
    sandbox.write("m.toml", "[method.m]\nupdate = 'y += h*f(t + h/2, y + h/2*f(t, y))'");
    player.reload_if_saved();
    player.reload_if_saved();
    EXPECT_EQ(player.setup().job.methods.at(0)->order, 2);
    const auto diagram =
        diagram_of_next_step(player.setup().model(), player.session().world().runs().at(0), 0, false);
    ASSERT_TRUE(diagram);
    ASSERT_EQ(diagram->stages.size(), 2U);
    EXPECT_EQ(diagram->stages[1].at.x, 0.025);
}

TEST(Player, LoopsOnlyWhenAskedTo) {
    for (const bool loop : {false, true}) {
        Player player(example("spring", {{{"duration", "1"}}}));
        player.loop = loop;
        player.play_or_pause();
        for (int frame = 0; frame < 15; ++frame)
            player.advance(0.1, endless_patience);
        EXPECT_EQ(player.moving(), loop);
        EXPECT_EQ(player.session().world().ticks() < 10, loop);
    }
}

TEST(Choices, GiveWayToAnEditOfTheSameSettingOnly) {
    const auto file = [](const std::string& k, const std::string& step) {
        return model::load_text(
            "[parameters]\nk = " + k +
            "\nc = 1\n[state.y]\nstart = 1\nrate = 'c - k*y'\n[run]\nmethod = 'rk4'\nduration = 1\nstep = " +
            step);
    };
    const viewer::Setup chosen(file("1", "0.1"), {{{"step", "0.5"}, {"set", "k=5"}, {"set", "c=6"}}});
    const viewer::Setup new_k = chosen.reloaded(file("2", "0.1"));
    EXPECT_THAT(new_k.job.choices.values("set"), testing::ElementsAre("c=6"));
    EXPECT_THAT(new_k.job.steps, testing::ElementsAre(0.5));
    EXPECT_THAT(chosen.reloaded(file("1", "0.2")).job.steps, testing::ElementsAre(0.2));
}

TEST(SaveCsv, ObeysTheFilesIntervalAndColumns) {
    const test::Sandbox box;
    box.write("s.toml",
              "state.x = { start = 0, rate = 2 }\n"
              "run = { method = 'euler', step = 0.125, duration = 1.25, every = 0.5, columns = ['t', 'x'] }");
    const viewer::Setup setup(model::load_file(box.path() / "s.toml"), {});
    save_csv(setup, setup.job.runs().front(), box.path() / "rows.csv", [](double) { return true; });
    EXPECT_EQ(box.read("rows.csv"), "t,x\n0,0\n0.5,1\n1,2\n1.25,2.5\n");

    box.write(
        "s.toml",
        "state.x = { start = 1, rate = '-x' }\n"
        "run = { method = 'rk4', step = 0.1, duration = -1, every = 0.25, columns = ['step', 'x.error'] }");
    const viewer::Setup compared(model::load_file(box.path() / "s.toml"), {});
    save_csv(compared, compared.job.runs().front(), box.path() / "rows.csv", [](double) { return true; });
    EXPECT_EQ(box.read("rows.csv"), box.run("run s -o -").out);
}

} // namespace
} // namespace stepwell::viewer
